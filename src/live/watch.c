#include "live/watch.h"

#include <math.h>

#include "fabric/dark.h"
#include "fabric/port.h"
#include "live/aftermath.h"
#include "live/agents.h"
#include "live/backoff.h"
#include "live/discover.h"
#include "live/key_files.h"
#include "live/state.h"

enum {
	TICK_US = 20000,
	LONGEST_BACKLOG = 512, /* beyond it, a sweep waits for the fabric rather than pile up */
	MOST_STEPS_A_TICK = 4000,
	MOST_MADS_A_READING = 2,
	TOPOLOGY_SHARE = 4, /* a quarter of the cap at most, since SMPs compete with the SM's */
	INTERVALS_A_STATE_IN_VIEW = 2,
	MOST_TICKS_OF_CREDIT = 4, /* a late tick earns no more, so there is never a burst */
	/* A link's state and a port's errors are read so often that four rounds show a fault. */
	ROUNDS_A_LOOK = 3,
	LONGEST_PERIOD = 64, /* in rounds */
	ROUNDS_A_MANAGER_CHECK = 16,
	ROUND_OF_SECOND_PROBE = 6,
	LOOKS_A_DARK_READING = 8,
	/* A fabric with fewer linked ports gets a fixed number of SMPs in a round. */
	TINY_FABRIC_PORTS = 48,
	TINY_FABRIC_SMPS = 16,
};

#define SMPS_A_LINKED_PORT 0.145      /* in a round */
#define FRESH_ERRORS_US (60 * SECOND) /* for so long after a rise, errors are read every round */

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
	need = need_for(watch, watch->pace->interval_us * INTERVALS_A_STATE_IN_VIEW,
			PRIORITY_URGENT);
	if (with_state && port->info && !port->node->suspect)
		record_want(watch->fabric, port_query(port, &port_info), &need);
}

/* Ports take turns, so that every round costs the same. */
static bool
is_turn_of(const struct port *port, unsigned round, unsigned period)
{
	return (round + port->node->index + port->number) % period == 0;
}

static bool
has_fresh_errors(const struct watch *watch, const struct port *port)
{
	return port->meter && port->meter->errors_rose_us &&
	       watch->fabric->clock() - port->meter->errors_rose_us < FRESH_ERRORS_US;
}

/* A dark port's counters stand still, so they are read once. */
static bool
is_dark_and_unread(const struct watch *watch, const struct port *port)
{
	return dark_history(port) == HISTORY_UNKNOWN && !counters_trouble(watch->fabric, port);
}

static void
visit_counters(struct watch *watch, struct port *port)
{
	struct need need = need_for(watch, watch->pace->interval_us, PRIORITY_NORMAL);

	/* A port that has gone down still counts its falls, and what was dropped for it. */
	bool is_due = port->peer || (watch->pace->is_thorough && port->last_peer) ||
		      is_dark_and_unread(watch, port);

	if (!is_due || port->node->mute || port->node->suspect)
		return;
	need.traffic_only = port->peer && !watch->pace->is_thorough &&
			    !is_turn_of(port, watch->counters.rounds, ROUNDS_A_LOOK) &&
			    !has_fresh_errors(watch, port);
	counters_want(watch->fabric, port, &need);
	/* These go out once the agent has said what it supports, and are paid for now. */
	if (port->awaits_agent[PRIORITY_NORMAL])
		watch->credit -= MOST_MADS_A_READING;
}

/* Counts one SMP of that cadence, and returns whether this round is its turn. */
static bool
is_due(struct watch *watch, const struct port *port, enum cadence cadence)
{
	watch->counts[cadence]++;
	return is_turn_of(port, watch->topology.rounds,
			  watch->periods[cadence] ? watch->periods[cadence] : LONGEST_PERIOD);
}

/* An adapter that answers for its counters every round shows by that alone that its link is up. */
static bool
answers_for_counters(const struct fabric *fabric, const struct port *port)
{
	return !is_switch(port->node) && !port->node->mute && !port->node->suspect &&
	       record_find(port_query(port, &port_counters)) && !counters_trouble(fabric, port);
}

static enum cadence
cadence_of(const struct fabric *fabric, const struct port *port)
{
	if (port == fabric->local || (!port->peer && (port->last_peer || port->gap)))
		return CADENCE_LINK;
	if (!port->peer)
		return port->number ? CADENCE_EMPTY_PORT : CADENCE_IDENTITY;
	if (port->peer->node->mute ||
	    (is_first_end(port) && !answers_for_counters(fabric, port->peer)))
		return CADENCE_LINK;
	return CADENCE_IDENTITY;
}

/*
 * A node that has never answered may be behind another M_Key, where every try is a violation. It is
 * asked again when its link or the keys change; and once more soon, if nothing speaks of keys.
 */
static bool
deserves_second_probe(const struct watch *watch, const struct port *port)
{
	const struct fabric *fabric = watch->fabric;

	return port->gap == GAP_MUTE && port->silences == 1 && !fabric->uses_keys &&
	       port_field(end_port(port), PORT_INFO_PROTECTION) <= 0 &&
	       watch->topology.rounds % (ROUND_OF_SECOND_PROBE + 1) == ROUND_OF_SECOND_PROBE;
}

