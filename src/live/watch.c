#include "live/watch.h"

#include "fabric/port.h"
#include "live/agents.h"
#include "live/discover.h"

enum {
	TICK_US = 20000,
	LONGEST_BACKLOG = 512, /* beyond it, a sweep waits for the fabric rather than pile up */
	MOST_STEPS_A_TICK = 4000,
	MOST_MADS_A_READING = 2,
	TOPOLOGY_SHARE = 4, /* a quarter of the cap at most, since SMPs compete with the SM's */
	INTERVALS_A_TOPOLOGY_ROUND = 2,
	ROUNDS_AN_IDENTITY_CHECK = 8,
	LONGEST_BACK_OFF = 6, /* a silent node is asked at least every 64 rounds */
};

static bool
is_running(const struct watch *watch)
{
	const struct fabric *fabric = watch->fabric;

	return fabric && fabric->scheduler && fabric->discovered && !watch->paused &&
	       !scheduler_status(fabric->scheduler)->broken;
}

/* A little under the period, so that a reading which came late does not skip a turn. */
static struct need
need_for(const struct watch *watch, int64_t period_us, enum priority priority)
{
	return (struct need){ .since_us = watch->fabric->clock() - period_us * 3 / 4,
			      .priority = priority };
}

void
watch_focus(struct watch *watch, struct port *port, bool with_state)
{
	if (!is_running(watch) || port->node->lost || port->node->mute)
		return;

	struct need need = need_for(watch, watch->pace->interval_us, PRIORITY_URGENT);

	if (port->peer || port->last_peer || !port->number)
		counters_want(watch->fabric, port, &need);
	need = need_for(watch, watch->pace->interval_us * INTERVALS_A_TOPOLOGY_ROUND,
			PRIORITY_URGENT);
	if (with_state && port->info && !port->node->suspect)
		record_want(watch->fabric, port_query(port, &port_info), &need);
}

static void
visit_counters(struct watch *watch, struct port *port)
{
	struct need need = need_for(watch, watch->pace->interval_us, PRIORITY_NORMAL);

	if (!port->peer || port->node->mute || port->node->suspect)
		return;
	counters_want(watch->fabric, port, &need);
	/* These go out once the agent has said what it supports, and are paid for now. */
	watch->credit -= port->awaits_agent[PRIORITY_NORMAL] ? MOST_MADS_A_READING : 0;
}

/* With a wrong M_Key every try counts against us, so silence is retried less and less often. */
static bool
may_retry(const struct watch *watch, unsigned silences)
{
	return watch->topology.rounds % (1U << MIN(silences / 2, LONGEST_BACK_OFF)) == 0;
}

static void
visit_topology(struct watch *watch, struct port *port)
{
	struct fabric *fabric = watch->fabric;
	struct node *node = port->node;
	struct need need = need_for(watch, watch->pace->interval_us * INTERVALS_A_TOPOLOGY_ROUND,
				    PRIORITY_NORMAL);
	bool is_main = port == node_main_port(node);
	bool checks_identity =
		(watch->topology.rounds + node->index) % ROUNDS_AN_IDENTITY_CHECK == 0;

	if (node->mute || node->suspect) {
		if (is_main && may_retry(watch, node->silences))
			record_want(fabric, port_query(port, &port_info), &need);
		return;
	}
	if (port->info && (is_switch(node) || port->peer || port == fabric->local))
		record_want(fabric, port_query(port, &port_info), &need);
	if (is_main && checks_identity)
		record_want(fabric, node_query(node, &node_description), &need);
	/* A hung SM goes on claiming its port. */
	if (checks_identity && port == end_port(port) && port_capabilities(port) & CAP_IS_SM)
		record_want(fabric, port_query(port, &sm_info), &need);
	/* Two cables swapped between visits leave both ports up. */
	if (port->peer ? checks_identity && is_first_end(port) && !port->peer->node->mute
		       : port->gap == GAP_MUTE && may_retry(watch, port->silences))
		discover_probe(fabric, port);
}

static void
charge(struct watch *watch)
{
	watch->credit -= (double)(watch->fabric->asked - watch->charged);
	watch->charged = watch->fabric->asked;
}

/* Goes on until the credit has fallen to `floor`. */
static void
advance(struct watch *watch, struct sweep *sweep, int64_t period_us, double floor,
	void (*visit)(struct watch *watch, struct port *port))
{
	struct fabric *fabric = watch->fabric;
	int64_t now_us = fabric->clock();

	if (!sweep->started_us && now_us < sweep->due_us)
		return;
	sweep->started_us = sweep->started_us ? sweep->started_us : now_us;
	for (int steps = 0; sweep->node < fabric->nodes.count; steps++) {
		struct node *node = fabric->nodes.items[sweep->node];

		if (watch->credit <= floor || steps == MOST_STEPS_A_TICK ||
		    scheduler_status(fabric->scheduler)->queued >= LONGEST_BACKLOG)
			return;
		if (!node->lost && (sweep->port || is_switch(node)))
			visit(watch, &node->ports[sweep->port]);
		charge(watch);
		if (sweep->port++ >= node->port_count) {
			sweep->port = 0;
			sweep->node++;
		}
	}
	*sweep = (struct sweep){ .rounds = sweep->rounds + 1,
				 .due_us = sweep->started_us + period_us,
				 .took_us = now_us - sweep->started_us };
}

int64_t
watch_tick(struct watch *watch)
{
	if (!is_running(watch)) {
		watch->ticked_us = 0;
		return INT64_MAX;
	}

	int64_t now_us = watch->fabric->clock();
	int64_t topology_period_us = watch->pace->interval_us * INTERVALS_A_TOPOLOGY_ROUND;

	if (!watch->ticked_us) {
		watch->ticked_us = now_us - TICK_US;
		watch->topology.due_us = now_us + topology_period_us;
	}
	if (now_us - watch->ticked_us < TICK_US)
		return watch->ticked_us + TICK_US;

	/* Credit is not saved up for a burst. What the user asked for meanwhile is not charged. */
	double cap = watch->pace->most_mads_a_second;
	double earned = cap * (double)MIN(now_us - watch->ticked_us, 4 * TICK_US) / SECOND;

	watch->charged = watch->fabric->asked;
	watch->credit = MIN(watch->credit, 0) + earned;
	watch->ticked_us = now_us;
	watch->topology_credit = MIN(watch->topology_credit, 0) + earned / TOPOLOGY_SHARE;

	double before = watch->credit;

	/* Under a high cap the backlog is what runs out, and that is shared in the same way. */
	double room = LONGEST_BACKLOG - (double)scheduler_status(watch->fabric->scheduler)->queued;

	advance(watch, &watch->topology, topology_period_us,
		before - MIN(watch->topology_credit, room / TOPOLOGY_SHARE), visit_topology);
	watch->topology_credit -= before - watch->credit;
	advance(watch, &watch->counters, watch->pace->interval_us, 0, visit_counters);
	if (watch->counters.started_us || watch->topology.started_us)
		return now_us + TICK_US;
	return MIN(watch->counters.due_us, watch->topology.due_us);
}
