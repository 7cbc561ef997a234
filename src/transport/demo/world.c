#include "transport/demo/world.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "mad/smp.h"

enum {
	SPINES = 2,
	RAILS = 4,
	LEAVES = RAILS + 2,
	GPU_HOSTS = 16,
	CPU_HOSTS = 16,
	STORES = 4,
	FIRST_UPLINK = 33,
	UPLINKS_TO_A_SPINE = 4,
	FLAP_PERIOD_S = 90,
	FLAP_DOWN_AT_S = 30,
	FLAP_UP_AT_S = 38,
};

static struct demo_node *add_node(struct demo_world *world, enum role role, const char *format, ...)
	PRINTF_LIKE(3);

static struct demo_node *
add_node(struct demo_world *world, enum role role, const char *format, ...)
{
	struct demo_node *node = &world->nodes[world->count++];
	va_list args;

	node->role = role;
	node->lid = (uint16_t)world->count;
	/* The locally administered bit is set, so that no real device has these GUIDs. */
	node->guid = node->system_guid =
		UINT64_C(0x02de300000000000) | (role + 1U) << 16 | node->lid << 4;
	node->port_count = demo_is_switch(node) ? DEMO_SWITCH_PORTS : 1;
	if (demo_is_switch(node))
		node->device = 0xd2f0; /* Quantum */
	else if (role == ROLE_AGGREGATION)
		node->device = 0xcf09;
	else
		node->device = 0x101b; /* ConnectX-6 */
	node->best_speed = SPEED_HDR;
	for (unsigned number = 0; number <= node->port_count; number++)
		node->ports[number] = (struct demo_port){ .node = node, .number = number };
	va_start(args, format);
	vsnprintf(node->description, sizeof node->description, format, args);
	va_end(args);
	return node;
}

static void
cable(struct demo_port *a, struct demo_port *b)
{
	a->peer = b;
	b->peer = a;
	a->rate = b->rate = (struct rate){ 4, MIN(a->node->best_speed, b->node->best_speed) };
}

static void
plug(struct demo_node *adapter, struct demo_node *leaf, unsigned port)
{
	cable(&adapter->ports[1], &leaf->ports[port]);
}

struct demo_node *
demo_node_named(struct demo_world *world, const char *description)
{
	struct demo_node *node = world->nodes;

	while (strcmp(node->description, description))
		node++;
	return node;
}

static void
add_hosts(struct demo_world *world, struct demo_node *leaves)
{
	struct demo_node *compute = &leaves[RAILS], *storage = &leaves[RAILS + 1];

	world->local = add_node(world, ROLE_SERVICE, "admin01 mlx5_0");
	world->local->sm_priority = 14;
	plug(world->local, compute, 20);
	plug(add_node(world, ROLE_SERVICE, "admin02 mlx5_0"), storage, 20);
	world->nodes[world->count - 1].sm_priority = 10;

	struct demo_node *older = add_node(world, ROLE_SERVICE, "login01 mlx5_0");

	older->best_speed = SPEED_EDR;
	older->device = 0x1017;
	plug(older, storage, 19);
	for (unsigned host = 1; host <= GPU_HOSTS; host++)
		for (unsigned rail = 0; rail < RAILS; rail++)
			if (host != 11 || rail != 2) /* planted: an adapter is missing */
				plug(add_node(world, ROLE_GPU, "gpu%03u mlx5_%u", host, rail),
				     &leaves[rail], host);
	for (unsigned host = 1; host <= CPU_HOSTS; host++)
		plug(add_node(world, ROLE_CPU, "cpu%03u mlx5_0", host), compute, host);
	for (unsigned host = 1; host <= STORES; host++)
		plug(add_node(world, ROLE_STORE, "store%02u mlx5_0", host), storage, host);
}

static void
add_switches(struct demo_world *world)
{
	for (unsigned spine = 1; spine <= SPINES; spine++)
		add_node(world, ROLE_SPINE, "spine%02u", spine);
	for (unsigned leaf = 0; leaf < LEAVES; leaf++) {
		struct demo_node *node = add_node(world, ROLE_LEAF, "leaf%02u", leaf + 1);

		for (unsigned up = 0; up < SPINES * UPLINKS_TO_A_SPINE; up++)
			if (leaf != 3 || up != 6) /* planted: an uplink is missing */
				cable(&node->ports[FIRST_UPLINK + up],
				      &world->nodes[up / UPLINKS_TO_A_SPINE]
					       .ports[1 + leaf * UPLINKS_TO_A_SPINE +
						      up % UPLINKS_TO_A_SPINE]);
	}
	for (size_t i = 0; i < SPINES + LEAVES; i++) {
		struct demo_node *engine =
			add_node(world, ROLE_AGGREGATION, "Mellanox Technologies Aggregation Node");

		engine->system_guid = world->nodes[i].guid;
		plug(engine, &world->nodes[i], DEMO_SWITCH_PORTS);
	}
}

