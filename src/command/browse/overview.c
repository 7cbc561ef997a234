/* The `overview` command: the shape of the fabric, and what it is made of. */
#include "fabric/names.h"
#include "job/cells.h"
#include "job/command.h"
#include "job/gaps.h"
#include "job/read/read_dark.h"
#include "shape/census.h"
#include "shape/part.h"

struct overview {
	struct shape *shape; /* held: the part in the scope */
	/* Oversubscription takes every port's rate, which is too slow for each drawing of a row. */
	double tier_ratios[MOST_TIERS + 1], *pod_ratios;
	census_list models, rates;
	size_t pieces_counted; /* by count_some(); 0 unless that is under way */
	struct dark_reading dark;
};

static void
free_overview(void *state)
{
	struct overview *overview = state;

	shape_release(overview->shape);
	free(overview->pod_ratios);
	vec_free(&overview->models);
	vec_free(&overview->rates);
	free(overview);
}

static void
fill_totals(const struct table *table, size_t index, struct row *row)
{
	const struct shape *shape = ((const struct overview *)table->context)->shape;
	const size_t counts[] = { shape->switches.count,   shape->boxes.count, shape->cable_count,
				  shape->inner_link_count, shape->hosts.count, shape->unnamed.count,
				  shape->routers.count };

	(void)index;
	for (size_t i = 0; i < COUNT(counts); i++)
		row_number(row, counts[i]);
}

static void
add_count(struct text *out, size_t count, const char *one, const char *several)
{
	text_separate(out, ", ");
	text_printf(out, "%s %s", format_count(count).text, count == 1 ? one : several);
}

static void
add_totals(struct report *report, struct overview *overview)
{
	static const struct column columns[] = {
		{ "switches", NULL, 0 },    { "boxes", NULL, 0 }, { "cables", NULL, 0 },
		{ "inner_links", NULL, 0 }, { "hosts", NULL, 0 }, { "unnamed_adapters", NULL, 0 },
		{ "routers", NULL, 0 },
	};
	const struct shape *shape = overview->shape;
	struct text line = { 0 };

	report_facts(report, (struct table){ .key = "",
					     COLUMNS(columns),
					     .context = overview,
					     .fill = fill_totals });
	add_count(&line, shape->switches.count, "switch", "switches");
	if (shape->boxes.count != shape->switches.count)
		text_printf(&line, " in %s box%s", format_count(shape->boxes.count).text,
			    shape->boxes.count == 1 ? "" : "es");
	add_count(&line, shape->hosts.count, "host", "hosts");
	if (shape->unnamed.count)
		add_count(&line, shape->unnamed.count, "unnamed adapter", "unnamed adapters");
	if (shape->routers.count)
		add_count(&line, shape->routers.count, "router", "routers");
	add_count(&line, shape->cable_count, "cable", "cables");
	if (shape->inner_link_count)
		add_count(&line, shape->inner_link_count, "link inside a switch",
			  "links inside switches");
	report_line(report, TONE_HEADING, "%s", line.data);
	text_clear(&line);
	census_add_outline(&line, shape->whole ? shape->whole : shape);
	report_line(report, TONE_PLAIN, "Inferred from cables and names: %s.%s", line.data,
		    shape->tier_count || !shape->switches.count
			    ? ""
			    : " The switches do not form a tree with hosts on its leaves.");
	vec_each (absent, &shape->absent_leaves)
		report_line(report, TONE_WARNING, "Rail %u seems to lack a leaf beside %s.",
			    absent->rail->number, absent->siblings.items[0]->name);
	vec_each (each, &shape->absences) {
		const struct absent_switch *absence = *each;

		if (absence->tier && absence->proof != PROOF_SPARE_GAP)
			report_line(report, TONE_WARNING, "%u %s to be missing behind %s.",
				    absence->count,
				    arena_printf(&report->arena, "%s seem%s",
						 tier_word(absence->tier, absence->count),
						 absence->count == 1 ? "s" : ""),
				    port_phrase(absence->ports.items[0]).text);
	}
	report_line(report, TONE_PLAIN, "%s", "");
	text_free(&line);
}

static void
row_count(struct row *row, size_t count)
{
	row_number(row, count);
	row_show(row, "%s", format_count(count).text);
}

static void
row_ratio(struct row *row, double ratio)
{
	if (ratio < 0) {
		row_none(row);
		return;
	}
	row_real(row, ratio);
	row_show(row, "%s", format_oversubscription(ratio).text);
}

