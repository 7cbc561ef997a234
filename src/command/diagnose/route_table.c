#include "command/diagnose/route_table.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/traffic.h"
#include "job/cells.h"
#include "job/qos_cells.h"
#include "mad/bits.h"
#include "mad/families.h"

/* A hop is the bottleneck only if it has less than this share of the room of the freest hop. */
#define CLEARLY_LESS 0.9
/* Hops whose room differs by less than this share of their rate tie, and the first one wins. */
#define JITTER 0.01

struct way_view {
	const struct path *path;
	const struct path_qos *qos;
	const struct port *bottleneck; /* or NULL */
	const char *reason;	       /* why it does not arrive, or NULL */
	const uint8_t *record;	       /* the SA's PathRecord, or NULL */
};

double
path_capacity(const struct path *path)
{
	double least = 0;

	vec_each (hop, &path->hops) {
		double rate = rate_bits_a_second(port_rate(*hop));

		if (rate && (!least || rate < least))
			least = rate;
	}
	return least;
}

void
round_trips_list_switches(const struct round_trip *trips, size_t count, node_list *switches)
{
	struct map listed = { 0 };

	for (size_t i = 0; i < count; i++) {
		for (unsigned way = 0; way < WAY_COUNT; way++) {
			vec_each (hop, &trips[i].ways[way].hops) {
				struct node *node = (*hop)->node;

				if (is_switch(node) && !map_get(&listed, node->index))
					vec_push(switches, node);
				map_put(&listed, node->index, node);
			}
		}
	}
	map_free(&listed);
}

/* The hop with the least room left, unless they all have about the same. */
static const struct port *
find_bottleneck(const struct path *path)
{
	const struct port *tightest = NULL;
	double least = 0, most = 0;

	vec_each (hop, &path->hops) {
		double rate = rate_bits_a_second(port_rate(*hop));
		double room = MAX(rate - MAX(port_bit_rate(*hop, OUTBOUND), 0), 0);

		if (rate && (!tightest || room < least - rate * JITTER)) {
			tightest = *hop;
			least = room;
		}
		most = MAX(most, room);
	}
	return least < most * CLEARLY_LESS ? tightest : NULL;
}

static void
explain_errors(struct text *detail, const struct port *port, const struct reading *reading)
{
	struct row words = { 0 };

	row_errors(&words, port, reading);
	text_separate(detail, " ");
	text_printf(detail, "%s has %s.", port_phrase(port).text, cell_value(&words, 0));
	row_free(&words);
}

/* The physical errors of both ends together. */
static void
add_errors(struct row *row, const struct port *port)
{
	const struct port *ends[] = { port, port->peer };
	double total = -1;
	bool rising = false, saturated = false;

	for (size_t i = 0; i < COUNT(ends); i++) {
		struct reading reading;

		if (!ends[i] || !port_reading(ends[i], &reading))
			continue;

		struct amount amount = port_amount(ends[i], &reading, MEASURE_ERRORS, SPAN_TOTAL);

		total = MAX(total, 0) + MAX(amount.value, 0);
		saturated |= amount.saturated;
		rising |= port_amount(ends[i], &reading, MEASURE_ERRORS, SPAN_RATE).value > 0;
		if (amount.value > 0)
			explain_errors(&row->detail, ends[i], &reading);
	}
	row_scaled(row, total);
	if (total <= 0)
		return;
	row_show(row, "%s%s", saturated ? "at maximum" : format_scaled(total).text,
		 rising ? ", rising" : "");
	row_tone(row, rising ? TONE_ERROR : TONE_WARNING);
}

static void
add_vl(struct row *row, struct sl_exit exit)
{
	row_known(row, exit.vl);
	row_sl_fate(row, exit.fate);
	row_share_or_fate(row, exit);
	text_add(&row->help, "Share is what the hop's VL gets of the link while every VL is busy.");
}

static void
add_waiting(struct row *row, const struct port *port)
{
	double ticks = port_counter_rate(port, COUNTER_XMIT_WAIT);
	double sent = port_bit_rate(port, OUTBOUND);
	struct reading reading;

	/* A port that has never waited is not read a second time. */
	if (ticks < 0 && sent >= 0 && port_reading(port, &reading) &&
	    reading.present & COUNTER_BIT(COUNTER_XMIT_WAIT) && !reading.values[COUNTER_XMIT_WAIT])
		ticks = 0;
	row_scaled(row, ticks);
	row_stalled(row, stalled_share(port, ticks, sent), ticks);
}

