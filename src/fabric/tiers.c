#include "fabric/tiers.h"

#include "fabric/port.h"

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

bool
is_uplink(const struct tier *tiers, const struct port *port)
{
	return leads_to_switch(port) && is_switch(port->node) &&
	       tiers[port->peer->node->index].level > tiers[port->node->index].level;
}

/* A spine may hold a few hosts, such as storage; its neighbours then hold more. */
static bool
is_leaf(const struct tier *tiers, const struct node *node)
{
	unsigned hosts = tiers[node->index].hosts, trunks = 0, to_fuller = 0;

	each_port (port, node) {
		if (!leads_to_switch(port))
			continue;
		trunks++;
		to_fuller += tiers[port->peer->node->index].hosts > hosts;
	}
	return hosts && (hosts * 3 > trunks || to_fuller * 2 <= trunks);
}

struct tier *
tiers_find(const struct fabric *fabric)
{
	struct tier *tiers = xcalloc(fabric->nodes.count + 1, sizeof *tiers);
	node_list queue = { 0 };

	vec_each (node, &fabric->nodes) {
		tiers[(*node)->index].level = NO_TIER;
		if (is_switch(*node))
			each_port (port, *node)
				tiers[(*node)->index].hosts += is_host_port(port->peer);
	}
	each_node (node, fabric) {
		if (is_switch(node) && is_leaf(tiers, node)) {
			tiers[node->index].level = 0;
			vec_push(&queue, node);
		}
	}
	for (size_t done = 0; done < queue.count; done++) {
		const struct node *node = queue.items[done];
		unsigned above = MIN(tiers[node->index].level + 1U, NO_TIER - 1U);

		each_port (port, node) {
			if (!leads_to_switch(port) ||
			    tiers[port->peer->node->index].level != NO_TIER)
				continue;
			tiers[port->peer->node->index].level = (uint8_t)above;
			vec_push(&queue, port->peer->node);
		}
	}
	vec_free(&queue);
	return tiers;
}
