/* Which node of one fabric is which of the other, and how its name and LIDs have changed. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/parse.h"
#include "diagnose/diff/diff_parts.h"
#include "fabric/made_up.h"
#include "fabric/names.h"
#include "fabric/port.h"

/* The NodeInfo of a node from another tool's file, which tells only part of it; else NULL. */
static const struct record *
imported_info(const struct node *node)
{
	const struct record *info = record_find(port_query(node_main_port(node), &node_info));

	return info && record_mask(info) ? info : NULL;
}

static bool
goes_by_port_guid(const struct node *node)
{
	const struct record *info = imported_info(node);

	return info && !record_knows(info, NODE_INFO_GUID);
}

/* Some files do not say whether a node is an adapter, a router, or even a switch. */
static bool
may_be_same_type(const struct node *a, const struct node *b)
{
	return a->type == b->type || node_field(a, NODE_INFO_TYPE) < 0 ||
	       node_field(b, NODE_INFO_TYPE) < 0;
}

struct node *
same_node(const struct fabric *fabric, const struct node *node)
{
	struct node *same = fabric_node(fabric, node->guid);

	/* An adapter's port GUID may be another's node GUID. A switch has one GUID for both. */
	if (same && goes_by_port_guid(same) != goes_by_port_guid(node) && !is_switch(same) &&
	    !is_switch(node))
		same = NULL;
	for (unsigned number = 0; !same && number <= node->port_count; number++) {
		const struct port *port = fabric_port_by_guid(fabric, node->ports[number].guid);

		if (port && (goes_by_port_guid(node) || goes_by_port_guid(port->node)))
			same = port->node;
	}
	if (!same || same->lost || node->twin || !may_be_same_type(same, node))
		return NULL;
	return same;
}

struct port *
counterpart(const struct side *side, const struct port *port)
{
	struct node *node = side->match[port->node->index];

	if (!node)
		return NULL;

	/* A list of ports may hold the two ports of one adapter as two nodes. */
	struct port *same =
		port->guid ? fabric_port_by_guid(side->other->fabric, port->guid) : NULL;

	if (same && same->node != node && same->number == port->number &&
	    goes_by_port_guid(same->node))
		return same;
	return port->number <= node->port_count ? &node->ports[port->number] : NULL;
}

bool
is_cabling_known(const struct port *port)
{
	if (port->peer)
		return true;
	if (port->gap != GAP_NONE || port_is_up(port) || port->node->twin)
		return false;
	/* A file that lists a node in full leaves out the ports that have no link. */
	return port->last_peer || port_field(port, PORT_INFO_PHYSICAL_STATE) >= 0 ||
	       (record_knows(imported_info(port->node), NODE_INFO_PORTS) &&
		!port->node->partly_listed);
}

/* The node that only the other fabric has, and that is now at the far end of this port's cable. */
static struct node *
stand_in(const struct side *side, const struct port *port)
{
	const struct port *anchor = port->peer ? counterpart(side, port->peer) : NULL;

	if (!anchor || !anchor->peer)
		return NULL;

	struct node *node = anchor->peer->node;

	if (side->other->match[node->index] || node->type != port->node->type)
		return NULL;
	return node;
}

/* Boyer and Moore's vote: if one stand-in is on most of the node's ports, this is it. */
static struct node *
likeliest_stand_in(const struct side *side, const struct node *node)
{
	struct node *leader = NULL;
	unsigned lead = 0;

	each_port (port, node) {
		struct node *candidate = stand_in(side, port);

		if (!candidate)
			continue;
		if (!lead)
			leader = candidate;
		if (candidate == leader)
			lead++;
		else
			lead--;
	}
	return leader;
}

/* A switch's replacement has more than half of its cables to known places; an adapter's, any. */
static struct node *
find_replacement(const struct side *side, const struct node *node)
{
	struct node *candidate = likeliest_stand_in(side, node);
	unsigned taken_over = 0, to_known_places = 0;

	if (!candidate || !is_switch(node))
		return candidate;
	each_port (port, node) {
		if (port->peer && counterpart(side, port->peer))
			to_known_places++;
		if (stand_in(side, port) == candidate)
			taken_over++;
	}
	return taken_over > to_known_places / 2 ? candidate : NULL;
}

const char *
type_noun(const struct node *node)
{
	return node->type == NODE_CA ? "adapter" : node_type_word(node);
}

static void
tell_replacement(struct comparison *comparison, const struct node *old, const struct node *now)
{
	const struct port *anchor = is_switch(now) ? NULL : node_main_port(now)->peer;

	change_add(comparison, is_switch(old) ? CHANGE_SWITCH_REPLACED : CHANGE_ADAPTER_REPLACED,
		   TONE_PLAIN, "%s %s (0x%016" PRIx64 ")%s%s was replaced by %s (0x%016" PRIx64 ")",
		   type_noun(old), old->brief_name, old->guid, anchor ? " on " : "",
		   anchor ? port_phrase(anchor).text : "", now->brief_name, now->guid);
	change_set_what(comparison, "it has replaced %s %s (0x%016" PRIx64 ")", type_noun(old),
			old->brief_name, old->guid);
	change_add_node(comparison, &comparison->now, now);
	change_add_node(comparison, &comparison->old, old);
	if (anchor)
		change_add_port(comparison, &comparison->now, anchor);
}

static void
match_replacements(struct comparison *comparison, bool switches)
{
	struct side *side = &comparison->old;
	struct node *const *sorted = fabric_sorted(side->fabric);

	for (size_t i = 0; i < side->fabric->nodes.count; i++) {
		struct node *old = sorted[i];

		if (is_switch(old) != switches || side->match[old->index])
			continue;

		struct node *now = find_replacement(side, old);

		if (!now)
			continue;
		side->match[old->index] = now;
		side->other->match[now->index] = old;
		/* Nodes that share a GUID, or have none, are known by their places alone. */
		side->replaced[old->index] = old->guid != now->guid &&
					     !is_made_up_guid(old->guid) &&
					     !is_made_up_guid(now->guid);
		if (side->replaced[old->index])
			tell_replacement(comparison, old, now);
	}
}

