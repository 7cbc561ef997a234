#include "locate/walk.h"

#include "fabric/port.h"
#include "fabric/reach.h"
#include "fabric/tables.h"
#include "live/discover.h"

static enum search
await_record(struct fabric *fabric, struct query query)
{
	struct need need = SEARCH_NEED;
	const struct record *record = record_want(fabric, query, &need);

	if (need.waiting)
		return SEARCH_WAITING;
	return record ? SEARCH_DONE : SEARCH_FAILED;
}

enum search
walk_route(struct fabric *fabric, const struct directed_route *route, struct port **found)
{
	struct need need = SEARCH_NEED;
	struct error err;

	*found = NULL;
	if (!discover_route(fabric, route, &need, found, &err))
		return err.kind == ERROR_NO_REPLY ? SEARCH_FAILED : SEARCH_DONE;
	return *found ? SEARCH_DONE : SEARCH_WAITING;
}

enum search
walk_start(struct fabric *fabric)
{
	struct port *local;
	enum search search = walk_route(fabric, &(struct directed_route){ 0 }, &local);

	if (search != SEARCH_DONE)
		return search;
	return local ? await_record(fabric, port_query(local, &port_info)) : SEARCH_FAILED;
}

/* Where a packet goes on from a switch. `out` is NULL if it stays there, or is dropped. */
static enum search
find_exit(struct fabric *fabric, struct node *node, unsigned lid, struct port **out)
{
	struct need need = SEARCH_NEED;

	record_want(fabric, lft_query(node, lid), &need);

	int number = lft_port(node, lid);

	*out = number > 0 && number <= node->port_count ? &node->ports[number] : NULL;
	return need.waiting ? SEARCH_WAITING : SEARCH_DONE;
}

/* The table vouches for the link, so the port's state is not read first. */
static enum search
cross(struct fabric *fabric, struct port *out)
{
	if (out->peer)
		return SEARCH_DONE;
	if (out->gap > GAP_PROBING || !can_leave_by(fabric, out))
		return SEARCH_FAILED;
	if (port_state_name(out) && !port_is_up(out))
		return SEARCH_FAILED;
	discover_probe(fabric, out);
	return SEARCH_WAITING;
}

enum search
walk_to_lid(struct fabric *fabric, struct port *from, unsigned lid, struct port **found)
{
	struct port *at = from;

	*found = fabric_port_by_lid(fabric, lid);
	if (*found || !is_unicast_lid(lid) || !is_unicast_lid(port_lid(at)))
		return SEARCH_DONE;
	/* A forwarding loop uses up the hops. */
	for (unsigned hop = 0; hop < MOST_HOPS && (!hop || is_switch(at->node)); hop++) {
		struct port *out = at;
		enum search search = SEARCH_DONE;

		if (is_switch(at->node))
			search = find_exit(fabric, at->node, lid, &out);
		if (search == SEARCH_DONE && out)
			search = cross(fabric, out);
		if (search != SEARCH_DONE)
			return search;
		if (!out)
			break;
		at = out->peer;
	}
	return await_record(fabric, port_query(end_port(at), &port_info));
}

enum search
walk_cable(struct fabric *fabric, struct port *port)
{
	struct need need = SEARCH_NEED;

	discover_cable(fabric, port, &need);
	return need.waiting ? SEARCH_WAITING : SEARCH_DONE;
}

enum search
walk_path(struct fabric *fabric, struct port *from, unsigned lid)
{
	struct port *at = from;
	enum search cables = walk_cable(fabric, from);

	if (!is_unicast_lid(lid) || fabric_port_by_lid(fabric, lid) == from)
		return cables;
	for (unsigned hop = 0; hop < MOST_HOPS && (!hop || is_switch(at->node)); hop++) {
		struct port *out = at;

		if (is_switch(at->node) && find_exit(fabric, at->node, lid, &out) != SEARCH_DONE)
			return SEARCH_WAITING;
		if (!out)
			break;
		cables = search_both(cables, walk_cable(fabric, out));
		if (!out->peer)
			break;
		at = out->peer;
	}
	return cables;
}
