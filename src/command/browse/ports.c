/* `ports`: where each port of a node or host leads, and in the explorer what it carries. */
#include "fabric/counters.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cable_rows.h"
#include "job/cells.h"
#include "job/choose.h"

enum { TRAFFIC_COLUMNS = 6, NAME_COLUMN = 1, PORT_COLUMN = 2, SHORTEST_FOLD = 3 };

static void
add_far_end(struct row *row, const struct port *port, const struct changes *changes)
{
	const struct port *far = port->peer;
	const char *was = port->last_peer ? port->last_peer->node->brief_name
					  : change_lost_peer(changes, port);

	if (far) {
		row_end(row, far);
		row->jump = jump_to_port(far);
		return;
	}
	row_none(row);
	row_none(row);
	if (port->gap != GAP_NONE) {
		row_show(row, "%s", gap_word(port));
		row_tone(row, port->gap == GAP_PROBING ? TONE_DIM : TONE_ERROR);
		text_add(&row->help, gap_phrase(port).text);
	} else if (was) {
		/* The links of a switch that is out of reach may well be up. */
		row_show(row, "%s, was %s", port->node->lost ? "unknown" : "down", was);
		row->cells[row->count - 1].is_name = true;
		row_tone(row, TONE_ERROR);
		if (port->last_peer)
			text_printf(&row->help, "The cable led to %s.",
				    port_phrase(port->last_peer).text);
	} else if (!port_state_name(port) && node_field(port->node, NODE_INFO_PORTS) < 0) {
		row_show(row, "?");
	}
	row_none(row);
	row_none(row);
	row->jump = jump_to_port(port);
}

/* The plane whose errors rise fastest, or else the one that has the most. */
static struct port *
worst_plane(const struct cable_end *end)
{
	struct port *worst = end->first;
	double worst_rise = 0, worst_count = 0;

	for (unsigned at = 0; at < end->plane_count; at++) {
		struct port *plane = end->planes[at];
		struct reading reading;
		double rise = 0, count = 0;

		if (!plane || !plane->peer || !port_reading(plane, &reading))
			continue;
		for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
			if (!(COUNTER_BIT(counter) & PHYSICAL_ERRORS))
				continue;
			rise += MAX(port_counter_rate(plane, counter), 0);
			count += (double)reading.values[counter];
		}
		if (rise > worst_rise || (rise == worst_rise && count > worst_count)) {
			worst = plane;
			worst_rise = rise;
			worst_count = count;
		}
	}
	return worst;
}

/* Negative if that of any plane is unknown. */
static double
bit_rate_of(const struct cable_end *end, enum direction direction)
{
	double sum = 0;

	for (unsigned at = 0; at < end->plane_count; at++) {
		if (!end->planes[at] || !end->planes[at]->peer)
			continue;
		if (port_bit_rate(end->planes[at], direction) < 0)
			return -1;
		sum += port_bit_rate(end->planes[at], direction);
	}
	return sum;
}

/* The rates are of all planes together; the load, history and errors are those of `port`. */
static void
add_traffic(struct row *row, const struct session *session, const struct cable_end *end,
	    const struct port *port)
{
	enum { SPARK_LENGTH = 12 };
	float history[SPARK_LENGTH];
	struct reading reading;

	if (!port->peer) {
		for (int i = 0; i < TRAFFIC_COLUMNS; i++) {
			row_none(row);
			row_show(row, "%s", "");
		}
		return;
	}
	port_reading(port, &reading);
	for (enum direction direction = OUTBOUND; direction <= INBOUND; direction++) {
		row_bit_rate(row, bit_rate_of(end, direction));
		if (reading.saturated & COUNTER_BIT(COUNTER_XMIT_DATA + direction)) {
			row_show(row, "saturated");
			row->cells[row->count - 1].is_saturated = true;
		}
	}
	row_load(row, MAX(port_load(port, OUTBOUND), port_load(port, INBOUND)));
	row_age(row, session, reading.at_us);
	port_history(port, OUTBOUND, history, SPARK_LENGTH);
	row_load_spark(row, history, SPARK_LENGTH, rate_bits_a_second(port_rate(port)));
	row_errors(row, port, &reading);
}

