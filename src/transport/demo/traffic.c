/* Flows along the demo's routes. Each swells and ebbs as a wave, so counters are its integral. */
#include <math.h>

#include "base/memory.h"
#include "transport/demo/world.h"

struct flow {
	struct demo_node *from, *to;
	unsigned wave;
	double peak; /* bits a second, if nothing were in its way */
};

typedef VEC(struct flow) flow_list;

static const double periods_s[DEMO_WAVES] = { 11, 14, 19, 29, 47, 61 };
static const double swings[DEMO_WAVES] = { 0.45, 0.4, 0.35, 0.45, 0.3, 0.03 };

#define UPTIME_S 86400.0
#define STEADY_WAVE (DEMO_WAVES - 1)
#define FULLEST 0.97
#define CHECKPOINTING_HOSTS 4
#define BITS_A_TICK 64 /* of PortXmitWait, on a Quantum */
#define BYTES_A_PACKET 3900

#define each_hop(port, flow) \
	for (struct demo_port * (port) = demo_next_port((flow)->from, (flow)->to); (port); \
	     (port) = demo_next_port((port)->peer->node, (flow)->to))

/* The next GPU adapter on the same rail, round the ring. */
static struct demo_node *
ring_neighbour(struct demo_node *adapter)
{
	struct demo_port *port = adapter->ports[1].peer;

	do
		port = &port->node->ports[port->number % DEMO_SWITCH_PORTS + 1];
	while (!port->peer || port->peer->node->role != ROLE_GPU);
	return port->peer->node;
}

/* A training job on the GPU rails, which also reads from storage; and CPU hosts that all write to
 * one store, and so hold up the job's checkpoints. */
static flow_list
list_flows(struct demo_world *world)
{
	struct demo_node *stores = demo_node_named(world, "store01 mlx5_0");
	const struct demo_node *first_rail = demo_node_named(world, "leaf01");
	flow_list flows = { 0 };

	for (struct demo_node *node = world->nodes; node < world->nodes + world->count; node++) {
		unsigned slot = node->role >= ROLE_GPU ? node->ports[1].peer->number : 0;
		double variety = 0.6 + 0.4 * (node->lid * 37 % 16) / 15;

		if (node->role == ROLE_GPU) {
			struct demo_node *next = ring_neighbour(node);
			double room = rate_bits_a_second(MIN(node, next)->ports[1].rate);

			room = MIN(room, rate_bits_a_second(MAX(node, next)->ports[1].rate));
			vec_push(&flows,
				 (struct flow){ node, next, slot % 3, 0.8 * room * variety });
			vec_push(&flows, (struct flow){ &stores[2 + node->lid % 2], node, 3,
							4e9 * variety });
			if (slot <= CHECKPOINTING_HOSTS && node->ports[1].peer->node == first_rail)
				vec_push(&flows, (struct flow){ node, &stores[1], STEADY_WAVE,
								30e9 * variety });
		} else if (node->role == ROLE_CPU && slot <= 6) {
			vec_push(&flows,
				 (struct flow){ node, &stores[1], STEADY_WAVE, 60e9 * variety });
		} else if (node->role >= ROLE_CPU && node != stores && !node->ports[1].flaps) {
			vec_push(&flows, (struct flow){ node, stores, 4, 3e9 * variety });
		}
	}
	return flows;
}

static double
offered_load(const flow_list *flows, const struct demo_port *port)
{
	double sum = 0;

	vec_each (flow, flows)
		each_hop (hop, flow)
			if (hop == port)
				sum += flow->peak;
	return sum / (FULLEST * rate_bits_a_second(port->rate));
}

/* A flow shrinks to fit its fullest port, and every port before that one waits. */
void
demo_plan_traffic(struct demo_world *world)
{
	flow_list flows = list_flows(world);

	vec_each (flow, &flows) {
		const struct demo_port *bottleneck = NULL;
		double excess = 1;

		each_hop (hop, flow) {
			double load = offered_load(&flows, hop);

			if (load > excess) {
				bottleneck = hop;
				excess = load;
			}
		}
		each_hop (hop, flow) {
			hop->peaks[flow->wave] += flow->peak / excess;
			if (hop == bottleneck)
				bottleneck = NULL;
			if (bottleneck)
				hop->held_back = MAX(hop->held_back, 1 - 1 / excess);
		}
	}
	vec_free(&flows);
}

static double
bytes_sent(const struct demo_world *world, const struct demo_port *port)
{
	double bits = 0, seconds = UPTIME_S + world->seconds;

	for (unsigned wave = 0; port && wave < DEMO_WAVES; wave++) {
		double pace = 2 * M_PI / periods_s[wave];

		bits += port->peaks[wave] *
			((1 - swings[wave]) * seconds + swings[wave] * sin(pace * seconds) / pace);
	}
	return bits / 8;
}

/* Of the time that it never needs for sending, it waits as much as its flows are held back. */
static double
waits_a_second(const struct demo_port *port)
{
	double spare = rate_bits_a_second(port->rate);

	for (unsigned wave = 0; wave < DEMO_WAVES; wave++)
		spare -= port->peaks[wave];
	return MAX(spare, 0) * port->held_back / BITS_A_TICK;
}

uint64_t
demo_counter(const struct demo_world *world, const struct demo_port *port, enum counter counter)
{
	switch (counter) {
	case COUNTER_XMIT_DATA:
		return (uint64_t)(bytes_sent(world, port) / OCTETS_PER_DATA_UNIT);
	case COUNTER_RCV_DATA:
		return (uint64_t)(bytes_sent(world, port->peer) / OCTETS_PER_DATA_UNIT);
	case COUNTER_XMIT_PACKETS:
	case COUNTER_UNICAST_XMIT:
		return (uint64_t)(bytes_sent(world, port) / BYTES_A_PACKET);
	case COUNTER_RCV_PACKETS:
	case COUNTER_UNICAST_RCV:
		return (uint64_t)(bytes_sent(world, port->peer) / BYTES_A_PACKET);
	case COUNTER_XMIT_WAIT:
		return (uint64_t)(waits_a_second(port) * (UPTIME_S + world->seconds));
	case COUNTER_SYMBOL_ERRORS:
		return port->old_counts[counter] +
		       (uint64_t)(port->symbol_errors_a_second * world->seconds);
	case COUNTER_RCV_ERRORS:
		return demo_counter(world, port, COUNTER_SYMBOL_ERRORS) *
		       (port->symbol_errors_a_second > 0) / 40;
	case COUNTER_LINK_DOWNED:
		return port->old_counts[counter] + demo_flaps_so_far(world, port);
	default:
		return port->old_counts[counter];
	}
}
