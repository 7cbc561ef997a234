/* The commands that list what is there: nodes, links, and the ports of one node. */
#include "command/cells.h"
#include "command/command.h"
#include "fabric/counters.h"
#include "fabric/names.h"
#include "fabric/port.h"

#define FILTER_DETAILS \
	"FILTER is part of a name, a host list such as gpu[001-016], or a LID, GUID or directed " \
	"route."

static void
fill_node(const struct table *table, size_t index, struct row *row)
{
	const struct node *node = ((struct node **)table->context)[index];
	int lid = port_lid(node_main_port(node));
	unsigned linked = 0;

	each_port (port, node)
		linked += port->peer != NULL;
	row_guid(row, node->guid);
	row_string(row, node_type_word(node));
	if (is_unicast_lid(lid) || lid < 0)
		row_known(row, lid);
	else
		row_none(row);
	/* Some files tell only of the ports that have a cable. */
	if (node_field(node, NODE_INFO_PORTS) < 0) {
		row_unknown(row);
		row_show(row, "%u/?", linked);
	} else {
		row_number(row, node->port_count);
		row_show(row, "%u/%u", linked, node->port_count);
	}
	row_number(row, linked);
	row_string(row, node->name);
	row_string(row, node->description);
	row->id = node->index;
	row->jump = jump_to_node(node);
}

static enum run
run_nodes(struct job *job)
{
	static const struct column columns[] = {
		{ "guid", "GUID", COLUMN_EXTRA },
		{ "type", "Type", 0 },
		{ "lid", "LID", COLUMN_RIGHT },
		{ "ports", "Links", COLUMN_RIGHT },
		{ "links", NULL, 0 },
		{ "name", "Name", COLUMN_SHRINK },
		{ "description", NULL, 0 },
	};
	struct filter *filter = filter_new(job->fabric, job_argument(job, 0), &job->err);
	struct node *const *sorted = fabric_sorted(job->fabric);
	node_list nodes = { 0 };

	if (!filter)
		return RUN_FAILED;
	for (int switches = 1; switches >= 0; switches--)
		for (size_t i = 0; i < job->fabric->nodes.count; i++)
			if (is_switch(sorted[i]) == switches && !sorted[i]->lost &&
			    filter_matches(filter, sorted[i]))
				vec_push(&nodes, sorted[i]);
	filter_free(filter);
	report_table(&job->report, (struct table){ .key = "nodes",
						   .empty = "No node matches.",
						   COLUMNS(columns),
						   .row_count = nodes.count,
						   .context = report_keep(&job->report, &nodes),
						   .fill = fill_node });
	job_report_gaps(job);
	return RUN_DONE;
}

const struct command nodes_command = {
	.name = "nodes",
	.usage = "[FILTER]",
	.summary = "every node",
	.details = FILTER_DETAILS,
	.peer = "ibnodes",
	.most_arguments = 1,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.needs = NEEDS_TOPOLOGY,
	.takes_filter = true,
	.run = run_nodes,
};

/* The end that is further from Active speaks for the cable. */
static const struct port *
lesser_end(const struct port *port)
{
	int64_t here = port_field(port, PORT_INFO_STATE), far = -1;

	if (port->peer)
		far = port_field(port->peer, PORT_INFO_STATE);
	return far >= 0 && (here < 0 || far < here) ? port->peer : port;
}

static void
fill_link(const struct table *table, size_t index, struct row *row)
{
	const struct port *port = ((struct port **)table->context)[index];

	row_end(row, port);
	row_end(row, port->peer);
	row_rate(row, port);
	row_state(row, lesser_end(port));
	row->id = port_row_id(port);
	row->jump = jump_to_port(port);
}

static enum run
run_links(struct job *job)
{
	static const struct column columns[] = {
		END_COLUMNS("a.", "From", 0),
		END_COLUMNS("b.", "To", 0),
		RATE_COLUMNS(0),
		{ "state", "State", 0 },
	};
	struct filter *filter = filter_new(job->fabric, job_argument(job, 0), &job->err);
	struct node *const *sorted = fabric_sorted(job->fabric);
	port_list ends = { 0 };

	if (!filter)
		return RUN_FAILED;
	for (size_t i = 0; i < job->fabric->nodes.count; i++) {
		bool matches = filter_matches(filter, sorted[i]);

		each_port (port, sorted[i])
			if (is_first_end(port) &&
			    (matches || filter_matches(filter, port->peer->node)))
				vec_push(&ends, port);
	}
	filter_free(filter);
	report_table(&job->report,
		     (struct table){ .key = "links",
				     .empty = job_argument(job, 0) ? "No cable matches."
								   : "No cable is known.",
				     COLUMNS(columns),
				     .row_count = ends.count,
				     .context = report_keep(&job->report, &ends),
				     .fill = fill_link });
	job_report_gaps(job);
	return RUN_DONE;
}

const struct command links_command = {
	.name = "links",
	.usage = "[FILTER]",
	.summary = "every cable, once",
	.details = FILTER_DETAILS,
	.peer = "iblinkinfo -l",
	.most_arguments = 1,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.needs = NEEDS_TOPOLOGY,
	.takes_filter = true,
	.run = run_links,
};

