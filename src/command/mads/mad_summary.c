#include "command/mads/mad_summary.h"

#include "base/units.h"
#include "mad/bits.h"

enum { MOST_SLOWEST = 5, ROWS_IN_TEXT = 10 };

struct counts {
	uint64_t mads, requests, sets, unanswered, refused, retried;
	uint64_t timed; /* requests whose round trip is known */
	double total_us;
	int64_t longest_us;
};

/* The MADs of one attribute, or of one place. */
struct group {
	struct counts counts;
	const struct mad_class *class;
	uint8_t class_number;
	uint16_t attribute;
	const struct mad_place *place;
};

struct groups {
	VEC(struct group *) all;
	struct map by_key;
};

struct mad_summary {
	struct mad_rows rows;
	struct counts total;
	struct groups attributes, places, nodes;
	struct arena arena;
	struct listed_mad slowest[MOST_SLOWEST]; /* replies, the slowest first */
	struct arena slowest_bytes[MOST_SLOWEST];
	size_t slowest_count;
};

struct mad_summary *
mad_summary_new(const struct session *session, struct mad_list *list)
{
	struct mad_summary *summary = xcalloc(1, sizeof *summary);

	summary->rows = (struct mad_rows){ session, list, .chosen = summary->slowest };
	return summary;
}

static struct counts
counts_of(const struct listed_mad *mad)
{
	struct counts counts = { .mads = 1 };

	if (mad->role != ROLE_REQUEST)
		return counts;
	counts.requests = 1;
	if (mad->bytes[3] == METHOD_SET)
		counts.sets = 1;
	if (mad->outcome == MAD_UNANSWERED)
		counts.unanswered = 1;
	if (mad->outcome == MAD_REFUSED)
		counts.refused = 1;
	if (mad->outcome == MAD_RETRIED)
		counts.retried = 1;
	if (mad->round_trip_us >= 0) {
		counts.timed = 1;
		counts.total_us = (double)mad->round_trip_us;
		counts.longest_us = mad->round_trip_us;
	}
	return counts;
}

static void
add_counts(struct counts *sum, const struct counts *more)
{
	sum->mads += more->mads;
	sum->requests += more->requests;
	sum->sets += more->sets;
	sum->unanswered += more->unanswered;
	sum->refused += more->refused;
	sum->retried += more->retried;
	sum->timed += more->timed;
	sum->total_us += more->total_us;
	sum->longest_us = MAX(sum->longest_us, more->longest_us);
}

static void
add_to_group(struct groups *groups, uint64_t key, const struct group *more, struct arena *arena)
{
	struct group *group = map_get(&groups->by_key, key);

	if (group) {
		add_counts(&group->counts, &more->counts);
		return;
	}
	group = arena_copy(arena, more, sizeof *more);
	map_put(&groups->by_key, key, group);
	vec_push(&groups->all, group);
}

static void
free_groups(struct groups *groups)
{
	vec_free(&groups->all);
	map_free(&groups->by_key);
}

/* The list forgets its MADs, so these are copies. */
static void
keep_if_slow(struct mad_summary *summary, const struct listed_mad *reply)
{
	size_t at = summary->slowest_count;

	if (at == MOST_SLOWEST) {
		at--;
		if (reply->round_trip_us <= summary->slowest[at].round_trip_us)
			return;
		arena_free(&summary->slowest_bytes[at]);
	} else {
		summary->slowest_count++;
	}
	for (; at && summary->slowest[at - 1].round_trip_us < reply->round_trip_us; at--) {
		summary->slowest[at] = summary->slowest[at - 1];
		summary->slowest_bytes[at] = summary->slowest_bytes[at - 1];
	}
	summary->slowest[at] = *reply;
	summary->slowest_bytes[at] = (struct arena){ 0 };
	listed_mad_move_to(&summary->slowest[at], &summary->slowest_bytes[at]);
}

void
mad_summary_add(struct mad_summary *summary, const struct listed_mad *mad)
{
	struct group one = { counts_of(mad), .place = mad->node };

	add_counts(&summary->total, &one.counts);
	if (mad->node)
		add_to_group(&summary->places, (uintptr_t)mad->node, &one, &summary->arena);
	if (mad->is_first_reply && mad->round_trip_us >= 0)
		keep_if_slow(summary, mad);
	if (!listed_mad_has(mad, 0, 2) || !listed_mad_has(mad, BIT_OF(MAD_ATTRIBUTE) / 8, 2))
		return;
	one.class = class_of_mad(mad->bytes, mad->size);
	one.class_number = mad->bytes[1];
	one.attribute = (uint16_t)bits_get(mad->bytes, MAD_ATTRIBUTE);

	uint64_t key =
		(uint64_t)one.class->oui << 32 | bits_get(mad->bytes, 0, 16) << 16 | one.attribute;

	add_to_group(&summary->attributes, key, &one, &summary->arena);
}

/* Only at the end is it known which routes and LIDs lead to one node. */
static void
gather_nodes(struct mad_summary *summary)
{
	struct places *places = &summary->rows.list->places;
	struct text_map names = { 0 };

	free_groups(&summary->nodes);
	places->fabric_namer = session_tree(summary->rows.session).namer;
	vec_each (group, &summary->places.all) {
		const char *name = place_short_name(places, (*group)->place);

		if (!name)
			name = place_resolve((*group)->place)->address;
		add_to_group(&summary->nodes, text_map_id(&names, name, strlen(name)), *group,
			     &summary->arena);
	}
	text_map_free(&names);
}

