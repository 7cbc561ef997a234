#include "diagnose/jams/queues.h"

#include "diagnose/routing/adaptive.h"
#include "fabric/port.h"
#include "fabric/tables.h"
#include "fabric/traffic.h"
#include "shape/cables.h"

#define FULL_LOAD 0.9
#define EDR_TICKS_WHEN_BLOCKED 1e8
#define BITS_A_TICK_SINCE_HDR 64

enum { LONGEST_ROUTE = 64 };

/* A chip whose rule is unknown is weighed by the switch that it is cabled to, or by its age. */
static double
likely_ticks_when_blocked(const struct port *port)
{
	double ticks = port_ticks_when_blocked(port);

	if (ticks <= 0)
		ticks = port_ticks_when_blocked(port->peer);
	if (ticks > 0)
		return ticks;

	struct rate rate = port_rate(port);

	if (rate.speed >= SPEED_HDR && rate.lanes)
		return rate_bits_a_second(rate) / BITS_A_TICK_SINCE_HDR;
	return EDR_TICKS_WHEN_BLOCKED;
}

static double
weight_of(const struct port *port)
{
	double ticks = port_counter_rate(port, COUNTER_XMIT_WAIT);

	return ticks > 0 ? MIN(ticks / likely_ticks_when_blocked(port), 1) : 0;
}

bool
port_waits(const struct port *port)
{
	return port->peer && weight_of(port) >= NOTABLE_STALL;
}

static bool
is_full(const struct port *port)
{
	double load = is_switch(port->node) ? port_load(port, OUTBOUND) : -1;

	if (load < FULL_LOAD - HEAVY_STALL)
		return false;

	double stalled = MAX(port_stalled(port), 0);

	return stalled < HEAVY_STALL && load + stalled >= FULL_LOAD;
}

/* The whole table is at hand, and packets keep to it. */
static bool
has_routes(struct node *node)
{
	int top = lft_top(node);

	for (int lid = 0; lid <= top; lid += LIDS_PER_BLOCK)
		if (!record_find(lft_query(node, (unsigned)lid)))
			return false;
	return top > 0 && !adaptive_of(&(node_list){ &node, 1, 1 }).spreads;
}

void
queues_measure(struct queues *queues, struct fabric *fabric, struct node *node)
{
	size_t before = queues->all.count;

	queues->fabric = fabric;
	each_port (port, node) {
		if (!port->peer || (!port_waits(port) && !is_full(port)))
			continue;
		/* The rates of a port that no longer answers are those of some time ago. */
		if (port_agent_is_silent(port) || port_reading_is_out_of_date(fabric, port))
			continue;

		struct queue *queue = arena_alloc(&queues->arena, sizeof *queue);

		*queue = (struct queue){ .port = port,
					 .ticks = port_counter_rate(port, COUNTER_XMIT_WAIT),
					 .stalled = port_stalled(port),
					 .weight = weight_of(port),
					 .is_full = is_full(port) };
		vec_push(&queues->all, queue);
		map_put(&queues->by_port, (uintptr_t)port, queue);
	}
	if (queues->all.count > before && is_switch(node) && has_routes(node))
		map_put(&queues->routed_switches, node->index, node);
}

struct queue *
queue_at(const struct queues *queues, const struct port *port)
{
	return map_get(&queues->by_port, (uintptr_t)port);
}

static bool
is_routed_switch(const struct queues *queues, const struct node *node)
{
	return map_get(&queues->routed_switches, node->index);
}

static struct queue *
queue_for_lid(const struct queues *queues, struct node *node, unsigned lid)
{
	int out = lft_port(node, lid);

	return out > 0 && out <= node->port_count ? queue_at(queues, &node->ports[out]) : NULL;
}

static void
add_exit(struct queue *queue, const struct port *exit)
{
	queue->exits[exit->number / 64] |= UINT64_C(1) << exit->number % 64;
}

/* Nothing beyond a full link holds it up, so all that matters is which hosts there it serves. */
static void
add_receiver(struct queues *queues, struct queue *full, unsigned lid)
{
	const struct port *owner = fabric_port_by_lid(queues->fabric, lid);

	full->is_routed = true;
	if (owner && owner->peer && owner->peer->node == full->port->peer->node)
		add_exit(full, owner->peer);
}

/* Follows the LID for as long as the ports on its way wait. */
static void
follow_lid(struct queues *queues, struct queue *queue, unsigned lid)
{
	for (int hops = 0; hops < LONGEST_ROUTE && queue->port->peer; hops++) {
		const struct port *far = queue->port->peer;

		if (queue->is_full)
			add_receiver(queues, queue, lid);
		if (queue->is_full || !is_routed_switch(queues, far->node))
			return;

		struct queue *next = queue_for_lid(queues, far->node, lid);

		queue->is_routed = true;
		if (!next)
			return;
		add_exit(queue, next->port);
		next->is_entered = true;
		queue = next;
	}
}

/* Routes from other switches have come through it, and led to something that explains it. */
static bool
is_settled(const struct queue *queue)
{
	bool has_exit = queue->is_full;

	for (size_t i = 0; i < COUNT(queue->exits); i++)
		has_exit |= queue->exits[i] != 0;
	return queue->is_entered && has_exit;
}

static void
follow_table(struct queues *queues, struct node *node, bool skips_settled)
{
	bool is_skipped[UINT8_MAX + 1] = { false };

	if (!is_routed_switch(queues, node))
		return;
	each_port (port, node) {
		const struct queue *queue = queue_at(queues, port);

		is_skipped[port->number] = queue && skips_settled && is_settled(queue);
	}
	for (int lid = 1, top = lft_top(node); lid <= top; lid++) {
		struct queue *queue = queue_for_lid(queues, node, (unsigned)lid);

		if (queue && !is_skipped[queue->port->number])
			follow_lid(queues, queue, (unsigned)lid);
	}
}

static bool
has_hosts(const struct node *node)
{
	each_port (port, node)
		if (port->peer && is_host_port(port->peer))
			return true;
	return false;
}

/*
 * A spine has a route to every LID, though the leaves send it only some. So routes are followed
 * from where packets enter, and a spine's own table counts only for a port that they leave open.
 */
void
queues_route_from_hosts(struct queues *queues, struct node *node)
{
	if (has_hosts(node))
		follow_table(queues, node, false);
}

void
queues_route_the_rest(struct queues *queues, struct node *node)
{
	if (!has_hosts(node))
		follow_table(queues, node, true);
}

/* In a tree, no shortest path goes down and then up again. */
static bool
turns_back(const struct port *in, const struct port *out, const struct shape *shape)
{
	unsigned tier = shape_tier_of(shape, out->node);

	if (in->node == out->peer->node)
		return true;
	return tier != NO_TIER && shape_tier_of(shape, in->node) > tier &&
	       shape_tier_of(shape, out->peer->node) > tier;
}

bool
queue_leads_to(const struct queue *queue, const struct port *exit, const struct shape *shape)
{
	if (queue->is_routed)
		return queue->exits[exit->number / 64] >> exit->number % 64 & 1;
	return !turns_back(queue->port, exit, shape);
}

void
queues_free(struct queues *queues)
{
	vec_each (queue, &queues->all) {
		vec_free(&(*queue)->causes);
		vec_free(&(*queue)->victims);
		vec_free(&(*queue)->passed_over);
	}
	vec_free(&queues->all);
	map_free(&queues->by_port);
	map_free(&queues->routed_switches);
	arena_free(&queues->arena);
}