static void
row_missing(struct row *row, size_t missing)
{
	row_number(row, missing);
	row_tone(row, missing ? TONE_WARNING : TONE_DIM);
}

/* "LG01-01 to LG07-08". */
static void
row_span(struct row *row, const switch_list *switches)
{
	if (switches->count > 1)
		row_printf(row, "%s%s %s", switches->items[0]->name,
			   switches->count > 2 ? " to" : ",", (*vec_last(switches))->name);
	else
		row_string(row, switches->count ? switches->items[0]->name : "");
	if (switches->count)
		row->jump = jump_to_node(switches->items[0]->node);
}

static void
fill_tier(const struct table *table, size_t index, struct row *row)
{
	const struct overview *overview = table->context;
	const struct shape *shape = overview->shape;
	unsigned tier = shape->tier_count - (unsigned)index;
	const switch_list *switches = &shape->tiers[tier];
	size_t uplinks = 0;

	vec_each (at, switches)
		uplinks += (*at)->uplinks;
	row_number(row, tier);
	if (tier <= TIER_CORE)
		row_show(row, "%u (%s)", tier, tier_word(tier, 2));
	row_count(row, switches->count);
	row_count(row, uplinks);
	row_missing(row, census_missing_uplinks(switches));
	row_ratio(row, overview->tier_ratios[tier]);
	row_span(row, switches);
	row_number(row, census_missing_switches(shape, tier));
}

static void
fill_pod(const struct table *table, size_t index, struct row *row)
{
	const struct overview *overview = table->context;
	const struct pod *pod = overview->shape->pods.items[index];

	row_number(row, pod->number);
	row_number(row, pod->spines.count);
	row_number(row, pod->leaves.count);
	row_count(row, pod->hosts.count);
	row_count(row, pod->unnamed_adapters);
	row_missing(row,
		    census_missing_uplinks(&pod->leaves) + census_missing_uplinks(&pod->spines));
	row_ratio(row, overview->pod_ratios[index]);
	row_span(row, &pod->leaves);
}

static void
fill_rail(const struct table *table, size_t index, struct row *row)
{
	const struct rail *rail =
		((const struct overview *)table->context)->shape->rails.items[index];

	row_number(row, rail->number);
	row_string(row, rail->name);
	row_number(row, rail->leaves.count);
	row_span(row, &rail->leaves);
}

static void
fill_model(const struct table *table, size_t index, struct row *row)
{
	const struct census_entry *entry = (struct census_entry *)table->context + index;

	row_string(row, entry->kind);
	row_string(row, entry->name);
	row_string(row, entry->product);
	row_show(row, "%s", entry->product ? entry->product : "");
	row_count(row, entry->count);
}

static void
fill_rate(const struct table *table, size_t index, struct row *row)
{
	const struct census_entry *entry = (struct census_entry *)table->context + index;

	row_string(row, width_name(entry->rate.lanes));
	row_string(row, speed_name(entry->rate.speed));
	row_string(row, format_cable_rate(entry->rate).text);
	row_count(row, entry->count);
}

static void
add_structure(struct job *job, struct overview *overview)
{
	static const struct column tier_columns[] = {
		{ "tier", "Tier", 0 },
		{ "switches", "Switches", COLUMN_RIGHT },
		{ "uplinks", "Uplinks", COLUMN_RIGHT },
		{ "missing_uplinks", "Missing", COLUMN_RIGHT },
		{ "oversubscription", "Down:up", COLUMN_RIGHT },
		{ NULL, "Names", COLUMN_SHRINK | COLUMN_EXTRA },
		{ "missing_switches", NULL, 0 },
	}, pod_columns[] = {
		{ "pod", "Pod", 0 },
		{ "spines", "Spines", COLUMN_RIGHT },
		{ "leaves", "Leaves", COLUMN_RIGHT },
		{ "hosts", "Hosts", COLUMN_RIGHT },
		{ "unnamed_adapters", "Unnamed", COLUMN_RIGHT | COLUMN_EXTRA },
		{ "missing_uplinks", "Missing", COLUMN_RIGHT },
		{ "oversubscription", "Down:up", COLUMN_RIGHT },
		{ NULL, "Names", COLUMN_SHRINK | COLUMN_EXTRA },
	}, rail_columns[] = {
		{ "rail", "Rail", 0 },
		{ "adapter", "Adapter", COLUMN_SHRINK },
		{ "leaves", "Leaves", COLUMN_RIGHT },
		{ NULL, "Names", COLUMN_SHRINK | COLUMN_EXTRA },
	};
	const struct shape *shape = overview->shape;

	report_table(&job->report, (struct table){ .key = "tiers",
						   COLUMNS(tier_columns),
						   .row_count = shape->tier_count,
						   .context = overview,
						   .fill = fill_tier });
	report_table(&job->report, (struct table){ .key = "pods",
						   COLUMNS(pod_columns),
						   .row_count = shape->pods.count,
						   .context = overview,
						   .fill = fill_pod });
	/* A pod that is the whole fabric would only repeat the tiers. */
	if (shape->pods.count == 1 && !shape->whole)
		report_only_for(&job->report, FOR_DATA);
	report_table(&job->report, (struct table){ .key = "rails",
						   COLUMNS(rail_columns),
						   .row_count = shape->rails.count,
						   .context = overview,
						   .fill = fill_rail });
}

