#include "locate/destinations.h"

#include "fabric/port.h"
#include "fabric/tables.h"

/* The SA's descriptions can be out of date. If anything else that we know differs, one side is. */
static bool
is_contradicted(struct locator *locator, const struct node *listed)
{
	const struct node *visited = fabric_node(locator->fabric, listed->guid);
	const struct node *hint = roster_node(locator_hints(locator), listed->guid);

	if (visited && visited->description)
		return !is_same_node(visited, listed);
	return hint && !is_same_node(hint, listed);
}

static enum search
add_record(struct locator *locator, const uint8_t *record)
{
	const struct port *port = roster_add(&locator->listed, locator->fabric->names, record);

	return port && !is_contradicted(locator, port->node) ? SEARCH_DONE : SEARCH_FAILED;
}

/* For a LID that the table left out: it may have been cut short. */
static enum search
find_one(struct locator *locator, unsigned lid)
{
	const uint8_t *record;

	switch (node_records_find(&locator->sa, (struct node_key){ .lid = lid }, &record)) {
	case HOLDERS_AWAITED:
		return SEARCH_WAITING;
	case HOLDERS_NONE:
		return SEARCH_DONE;
	case HOLDERS_ONE:
		return add_record(locator, record);
	default:
		return SEARCH_FAILED;
	}
}

enum search
destinations_find(struct locator *locator, struct node *node)
{
	const struct sa_query *table;

	/* A NodeRecord does not say how many LIDs its port has. */
	if (port_lid_count(locator->fabric->local) > 1)
		return SEARCH_FAILED;

	enum search search = node_records_list(&locator->sa, &table);

	if (search != SEARCH_DONE)
		return search;
	if (!locator->listed.fabric)
		for (size_t i = 0; i < table->count; i++)
			search = search_both(search, add_record(locator, sa_record(table, i)));
	for (int lid = 1; lid <= lft_top(node) && search != SEARCH_FAILED; lid++) {
		int out = lft_port(node, (unsigned)lid);

		if (out >= 0 && out != NO_ROUTE &&
		    !roster_port_by_lid(&locator->listed, (unsigned)lid))
			search = search_both(search, find_one(locator, (unsigned)lid));
	}
	return search;
}
