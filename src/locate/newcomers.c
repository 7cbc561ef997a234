#include "locate/newcomers.h"

#include "fabric/name_match.h"
#include "fabric/port.h"
#include "fabric/tables.h"

/* With the path and the answer, that makes at most 60 for one attribute. */
enum { MOST_MADS = 30 };

/* A discovery that has only just been made is as good as the one that it spares. */
#define HINTS_ARE_FRESH_US (600 * SECOND)

typedef VEC(unsigned) lid_list;

void
newcomers_note_host(struct locator *locator, const char *word, struct node *adapter)
{
	word_set_add(&locator->hosts, word, strlen(word));
	if (locator->host_adapter)
		return;
	locator->host_adapter = adapter;
	locator->mads_for_newcomers = MOST_MADS;
}

void
newcomers_limit(struct locator *locator, size_t most_mads)
{
	if (!locator->seeks_newcomers)
		locator->mads_for_newcomers = MIN(most_mads, MOST_MADS);
}

/* The hints have only the first of a port's LIDs, and the LMC is the same for all adapters. */
static const struct port *
hinted_owner(const struct locator *locator, unsigned lid)
{
	const struct port *owner = roster_port_by_lid(&locator->hints, lid);
	unsigned first = lid - lid % port_lid_count(locator->fabric->local);

	return owner ? owner : roster_port_by_lid(&locator->hints, first);
}

/* An adapter has its factory's name until its host has started. A SHARP engine has no host. */
static void
list_doubtful_lids(const struct locator *locator, int top, lid_list *unused, lid_list *unnamed)
{
	for (unsigned lid = 1; (int)lid <= top; lid++) {
		const struct port *owner = hinted_owner(locator, lid);

		if (!owner)
			vec_push(unused, lid);
		else if (owner->node->type == NODE_CA && !owner->node->host &&
			 !is_aggregation_node(owner->node) &&
			 roster_lid_of(&locator->hints, owner) == lid)
			vec_push(unnamed, lid);
	}
}

static size_t
count_blocks(const lid_list *lids)
{
	size_t count = 0;

	vec_each (lid, lids)
		if (lid == lids->items || *lid / LIDS_PER_BLOCK != lid[-1] / LIDS_PER_BLOCK)
			count++;
	return count;
}

static enum search
list_new_lids(struct fabric *fabric, struct node *leaf, const lid_list *unused, lid_list *lids)
{
	struct need need = SEARCH_NEED;

	vec_each (lid, unused)
		if (record_want(fabric, lft_query(leaf, *lid), &need) &&
		    lft_port(leaf, *lid) != NO_ROUTE)
			vec_push(lids, *lid);
	if (need.failed)
		return SEARCH_FAILED;
	return need.waiting ? SEARCH_WAITING : SEARCH_DONE;
}

/* If the SM has dealt the LIDs anew, a newcomer may have any of them. */
static bool
was_renumbered(const struct locator *locator, const struct port *port, unsigned lid)
{
	const struct fabric *hinted = locator->hints.fabric;
	unsigned before = roster_lid_of(&locator->hints, fabric_port_by_guid(hinted, port->guid));

	return before && before != lid;
}

static enum search
rule_out_owner(struct locator *locator, unsigned lid)
{
	const uint8_t *record;
	enum holders holders =
		node_records_find(&locator->sa, (struct node_key){ .lid = lid }, &record);

	if (holders == HOLDERS_AWAITED)
		return SEARCH_WAITING;
	if (holders != HOLDERS_ONE)
		return holders == HOLDERS_NONE ? SEARCH_DONE : SEARCH_FAILED;

	struct roster alone = { 0 };
	const struct port *port = roster_add(&alone, locator->fabric->names, record);
	bool is_harmless = port && !name_match_host(&locator->hosts, port->node) &&
			   !was_renumbered(locator, end_port(port), lid);

	roster_free(&alone);
	return is_harmless ? SEARCH_DONE : SEARCH_FAILED;
}

static enum search
look_at_lids(struct locator *locator, struct node *leaf)
{
	lid_list unused = { 0 }, suspects = { 0 };
	enum search search = SEARCH_DONE;

	list_doubtful_lids(locator, lft_top(leaf), &unused, &suspects);

	size_t blocks = count_blocks(&unused);

	locator->has_checked_lids = blocks + suspects.count <= locator->mads_for_newcomers;
	if (locator->has_checked_lids) {
		search = list_new_lids(locator->fabric, leaf, &unused, &suspects);
		/* So much has changed that the hints are due to be renewed. */
		if (blocks + suspects.count > locator->mads_for_newcomers)
			search = SEARCH_FAILED;
		if (search == SEARCH_DONE)
			vec_each (lid, &suspects)
				search = search_both(search, rule_out_owner(locator, *lid));
	}
	vec_free(&unused);
	vec_free(&suspects);
	return search;
}

enum search
newcomers_rule_out(struct locator *locator)
{
	if (!locator->host_adapter)
		return SEARCH_DONE;
	locator->seeks_newcomers = true;

	const struct port *far = node_main_port(locator->host_adapter)->peer;
	struct need need = SEARCH_NEED;

	if (!far || !is_switch(far->node))
		return SEARCH_FAILED;
	record_want(locator->fabric, node_query(far->node, &switch_info), &need);
	if (need.waiting)
		return SEARCH_WAITING;
	return lft_top(far->node) > 0 ? look_at_lids(locator, far->node) : SEARCH_FAILED;
}

bool
newcomers_are_in_doubt(const struct locator *locator)
{
	return locator->host_adapter &&
	       (!locator->has_checked_lids || locator->hints_age_us > HINTS_ARE_FRESH_US);
}
