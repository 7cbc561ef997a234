#include "fabric/reach.h"

#include <string.h>

bool
can_leave_by(const struct fabric *fabric, const struct port *port)
{
	if (!port->number)
		return false;
	if (is_switch(port->node))
		return !port->node->twin;
	return port == fabric->local;
}

struct port *
upstream_port(const struct fabric *fabric, const struct port *port)
{
	if (is_switch(port->node))
		return port->node->via;
	if (port == fabric->local || !port->peer || !can_leave_by(fabric, port->peer))
		return NULL;
	return port->peer;
}

bool
route_through(struct fabric *fabric, const struct port *port, struct directed_route *route)
{
	uint8_t backwards[MOST_HOPS];
	unsigned hops = 0;
	const struct port *first = port;

	for (const struct port *step = port; step; step = upstream_port(fabric, step)) {
		if (hops == MOST_HOPS || step->node->lost || !can_leave_by(fabric, step))
			return false;
		backwards[hops++] = step->number;
		first = step;
	}
	if (!fabric->local || first->node != fabric->local->node)
		return false;
	route->hops = (uint8_t)hops;
	route->path[0] = 0;
	for (unsigned hop = 1; hop <= hops; hop++)
		route->path[hop] = backwards[hops - hop];
	return true;
}

bool
route_to(struct fabric *fabric, const struct port *port, struct directed_route *route)
{
	const struct port *upstream = upstream_port(fabric, port), *local = fabric->local;

	if (upstream)
		return !port->node->lost && route_through(fabric, upstream, route);
	route->hops = route->path[0] = 0;
	return local && (port == local || (is_switch(port->node) && port->node == local->node));
}

void
route_fill(struct question *question, const struct directed_route *route)
{
	question->class = CLASS_DIRECTED_SMP;
	question->hops = route->hops;
	memcpy(question->path, route->path, route->hops + 1U);
}

bool
route_matches(const struct question *question, const struct directed_route *route)
{
	return question->hops == route->hops &&
	       !memcmp(question->path, route->path, route->hops + 1U);
}

void
route_format(struct text *out, const struct directed_route *route)
{
	text_add_char(out, '0');
	for (unsigned hop = 1; hop <= route->hops; hop++)
		text_printf(out, ",%u", route->path[hop]);
}

/* Reaches the node's neighbours. A mute switch is put off, since it may not forward either. */
static void
spread(struct fabric *fabric, struct node *node, bool *reached, node_list *next, node_list *later)
{
	each_port (port, node) {
		if (!port->peer || !can_leave_by(fabric, port) || reached[port->peer->node->index])
			continue;

		struct node *far = port->peer->node;

		reached[far->index] = true;
		far->hops = (uint8_t)MIN(node->hops + 1, UINT8_MAX);
		if (is_switch(far)) {
			far->via = port;
			vec_push(far->mute ? later : next, far);
		}
	}
}

static void
lose(struct fabric *fabric, struct node *node)
{
	node->lost = true;
	node->mute = node->suspect = false;
	node->via = NULL;
	each_port (port, node) {
		fabric_unlink(fabric, port);
		port->gap = GAP_NONE;
	}
	fabric->lids_stale = true;
	fabric->revision++;
}

/* Returns which nodes were reached, for the caller to free. */
static bool *
reach_from_local(struct fabric *fabric)
{
	bool *reached = xcalloc(fabric->nodes.count, sizeof *reached);
	node_list next = { 0 }, later = { 0 };

	reached[fabric->local->node->index] = true;
	vec_push(&next, fabric->local->node);
	for (size_t done = 0, resumed = 0; done < next.count || resumed < later.count;) {
		if (done < next.count)
			spread(fabric, next.items[done++], reached, &next, &later);
		else
			spread(fabric, later.items[resumed++], reached, &next, &later);
	}
	vec_free(&next);
	vec_free(&later);
	return reached;
}

void
reach_find_routes(struct fabric *fabric)
{
	if (fabric->local)
		free(reach_from_local(fabric));
}

void
reach_update(struct fabric *fabric)
{
	if (!fabric->local)
		return;

	bool *reached = reach_from_local(fabric);

	each_node (node, fabric)
		if (!reached[node->index])
			lose(fabric, node);
	free(reached);
}

struct port *
route_follow(const struct fabric *fabric, const uint8_t *path, unsigned hops, unsigned *followed)
{
	struct port *at = fabric->local;

	for (*followed = 0; at && *followed < hops; ++*followed) {
		unsigned number = path[*followed + 1];

		if (number > at->node->port_count || !at->node->ports[number].peer ||
		    (!is_switch(at->node) && &at->node->ports[number] != fabric->local))
			break;
		at = at->node->ports[number].peer;
	}
	return at;
}
