/* Probes: a NodeInfo sent out of a port tells which port of which node is at the cable's end. */
#include "fabric/discover.h"

#include <string.h>

#include "fabric/follow.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "mad/bits.h"

/* Two cables claim one port: either one has moved, or two nodes share a GUID. */
struct dispute {
	struct port *claimant;
	struct port *witness; /* an end of the older cable, which is being probed again */
	struct port *contested;
	uint8_t info[SMP_DATA_SIZE];
};

enum { MOST_CONTRADICTIONS = 2 };

void
discover_count_ended(struct fabric *fabric)
{
	if (!--fabric->pending_for_discovery && fabric->spreading && !fabric->discovered) {
		fabric->discovered = true;
		fabric->revision++;
	}
}

void
discover_read(struct fabric *fabric, struct query query)
{
	struct record *record = record_place(fabric, query);

	fabric->pending_for_discovery += !record->for_discovery;
	record->for_discovery = true;
	record_ask(fabric, record, PRIORITY_NORMAL);
}

/* follow.c goes on from a switch's port 0 to the others, whose reading depends on it. */
static void
explore(struct fabric *fabric, struct port *arrival)
{
	struct node *node = arrival->node;

	if (!fabric->spreading)
		return;
	discover_read(fabric, port_query(end_port(arrival), &port_info));
	discover_read(fabric, node_query(node, &node_description));
	if (!is_switch(node))
		return;
	discover_read(fabric, node_query(node, &switch_info));
	if (node->twin)
		discover_read(fabric, port_query(arrival, &port_info));
}

void
discover_revisit(struct fabric *fabric, struct node *node)
{
	if (!fabric->spreading || node->lost)
		return;
	explore(fabric, node_main_port(node));
	each_port (port, node) {
		if (port->gap != GAP_PROBING)
			port->gap = GAP_NONE;
		if (port->info || port->peer || port == fabric->local)
			discover_read(fabric, port_query(port, &port_info));
	}
}

static bool
is_plausible(const uint8_t *info, bool local)
{
	uint64_t type = bits_get(info, NODE_INFO_TYPE), ports = bits_get(info, NODE_INFO_PORTS);
	uint64_t arrival = bits_get(info, NODE_INFO_LOCAL_PORT);

	return type >= NODE_CA && type <= NODE_ROUTER && ports && ports <= MOST_PORTS &&
	       arrival <= ports && (arrival || (local && type == NODE_SWITCH)) &&
	       bits_get(info, NODE_INFO_GUID);
}

static bool
fits(const struct node *node, const uint8_t *info)
{
	return node->guid == bits_get(info, NODE_INFO_GUID) &&
	       node->type == bits_get(info, NODE_INFO_TYPE) &&
	       node->port_count == bits_get(info, NODE_INFO_PORTS);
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
		if ((*node)->twin && fits(*node, info) &&
		    !(*node)->ports[bits_get(info, NODE_INFO_LOCAL_PORT)].peer)
			return *node;
	return add_node(fabric, info);
}

static void
attach(struct fabric *fabric, struct port *from, struct node *node, const uint8_t *info)
{
	struct port *arrival = &node->ports[bits_get(info, NODE_INFO_LOCAL_PORT)];
	struct query query = port_query(end_port(arrival), &node_info);
	bool is_new = !node->records.count, returns = node->lost;

	if (!record_find(query))
		record_store(fabric, query, info, NULL, fabric->clock());
	node->lost = false;
	if (!from) {
		fabric->local = arrival;
		explore(fabric, arrival);
		return;
	}
	if (is_new || returns || (from->node->hops + 1 < node->hops && !from->node->mute)) {
		node->hops = (uint8_t)MIN(from->node->hops + 1, UINT8_MAX);
		node->via = is_switch(node) ? from : NULL;
	}
	follow_link_up(fabric, from, arrival, is_new);
	if (is_new)
		explore(fabric, arrival);
	else if (returns)
		discover_revisit(fabric, node);
	else if (fabric->spreading &&
		 (!arrival->info ||
		  (arrival->info->has_bytes &&
		   (fabric->discovered ||
		    port_field(arrival, PORT_INFO_PHYSICAL_STATE) != PHYSICAL_LINK_UP))) &&
		 (!is_switch(node) || arrival->info || node->twin))
		discover_read(fabric, port_query(arrival, &port_info));
}

