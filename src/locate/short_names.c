#include "locate/short_names.h"

#include "fabric/short_name.h"

/* Both ways between two leaves of a fabric with two tiers. */
enum { MOST_SWITCHES_CHECKED = 4 };

enum search
short_name_settle(struct locator *locator, struct node *node)
{
	struct fabric *fabric = locator->fabric;
	enum holders holders = HOLDERS_UNKNOWN;

	/* The SA knows nothing of the node-name map. */
	if (short_name_is_plain(node) && !name_map_get(fabric->names, node->guid))
		holders = node_records_of_namesakes(&locator->sa, node);
	if (holders == HOLDERS_AWAITED)
		return SEARCH_WAITING;
	if (holders == HOLDERS_SEVERAL)
		short_name_lengthen(fabric, node);

	const struct node *hint = roster_node(locator_hints(locator), node->guid);

	if (!hint || !is_same_node(hint, node) || !short_name_is_shorter(node, hint))
		return SEARCH_DONE;
	/* Its namesake has gone, or has another description that makes the same short name. */
	if (holders == HOLDERS_ONE)
		return SEARCH_FAILED;
	while (short_name_is_shorter(node, hint))
		short_name_lengthen(fabric, node);
	return SEARCH_DONE;
}

/*
 * A long path has no MADs to spare for its switches' names, and switches are seldom renamed. At
 * worst one is shown by its own name, without the suffix that a new namesake would give it.
 */
static bool
was_unique_switch(struct locator *locator, const struct node *node)
{
	const struct node *hint = roster_node(locator_hints(locator), node->guid);

	return is_switch(node) && hint && is_same_node(hint, node) &&
	       !short_name_is_shorter(node, hint);
}

static bool
has_long_path(struct fabric *fabric)
{
	size_t switches = 0;

	each_node (node, fabric)
		if (is_switch(node) && node->description)
			switches++;
	return switches > MOST_SWITCHES_CHECKED;
}

enum search
short_names_settle(struct locator *locator)
{
	enum search search = SEARCH_DONE;
	bool spares_switches = has_long_path(locator->fabric);

	each_node (node, locator->fabric) {
		if (node->twin)
			return SEARCH_FAILED;
		if (node->description && !(spares_switches && was_unique_switch(locator, node)))
			search = search_both(search, short_name_settle(locator, node));
	}
	return search;
}

void
short_names_unsettle(struct locator *locator)
{
	each_node (node, locator->fabric)
		short_name_assign(locator->fabric, node);
}
