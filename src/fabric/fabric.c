#include "fabric/fabric.h"

#include <string.h>

#include "fabric/names.h"
#include "fabric/past.h"
#include "fabric/port.h"

struct fabric *
fabric_new(enum source source, const char *origin, struct scheduler *scheduler, clock_fn *clock,
	   const struct name_map *names)
{
	struct fabric *fabric = xcalloc(1, sizeof *fabric);

	fabric->source = source;
	fabric->origin = arena_string(&fabric->arena, origin);
	fabric->scheduler = scheduler;
	fabric->clock = clock;
	fabric->names = names;
	fabric->discovered = !scheduler;
	fabric->lids_stale = true;
	return fabric;
}

void
fabric_free(struct fabric *fabric)
{
	if (!fabric)
		return;
	scheduler_free(fabric->scheduler);
	if (fabric->past)
		fabric->past->close(fabric->past);
	vec_each (node, &fabric->nodes) {
		vec_free(&(*node)->records);
		vec_free(&(*node)->backoffs);
	}
	vec_free(&fabric->nodes);
	vec_free(&fabric->sorted);
	vec_free(&fabric->notes);
	vec_free(&fabric->sa_paths);
	map_free(&fabric->sa_paths_by_question);
	if (fabric->live)
		fabric->release_live(fabric->live);
	if (fabric->shape)
		fabric->release_shape(fabric->shape);
	events_free(&fabric->events);
	map_free(&fabric->by_guid);
	map_free(&fabric->by_port_guid);
	map_free(&fabric->name_claims);
	map_free(&fabric->rule_labels);
	free(fabric->by_lid);
	free(fabric->shared_bytes);
	arena_free(&fabric->arena);
	free(fabric);
}

struct node *
fabric_add_node(struct fabric *fabric, uint64_t guid, enum node_type type, unsigned port_count)
{
	struct node *node = arena_alloc(&fabric->arena, sizeof *node);

	node->guid = guid;
	node->type = type;
	node->port_count = (uint8_t)MIN(port_count, MOST_PORTS);
	node->index = (uint32_t)fabric->nodes.count;
	/* One spare, so that an adapter which claims no ports still has a port 1 to point at. */
	node->ports =
		arena_alloc(&fabric->arena, (MAX(node->port_count, 1) + 1U) * sizeof *node->ports);
	for (unsigned number = 0; number <= MAX(node->port_count, 1U); number++)
		node->ports[number] = (struct port){ .node = node, .number = (uint8_t)number };
	if (fabric_can_ask(fabric)) {
		node->lanes = arena_alloc(&fabric->arena, sizeof *node->lanes);
		node->lanes->probes.kind = LANE_PROBE;
		node->lanes->gmps.kind = LANE_GMP;
		node->lanes->registers.kind = LANE_REGISTER;
	}
	node->twin = fabric_node(fabric, guid) != NULL;
	if (!node->twin)
		map_put(&fabric->by_guid, guid, node);
	vec_push(&fabric->nodes, node);
	node_describe(fabric, node, NULL);
	return node;
}

void
fabric_set_port_guid(struct fabric *fabric, struct port *port, uint64_t guid)
{
	port->guid = guid;
	if (guid && !fabric_port_by_guid(fabric, guid))
		map_put(&fabric->by_port_guid, guid, port);
}

void
fabric_unlink(struct fabric *fabric, struct port *port)
{
	struct port *peer = port->peer;

	if (!peer)
		return;
	port->last_peer = peer;
	peer->last_peer = port;
	port->peer = peer->peer = NULL;
	fabric->link_count--;
	fabric->lids_stale = true;
	fabric->revision++;
}

void
fabric_link(struct fabric *fabric, struct port *a, struct port *b)
{
	if (a->peer == b)
		return;
	fabric_unlink(fabric, a);
	fabric_unlink(fabric, b);
	a->peer = b;
	b->peer = a;
	a->last_peer = b->last_peer = NULL;
	a->gap = b->gap = GAP_NONE;
	fabric->link_count++;
	fabric->lids_stale = true;
	fabric->revision++;
}

void
fabric_note(struct fabric *fabric, const char *format, ...)
{
	vec_push(&fabric->notes, arena_arguments(&fabric->arena, format));
}

struct node *
fabric_node(const struct fabric *fabric, uint64_t guid)
{
	return map_get(&fabric->by_guid, guid);
}

struct port *
fabric_port_by_guid(const struct fabric *fabric, uint64_t port_guid)
{
	return map_get(&fabric->by_port_guid, port_guid);
}

/* Of two ports that claim a LID, the first found keeps it, unless its cable has gone. */
static void
index_lid(struct fabric *fabric, struct port *port)
{
	int lid = port_lid(port);
	bool has_had_cable = !port->number || port->peer || port->last_peer;

	/* An adapter also tells of its ports on other fabrics, where the same LIDs are in use. */
	if (!is_unicast_lid(lid) ||
	    (fabric_can_ask(fabric) && !has_had_cable && port != fabric->local))
		return;
	for (unsigned left = port_lid_count(port); left && is_unicast_lid(lid); left--, lid++)
		if (!fabric->by_lid[lid] || fabric->by_lid[lid]->last_peer)
			fabric->by_lid[lid] = port;
}

struct port *
fabric_port_by_lid(struct fabric *fabric, unsigned lid)
{
	if (!is_unicast_lid(lid))
		return NULL;
	if (fabric->lids_stale) {
		free(fabric->by_lid);
		fabric->by_lid = xcalloc(FIRST_MULTICAST_LID, sizeof *fabric->by_lid);
		each_node (node, fabric) {
			if (is_switch(node))
				index_lid(fabric, &node->ports[0]);
			else
				each_port (port, node)
					index_lid(fabric, port);
		}
		fabric->lids_stale = false;
	}
	return fabric->by_lid[lid];
}
