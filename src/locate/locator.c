#include "locate/locator.h"

#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "locate/hints.h"
#include "locate/walk.h"
#include "mad/bits.h"

/* A node's GUID is looked for at so many of its ports. */
enum { PORTS_TRIED = 2 };

struct locator *
locator_new(struct fabric *fabric)
{
	struct locator *locator = xcalloc(1, sizeof *locator);

	locator->fabric = locator->sa.fabric = fabric;
	return locator;
}

void
locator_free(struct locator *locator)
{
	if (!locator)
		return;
	roster_free(&locator->hints);
	roster_free(&locator->listed);
	word_set_free(&locator->hosts);
	arena_free(&locator->arena);
	free(locator);
}

const struct roster *
locator_hints(struct locator *locator)
{
	if (!locator->has_loaded_hints)
		locator->hints_age_us = hints_load(&locator->hints, locator->fabric);
	locator->has_loaded_hints = true;
	return &locator->hints;
}

/* The port that has the GUID, or else the main port of the node that has; or NULL. */
static struct port *
port_with_guid(const struct fabric *fabric, uint64_t guid)
{
	struct port *port = fabric ? fabric_port_by_guid(fabric, guid) : NULL;
	struct node *node = fabric ? fabric_node(fabric, guid) : NULL;

	return port || !node ? port : node_main_port(node);
}

/* The way from the first target to the second is mostly wanted anyway, and so comes free. */
static enum search
follow_tables(struct locator *locator, unsigned lid, struct port **found)
{
	struct fabric *fabric = locator->fabric;

	if (locator->first_target) {
		enum search search = walk_to_lid(fabric, locator->first_target, lid, found);

		if (search == SEARCH_WAITING || *found)
			return search;
	}
	return walk_to_lid(fabric, fabric->local, lid, found);
}

/* Without an SM, or where the tables are broken, the way that it was last reached by may do. */
static enum search
follow_hinted_route(struct locator *locator, const struct port *hint)
{
	struct directed_route route;
	struct port *arrival;

	if (!hint || !route_to(locator->hints.fabric, hint, &route))
		return SEARCH_DONE;

	enum search search = walk_route(locator->fabric, &route, &arrival);

	if (search != SEARCH_DONE || !arrival)
		return search;

	struct need need = SEARCH_NEED;

	record_want(locator->fabric, port_query(end_port(arrival), &port_info), &need);
	return need.waiting ? SEARCH_WAITING : SEARCH_DONE;
}

enum search
locate_lid(struct locator *locator, unsigned lid, struct port **found)
{
	enum search search = follow_tables(locator, lid, found);

	if (search != SEARCH_DONE || *found)
		return search;
	return follow_hinted_route(locator, roster_port_by_lid(locator_hints(locator), lid));
}

static enum search
follow_sa(struct locator *locator, uint64_t guid)
{
	const uint8_t *record;
	struct port *arrival;
	enum holders holders =
		node_records_find(&locator->sa, (struct node_key){ .port_guid = guid }, &record);

	/* Port 0 stands for any, which is enough unless an adapter has several cables. */
	for (unsigned port = 0;
	     port <= PORTS_TRIED && (holders == HOLDERS_NONE || holders == HOLDERS_SEVERAL); port++)
		holders = node_records_find(&locator->sa,
					    (struct node_key){ .node_guid = guid, .port = port },
					    &record);
	if (holders != HOLDERS_ONE)
		return holders == HOLDERS_AWAITED ? SEARCH_WAITING : SEARCH_DONE;
	return follow_tables(locator, (unsigned)bits_get(record, NODE_RECORD_LID), &arrival);
}

enum search
locate_guid(struct locator *locator, uint64_t guid, struct port **found)
{
	struct fabric *fabric = locator->fabric;

	if ((*found = port_with_guid(fabric, guid)))
		return SEARCH_DONE;

	const struct roster *hints = locator_hints(locator);
	const struct port *hint = port_with_guid(hints->fabric, guid);
	struct port *arrival;
	enum search search = follow_tables(locator, roster_lid_of(hints, hint), &arrival);

	/* Had one of these met the GUID, this call would have ended above. */
	if (search == SEARCH_DONE)
		search = follow_sa(locator, guid);
	if (search == SEARCH_DONE)
		search = follow_hinted_route(locator, hint);
	return search == SEARCH_DONE ? SEARCH_FAILED : search;
}

/* An adapter's port that is up, and that no walk has entered by. */
static enum search
find_other_cable(struct locator *locator, struct port *port)
{
	struct port *owner;
	const uint8_t *record;

	if (port_field(port, PORT_INFO_STATE) != PORT_ACTIVE)
		return SEARCH_FAILED;

	enum search search = follow_tables(locator, (unsigned)port_lid(port), &owner);

	if (search != SEARCH_DONE)
		return search;
	/* The planes of an XDR adapter share a LID, so it leads to only one of them. */
	if (owner && owner->node == port->node)
		return SEARCH_FAILED;

	enum holders holders = node_records_find(
		&locator->sa,
		(struct node_key){ .node_guid = port->node->guid, .port = port->number }, &record);

	/* Active, yet unknown to our SA: it is cabled to another fabric. */
	if (holders == HOLDERS_NONE)
		return SEARCH_DONE;
	return holders == HOLDERS_AWAITED ? SEARCH_WAITING : SEARCH_FAILED;
}

static enum search
find_adapter_cable(struct locator *locator, struct port *port)
{
	struct need need = SEARCH_NEED;

	if (port->peer || port == locator->fabric->local)
		return walk_cable(locator->fabric, port);
	if (!record_want(locator->fabric, port_query(port, &port_info), &need) || need.waiting)
		return need.waiting ? SEARCH_WAITING : SEARCH_FAILED;
	return port_is_up(port) ? find_other_cable(locator, port) : SEARCH_DONE;
}

enum search
locate_whole_node(struct locator *locator, struct node *node)
{
	struct fabric *fabric = locator->fabric;
	struct need need = SEARCH_NEED;
	enum search search = SEARCH_DONE;

	record_want(fabric, node_query(node, &node_description), &need);
	record_want(fabric, port_query(node_main_port(node), &port_info), &need);
	if (is_switch(node))
		record_want(fabric, node_query(node, &switch_info), &need);
	else
		each_port (port, node)
			search = search_both(search, find_adapter_cable(locator, port));
	if (need.failed)
		return SEARCH_FAILED;
	return search_both(search, need.waiting ? SEARCH_WAITING : SEARCH_DONE);
}
