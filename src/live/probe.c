/* Probes: a NodeInfo sent out of a port tells which port of which node is at the cable's end. */
#include <string.h>

#include "fabric/port.h"
#include "fabric/reach.h"
#include "live/backoff.h"
#include "live/discover.h"
#include "live/follow.h"
#include "live/key_files.h"
#include "live/recheck.h"
#include "live/state.h"
#include "mad/bits.h"

/* Two cables claim one port: either one has moved, or two nodes share a GUID. */
struct dispute {
	struct port *claimant;
	struct port *witness; /* an end of the older cable, which is being probed again */
	struct port *contested;
	uint8_t info[SMP_DATA_SIZE];
};

/* A port that calls itself down, yet answers a probe more often than this, is of a twin. */
enum { MOST_CONTRADICTIONS = 2 };

static bool
is_described_by(const struct node *node, const uint8_t *info)
{
	return node->guid == bits_get(info, NODE_INFO_GUID) &&
	       node->type == bits_get(info, NODE_INFO_TYPE) &&
	       node->port_count == bits_get(info, NODE_INFO_PORTS);
}

static bool
is_peer_of(const struct port *port, const uint8_t *info)
{
	return port->peer && is_described_by(port->peer->node, info) &&
	       port->peer->number == bits_get(info, NODE_INFO_LOCAL_PORT);
}

static struct node *
add_node(struct fabric *fabric, const uint8_t *info)
{
	return fabric_add_node(fabric, bits_get(info, NODE_INFO_GUID),
			       (enum node_type)bits_get(info, NODE_INFO_TYPE),
			       (unsigned)bits_get(info, NODE_INFO_PORTS));
}

/* A twin met by several cables is taken for one node, for as long as they do not clash. */
static struct node *
twin_for(struct fabric *fabric, const uint8_t *info)
{
	vec_each (node, &fabric->nodes)
		if ((*node)->twin && is_described_by(*node, info) &&
		    !(*node)->ports[bits_get(info, NODE_INFO_LOCAL_PORT)].peer)
			return *node;
	return add_node(fabric, info);
}

/* Whether a known node's port, found at the end of a cable, has a PortInfo to be read (again). */
static bool
needs_reading(const struct fabric *fabric, const struct port *arrival)
{
	/* A switch's ports are all read once its port 0 has been. */
	if (!arrival->info)
		return !is_switch(arrival->node) || arrival->node->twin;
	return arrival->info->has_bytes &&
	       (fabric->discovered ||
		port_field(arrival, PORT_INFO_PHYSICAL_STATE) != PHYSICAL_LINK_UP);
}

/* An adapter tells of a port whose cable is still unknown, but LocalPort then names another. */
static bool
was_read_by_other_port(const struct port *port)
{
	int64_t entered_by = port_field(port, PORT_INFO_LOCAL_PORT);

	return !is_switch(port->node) && entered_by >= 0 && entered_by != port->number;
}

/*
 * Two switches with one GUID pass for one while they are entered by different ports. Probing every
 * cable from both ends shows it; where speed matters more, one cable of each switch is the
 * compromise.
 */
static void
spot_check(struct fabric *fabric, struct port *arrival)
{
	struct node *node = arrival->node;

	if (is_switch(node) && (!node->spot_checked || fabric->probes_both_ends)) {
		node->spot_checked = true;
		discover_probe(fabric, arrival);
	}
}

/* Cables `from`, or if that is NULL our own adapter, to the node that answered, and reads it. */
static void
attach(struct fabric *fabric, struct port *from, struct node *node, const uint8_t *info)
{
	struct port *arrival = &node->ports[bits_get(info, NODE_INFO_LOCAL_PORT)];
	struct query query = port_query(end_port(arrival), &node_info);
	bool is_new = !node->records.count, returns = node->lost;

	if (!record_find(query))
		record_store(fabric, query,
			     &(struct answer){ .data = info, .at_us = fabric->clock() });
	node->lost = false;
	if (!from) {
		fabric->local = arrival;
		discover_explore(fabric, arrival);
		return;
	}
	if (is_new || returns || (from->node->hops + 1 < node->hops && !from->node->mute)) {
		node->hops = (uint8_t)MIN(from->node->hops + 1, UINT8_MAX);
		node->via = is_switch(node) ? from : NULL;
	}
	follow_link_up(fabric, from, arrival, is_new);
	if (is_new) {
		discover_explore(fabric, arrival);
	} else if (returns) {
		discover_revisit(fabric, node);
	} else if (was_read_by_other_port(arrival)) {
		discover_read(fabric, port_query(arrival, &port_info));
	} else if (fabric->spreading) {
		if (needs_reading(fabric, arrival))
			discover_read(fabric, port_query(arrival, &port_info));
		spot_check(fabric, arrival);
	}
}