static void
open_dispute(struct fabric *fabric, struct port *from, struct port *arrival, const uint8_t *info)
{
	struct dispute *dispute = xcalloc(1, sizeof *dispute);

	dispute->claimant = from;
	dispute->contested = arrival;
	dispute->witness = can_leave_by(fabric, arrival->peer) ? arrival->peer : arrival;
	memcpy(dispute->info, info, node_info.size);
	vec_push(&fabric->disputes, dispute);
	from->gap = GAP_PROBING;
	discover_probe(fabric, dispute->witness);
}

static void
meet(struct fabric *fabric, struct port *from, const uint8_t *info)
{
	struct node *node = fabric_node(fabric, bits_get(info, NODE_INFO_GUID));
	uint64_t number = bits_get(info, NODE_INFO_LOCAL_PORT);

	if (from && from->peer) {
		if (fits(from->peer->node, info) && from->peer->number == number)
			return;
		follow_link_down(fabric, from, "now leads somewhere else");
		if (from->node->lost)
			return;
	}
	if (!node) {
		attach(fabric, from, add_node(fabric, info), info);
		return;
	}
	if (!from)
		return;
	if (!fits(node, info)) {
		attach(fabric, from, twin_for(fabric, info), info);
		return;
	}

	struct port *arrival = &node->ports[number];
	int64_t physical = port_field(arrival, PORT_INFO_PHYSICAL_STATE);
	bool looks_down = !node->lost && physical >= 0 && physical != PHYSICAL_LINK_UP;

	if (arrival->peer && (can_leave_by(fabric, arrival->peer) || can_leave_by(fabric, arrival)))
		open_dispute(fabric, from, arrival, info);
	else if (arrival->peer || (looks_down && from->contradictions++ >= MOST_CONTRADICTIONS))
		attach(fabric, from, twin_for(fabric, info), info);
	else
		attach(fabric, from, node, info);
}

static void
settle_disputes(struct fabric *fabric, struct port *witness, bool answered)
{
	for (size_t i = 0; i < fabric->disputes.count; i++) {
		struct dispute *dispute = fabric->disputes.items[i];

		if (dispute->witness != witness || witness->probing)
			continue;
		fabric->disputes.items[i--] = fabric->disputes.items[--fabric->disputes.count];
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
		fabric->local_gap = gap;
	} else {
		port->probing = false;
		port->silences = gap == GAP_NONE ? 0 : (uint8_t)MIN(port->silences + 1, UINT8_MAX);
		port->gap = port->peer || port->node->lost ? GAP_NONE : gap;
		fabric->revision += port->gap != GAP_NONE;
	}
	if (info && !(port && port->node->lost))
		meet(fabric, port, info);
	if (port && gap == GAP_MUTE)
		follow_silent_probe(fabric, port);
	if (port)
		settle_disputes(fabric, port, info != NULL);
	discover_count_ended(fabric);
}

static bool
is_witness(const struct fabric *fabric, const struct port *port)
{
	vec_each (dispute, &fabric->disputes)
		if ((*dispute)->witness == port)
			return true;
	return false;
}

static bool
ask(void *owner, void *subject, struct question *question)
{
	struct fabric *fabric = owner;
	struct port *port = subject;
	struct directed_route route = { 0 };

	/* The far end got there first. */
	if (port && port->peer && !fabric->discovered && !is_witness(fabric, port)) {
		end_probe(fabric, port, GAP_NONE, NULL);
		return false;
	}
	if (port && !route_through(fabric, port, &route)) {
		end_probe(fabric, port, GAP_TOO_FAR, NULL);
		return false;
	}
	question->class = CLASS_DIRECTED_SMP;
	question->attribute = node_info.id;
	question->hops = route.hops;
	memcpy(question->path, route.path, route.hops + 1U);
	return true;
}

static void
take(void *owner, void *subject, const struct question *question, const struct answer *answer)
{
	(void)question;
	if (answer->outcome == OUTCOME_TIMED_OUT || answer->outcome == OUTCOME_UNSENT)
		end_probe(owner, subject, GAP_MUTE, NULL);
	else if (answer->outcome != OUTCOME_ANSWERED || answer->size < node_info.size ||
		 !is_plausible(answer->data, !subject))
		end_probe(owner, subject, GAP_NONSENSE, NULL);
	else
		end_probe(owner, subject, GAP_NONE, answer->data);
}