/* Two cables swapped between visits leave both ports up. */
static bool
is_due_a_cable_check(struct watch *watch, struct port *port)
{
	return is_first_end(port) && !port->peer->node->mute && !port->peer->node->suspect &&
	       is_due(watch, port, CADENCE_IDENTITY) &&
	       backoff_allows(backoff_of(port_query(port->peer, &node_info)),
			      watch->fabric->clock());
}

/*
 * Clearing a dark port's counters is how an administrator says that a loss was meant. So a few of
 * the looks at its state go to its older counter attribute instead, which adds no MAD.
 */
static const struct attribute *
attribute_to_look_at(const struct watch *watch, struct port *port)
{
	enum dark_history history = dark_history(port);
	unsigned period = watch->periods[CADENCE_EMPTY_PORT];

	if (history == HISTORY_NOT_DARK || history == HISTORY_SPARE || port->last_peer || !period ||
	    !is_turn_of(port, watch->topology.rounds, period * LOOKS_A_DARK_READING) ||
	    counters_obstacle(watch->fabric, port))
		return &port_info;

	const struct record *narrow = record_attempt(port_query(port, &port_counters));
	const struct record *wide = record_find(port_query(port, &port_counters_extended));

	if (!narrow)
		return &port_info;
	return wide && wide->read_at_us < narrow->read_at_us ? &port_counters_extended
							     : &port_counters;
}

static void
visit_topology(struct watch *watch, struct port *port)
{
	struct fabric *fabric = watch->fabric;
	struct node *node = port->node;
	struct need need = need_for(watch, watch->pace->interval_us, PRIORITY_NORMAL);
	bool is_main = port == node_main_port(node);

	if (port->peer)
		watch->linked_ports++;
	/* A silent node is asked one thing only, as often as its back-off allows. */
	if (node->mute || node->suspect) {
		if (is_main)
			record_want(fabric, port_query(port, &port_info), &need);
		return;
	}
	if (port->info && (is_switch(node) || port->peer || port == fabric->local) &&
	    (is_due(watch, port, cadence_of(fabric, port)) ||
	     (watch->pace->is_thorough && port->last_peer)))
		record_want(fabric, port_query(port, attribute_to_look_at(watch, port)), &need);
	if (is_main && is_due(watch, port, CADENCE_IDENTITY))
		record_want(fabric, node_query(node, &node_description), &need);
	/* A hung SM goes on claiming its port. */
	if (port == end_port(port) && port_capabilities(port) & CAP_IS_SM &&
	    is_turn_of(port, watch->topology.rounds, ROUNDS_A_MANAGER_CHECK))
		record_want(fabric, port_query(port, &sm_info), &need);
	if (port->peer ? is_due_a_cable_check(watch, port) : deserves_second_probe(watch, port))
		discover_probe(fabric, port);
}

/* The shortest period at which `count` SMPs fit. It moves in steps, so that turns stay even. */
static unsigned
period_for(size_t count, double smps_a_round)
{
	static const unsigned steps[] = { 3, 4, 6, 8, 12, 16, 24, 32, 48 };

	for (size_t i = 0; i < COUNT(steps); i++)
		if ((double)count <= smps_a_round * steps[i])
			return steps[i];
	return LONGEST_PERIOD;
}

/*
 * Sets the periods for the next round. Links take their SMPs first. Empty ports may have half of
 * what is left, and the rest goes to checking the identity of nodes and cables.
 */
static void
share_out_smps(struct watch *watch)
{
	double left = (double)watch->linked_ports * SMPS_A_LINKED_PORT;
	unsigned *periods = watch->periods;

	if (watch->linked_ports < TINY_FABRIC_PORTS)
		left = TINY_FABRIC_SMPS;
	left -= (double)watch->counts[CADENCE_LINK] / ROUNDS_A_LOOK;

	periods[CADENCE_EMPTY_PORT] = period_for(watch->counts[CADENCE_EMPTY_PORT], left / 2);
	left -= (double)watch->counts[CADENCE_EMPTY_PORT] / periods[CADENCE_EMPTY_PORT];
	periods[CADENCE_IDENTITY] = period_for(watch->counts[CADENCE_IDENTITY], left);
	memset(watch->counts, 0, sizeof watch->counts);
	watch->linked_ports = 0;
}

/* What was silent may answer now. */
static void
try_everything_again(struct fabric *fabric)
{
	live_state(fabric)->sa_backoff = (struct backoff){ 0 };
	live_state(fabric)->told_of_limited_membership = false;
	if (!fabric->local)
		discover_probe(fabric, NULL);
	each_node (node, fabric)
		backoff_forget(node);
}