static void
add_census(struct job *job, struct overview *overview)
{
	static const struct column model_columns[] = {
		{ "type", "Type", 0 },
		{ "model", "Model", 0 },
		{ "product", "Product", COLUMN_SHRINK },
		{ "count", "Count", COLUMN_RIGHT },
	}, rate_columns[] = {
		RATE_COLUMNS(0),
		{ "cables", "Cables", COLUMN_RIGHT },
	};

	report_table(&job->report, (struct table){ .key = "models",
						   COLUMNS(model_columns),
						   .row_count = overview->models.count,
						   .context = overview->models.items,
						   .fill = fill_model });
	report_table(&job->report, (struct table){ .key = "rates",
						   COLUMNS(rate_columns),
						   .row_count = overview->rates.count,
						   .context = overview->rates.items,
						   .fill = fill_rate });
}

static void
begin_counting(struct job *job, struct overview *overview)
{
	shape_release(overview->shape);
	overview->shape = shape_hold_part(job->fabric, session_scope(job->session));
	free(overview->pod_ratios);
	overview->pod_ratios = xcalloc(overview->shape->pods.count, sizeof(double));
	overview->models.count = overview->rates.count = 0;
}

/* Each piece goes over the fabric at most once. Returns false if the slice ended first. */
static bool
count_some(struct job *job, struct overview *overview)
{
	enum { PIECE_RATES, PIECE_MODELS, PIECE_TIERS, PIECE_PODS = PIECE_TIERS + MOST_TIERS };
	const struct shape *shape = overview->shape;
	struct time_slice slice = slice_begin();

	while (overview->pieces_counted < PIECE_PODS + shape->pods.count) {
		size_t piece = overview->pieces_counted++;

		if (piece == PIECE_RATES) {
			census_of_rates(shape, job->fabric, &overview->rates);
		} else if (piece == PIECE_MODELS) {
			census_of_models(shape, job->fabric, &overview->models);
		} else if (piece < PIECE_PODS) {
			size_t tier = TIER_LEAF + piece - PIECE_TIERS;

			overview->tier_ratios[tier] =
				census_oversubscription(shape, &shape->tiers[tier]);
		} else {
			size_t pod = piece - PIECE_PODS;

			overview->pod_ratios[pod] =
				census_oversubscription(shape, &shape->pods.items[pod]->leaves);
		}
		if (slice_is_over(slice))
			return false;
	}
	overview->pieces_counted = 0;
	return true;
}

static enum run
run_overview(struct job *job)
{
	struct overview *overview = job_state(job, sizeof *overview, free_overview);
	enum run result = read_dark_ports(job, &overview->dark, session_scope(job->session));

	if (result != RUN_DONE)
		return result;
	if (!overview->pieces_counted)
		begin_counting(job, overview);
	if (!count_some(job, overview))
		return RUN_BUSY;
	add_totals(&job->report, overview);
	add_structure(job, overview);
	add_census(job, overview);
	vec_push(&job->report.notes_beside_csv,
		 "The CSV holds the tiers; --json has pods, rails, models and rates too.");
	job_report_gaps(job);
	return RUN_DONE;
}

const struct command overview_command = {
	.name = "overview",
	.usage = "",
	.summary = "tiers, pods, rails, and counts by model and rate",
	.details = "The shape is inferred from cables, system GUIDs and names. Down:up is the "
		   "oversubscription: the bandwidth of the links downwards over that of the "
		   "uplinks. Missing counts the uplinks that `problems` warns of. CSV holds the "
		   "tiers; --json has pods, rails, models and rates too.",
	.needs = NEEDS_TOPOLOGY,
	.follows_scope = true,
	.run = run_overview,
};
