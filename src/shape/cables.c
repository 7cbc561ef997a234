#include "shape/cables.h"

#include <stdio.h>

#include "fabric/port.h"
#include "shape/parts.h"

bool
is_host_port(const struct port *port)
{
	return port && port->peer && !is_switch(port->node) && !is_aggregation_node(port->node);
}

bool
leads_to_switch(const struct port *port)
{
	return port->peer && is_switch(port->peer->node) && port->peer->node != port->node;
}

static bool
is_built_in(const struct shape *shape, const struct node *node)
{
	return node->index < shape->node_count && shape->roles[node->index].is_built_in;
}

bool
is_fnm_port(const struct shape *shape, const struct port *port)
{
	return port->number >= FIRST_FNM_PORT && shape_plane_of(shape, port->node) &&
	       !(port->peer && is_built_in(shape, port->peer->node));
}

bool
is_inner_link(const struct shape *shape, const struct port *port)
{
	if (!port->peer)
		return false;

	const struct shape_switch *near = shape_switch_of(shape, port->node);
	const struct shape_switch *far = shape_switch_of(shape, port->peer->node);

	if (!near || !far)
		return is_built_in(shape, port->node) || is_built_in(shape, port->peer->node);
	if (near->box != far->box)
		return false;
	return near != far || (is_fnm_port(shape, port) && is_fnm_port(shape, port->peer));
}

/* A Q3200 has all the planes of a cable on one chip, as four ports in a row. */
static bool
has_planes_in_a_row(const struct shape *shape, const struct node *node)
{
	const struct shape_switch *found = shape_switch_of(shape, node);

	return found && found->box->product && !strncmp(found->box->product, "Q32", 3);
}

static bool
is_plane_rate(struct rate rate)
{
	return rate.lanes == 1 && rate.speed == SPEED_XDR;
}

/* An adapter's ports are planes if they lead to planes, or are each one lane of XDR. */
static bool
is_plane_adapter(const struct shape *shape, const struct node *node)
{
	if (node->type != NODE_CA || node->port_count < 2 || node->port_count > MOST_PLANES)
		return false;
	each_port (port, node) {
		if (!port->peer)
			continue;
		if (node->port_count == MOST_PLANES && shape_plane_of(shape, port->peer->node))
			return true;
		if (is_plane_rate(port_rate(port)))
			return true;
	}
	return false;
}

/* Fills in the ports that would be planes of one end, and returns how many there are. */
static unsigned
list_planes(const struct shape *shape, const struct port *port, struct port **planes)
{
	struct node *node = port->node;
	unsigned first = 1, count = 1;

	if (shape_plane_of(shape, node) && port->number && port->number < FIRST_FNM_PORT) {
		struct node *const *chips = shape_switch_of(shape, node)->planes;

		for (unsigned at = 0; at < MOST_PLANES; at++)
			if (chips[at] && port->number <= chips[at]->port_count)
				planes[at] = &chips[at]->ports[port->number];
		return MOST_PLANES;
	}
	if (port->number && is_plane_adapter(shape, node)) {
		count = node->port_count;
	} else if (port->number && has_planes_in_a_row(shape, node)) {
		first = (port->number - 1U) / MOST_PLANES * MOST_PLANES + 1;
		count = MIN(MOST_PLANES, node->port_count + 1U - first);
	} else {
		first = port->number;
	}
	for (unsigned at = 0; at < count; at++)
		planes[at] = &node->ports[first + at];
	return count;
}

struct cable_end
cable_end_of(const struct shape *shape, const struct port *port)
{
	struct cable_end end = { 0 };
	struct port *far[MOST_PLANES];

	end.plane_count = list_planes(shape, port, end.planes);
	/* An older device on an XDR switch takes one plane, and lacks none. */
	if (end.plane_count > 1 && is_switch(port->node) && port->peer &&
	    list_planes(shape, port->peer, far) == 1)
		end = (struct cable_end){ 1, 0, { &port->node->ports[port->number] }, NULL };
	for (unsigned at = end.plane_count; at--;) {
		if (end.planes[at] && end.planes[at]->peer) {
			end.first = end.planes[at];
			end.linked++;
		}
	}
	return end;
}