static void
fill_hop(const struct table *table, size_t index, struct row *row)
{
	const struct way_view *view = table->context;
	const struct port *port = view->path->hops.items[index];

	row_end(row, port);
	row_end(row, port->peer);
	row_rate(row, port);
	add_vl(row, path_qos_at_hop(view->path, index, view->qos->sl));
	row_bit_rate(row, port_bit_rate(port, OUTBOUND));
	row_load(row, port_load(port, OUTBOUND));
	add_waiting(row, port);
	add_errors(row, port);
	row_bool(row, port == view->bottleneck);
	row_show(row, "%s", port == view->bottleneck ? "bottleneck" : "");
	row_tone(row, TONE_WARNING);
	row->id = port_row_id(port);
	row->jump = row->subject = jump_to_port(port);
	row->moves = true;
}

static const char *
named_field(const uint8_t *record, const struct name *names, unsigned bit, unsigned width)
{
	return record ? name_of(names, bits_get(record, bit, width)) : NULL;
}

/* Unknown for a path that could not be followed to its end. */
static void
row_arrives(struct row *row, const struct path *path, const struct path_qos *qos)
{
	bool is_broken = is_fault(path->fate) || qos->blocker;

	row_bool_if(row, is_broken || path->fate == FATE_DELIVERED, !is_broken);
}

static void
fill_facts(const struct table *table, size_t index, struct row *row)
{
	const struct way_view *view = table->context;
	const uint8_t *record = view->record;
	uint64_t mtu = record ? bits_get(record, PATH_RECORD_MTU) : 0;

	(void)index;
	row_arrives(row, view->path, view->qos);
	row_string(row, view->reason);
	row_known(row, view->path->lid);
	row_known(row, view->qos->sl);
	row_known(row, name_of(mtu_names, mtu) ? 128 << mtu : -1);
	row_string(row, named_field(record, rate_names, PATH_RECORD_RATE));
}

static const char *
fate_of_packets(enum fate fate)
{
	if (fate == FATE_LOOP)
		return "are caught in a forwarding loop";
	return is_fault(fate) ? "are lost" : "could not be followed";
}

static const char *
describe_end(struct report *report, const struct path *path, const struct path_qos *qos)
{
	struct text reason = { 0 };

	if (qos->blocker) {
		text_printf(&reason, "packets are %s: ", sl_fate_word(qos->fate));
		path_qos_add_cause(&reason, qos);
	} else if (path->fate != FATE_DELIVERED) {
		text_printf(&reason, "packets %s: ", fate_of_packets(path->fate));
		fate_describe(&reason, path->fate, path->at, path->out);
	}
	return reason.length ? arena_take(&report->arena, &reason) : NULL;
}

static void
add_sa_line(struct report *report, const struct path_qos *qos)
{
	const uint8_t *record = sa_path_record(qos->asked);
	const char *mtu = named_field(record, mtu_names, PATH_RECORD_MTU);
	const char *rate = named_field(record, rate_names, PATH_RECORD_RATE);

	if (record)
		report_line(report, TONE_PLAIN,
			    "The SA gives SL %d, MTU %s, rate %s, P_Key 0x%04x.", qos->sl,
			    mtu ? mtu : "?", rate ? rate : "?",
			    (unsigned)bits_get(record, PATH_RECORD_PKEY));
	else if (sa_path_is_refused(qos->asked) && qos->sls)
		report_line(report, TONE_PLAIN,
			    "The SA gives a PathRecord only on an SL that is not dropped.");
	else if (qos->sl_is_of)
		report_line(report, TONE_PLAIN,
			    "The SL is that of another path in their partition, 0x%04x.",
			    qos->sl_is_of);
	else if (sa_path_is_refused(qos->asked))
		report_line(report, TONE_WARNING,
			    "The SA gives no PathRecord; `partitions FROM TO` tells whether the "
			    "two may talk.");
}

static void
add_heading(struct report *report, const struct path *path, const char *title)
{
	unsigned lids = port_lid_count(path->to);
	struct text lid = { 0 };

	if (is_unicast_lid(path->lid))
		text_printf(&lid, ", LID %d", path->lid);
	if (is_unicast_lid(path->lid) && lids > 1)
		text_printf(&lid, " (of %d to %u, whose paths may differ)", port_lid(path->to),
			    port_lid(path->to) + lids - 1);
	report_line(report, TONE_HEADING, "%s: %s to %s%s", title, path->from->node->brief_name,
		    path->to->node->brief_name, text_string(&lid));
	text_free(&lid);
}