/* Nodes with one description, such as the factory's, are told apart by their LIDs. */
static uint64_t
name_key(const struct node *node, bool with_lid)
{
	int lid = with_lid ? port_lid(node_main_port(node)) : 0;

	return hash_bytes(hash_string(node->description ? node->name : ""), &lid, sizeof lid);
}

static struct node several; /* stands for the nodes that share a key */

static struct map
index_unmatched(const struct side *side, bool with_lid)
{
	struct map map = { 0 };

	each_node (node, side->fabric) {
		uint64_t key = name_key(node, with_lid);

		if (!side->match[node->index] && node->description)
			map_put(&map, key, map_get(&map, key) ? &several : node);
	}
	return map;
}

/* A made-up GUID says nothing, so such a node is matched by a name that is unique on each side. */
static void
match_by_name(struct comparison *comparison, bool with_lid)
{
	struct map olds = index_unmatched(&comparison->old, with_lid);
	struct map nows = index_unmatched(&comparison->now, with_lid);

	each_node (old, comparison->old.fabric) {
		uint64_t key = name_key(old, with_lid);
		struct node *now = map_get(&nows, key);

		if (map_get(&olds, key) != old || !now || now == &several ||
		    strcmp(old->name, now->name) ||
		    (!is_made_up_guid(old->guid) && !is_made_up_guid(now->guid)) ||
		    !may_be_same_type(old, now))
			continue;
		comparison->old.match[old->index] = now;
		comparison->now.match[now->index] = old;
	}
	map_free(&olds);
	map_free(&nows);
}

void
match_nodes(struct comparison *comparison)
{
	struct side *sides[] = { &comparison->old, &comparison->now };

	for (size_t i = 0; i < COUNT(sides); i++)
		each_node (node, sides[i]->fabric)
			sides[i]->match[node->index] = same_node(sides[i]->other->fabric, node);
	match_by_name(comparison, true);
	match_by_name(comparison, false);
	match_replacements(comparison, true);
	match_replacements(comparison, false);
}

/* Other tools print a space for each byte that is not plain ASCII, and lose the 64th. */
static struct phrase
as_printed(const char *description)
{
	struct phrase out = { "" };

	for (size_t i = 0; i < SMP_DATA_SIZE - 1 && description[i]; i++) {
		out.text[i] = description[i];
		if (description[i] < ' ' || description[i] > '~')
			out.text[i] = ' ';
	}
	return out;
}

static bool
is_renamed(const struct node *old, const struct node *now)
{
	if (!old->description || !now->description || !strcmp(old->description, now->description))
		return false;
	if (!imported_info(old) && !imported_info(now))
		return true;

	struct phrase a = as_printed(old->description), b = as_printed(now->description);
	const char *left = trim(a.text), *right = trim(b.text);

	/* Runs of spaces do not survive a web page. */
	while (*left && *left == *right) {
		left += MAX(strspn(left, " "), 1);
		right += MAX(strspn(right, " "), 1);
	}
	return *left || *right;
}

static struct brief
format_lids(const struct port *port, bool with_lmc)
{
	struct brief out = { "no LID" };
	int lid = port_lid(port), count = with_lmc ? (int)port_lid_count(port) : 1;

	if (is_unicast_lid(lid) && count > 1)
		snprintf(out.text, sizeof out.text, "LIDs %d to %d", lid, lid + count - 1);
	else if (is_unicast_lid(lid))
		snprintf(out.text, sizeof out.text, "LID %d", lid);
	return out;
}

static void
compare_lids(struct comparison *comparison, const struct port *old)
{
	const struct port *now = counterpart(&comparison->old, old);

	/* Without a cable, an adapter's port is no part of this fabric. */
	if (!now || port_lid(old) < 0 || port_lid(now) < 0 ||
	    (old->number && (!old->peer || !now->peer)))
		return;

	bool with_lmc = port_field(old, PORT_INFO_LMC) >= 0 && port_field(now, PORT_INFO_LMC) >= 0;

	if ((port_lid(old) == port_lid(now) && !with_lmc) ||
	    !strcmp(format_lids(old, with_lmc).text, format_lids(now, with_lmc).text))
		return;
	change_add(comparison, CHANGE_LID,
		   is_unicast_lid(port_lid(now)) ? TONE_PLAIN : TONE_WARNING,
		   "%s had %s, and now has %s",
		   now->number ? port_phrase(now).text : now->node->brief_name,
		   format_lids(old, with_lmc).text, format_lids(now, with_lmc).text);
	change_set_what(comparison, "it went from %s to %s", format_lids(old, with_lmc).text,
			format_lids(now, with_lmc).text);
	change_add_port(comparison, &comparison->now, now);
}

void
compare_identity(struct comparison *comparison, const struct node *old)
{
	const struct node *now = comparison->old.match[old->index];

	if (comparison->old.replaced[old->index])
		return;
	if (is_renamed(old, now)) {
		change_add(comparison, CHANGE_RENAMED, TONE_PLAIN, "%s \"%s\" was renamed \"%s\"",
			   type_noun(now), old->description, now->description);
		change_set_what(comparison, "its description changed from \"%s\"",
				old->description);
		change_add_node(comparison, &comparison->now, now);
	}
	if (is_switch(old))
		compare_lids(comparison, &old->ports[0]);
	else
		each_port (port, old)
			compare_lids(comparison, port);
}