struct cable_end
cable_end_in(struct fabric *fabric, const struct port *port)
{
	struct port *own = &port->node->ports[port->number];

	if (fabric->discovered &&
	    (is_plane_chip(port->node) || (port->peer && is_plane_chip(port->peer->node))))
		return cable_end_of(shape_of(fabric), port);
	return (struct cable_end){ 1, port->peer != NULL, { own }, port->peer ? own : NULL };
}

bool
stands_for_cable(const struct shape *shape, const struct port *port)
{
	return port->peer && !is_inner_link(shape, port) && cable_end_of(shape, port).first == port;
}

bool
is_cable_start(const struct shape *shape, const struct port *port)
{
	if (!port->peer)
		return false;

	const struct shape_switch *near = shape_switch_of(shape, port->node);
	const struct shape_switch *far = shape_switch_of(shape, port->peer->node);

	if (!stands_for_cable(shape, port))
		return false;
	/* The order of the chips' GUIDs may differ from plane to plane, so that of switches
	 * decides. */
	if (near && far && near != far)
		return near->index < far->index;
	return is_first_end(port);
}

struct rate
cable_rate(const struct shape *shape, const struct port *port)
{
	struct cable_end end = cable_end_of(shape, port);
	struct rate rate = port_rate(end.first ? end.first : port);

	rate.lanes = (uint8_t)(rate.lanes * MAX(end.linked, 1));
	return rate;
}

static void
add_to_trunk(struct shape *shape, struct shape_switch *from, struct shape_switch *to,
	     unsigned *places)
{
	unsigned *place = &places[to->index];

	if (*place >= from->trunks.count || from->trunks.items[*place].to != to) {
		*place = (unsigned)from->trunks.count;
		arena_push(&shape->arena, &from->trunks, (struct trunk){ to, 0 });
	}
	from->trunks.items[*place].cables++;
}

static void
count_chip(struct shape *shape, const struct node *chip, unsigned *places)
{
	struct shape_switch *near = shape_switch_of(shape, chip);

	bool has_planes = near->box->has_planes || has_planes_in_a_row(shape, chip);

	each_port (port, chip) {
		if (!port->peer || port->peer->node->lost)
			continue;

		struct shape_switch *far = shape_switch_of(shape, port->peer->node);
		bool is_inner = is_inner_link(shape, port);

		if (is_inner && is_first_end(port))
			shape->inner_link_count++;
		if (!is_inner && has_planes && cable_end_of(shape, port).first != port)
			continue;
		if (far && far != near)
			add_to_trunk(shape, near, far, places);
		if (is_inner)
			continue;
		if (!far)
			near->adapters++;
		/* A cable between switches is met at both ends, and counted at one. */
		if (!far || near->index < far->index || (far == near && is_first_end(port)))
			shape->cable_count++;
	}
}

void
trunks_find(struct shape *shape)
{
	unsigned *places = xcalloc(shape->switches.count + 1, sizeof *places);

	vec_each (box, &shape->boxes)
		vec_each (chip, &(*box)->chips)
			count_chip(shape, *chip, places);
	free(places);
}

struct brief
format_cable_end(const struct cable_end *end)
{
	struct rate rate = port_rate(end->first);
	struct brief out;

	rate.lanes = (uint8_t)(rate.lanes * end->linked);
	if (end->linked == end->plane_count)
		return format_rate(rate);
	snprintf(out.text, sizeof out.text, "%u of %u planes", end->linked, end->plane_count);
	return out;
}

bool
is_later_plane(struct fabric *fabric, const struct node *node)
{
	return fabric->discovered && is_plane_chip(node) &&
	       shape_switch_of(shape_of(fabric), node)->node != node;
}
