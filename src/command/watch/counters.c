/* `counters`: one reading of many ports. */

#include <string.h>

#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "job/command.h"
#include "job/gaps.h"
#include "job/read/sweep.h"
#include "live/agents.h"

enum { SATURATED_AT = END_COLUMN_COUNT + COUNTER_COUNT, AGE_AT, ERRORS_AT, COLUMN_COUNT };
enum { LEAST_SCALED = 1000 }; /* from here on, a count is shown as 1.2k */

struct port_table {
	const struct session *session;
	struct port **ports;
	bool is_watched;
};

static const char *const titles[COUNTER_COUNT] = {
	[COUNTER_XMIT_DATA] = "Sent",	     [COUNTER_RCV_DATA] = "Received",
	[COUNTER_XMIT_PACKETS] = "Pkts out", [COUNTER_RCV_PACKETS] = "Pkts in",
	[COUNTER_XMIT_WAIT] = "XmitWait",    [COUNTER_XMIT_DISCARDS] = "Discards",
};

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct port_table *context = table->context;
	const struct port *port = context->ports[index];
	struct reading reading;

	port_reading(port, &reading);
	row_end(row, port);
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		double value = (double)reading.values[counter];

		if (!(reading.present & COUNTER_BIT(counter))) {
			row_absent(row);
			continue;
		}
		row_number(row, reading.values[counter]);
		if (reading_flaw(&reading, counter))
			row_show(row, "%s", reading_flaw(&reading, counter));
		else if (counter <= COUNTER_RCV_DATA)
			row_show(row, "%s", format_bytes(value * OCTETS_PER_DATA_UNIT).text);
		else if (titles[counter] && value >= LEAST_SCALED)
			row_show(row, "%s", format_scaled(value).text);
	}
	row_list(row);
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		if (reading.saturated & COUNTER_BIT(counter))
			row_list_string(row, counter_name(counter));
	row_age(row, context->session, context->is_watched ? reading.at_us : 0);
	row_errors(row, port, &reading);
	row->id = port_row_id(port);
	row->jump = row->subject = jump_to_port(port);
	row->moves = true;
}

static const struct column *
make_columns(struct arena *arena, const char *node_title)
{
	struct column columns[COLUMN_COUNT] = { END_COLUMNS("", node_title, 0) };

	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		columns[END_COLUMN_COUNT + counter] = (struct column){
			arena_printf(arena, "counters.%s", counter_name(counter)), titles[counter],
			COLUMN_RIGHT | (counter > COUNTER_RCV_DATA ? COLUMN_EXTRA : 0)
		};
	columns[SATURATED_AT] = (struct column){ "saturated", NULL, 0 };
	columns[AGE_AT] = (struct column)AGE_COLUMN;
	columns[ERRORS_AT] = (struct column){ NULL, "Errors", COLUMN_SHRINK };
	return arena_copy(arena, columns, sizeof columns);
}

static enum run
choose_all_ports(struct job *job, port_list *ports)
{
	enum run result = choose_ends(job, NULL, ports);
	size_t cabled = ports->count;

	each_node (node, job->fabric)
		each_port (port, node)
			if (port_has_only_counters(job->fabric, port) &&
			    scope_has_port(session_scope(job->session), port))
				vec_push(ports, port);
	if (ports->count > cabled)
		vec_sort(ports, compare_ports);
	return result;
}

/* Errors are counted where they arrive, so a host's own counters tell only half of its cable. */
static void
add_switch_ends(port_list *ports)
{
	port_list both = { 0 };

	vec_each (port, ports) {
		vec_push(&both, *port);
		if ((*port)->peer && is_switch((*port)->peer->node))
			vec_push(&both, (*port)->peer);
	}
	vec_free(ports);
	*ports = both;
}

static bool
has_switch_port(const port_list *ports)
{
	vec_each (port, ports)
		if (is_switch((*port)->node))
			return true;
	return false;
}

static enum run
choose_ports(struct job *job, port_list *ports)
{
	const char *word = job_argument(job, 0), *port_word = job_argument(job, 1);
	struct target target;

	if (!word)
		return choose_all_ports(job, ports);
	if (port_word)
		job->omits_scope_note = true;

	enum run result = port_word ? job_target(job, word, port_word, &target)
				    : choose_target_ports(job, word, true, &target, ports);

	if (result != RUN_DONE)
		return result;
	vec_keep(port, ports,
		 !target.port && ((*port)->peer || port_has_only_counters(job->fabric, *port)));
	if (target.port)
		vec_push(ports, target.port);
	if (!port_word && !has_switch_port(ports))
		add_switch_ends(ports);
	return RUN_DONE;
}

static bool
are_of_one_node(const port_list *ports)
{
	vec_each (port, ports)
		if ((*port)->node != ports->items[0]->node)
			return false;
	return ports->count > 0;
}

/* Takes over `ports`. */
static void
add_table(struct job *job, port_list *ports)
{
	struct report *report = &job->report;
	bool is_of_one_node = job_argument(job, 0) && are_of_one_node(ports);
	struct port_table context = { job->session, report_keep(report, ports),
				      job_is_watched(job) };
	struct table table = { .key = "ports",
			       .empty = report->partial ? NULL : "No port has a link.",
			       .columns = make_columns(&report->arena, "Node"),
			       .column_count = COLUMN_COUNT,
			       .row_count = ports->count,
			       .context = arena_copy(&report->arena, &context, sizeof context),
			       .fill = fill };

	report_table(report, table);
	if (!is_of_one_node)
		return;
	/* A pane names the node in its title, since the errors need the room. */
	report_not_for(report, FOR_PANE);
	report->title =
		arena_printf(&report->arena, "Counters of %s", context.ports[0]->node->brief_name);
	table.columns = make_columns(&report->arena, NULL);
	report_table(report, table);
	report_only_for(report, FOR_PANE);
}

static enum run
run_counters(struct job *job)
{
	port_list ports = { 0 };
	enum run result = choose_await_cables(job, job_argument(job, 0), job_argument(job, 1));

	if (result == RUN_DONE)
		result = choose_ports(job, &ports);
	if (result != RUN_DONE)
		return result;
	/* The explorer reads them all in turn anyway, under its cap. */
	if (!job_is_watched(job))
		vec_each (port, &ports)
			counters_want(job->fabric, *port, &job->need);
	if (!job->need.waiting)
		sweep_report_unread(job, &ports);
	if (!job_argument(job, 0))
		job_report_gaps(job);
	add_table(job, &ports);
	return job->need.waiting ? RUN_WAITING : RUN_DONE;
}

const struct command counters_command = {
	.name = "counters",
	.usage = "[FILTER | TARGET PORT]",
	.summary = "one reading of every port, or of those named",
	.details =
		"FILTER gives both ends of each cable, but the name of one switch only its own "
		"ports. JSON and CSV give every counter as it is on the wire, with data in units "
		"of 4 octets.",
	.diags_command = "ibqueryerrors --counters",
	.most_arguments = 2,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.needs = NEEDS_FABRIC,
	.needs_only_targets = true,
	.live = true,
	.follows_scope = true,
	.run = run_counters,
};