void
discover_probe(struct fabric *fabric, struct port *port)
{
	static const struct request_ops ops = { ask, take };

	if (port ? port->probing || !can_leave_by(fabric, port) : fabric->local_gap == GAP_PROBING)
		return;
	if (!port)
		fabric->local_gap = GAP_PROBING;
	else
		port->probing = true;
	if (port && !port->peer && port->gap == GAP_NONE)
		port->gap = GAP_PROBING;
	fabric->pending_for_discovery++;
	fabric->asked++;
	scheduler_submit(fabric->scheduler, port ? &port->node->probes : &fabric->local_lane,
			 PRIORITY_NORMAL, &ops, fabric, port);
}

void
discover_start(struct fabric *fabric)
{
	if (!fabric->scheduler || fabric->spreading)
		return;
	fabric->spreading = true;
	if (!fabric->local)
		discover_probe(fabric, NULL);
	each_node (node, fabric)
		discover_revisit(fabric, node);
}

bool
discover_is_done(struct fabric *fabric)
{
	return fabric->discovered;
}

static bool
explain_local_gap(const struct fabric *fabric, struct error *err)
{
	if (!fabric->scheduler)
		return fail(err, ERROR_INPUT,
			    "this file does not say where it was made, so a directed route has no "
			    "start");
	return fail(err, ERROR_NO_REPLY, "the local port %s gives no usable NodeInfo",
		    fabric->origin);
}

static bool
check_hop(const struct fabric *fabric, const struct port *at, unsigned hop, unsigned number,
	  struct error *err)
{
	const struct node *node = at->node;

	if (!number || number > node->port_count)
		return fail(err, ERROR_INPUT, "hop %u: %s has no port %u to leave by; it has %u",
			    hop, node->name, number, node->port_count);
	if (!is_switch(node) && hop > 1)
		return fail(err, ERROR_INPUT, "hop %u: %s is not a switch, so the route ends there",
			    hop, node->name);
	if (!is_switch(node) && number != fabric->local->number)
		return fail(err, ERROR_INPUT,
			    "hop 1 must be %u, the local port that is open; -P chooses another",
			    fabric->local->number);
	return true;
}

/* The port's state is read first, since a probe through a port that is down can only time out. */
static bool
cross(struct fabric *fabric, struct port *out, unsigned hop, struct need *need, struct error *err)
{
	size_t waiting = need->waiting;

	record_want(fabric, port_query(out, &port_info), need);
	if (need->waiting > waiting)
		return true;
	if (!port_is_up(out) && (!fabric->scheduler || port_field(out, PORT_INFO_STATE) >= 0)) {
		record_want(fabric, node_query(out->node, &node_description), need);
		return need->waiting > waiting ||
		       fail(err, ERROR_INPUT, "hop %u: %s has no link", hop, port_phrase(out).text);
	}
	if (fabric->scheduler && out->gap <= GAP_PROBING && can_leave_by(fabric, out)) {
		discover_probe(fabric, out);
		need->waiting++;
		return true;
	}
	record_want(fabric, node_query(out->node, &node_description), need);
	return need->waiting > waiting ||
	       fail(err, ERROR_NO_REPLY, "hop %u: %s", hop, gap_phrase(out).text);
}

bool
discover_route(struct fabric *fabric, const struct directed_route *route, struct need *need,
	       struct port **arrival, struct error *err)
{
	struct port *at = fabric->local;

	if (!at) {
		if (!fabric->scheduler || fabric->local_gap > GAP_PROBING)
			return explain_local_gap(fabric, err);
		discover_probe(fabric, NULL);
		need->waiting++;
		return true;
	}
	for (unsigned hop = 1; hop <= route->hops; hop++) {
		if (!check_hop(fabric, at, hop, route->path[hop], err))
			return false;

		struct port *out = &at->node->ports[route->path[hop]];

		if (!out->peer)
			return cross(fabric, out, hop, need, err);
		at = out->peer;
	}
	*arrival = at;
	return true;
}