static void
follow_adapter(struct watch *watch)
{
	struct fabric *fabric = watch->fabric;
	struct jump place = fabric->local ? jump_to_port(fabric->local) : (struct jump){ 0 };

	fabric->revision++;
	if (!watch->adapter_is_gone) {
		watch->adapter_is_gone = true;
		event_add(fabric, "adapter-lost", TONE_ERROR, place,
			  "%s The last values stay until it is back.",
			  ask_status(fabric)->broken->message);
		return;
	}
	if (!scheduler_reconnect(fabric->scheduler))
		return;
	watch->adapter_is_gone = false;
	event_add(fabric, "adapter-back", TONE_GOOD, place,
		  "%s is back, and the fabric is read again", fabric->origin);
	try_everything_again(fabric);
	each_node (node, fabric)
		discover_revisit(fabric, node);
}

/* What lies on this machine: the adapter, its P_Keys, and the SM's key files. */
static void
check_local(struct watch *watch)
{
	struct fabric *fabric = watch->fabric;
	unsigned pkey_changes = scheduler_transport(fabric->scheduler)->pkey_changes;

	if (ask_status(fabric)->broken) {
		follow_adapter(watch);
	} else if (key_files_changed(fabric->key_files)) {
		try_everything_again(fabric);
		discover_retry_mute(fabric);
	} else if (pkey_changes != watch->pkey_changes) {
		try_everything_again(fabric);
	}
	watch->pkey_changes = pkey_changes;
}

/* Takes what has been queued since the last call out of the credit. */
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
	if (!sweep->started_us)
		sweep->started_us = now_us;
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

/* It may take half of the SMPs, so that the sweep goes on. Returns when it is next due. */
static int64_t
follow_aftermath(struct watch *watch, double earned_smps)
{
	int64_t longest_us = watch->pace->interval_us;
	double before = watch->credit;

	if (!watch->pace->is_thorough)
		longest_us *= ROUNDS_A_LOOK;
	watch->aftermath_credit = MIN(watch->aftermath_credit, 0) + earned_smps / 2;

	size_t most = (size_t)ceil(MAX(watch->aftermath_credit, 0));
	int64_t due_us = aftermath_advance(watch->fabric, MIN(most, LONGEST_BACKLOG), longest_us);

	charge(watch);
	watch->aftermath_credit -= before - watch->credit;
	watch->topology_credit -= before - watch->credit;
	return due_us;
}

static int64_t
continue_sweeps(struct watch *watch)
{
	if (!is_running(watch)) {
		watch->ticked_us = 0;
		return INT64_MAX;
	}

	int64_t now_us = watch->fabric->clock();
	int64_t topology_period_us = watch->pace->interval_us;
	unsigned rounds = watch->topology.rounds;

	/* Under a low cap, a round takes longer than the interval. The first is still growing. */
	int64_t took_us = watch->counters.took_us;

	if (!watch->counters.rounds && watch->counters.started_us)
		took_us = now_us - watch->counters.started_us;
	watch->fabric->round_us = MAX(watch->pace->interval_us, took_us);
	watch->renewed_us = now_us;
	if (!watch->ticked_us) {
		watch->ticked_us = now_us - TICK_US;
		watch->periods[CADENCE_LINK] = ROUNDS_A_LOOK;
		live_state(watch->fabric)->is_watched = true;
	}
	if (now_us - watch->ticked_us < TICK_US)
		return watch->ticked_us + TICK_US;

	/* Credit is not saved up for a burst. What the user asked for meanwhile is not charged. */
	double cap = watch->pace->most_mads_a_second;
	double earned = cap *
			(double)MIN(now_us - watch->ticked_us, MOST_TICKS_OF_CREDIT * TICK_US) /
			SECOND;

	watch->charged = watch->fabric->asked;
	watch->credit = MIN(watch->credit, 0) + earned;
	watch->ticked_us = now_us;
	watch->topology_credit = MIN(watch->topology_credit, 0) + earned / TOPOLOGY_SHARE;

	int64_t aftermath_us = follow_aftermath(watch, earned / TOPOLOGY_SHARE);
	double before = watch->credit;

	/* Under a high cap the backlog is what runs out, and that is shared in the same way. */
	double room = LONGEST_BACKLOG - (double)scheduler_status(watch->fabric->scheduler)->queued;

	advance(watch, &watch->topology, topology_period_us,
		before - MIN(watch->topology_credit, room / TOPOLOGY_SHARE), visit_topology);
	if (watch->topology.rounds != rounds)
		share_out_smps(watch);
	watch->topology_credit -= before - watch->credit;
	advance(watch, &watch->counters, watch->pace->interval_us, 0, visit_counters);
	if (watch->counters.started_us || watch->topology.started_us)
		return now_us + TICK_US;
	return MIN(MAX(aftermath_us, now_us + TICK_US),
		   MIN(watch->counters.due_us, watch->topology.due_us));
}

int64_t
watch_tick(struct watch *watch)
{
	const struct fabric *fabric = watch->fabric;

	if (!fabric || !fabric_can_ask(fabric) || !fabric->discovered || watch->paused)
		return continue_sweeps(watch);
	if (fabric->clock() >= watch->local_check_us) {
		check_local(watch);
		watch->local_check_us = fabric->clock() + SECOND;
	}

	int64_t due_us = continue_sweeps(watch);

	return MIN(due_us, watch->local_check_us);
}