/* clang-format off */
#define COUNT_COLUMNS \
	{ "mads", "MADs", COLUMN_RIGHT }, \
	{ "requests", NULL, 0 }, \
	{ "sets", "Sets", COLUMN_RIGHT | COLUMN_EXTRA }, \
	{ "unanswered", "Unanswered", COLUMN_RIGHT }, \
	{ "refused", "Refused", COLUMN_RIGHT }, \
	{ "retried", "Retried", COLUMN_RIGHT }, \
	{ "mean_us", "Mean", COLUMN_MICROSECONDS | COLUMN_RIGHT | COLUMN_EXTRA }, \
	{ "longest_us", "Longest", COLUMN_MICROSECONDS | COLUMN_RIGHT }
/* clang-format on */

static void
add_failures(struct row *row, uint64_t count)
{
	row_number(row, count);
	row_tone(row, count ? TONE_WARNING : TONE_DIM);
}

static void
fill_counts(struct row *row, const struct counts *counts)
{
	row_number(row, counts->mads);
	row_number(row, counts->requests);
	row_number(row, counts->sets);
	add_failures(row, counts->unanswered);
	add_failures(row, counts->refused);
	add_failures(row, counts->retried);
	if (!counts->timed)
		return;
	row_round_trip(row, (int64_t)(counts->total_us / (double)counts->timed));
	row_round_trip(row, counts->longest_us);
}

static void
fill_total(const struct table *table, size_t index, struct row *row)
{
	const struct mad_summary *summary = table->context;

	(void)index;
	fill_counts(row, &summary->total);
}

static void
fill_attribute(const struct table *table, size_t index, struct row *row)
{
	const struct mad_summary *summary = table->context;
	const struct group *group = summary->attributes.all.items[index];

	row_code(row, group->class->name, group->class_number, 2);
	row_code(row, attribute_name(group->class, group->attribute), group->attribute, 4);
	fill_counts(row, &group->counts);
}

static void
fill_node(const struct table *table, size_t index, struct row *row)
{
	struct mad_summary *summary = table->context;
	const struct group *group = summary->nodes.all.items[index];

	mad_rows_add_node(&summary->rows, group->place, row);
	row_string(row, group->place->address);
	fill_counts(row, &group->counts);
	row->jump = place_jump(&summary->rows.list->places, group->place);
}

/* What failed comes first, so that folding hides it last. */
static int
compare_groups(const void *a, const void *b)
{
	const struct counts *x = &(*(struct group *const *)a)->counts;
	const struct counts *y = &(*(struct group *const *)b)->counts;

	if (x->unanswered != y->unanswered)
		return COMPARE(y->unanswered, x->unanswered);
	if (x->refused + x->retried != y->refused + y->retried)
		return COMPARE(y->refused + y->retried, x->refused + x->retried);
	if (x->mads != y->mads)
		return COMPARE(y->mads, x->mads);
	return COMPARE(y->longest_us, x->longest_us);
}

static void
report_total(struct mad_summary *summary, struct report *report)
{
	static const struct column columns[] = { COUNT_COLUMNS };
	const struct counts *total = &summary->total;

	report_line(report, TONE_PLAIN,
		    "%s MAD%s, with %s request%s: %s unanswered, %s refused, %s retried.",
		    format_count(total->mads).text, plural(total->mads),
		    format_count(total->requests).text, plural(total->requests),
		    format_count(total->unanswered).text, format_count(total->refused).text,
		    format_count(total->retried).text);
	report_line(report, TONE_PLAIN, "%s", "");
	report_facts(report,
		     (struct table){
			     .key = "", COLUMNS(columns), .context = summary, .fill = fill_total });
	report_only_for(report, FOR_JSON);
}

/* A blank line parts the count of folded rows from the next table. */
static void
report_folded(struct report *report, struct table table)
{
	table.rows_in_summary = ROWS_IN_TEXT;
	table.rows_are = table.key;
	report_table(report, table);
	if (table.row_count <= ROWS_IN_TEXT)
		return;
	report_line(report, TONE_PLAIN, "%s", "");
	report_only_for(report, FOR_SUMMARY);
}

void
mad_summary_report(struct mad_summary *summary, struct report *report)
{
	static const struct column attribute_columns[] = {
		{ "class", "Class", 0 }, { "attribute", "Attribute", COLUMN_SHRINK }, COUNT_COLUMNS
	};
	static const struct column node_columns[] = { { "node", "Node", COLUMN_SHRINK },
						      { "address", NULL, 0 },
						      COUNT_COLUMNS };
	struct table slowest = mad_rows_table(&summary->rows, summary->slowest_count);

	gather_nodes(summary);
	vec_sort(&summary->attributes.all, compare_groups);
	vec_sort(&summary->nodes.all, compare_groups);
	report->title = "Summary of the MADs";
	report_total(summary, report);
	report_folded(report, (struct table){ .key = "attributes",
					      COLUMNS(attribute_columns),
					      .row_count = summary->attributes.all.count,
					      .context = summary,
					      .fill = fill_attribute });
	report_folded(report, (struct table){ .key = "nodes",
					      COLUMNS(node_columns),
					      .row_count = summary->nodes.all.count,
					      .context = summary,
					      .fill = fill_node });
	slowest.key = "slowest";
	slowest.heading = "The slowest replies";
	/* A filter on these few would read as one on all the MADs. */
	slowest.is_aside = true;
	report_table(report, slowest);
}

void
mad_summary_free(struct mad_summary *summary)
{
	if (!summary)
		return;
	mad_rows_free(&summary->rows);
	free_groups(&summary->attributes);
	free_groups(&summary->places);
	free_groups(&summary->nodes);
	arena_free(&summary->arena);
	for (size_t i = 0; i < summary->slowest_count; i++)
		arena_free(&summary->slowest_bytes[i]);
	free(summary);
}