static struct demo_node *
switch_of(struct demo_node *node)
{
	return demo_is_switch(node) ? node : node->ports[1].peer->node;
}

/* From `at`, on the way to the switch `last`. Routes between spines all turn at the first leaf. */
static bool
is_a_step_nearer(const struct demo_world *world, const struct demo_node *at,
		 const struct demo_node *far, const struct demo_node *last)
{
	if (at->role != last->role)
		return far == last;
	if (at->role == ROLE_SPINE)
		return far == &world->nodes[SPINES];
	return far->role == ROLE_SPINE;
}

/* Of the ports that lead a step nearer, the one that carries the fewest routes so far. */
static unsigned
choose_port(struct demo_world *world, struct demo_node *at, struct demo_node *to, unsigned *loads)
{
	struct demo_node *last = switch_of(to);
	unsigned best = 0;

	if (last == at)
		return to == at ? 0 : to->ports[1].peer->number;
	for (unsigned number = 1; number <= at->port_count; number++) {
		const struct demo_port *peer = at->ports[number].peer;

		if (peer && is_a_step_nearer(world, at, peer->node, last) &&
		    (!best || loads[number] < loads[best]))
			best = number;
	}
	if (to->role >= ROLE_GPU)
		loads[best]++;
	return best;
}

static void
add_routes(struct demo_world *world)
{
	for (struct demo_node *at = world->nodes; demo_is_switch(at); at++) {
		unsigned loads[DEMO_SWITCH_PORTS + 1] = { 0 };

		memset(at->routes, NO_ROUTE, sizeof at->routes);
		/* Leaf by leaf, so that the hosts of one leaf are spread over the uplinks. */
		for (struct demo_node *last = world->nodes; demo_is_switch(last); last++)
			for (struct demo_node *to = world->nodes; to < world->nodes + world->count;
			     to++)
				if (switch_of(to) == last)
					at->routes[to->lid] =
						(uint8_t)choose_port(world, at, to, loads);
	}
}

static void
add_multicast_tree(struct demo_world *world)
{
	for (struct demo_node *node = world->nodes; node < world->nodes + world->count; node++) {
		if (node->role < ROLE_CPU)
			continue;

		struct demo_port *uplink = &switch_of(node)->ports[FIRST_UPLINK];

		node->ports[1].peer->in_multicast_tree = true;
		uplink->in_multicast_tree = uplink->peer->in_multicast_tree = true;
	}
}

static void
plant_faults(struct demo_world *world)
{
	struct demo_port *narrow = &demo_node_named(world, "gpu007 mlx5_1")->ports[1];
	struct demo_port *flapping = &demo_node_named(world, "cpu013 mlx5_0")->ports[1];

	narrow->rate.lanes = narrow->peer->rate.lanes = 1;
	flapping->flaps = flapping->peer->flaps = true;
	demo_node_named(world, "leaf03")->ports[35].symbol_errors_a_second = 12;
	demo_node_named(world, "leaf03")->ports[35].old_counts[COUNTER_SYMBOL_ERRORS] = 4180;
	demo_node_named(world, "leaf03")->ports[35].has_weak_lane = true;
	/* The missing uplink. */
	demo_node_named(world, "leaf04")->ports[39].has_dead_cable = true;
	demo_node_named(world, "leaf05")->has_old_firmware = true;
	demo_node_named(world, "cpu009 mlx5_0")->ports[1].old_counts[COUNTER_SYMBOL_ERRORS] =
		UINT16_MAX;
	/* Hosts reboot, which is no fault. */
	for (struct demo_node *node = world->nodes; node < world->nodes + world->count; node++) {
		if (node->role < ROLE_GPU || node->lid % 5)
			continue;
		node->ports[1].peer->old_counts[COUNTER_LINK_DOWNED] = 1 + node->lid % 2;
		node->ports[1].peer->old_counts[COUNTER_XMIT_DISCARDS] = node->lid;
	}
}

void
demo_build(struct demo_world *world)
{
	add_switches(world);
	add_hosts(world, &world->nodes[SPINES]);
	add_routes(world);
	add_multicast_tree(world);
	plant_faults(world);
	demo_plan_traffic(world);
}

unsigned
demo_flaps_so_far(const struct demo_world *world, const struct demo_port *port)
{
	return port->flaps
		       ? (unsigned)(world->seconds + FLAP_PERIOD_S - FLAP_DOWN_AT_S) / FLAP_PERIOD_S
		       : 0;
}

bool
demo_port_is_up(const struct demo_world *world, const struct demo_port *port)
{
	unsigned phase = (unsigned)world->seconds % FLAP_PERIOD_S;

	return port->peer && !(port->flaps && phase >= FLAP_DOWN_AT_S && phase < FLAP_UP_AT_S);
}

struct demo_port *
demo_next_port(struct demo_node *at, const struct demo_node *to)
{
	if (at == to)
		return NULL;
	return &at->ports[demo_is_switch(at) ? at->routes[to->lid] : 1];
}