struct port_table {
	struct session *session;
	struct cable_row *rows;
	uint8_t *folded; /* by row: the empty ports after its own that it stands for; or NULL */
	bool is_within_host;
};

/* The cell lists every port of the run, so that a filter such as port=12 finds it. */
static void
show_fold(struct row *row, const struct port *first, unsigned others)
{
	row->count = PORT_COLUMN;
	row_list(row);
	for (unsigned i = 0; i <= others; i++)
		row_list_number(row, first->number + i);
	row_show(row, "%u-%u", first->number, first->number + others);
	row_tone(row, TONE_DIM);
	row_string(row, first->label);
	row->later_ports = others;
	text_printf(&row->help, "%u ports without a cable. Enter lists them.", others + 1);
}

static void
fill_port(const struct table *table, size_t index, struct row *row)
{
	const struct port_table *context = table->context;
	struct port *port = context->rows[index].port, *worst = port;
	const struct changes *changes = session_changes(context->session);
	const struct change *change = change_at_port(changes, port);
	struct cable_end end = cable_rows_end(context->session->fabric, &context->rows[index]);

	row_end_within(row, port, context->is_within_host);
	if (context->folded && context->folded[index])
		show_fold(row, port, context->folded[index]);
	row_state(row, cable_rows_least_ready(&end, port));
	cable_rows_add_rate(row, &end, port);
	if (end.plane_count > 1 && end.first)
		worst = worst_plane(&end);
	add_far_end(row, port, changes);
	cable_rows_add_planes(row, &end);
	if (change)
		text_printf(&row->detail, "Since the baseline, %s.", change->message);
	if (row->count < table->column_count)
		add_traffic(row, context->session, &end, worst);
	row->id = port_row_id(port);
	row->subject = jump_to_port(worst);
	row->moves = true;
}

static bool
open_fold(const struct table *table, size_t index, struct report *out, struct error *err)
{
	const struct port_table *context = table->context;
	struct port_table *opened;
	struct port *first = context->rows[index].port;
	struct table unfolded = *table;

	(void)err;
	if (!context->folded || !context->folded[index])
		return true;
	unfolded.row_count = context->folded[index] + 1U;
	unfolded.columns = arena_copy(&out->arena, table->columns,
				      table->column_count * sizeof *table->columns);
	unfolded.context = opened = arena_alloc(&out->arena, sizeof *opened);
	opened->session = context->session;
	opened->rows = arena_alloc(&out->arena, unfolded.row_count * sizeof *opened->rows);
	for (size_t i = 0; i < unfolded.row_count; i++)
		opened->rows[i].port = first + i;
	out->title = arena_printf(&out->arena, "Empty ports of %s", first->node->brief_name);
	report_table(out, unfolded);
	return true;
}

static bool
is_empty(const struct port *port, const struct changes *changes)
{
	return !port_is_up(port) && !port->last_peer && !port->gap &&
	       !change_at_port(changes, port);
}

/* How many rows, from `start`, are neighbouring empty ports in one state. */
static size_t
count_empty_run(const struct cable_row *rows, size_t start, size_t count,
		const struct changes *changes)
{
	const struct port *first = rows[start].port;
	size_t run = 0;

	while (start + run < count && rows[start + run].port == first + run &&
	       is_empty(first + run, changes) &&
	       port_state_name(first + run) == port_state_name(first))
		run++;
	return run;
}

/* The same table for a pane, which is short: each run of empty ports takes one row. */
static struct table
compact_table(struct arena *arena, const struct table *whole, bool is_within_host)
{
	const struct port_table *all = whole->context;
	const struct changes *changes = session_changes(all->session);
	struct port_table compact = {
		.session = all->session,
		.rows = arena_alloc(arena, whole->row_count * sizeof *compact.rows),
		.folded = arena_alloc(arena, whole->row_count),
		.is_within_host = is_within_host,
	};
	struct table table = *whole;

	table.row_count = 0;
	for (size_t at = 0; at < whole->row_count; at++) {
		size_t run = count_empty_run(all->rows, at, whole->row_count, changes);

		compact.rows[table.row_count] = all->rows[at];
		if (run >= SHORTEST_FOLD) {
			compact.folded[table.row_count] = (uint8_t)(run - 1);
			at += run - 1;
		}
		table.row_count++;
	}
	table.context = arena_copy(arena, &compact, sizeof compact);
	table.open = open_fold;
	return table;
}