static bool
has_gone_down(const struct port *port)
{
	int64_t physical = port_field(port, PORT_INFO_PHYSICAL_STATE);

	return physical >= 0 && physical != PHYSICAL_LINK_UP;
}

static void
open_dispute(struct fabric *fabric, struct port *from, struct port *arrival, const uint8_t *info)
{
	struct dispute *dispute = xcalloc(1, sizeof *dispute);

	dispute->claimant = from;
	dispute->contested = arrival;
	dispute->witness = can_leave_by(fabric, arrival->peer) ? arrival->peer : arrival;
	memcpy(dispute->info, info, node_info.size);
	vec_push(&live_state(fabric)->disputes, dispute);
	from->gap = GAP_PROBING;
	recheck_route(fabric, dispute->witness);
	discover_probe(fabric, dispute->witness);
}

static void
place_answering_node(struct fabric *fabric, struct port *from, const uint8_t *info)
{
	struct node *node = fabric_node(fabric, bits_get(info, NODE_INFO_GUID));
	uint64_t number = bits_get(info, NODE_INFO_LOCAL_PORT);

	if (from && from->peer) {
		bool is_same = is_peer_of(from, info);

		/* A twin takes the place of a node that has gone, and can then be explored. */
		if (is_same && !(node->lost && is_described_by(node, info))) {
			follow_sign_of_life(fabric, from->peer->node);
			return;
		}
		follow_link_down(fabric, from,
				 is_same ? "is explored again, as the GUID there is now unique"
					 : "now leads somewhere else");
		if (from->node->lost)
			return;
	}
	if (!node) {
		attach(fabric, from, add_node(fabric, info), info);
		return;
	}
	if (!from)
		return;
	if (!is_described_by(node, info)) {
		attach(fabric, from, twin_for(fabric, info), info);
		return;
	}

	struct port *arrival = &node->ports[number];
	bool looks_down = !node->lost && has_gone_down(arrival);

	if (arrival->peer && (can_leave_by(fabric, arrival->peer) || can_leave_by(fabric, arrival)))
		open_dispute(fabric, from, arrival, info);
	else if (arrival->peer || (looks_down && from->contradictions++ >= MOST_CONTRADICTIONS))
		attach(fabric, from, twin_for(fabric, info), info);
	else
		attach(fabric, from, node, info);
}

/* The older cable has been probed again. If it is still there, the claimant leads to a twin. */
static void
settle_disputes(struct fabric *fabric, struct port *witness, bool answered)
{
	for (size_t i = 0; i < live_state(fabric)->disputes.count;) {
		struct dispute *dispute = live_state(fabric)->disputes.items[i];

		if (dispute->witness != witness || witness->probing) {
			i++;
			continue;
		}
		live_state(fabric)->disputes.items[i] = *vec_last(&live_state(fabric)->disputes);
		live_state(fabric)->disputes.count--;
		if (!answered && witness->peer)
			follow_link_down(fabric, witness, "no longer answers");
		dispute->claimant->gap = GAP_NONE;
		if (!witness->peer || !dispute->contested->peer)
			discover_probe(fabric, dispute->claimant);
		else if (!dispute->claimant->peer && !dispute->claimant->node->lost)
			attach(fabric, dispute->claimant, twin_for(fabric, dispute->info),
			       dispute->info);
		free(dispute);
	}
}

static void
end_probe(struct fabric *fabric, struct port *port, enum gap gap, const uint8_t *info)
{
	if (!port) {
		live_state(fabric)->local_gap = gap;
		if (info)
			place_answering_node(fabric, NULL, info);
		discover_count_ended(fabric);
		return;
	}

	bool was_rechecked = port->needs_recheck;

	port->probing = port->needs_recheck = false;
	if (gap == GAP_NONE)
		port->silences = 0;
	else if (port->silences < UINT8_MAX)
		port->silences++;
	port->gap = gap;
	if (port->peer || port->node->lost || has_gone_down(port))
		port->gap = GAP_NONE;
	if (port->gap != GAP_NONE)
		fabric->revision++;
	if (info)
		place_answering_node(fabric, port, info);
	if (gap == GAP_MUTE)
		follow_silent_probe(fabric, port);
	settle_disputes(fabric, port, info || ask_status(fabric)->broken);
	if (was_rechecked)
		recheck_held_answers(fabric);
	discover_count_ended(fabric);
}

/* The port GUID of whatever a probe is expected to meet; 0 if there is no telling. */
static uint64_t
guid_behind(const struct fabric *fabric, const struct port *port)
{
	if (!port)
		return scheduler_transport(fabric->scheduler)->port_guid;
	if (port->peer)
		return end_port(port->peer)->guid;
	return key_files_neighbor(fabric->key_files, port);
}

