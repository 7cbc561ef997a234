/* Starting and ending discovery, of the whole fabric or of one route. probe.c finds the cables. */
#include "live/discover.h"

#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "live/state.h"

/* Nodes are met by the quickest route, which need not be the shortest. */
static void
retry_too_far(struct fabric *fabric)
{
	struct directed_route route;
	port_list too_far = { 0 };

	each_node (node, fabric)
		each_port (port, node)
			if (port->gap == GAP_TOO_FAR)
				vec_push(&too_far, port);
	if (too_far.count)
		reach_update(fabric);
	vec_each (port, &too_far)
		if (route_through(fabric, *port, &route))
			discover_probe(fabric, *port);
	vec_free(&too_far);
}

void
discover_count_ended(struct fabric *fabric)
{
	fabric->pending_for_discovery--;
	if (fabric->pending_for_discovery || !fabric->spreading || fabric->discovered)
		return;
	retry_too_far(fabric);
	fabric->discovered = !fabric->pending_for_discovery;
	fabric->revision++;
}

void
discover_read(struct fabric *fabric, struct query query)
{
	struct record *record = record_place(fabric, query);

	if (!record->for_discovery)
		fabric->pending_for_discovery++;
	record->for_discovery = true;
	record_ask(fabric, record, PRIORITY_NORMAL);
}

/* follow.c goes on from a switch's port 0 to the others, whose reading depends on it. */
void
discover_explore(struct fabric *fabric, struct port *arrival)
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
	discover_explore(fabric, node_main_port(node));
	each_port (port, node) {
		if (port->gap != GAP_PROBING)
			port->gap = GAP_NONE;
		if (port->info || port->peer || port == fabric->local)
			discover_read(fabric, port_query(port, &port_info));
	}
}

void
discover_retry_mute(struct fabric *fabric)
{
	each_node (node, fabric)
		each_port (port, node)
			if (port->gap == GAP_MUTE)
				discover_probe(fabric, port);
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
discover_explain_no_start(const struct fabric *fabric, struct error *err)
{
	if (!fabric->scheduler)
		return fail(err, ERROR_INPUT,
			    "this file does not say where it was made, so a directed route has no "
			    "start");

	const char *unsent = scheduler_status(fabric->scheduler)->unsent_reason;

	if (unsent)
		return fail(err, ERROR_SYSTEM, "the local port %s gives no usable NodeInfo: %s",
			    fabric->origin, unsent);
	return fail(err, ERROR_NO_REPLY,
		    "the local port %s gives no usable NodeInfo: if the fabric uses an M_Key, give "
		    "it with -y",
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
discover_hop(struct fabric *fabric, struct port *out, unsigned hop, struct need *need,
	     struct error *err)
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
	unsigned hop;
	struct port *at = route_follow(fabric, route->path, route->hops, &hop);

	if (!at) {
		if (!fabric->scheduler || live_state(fabric)->local_gap > GAP_PROBING)
			return discover_explain_no_start(fabric, err);
		discover_probe(fabric, NULL);
		need->waiting++;
		return true;
	}
	if (hop < route->hops) {
		unsigned next = hop + 1, number = route->path[next];

		return check_hop(fabric, at, next, number, err) &&
		       discover_hop(fabric, &at->node->ports[number], next, need, err);
	}
	*arrival = at;
	return true;
}

static void
want_identity(struct fabric *fabric, struct port *port, struct need *need)
{
	record_want(fabric, node_query(port->node, &node_description), need);

	const struct record *end =
		record_want(fabric, port_query(end_port(port), &port_info), need);
	int64_t since_us = need->since_us;

	if (!end || port == end_port(port))
		return;
	/* How a switch's other ports are read depends on its port 0, so an older reading won't do.
	 */
	need->since_us = MAX(since_us, end->read_at_us);
	record_want(fabric, port_query(port, &port_info), need);
	need->since_us = since_us;
}

void
discover_cable(struct fabric *fabric, struct port *port, struct need *need)
{
	if (!fabric_can_ask(fabric) || fabric->discovered)
		return;
	want_identity(fabric, port, need);
	if (port->peer) {
		want_identity(fabric, port->peer, need);
	} else if (port_is_up(port) && port->gap <= GAP_PROBING && can_leave_by(fabric, port)) {
		discover_probe(fabric, port);
		need->waiting++;
	}
}