static void
add_far_end(struct row *row, const struct port *port, const struct changes *changes)
{
	const struct port *far = port->peer;
	const char *was =
		port->last_peer ? port->last_peer->node->name : change_lost_peer(changes, port);

	if (far) {
		row_guid(row, far->node->guid);
		row_name(row, far->node);
		row_number(row, far->number);
		row->jump = jump_to_port(far);
		return;
	}
	row_none(row);
	row_none(row);
	if (port->gap != GAP_NONE) {
		row_show(row, port->gap == GAP_PROBING ? "asking"
			      : port->gap == GAP_MUTE  ? "no reply"
						       : "unknown node");
		row_tone(row, port->gap == GAP_PROBING ? TONE_DIM : TONE_ERROR);
		text_add(&row->help, gap_phrase(port).text);
	} else if (was) {
		row_show(row, "down, was %s", was);
		row_tone(row, TONE_ERROR);
		if (port->last_peer)
			text_printf(&row->help, "The cable led to %s.",
				    port_phrase(port->last_peer).text);
	} else if (!port_state_name(port) && node_field(port->node, NODE_INFO_PORTS) < 0) {
		row_show(row, "?");
	}
	row_none(row);
	row->jump = jump_to_port(port);
}

static void
add_traffic(struct row *row, const struct port *port)
{
	enum { SPARK_LENGTH = 12 };
	float history[SPARK_LENGTH];
	struct reading reading;

	if (!port->peer) {
		for (int i = 0; i < 5; i++)
			row_none(row);
		return;
	}
	port_reading(port, &reading);
	for (enum direction direction = OUTBOUND; direction <= INBOUND; direction++) {
		row_bit_rate(row, port_bit_rate(port, direction));
		if (reading.saturated & COUNTER_BIT(COUNTER_XMIT_DATA + direction))
			row_show(row, "saturated");
	}
	row_load(row, MAX(port_load(port, OUTBOUND), port_load(port, INBOUND)));
	port_history(port, OUTBOUND, history, SPARK_LENGTH);
	row_spark(row, history, SPARK_LENGTH, rate_bits_a_second(port_rate(port)));
	row_errors(row, port, &reading);
}

struct port_table {
	struct session *session;
	struct port **ports;
};

static void
fill_port(const struct table *table, size_t index, struct row *row)
{
	const struct port_table *context = table->context;
	const struct port *port = context->ports[index];
	const struct changes *changes = session_changes(context->session);
	const struct change *change = change_at_port(changes, port);

	row_end(row, port);
	row_state(row, port);
	row_rate(row, port);
	add_far_end(row, port, changes);
	if (change)
		text_printf(&row->detail, "Since the baseline, %s.", change->message);
	if (row->count < table->column_count)
		add_traffic(row, port);
	row->id = port_row_id(port);
	row->subject = jump_to_port(port);
	row->moves = true;
}

/* A host word stands for all of the host's adapters. */
static enum run
choose_ports(struct job *job, port_list *ports)
{
	const char *word = job_argument(job, 0);
	struct target target;
	enum run result = job_target(job, word, NULL, &target);

	if (result == RUN_DONE) {
		each_port (port, target.node)
			vec_push(ports, port);
	} else if (result == RUN_FAILED && job->fabric) {
		host_ports(job->fabric, word, ports);
		if (ports->count)
			report_free(&job->report);
	}
	return ports->count ? RUN_DONE : result;
}

static enum run
run_ports(struct job *job)
{
	enum { TRAFFIC_COLUMNS = 5, NAME_COLUMN = 1 };
	static const struct column all_columns[] = {
		END_COLUMNS("", "Adapter", 0),
		{ "state", "State", 0 },
		RATE_COLUMNS(0),
		{ "peer.guid", NULL, 0 },
		{ "peer.name", "Far end", COLUMN_SHRINK },
		{ "peer.port", "Port", COLUMN_RIGHT },
		{ NULL, "Out", COLUMN_RIGHT | COLUMN_EXTRA },
		{ NULL, "In", COLUMN_RIGHT | COLUMN_EXTRA },
		{ NULL, "Load", COLUMN_RIGHT },
		{ NULL, "Out, lately", COLUMN_EXTRA },
		{ NULL, "Errors", COLUMN_EXTRA | COLUMN_SHRINK },
	};
	port_list ports = { 0 };
	enum run result = job_await_topology(job);

	if (result != RUN_FAILED && (result == RUN_DONE || job->interactive))
		result = choose_ports(job, &ports);
	if (result != RUN_DONE)
		return result;

	struct column *columns = arena_copy(&job->report.arena, all_columns, sizeof all_columns);
	bool has_traffic = job->interactive && job->fabric->scheduler;

	if (!ports.count || ports.items[0]->node == (*vec_last(&ports))->node)
		columns[NAME_COLUMN].title = NULL;
	vec_each (port, &ports) {
		if ((*port)->gap > GAP_PROBING && !job->interactive)
			report_partial(&job->report, "%s", gap_phrase(*port).text);
		if (job->fabric->scheduler && !(*port)->node->lost && !(*port)->node->twin &&
		    ((*port)->info || !is_switch((*port)->node)))
			record_want(job->fabric, port_query(*port, &port_info), &job->need);
	}

	struct port_table context = { job->session, report_keep(&job->report, &ports) };

	report_table(
		&job->report,
		(struct table){ .key = "ports",
				.columns = columns,
				.column_count =
					COUNT(all_columns) - (has_traffic ? 0 : TRAFFIC_COLUMNS),
				.row_count = ports.count,
				.context = arena_copy(&job->report.arena, &context, sizeof context),
				.fill = fill_port });
	return job_conclude(job);
}

const struct command ports_command = {
	.name = "ports",
	.usage = "TARGET",
	.summary = "the ports of a node or host, and where each leads",
	.peer = "iblinkinfo -G GUID",
	.least_arguments = 1,
	.most_arguments = 1,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.needs = NEEDS_FABRIC,
	.live = true,
	.run = run_ports,
};