/* Says why the path does not reach its end. */
static void
add_reason(struct job *job, const struct way_view *view)
{
	const struct path *path = view->path;
	const char *reason = view->reason;
	struct report *report = &job->report;
	size_t hops = path->hops.count;

	if (view->qos->blocker) {
		report_line(report, TONE_ERROR, "Broken, as %s.", reason);
	} else if (path->fate == FATE_UNREAD && job->need.waiting) {
		report_line(report, TONE_WARNING, "Known for %zu hop%s; still asking.", hops,
			    plural(hops));
	} else if (is_fault(path->fate)) {
		report_line(report, TONE_ERROR, "Broken after %zu hop%s, where %s.", hops,
			    plural(hops), reason);
	} else {
		report_line(report, TONE_WARNING, "Unknown after %zu hop%s, where %s.", hops,
			    plural(hops), reason);
		report_quiet_partial(report, "%s", reason);
	}
}

void
route_add_way(struct job *job, const struct round_trip *trip, unsigned way)
{
	const struct path_qos *qos = &trip->qos[way];
	bool has_sl = qos->sl >= 0;
	const struct column hop_columns[] = {
		END_COLUMNS("from.", "From", 0),
		END_COLUMNS("to.", "To", 0),
		RATE_COLUMNS(0),
		{ "vl", has_sl ? "VL" : NULL, COLUMN_RIGHT | COLUMN_APPENDED },
		{ "fate", NULL, COLUMN_APPENDED },
		SHARE_COLUMNS(has_sl ? "Share" : NULL, 0),
		{ "bits_per_second", NULL, COLUMN_BIT_RATE },
		{ "load", "Load", COLUMN_RIGHT | COLUMN_SHARE },
		{ "wait_per_second", NULL, 0 },
		STALLED_COLUMN(COLUMN_EXTRA),
		{ "errors", "Errors", 0 },
		{ "bottleneck", "", 0 },
	};
	static const struct column fact_columns[] = {
		{ "reached", NULL, 0 }, { "reason", NULL, 0 }, { "lid", NULL, 0 },
		{ "sl", NULL, 0 },	{ "mtu", NULL, 0 },    { "rate", NULL, 0 },
	};
	struct report *report = &job->report;
	const struct path *path = &trip->ways[way];
	struct way_view *view = arena_alloc(&report->arena, sizeof *view);

	*view = (struct way_view){ path, qos, find_bottleneck(path),
				   describe_end(report, path, qos), sa_path_record(qos->asked) };
	add_heading(report, path, way == FORWARD ? "Forward" : "Back");
	if (view->reason)
		add_reason(job, view);
	add_sa_line(report, qos);

	report_facts(report, (struct table){ .key = way == FORWARD ? "forward" : "back",
					     COLUMNS(fact_columns),
					     .context = view,
					     .fill = fill_facts });
	report_table(report,
		     (struct table){
			     .key = way == FORWARD ? "forward.hops" : "back.hops",
			     .empty = view->reason ? NULL : "They are the same port.",
			     .columns = arena_copy(&report->arena, hop_columns, sizeof hop_columns),
			     .column_count = COUNT(hop_columns),
			     .row_count = path->hops.count,
			     .context = view,
			     .fill = fill_hop });
}

static void
fill_trip(const struct table *table, size_t index, struct row *row)
{
	const struct round_trip *trip = (const struct round_trip *)table->context + index;
	const struct path *ways = trip->ways;
	double capacity = MIN(path_capacity(&ways[FORWARD]), path_capacity(&ways[BACK]));

	row_end(row, ways[FORWARD].from);
	row_end(row, ways[FORWARD].to);
	for (unsigned way = 0; way < WAY_COUNT; way++) {
		const struct path *path = &ways[way];

		row_arrives(row, path, &trip->qos[way]);
		if (way_is_broken(trip, way)) {
			row_show(row, "broken");
			row_tone(row, TONE_ERROR);
		} else if (path->fate == FATE_DELIVERED) {
			row_show(row, "%zu hop%s", path->hops.count, plural(path->hops.count));
		}
	}
	row_bit_rate(row, capacity ? capacity : -1);
	row->jump = jump_to_port(ways[FORWARD].from);
}

void
route_add_trips(struct report *report, const struct round_trip *trips, size_t count)
{
	static const struct column columns[] = {
		END_COLUMNS("from.", "From", 0),
		END_COLUMNS("to.", "To", 0),
		{ "forward", "Forward", 0 },
		{ "back", "Back", 0 },
		{ "bits_per_second", "Slowest", COLUMN_RIGHT | COLUMN_BIT_RATE },
	};

	report_table(report,
		     (struct table){ .key = "pairs",
				     .heading = "Pairs of adapters; the worst is the one above",
				     COLUMNS(columns),
				     .row_count = count,
				     .context = (void *)trips,
				     .fill = fill_trip });
}
