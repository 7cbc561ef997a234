/* The commands that list what is there: nodes and links. */
#include <inttypes.h>

#include "fabric/made_up.h"
#include "fabric/port.h"
#include "job/cable_rows.h"
#include "job/cells.h"
#include "job/choose.h"
#include "job/gaps.h"
#include "shape/census.h"

struct node_table {
	struct fabric *fabric;
	struct node **nodes;
};

/* Text shows neither cell, so it need not wait for the shape of the whole fabric. */
static void
add_shape_cells(struct row *row, struct fabric *fabric, const struct node *node)
{
	unsigned tier = row_wants_next(row) ? shape_tier_of(shape_of(fabric), node) : NO_TIER;

	if (tier)
		row_number(row, tier);
	else
		row_none(row);

	const struct host *host =
		row_wants_next(row) ? shape_host_of(shape_of(fabric), node) : NULL;

	row_string(row, host ? host->name : NULL);
}

static void
fill_node(const struct table *table, size_t index, struct row *row)
{
	const struct node_table *listed = table->context;
	const struct node *node = listed->nodes[index];
	int lid = port_lid(node_main_port(node));
	unsigned linked = 0;

	each_port (port, node)
		if (port->peer)
			linked++;
	row_guid(row, node->guid);
	if (is_made_up_guid(node->guid))
		row_show(row, "0x%016" PRIx64 " (made up)", node->guid);
	row_string(row, node_type_word(node));
	if (node_field(node, NODE_INFO_TYPE) < 0)
		row_show(row, "%s?", node_type_word(node));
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
	row_name(row, node);
	row_string(row, node->description);
	row_string(row, node->brief_name);
	add_shape_cells(row, listed->fabric, node);
	row_string(row, node_model(node));
	row_bool(row, is_made_up_guid(node->guid));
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
		{ "short_name", NULL, 0 },
		{ "tier", NULL, 0 },
		{ "host", NULL, 0 },
		{ "model", "Model", COLUMN_EXTRA },
		{ "made_up_guid", NULL, 0 },
	};
	node_list chosen = { 0 }, nodes = { 0 };

	if (choose_nodes(job, job_argument(job, 0), &chosen) != RUN_DONE)
		return RUN_FAILED;
	for (int switches = 1; switches >= 0; switches--)
		vec_each (node, &chosen)
			if (is_switch(*node) == switches)
				vec_push(&nodes, *node);
	vec_free(&chosen);

	struct node_table listed = { job->fabric, report_keep(&job->report, &nodes) };

	report_table(&job->report, (struct table){ .key = "nodes",
						   .empty = "No node matches.",
						   COLUMNS(columns),
						   .row_count = nodes.count,
						   .context = arena_copy(&job->report.arena,
									 &listed, sizeof listed),
						   .fill = fill_node });
	job_report_gaps(job);
	return RUN_DONE;
}

const struct command nodes_command = {
	.name = "nodes",
	.usage = "[FILTER]",
	.summary = "every node",
	.details = FILTER_DETAILS,
	.diags_command = "ibnodes",
	.most_arguments = 1,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.needs = NEEDS_TOPOLOGY,
	.takes_filter = true,
	.follows_scope = true,
	.run = run_nodes,
};

struct link_table {
	struct fabric *fabric;
	struct cable_row *rows;
};

static void
fill_link(const struct table *table, size_t index, struct row *row)
{
	const struct link_table *listed = table->context;
	const struct port *port = listed->rows[index].port;
	struct cable_end end = cable_rows_end(listed->fabric, &listed->rows[index]);

	row_end(row, port);
	row_end(row, port->peer);
	cable_rows_add_rate(row, &end, port);
	row_state(row, lesser_end(cable_rows_least_ready(&end, port)));
	cable_rows_add_planes(row, &end);
	row->id = port_row_id(port);
	row->jump = jump_to_port(port);
}

static bool
starts_cable(struct fabric *fabric, const struct cable_row *row)
{
	if (row->joins_planes)
		return is_cable_start(shape_of(fabric), row->port);
	return is_first_end(row->port);
}

static enum run
run_links(struct job *job)
{
	static const struct column columns[] = {
		END_COLUMNS("a.", "From", 0),
		END_COLUMNS("b.", "To", 0),
		RATE_COLUMNS(0),
		{ "state", "State", 0 },
		PLANES_COLUMN,
	};
	port_list ends = { 0 };
	cable_row_list rows = { 0 };

	if (choose_ends(job, job_argument(job, 0), &ends) != RUN_DONE)
		return RUN_FAILED;
	cable_rows_make(job, &ends, &rows);
	vec_free(&ends);
	vec_keep(row, &rows, starts_cable(job->fabric, row));

	struct link_table listed = { job->fabric, report_keep(&job->report, &rows) };

	report_table(
		&job->report,
		(struct table){ .key = "links",
				.empty = job_argument(job, 0) || job->session->settings.scope
						 ? "No cable matches."
						 : "No cable is known.",
				COLUMNS(columns),
				.row_count = rows.count,
				.context = arena_copy(&job->report.arena, &listed, sizeof listed),
				.fill = fill_link });
	job_report_gaps(job);
	return RUN_DONE;
}

const struct command links_command = {
	.name = "links",
	.usage = "[FILTER]",
	.summary = "every cable, once",
	.details = FILTER_DETAILS,
	.diags_command = "iblinkinfo -l",
	.options = cable_rows_options,
	.most_arguments = 1,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.needs = NEEDS_TOPOLOGY,
	.takes_filter = true,
	.follows_scope = true,
	.run = run_links,
};