static void
add_tables(struct job *job, const port_list *ports)
{
	static const struct column all_columns[] = {
		END_COLUMNS("", "Node", 0),
		{ "state", "State", 0 },
		RATE_COLUMNS(0),
		END_COLUMNS("peer.", "Far end", 0),
		PLANES_COLUMN,
		{ NULL, "Out", COLUMN_RIGHT | COLUMN_EXTRA | COLUMN_BIT_RATE },
		{ NULL, "In", COLUMN_RIGHT | COLUMN_EXTRA | COLUMN_BIT_RATE },
		{ NULL, "Load", COLUMN_RIGHT | COLUMN_SHARE },
		AGE_COLUMN,
		{ NULL, "Out, lately", COLUMN_EXTRA | COLUMN_CHART },
		{ NULL, "Errors", COLUMN_EXTRA | COLUMN_SHRINK },
	};
	struct report *report = &job->report;
	struct column *columns = arena_copy(&report->arena, all_columns, sizeof all_columns);
	cable_row_list rows = { 0 };

	cable_rows_make(job, ports, &rows);
	/* The ports of a single node need no column for its name. */
	if (!rows.count || rows.items[0].port->node == vec_last(&rows)->port->node)
		columns[NAME_COLUMN].title = NULL;

	struct port_table context = { job->session, .rows = report_keep(report, &rows) };
	struct table table = { .key = "ports",
			       .empty = "No node matches.",
			       .columns = columns,
			       .column_count = COUNT(all_columns),
			       .row_count = rows.count,
			       .context = arena_copy(&report->arena, &context, sizeof context),
			       .fill = fill_port };

	if (!job_is_watched(job) || !fabric_has_rates(job->fabric))
		table.column_count -= TRAFFIC_COLUMNS;
	report_table(report, compact_table(&report->arena, &table,
					   ports_are_of_host(ports, job_argument(job, 0))));
	report_only_for(report, FOR_PANE);
	report_table(report, table);
	report_not_for(report, FOR_PANE);
}

/* A switch's port that discovery has not reached yet is left for it to read. */
static bool
should_read_again(const struct fabric *fabric, const struct port *port)
{
	if (!fabric_can_ask(fabric) || port->node->lost || port->node->twin)
		return false;
	return port->info || !is_switch(port->node);
}

static enum run
run_ports(struct job *job)
{
	port_list ports = { 0 };
	struct target target;
	enum run result = choose_await_cables(job, job_argument(job, 0), NULL);

	/* Under a watch the answer is made again and again, so it need not wait for discovery. */
	if (result == RUN_DONE || (result != RUN_FAILED && job_is_watched(job)))
		result = choose_target_ports(job, job_argument(job, 0), false, &target, &ports);
	if (result != RUN_DONE)
		return result;
	vec_each (port, &ports) {
		if ((*port)->gap > GAP_PROBING)
			report_quiet_partial(&job->report, "%s", gap_phrase(*port).text);
		if (should_read_again(job->fabric, *port))
			record_want(job->fabric, port_query(*port, &port_info), &job->need);
	}

	bool is_comparing = session_renew_changes(job->session);

	add_tables(job, &ports);
	vec_free(&ports);
	if (is_comparing) {
		job->wake_at_us = system_clock() + BACKGROUND_POLL_US;
		return RUN_WAITING;
	}
	return job_conclude(job);
}

const struct command ports_command = {
	.name = "ports",
	.usage = "TARGET|FILTER",
	.details = FILTER_DETAILS,
	.summary = "a node's or host's ports, and where each leads",
	.diags_command = "iblinkinfo -G GUID",
	.options = cable_rows_options,
	.least_arguments = 1,
	.most_arguments = 1,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.needs = NEEDS_FABRIC,
	.needs_only_targets = true,
	.live = true,
	.follows_scope = true,
	.run = run_ports,
};