static bool
make_question(void *owner, void *subject, struct question *question)
{
	struct fabric *fabric = owner;
	struct port *port = subject;
	struct directed_route route = { 0 };

	/* A probe from the far end has found this cable meanwhile. */
	if (port && port->peer && !port->needs_recheck) {
		end_probe(fabric, port, GAP_NONE, NULL);
		return false;
	}
	if (port && !route_through(fabric, port, &route)) {
		end_probe(fabric, port, GAP_TOO_FAR, NULL);
		return false;
	}
	route_fill(question, &route);
	question->attribute = node_info.id;
	if (port && port->peer)
		question->one_try =
			backoff_has_begun(backoff_of(port_query(port->peer, &node_info)));
	else
		question->one_try = port && port->gap == GAP_MUTE && fabric->discovered;
	key_files_apply(fabric->key_files, guid_behind(fabric, port), question);
	fabric->uses_keys |= question->has_key;
	return true;
}

static enum gap
gap_of(const struct answer *answer, bool local)
{
	if (answer->outcome == OUTCOME_TIMED_OUT || answer->outcome == OUTCOME_UNSENT ||
	    answer->status & STATUS_BUSY)
		return GAP_MUTE;
	if (answer->outcome != OUTCOME_ANSWERED || answer->size < node_info.size ||
	    !node_info_is_plausible(answer->data, local))
		return GAP_NONSENSE;
	return GAP_NONE;
}

static void
accept_answer(struct fabric *fabric, void *subject, const struct question *question,
	      const struct answer *answer)
{
	enum gap gap = gap_of(answer, !question->hops);
	struct port *port = subject, *far = port ? port->peer : NULL;

	if (far && !far->node->mute && !far->node->suspect)
		backoff_follow(fabric, port_query(far, &node_info), answer);
	/* When our own adapter has gone, nothing has been learnt. */
	if (port && answer->outcome == OUTCOME_UNSENT && ask_status(fabric)->broken)
		end_probe(fabric, port, GAP_NONE, NULL);
	else if (gap == GAP_NONE)
		end_probe(fabric, port, GAP_NONE, answer->data);
	else
		end_probe(fabric, port, gap, NULL);
}

static struct port *
last_hop(struct fabric *fabric, void *subject)
{
	return subject ? upstream_port(fabric, subject) : NULL;
}

static bool
has_same_route(struct fabric *fabric, void *subject, const struct question *question)
{
	struct directed_route route;

	return !subject ||
	       (route_through(fabric, subject, &route) && route_matches(question, &route));
}

/* Whether it would change a cable or claim a port that has one, or is news after discovery. */
static bool
is_surprising(const struct fabric *fabric, const struct port *port, const uint8_t *info)
{
	const struct node *node = fabric_node(fabric, bits_get(info, NODE_INFO_GUID));

	if (port->peer)
		return !is_peer_of(port, info);
	return fabric->discovered || (node && is_described_by(node, info) &&
				      node->ports[bits_get(info, NODE_INFO_LOCAL_PORT)].peer);
}

static void submit(struct fabric *fabric, void *subject);

static void
on_answer(void *owner, void *subject, const struct question *question, const struct answer *answer)
{
	static const struct recheck_ops ops = { last_hop, has_same_route, accept_answer, submit };
	struct port *port = subject;
	bool is_awaited = port && port->needs_recheck;

	if (port && gap_of(answer, false) == GAP_NONE && is_surprising(owner, port, answer->data))
		recheck_route(owner, last_hop(owner, port));
	recheck_answer(owner, &ops, port, question, answer);
	/* If routes have changed, this probe may be held for one that is held for it in turn. */
	if (is_awaited && port->probing)
		recheck_held_answers(owner);
}

/* A slow probe of an unconfirmed cable asks for no recheck itself, or a slow fabric would never
 * settle. */
static void
on_overdue(void *owner, void *subject)
{
	struct port *port = subject;

	if (port && !port->needs_recheck)
		recheck_route(owner, last_hop(owner, port));
}

static void
submit(struct fabric *fabric, void *subject)
{
	static const struct request_ops ops = { make_question, on_answer, on_overdue };
	struct port *port = subject;

	/* A known cable goes first, since other answers may be held for it. */
	fabric->asked++;
	scheduler_submit(fabric->scheduler,
			 port ? &port->node->lanes->probes : &live_state(fabric)->local_lane,
			 port && port->peer ? PRIORITY_URGENT : PRIORITY_NORMAL, &ops, fabric,
			 port);
}

void
discover_probe(struct fabric *fabric, struct port *port)
{
	if (!port) {
		if (live_state(fabric)->local_gap == GAP_PROBING)
			return;
		live_state(fabric)->local_gap = GAP_PROBING;
	} else {
		if (!can_leave_by(fabric, port))
			return;
		port->needs_recheck |= port->peer != NULL;
		if (port->probing)
			return;
		port->probing = true;
		if (!port->peer && port->gap == GAP_NONE)
			port->gap = GAP_PROBING;
	}
	fabric->pending_for_discovery++;
	submit(fabric, port);
}
