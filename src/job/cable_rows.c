#include "job/cable_rows.h"

#include <stdio.h>

#include "fabric/port.h"
#include "job/cells.h"

const struct command_option cable_rows_options[] = {
	{ "planes", 0, NULL, "a row for each plane of an XDR cable", { 0 } },
	{ 0 },
};

static bool
runs_at_xdr(const struct port *port)
{
	return port_rate(port).speed == SPEED_XDR;
}

bool
port_may_be_plane(const struct port *port)
{
	if (is_plane_chip(port->node) || (port->peer && is_plane_chip(port->peer->node)))
		return true;
	return runs_at_xdr(port);
}

static struct port *
first_present(const struct cable_end *end)
{
	for (unsigned at = 0; at < end->plane_count; at++)
		if (end->planes[at])
			return end->planes[at];
	return NULL;
}

/* One row would hide planes that are crossed with another cable's, or whose far end is silent. */
static bool
planes_agree(const struct shape *shape, const struct cable_end *end)
{
	const struct port *far = end->first ? cable_end_of(shape, end->first->peer).first : NULL;

	for (unsigned at = 0; at < end->plane_count; at++) {
		const struct port *plane = end->planes[at];

		if (!plane)
			continue;
		if (plane->gap && end->first)
			return false;
		if (plane->peer && cable_end_of(shape, plane->peer).first != far)
			return false;
	}
	return true;
}

/* The first plane stands for the rest, as a switch's first chip does by its short name. */
static bool
is_asked_for(const struct cable_end *end, const struct map *chosen)
{
	if (map_get(chosen, (uintptr_t)first_present(end)))
		return true;
	for (unsigned at = 0; at < end->plane_count; at++)
		if (end->planes[at] && end->planes[at]->peer &&
		    !map_get(chosen, (uintptr_t)end->planes[at]))
			return false;
	return end->linked;
}

static bool
has_plane_chips(const struct fabric *fabric)
{
	vec_each (node, &fabric->nodes)
		if (is_plane_chip(*node))
			return true;
	return false;
}

static void
choose_planes(const struct fabric *fabric, const port_list *ports, struct map *chosen)
{
	/* For a long list, one look at each node is quicker than two for each port. */
	bool may_have_chips = 2 * ports->count < fabric->nodes.count || has_plane_chips(fabric);

	vec_each (port, ports)
		if (may_have_chips ? port_may_be_plane(*port) : runs_at_xdr(*port))
			map_put(chosen, (uintptr_t)*port, *port);
}

void
cable_rows_make(struct job *job, const port_list *ports, cable_row_list *rows)
{
	/* The shape of a fabric that is still growing would be worked out again at every step. */
	bool joins = job->fabric->discovered && !job_option(job, "planes");
	struct map chosen = { 0 }, listed = { 0 };

	if (joins)
		choose_planes(job->fabric, ports, &chosen);

	const struct shape *shape = chosen.count ? shape_of(job->fabric) : NULL;

	vec_each (port, ports) {
		struct cable_end end = { .plane_count = 1 };

		if (shape)
			end = cable_end_of(shape, *port);
		if (end.plane_count == 1 || !is_asked_for(&end, &chosen) ||
		    !planes_agree(shape, &end)) {
			vec_push(rows, (struct cable_row){ *port, false });
			continue;
		}

		struct port *first = end.first ? end.first : first_present(&end);

		if (!map_get(&listed, (uintptr_t)first))
			vec_push(rows, (struct cable_row){ first, true });
		map_put(&listed, (uintptr_t)first, first);
	}
	map_free(&chosen);
	map_free(&listed);
}

struct cable_end
cable_rows_end(struct fabric *fabric, const struct cable_row *row)
{
	if (row->joins_planes)
		return cable_end_of(shape_of(fabric), row->port);
	return (struct cable_end){ .plane_count = 1, .planes = { row->port } };
}

const struct port *
cable_rows_least_ready(const struct cable_end *end, const struct port *port)
{
	for (unsigned at = 0; at < end->plane_count; at++) {
		const struct port *plane = end->planes[at];

		if (plane && plane->peer &&
		    port_field(plane, PORT_INFO_STATE) < port_field(port, PORT_INFO_STATE))
			port = plane;
	}
	return port;
}

void
cable_rows_add_rate(struct row *row, const struct cable_end *end, const struct port *port)
{
	if (end->plane_count == 1 || !end->first) {
		row_rate(row, port);
		return;
	}

	struct rate rate = port_rate(end->first);
	char width[16];

	/* Three planes make a width that no single link has. */
	snprintf(width, sizeof width, "%uX", rate.lanes * end->linked);
	row_string(row, rate.lanes ? width : NULL);
	row_string(row, speed_name(rate.speed));
	row_string(row, format_cable_end(end).text);
	row->cells[row->count - 1].is_rate = true;
	if (end->linked < end->plane_count)
		row_tone(row, TONE_WARNING);
}

void
cable_rows_add_planes(struct row *row, const struct cable_end *end)
{
	if (end->plane_count > 1)
		row_number(row, end->linked);
	else
		row_none(row);
}
