#include "ui/views/node_tree_rows.h"

#include <strings.h>

#include "fabric/filter.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/scope/scope.h"
#include "shape/cables.h"
#include "shape/part.h"

/* A fabric of no more switches than this starts with its groups open. */
enum { SMALL_FABRIC = 48 };

uint64_t
node_tree_rows_group_key(struct tree_group group)
{
	return (uint64_t)group.pod << 16 | group.tier << 8 | group.kind;
}

void
node_tree_rows_set_open(struct node_tree *tree, struct tree_group group, bool open)
{
	bool *choice = map_get(&tree->chosen_groups, node_tree_rows_group_key(group));

	if (!choice) {
		choice = arena_alloc(&tree->choices, sizeof *choice);
		map_put(&tree->chosen_groups, node_tree_rows_group_key(group), choice);
	}
	*choice = open;
}

static bool
is_group_open(const struct node_tree *tree, struct tree_group group)
{
	const bool *choice = map_get(&tree->chosen_groups, node_tree_rows_group_key(group));

	if (tree->filter)
		return true;
	if (choice)
		return *choice;
	return tree->explorer->switch_count <= SMALL_FABRIC || group.kind == GROUP_GONE ||
	       (group.kind == GROUP_TIER && group.tier == NO_TIER);
}

bool
node_tree_rows_share(const struct node_tree *tree, const struct node *a, const struct node *b)
{
	if (is_switch(a))
		return shape_plane_of(tree->shape, a) &&
		       shape_switch_of(tree->shape, a) == shape_switch_of(tree->shape, b);
	return a->type == NODE_CA && a->host && b->host && !strcasecmp(a->host, b->host);
}

static bool
is_in_scope(const struct node_tree *tree, const struct node *node)
{
	return scope_has_node(session_scope(tree->explorer->session), node);
}

static bool
is_listed(const struct node_tree *tree, const struct node *node)
{
	if (node->absent)
		return node == tree->node;
	if (tree->filter)
		return filter_matches(tree->filter, node);
	return node == tree->node || (is_in_scope(tree, node) && !is_aggregation_node(node));
}

static bool
is_worth_a_row(const struct node_tree *tree, const struct port *port)
{
	if (port == tree->port)
		return true;
	if (is_in_scope(tree, port->node) &&
	    !scope_has_port(session_scope(tree->explorer->session), port))
		return false;

	/* The management ring of an XDR switch would add eight rows that are no cables. */
	bool is_of_ring = is_fnm_port(tree->shape, port) && is_inner_link(tree->shape, port);

	return (port->peer && !is_of_ring) || (!port->peer && port->last_peer) || port->gap ||
	       (!is_switch(port->node) && port->number) ||
	       troubles_at(&tree->explorer->troubles, port) ||
	       change_at_port(session_changes(tree->explorer->session), port);
}

static void
add_port_row(struct node_tree *tree, struct tree_row row, enum row_kind kind, struct port *port)
{
	vec_push(&tree->rows, (struct tree_row){ kind, row.depth, row.is_open, row.group,
						 port->node, port, 0, 0, 0 });
}

/* One row for the cable, and one for each plane if it is open. */
static void
add_cable(struct node_tree *tree, struct tree_row row, const struct cable_end *end)
{
	struct port *first = end->first;
	bool is_worth = false, holds_selection = false;

	for (unsigned plane = 0; plane < end->plane_count; plane++) {
		if (!first)
			first = end->planes[plane];
		is_worth |= end->planes[plane] && is_worth_a_row(tree, end->planes[plane]);
		holds_selection |= tree->port && end->planes[plane] == tree->port;
	}
	if (!is_worth)
		return;
	if (holds_selection && (tree->on_plane || tree->port != first)) {
		tree->on_plane = true;
		tree->open_cable = first;
	}
	row.is_open = tree->open_cable == first;
	add_port_row(tree, row, ROW_PORT, first);
	for (unsigned plane = 0; row.is_open && plane < end->plane_count; plane++)
		if (end->planes[plane])
			add_port_row(tree, row, ROW_PLANE, end->planes[plane]);
}

static bool
is_lowest_plane(const struct cable_end *end, const struct port *port)
{
	unsigned plane = 0;

	while (plane + 1 < end->plane_count && !end->planes[plane])
		plane++;
	return end->planes[plane] == port;
}

static void
add_port(struct node_tree *tree, struct tree_row row, struct port *port)
{
	struct cable_end end = cable_end_of(tree->shape, port);

	row.is_open = false;
	if (end.plane_count > 1 && is_lowest_plane(&end, port))
		add_cable(tree, row, &end);
	else if (end.plane_count == 1 && is_worth_a_row(tree, port))
		add_port_row(tree, row, ROW_PORT, port);
}

static void
add_ports(struct node_tree *tree, struct tree_row row)
{
	struct node **members = tree->members.items + row.first;

	if (!is_switch(row.node)) {
		for (uint32_t i = 0; i < row.members; i++)
			each_port (port, members[i])
				add_port(tree, row, port);
		return;
	}
	for (unsigned number = 0; number <= row.node->port_count; number++)
		for (uint32_t i = 0; i < row.members; i++)
			if (number <= members[i]->port_count)
				add_port(tree, row, &members[i]->ports[number]);
}

static void
add_node_row(struct node_tree *tree, struct tree_row row)
{
	bool holds_selected_port = false;

	for (uint32_t i = row.first; i < row.first + row.members; i++) {
		struct node *member = tree->members.items[i];

		/* Only the first adapter stands for the host, so another is shown by its port. */
		if (member == tree->node && member != row.node && !tree->port)
			tree->port = node_main_port(member);
		holds_selected_port |= member == tree->node && tree->port;
	}
	tree->open.items[row.node->index] |= holds_selected_port;
	/* During a search the arrows go from match to match. */
	row.is_open = tree->filter ? holds_selected_port : tree->open.items[row.node->index];
	vec_push(&tree->rows, row);
	if (row.is_open)
		add_ports(tree, row);
}

static bool
holds_selection(const struct node_tree *tree, uint32_t first)
{
	for (size_t i = first; tree->node && i < tree->members.count; i++)
		if (tree->members.items[i] == tree->node)
			return true;
	return false;
}

/* Makes a group of the members from `first` on. */
static void
add_group(struct node_tree *tree, struct tree_group group, uint8_t depth, uint32_t first)
{
	uint32_t end = (uint32_t)tree->members.count;
	size_t heading = tree->rows.count;

	if (first == end)
		return;
	if (!tree->filter && holds_selection(tree, first))
		node_tree_rows_set_open(tree, group, true);

	bool is_open = is_group_open(tree, group);

	vec_push(&tree->rows, (struct tree_row){ ROW_GROUP, depth, is_open, group, .first = first,
						 .members = end - first });
	for (uint32_t at = first, next; at < end; at = next) {
		struct node *leader = tree->members.items[at];

		for (next = at + 1; next < end; next++)
			if (!node_tree_rows_share(tree, leader, tree->members.items[next]))
				break;
		tree->rows.items[heading].count++;
		if (is_open)
			add_node_row(tree,
				     (struct tree_row){ ROW_NODE, depth + 1, false, group, leader,
							.first = at, .members = next - at });
	}
}

static void
add_tier(struct node_tree *tree, const struct pod *pod, unsigned tier, const switch_list *switches)
{
	uint32_t first = (uint32_t)tree->members.count;
	bool pods_are_shown = tree->shape->pods.count > 1 && !tree->is_flat;

	vec_each (each, switches) {
		const struct shape_switch *at = *each;

		if (pods_are_shown && at->pod != pod)
			continue;
		if (!at->box->has_planes && is_listed(tree, at->node))
			vec_push(&tree->members, at->node);
		for (size_t i = 0; at->box->has_planes && i < at->box->chips.count; i++)
			if (is_listed(tree, at->box->chips.items[i]))
				vec_push(&tree->members, at->box->chips.items[i]);
	}
	add_group(tree, (struct tree_group){ GROUP_TIER, tier, pod ? pod->number : 0 }, pod ? 1 : 0,
		  first);
}

static void
add_pod(struct node_tree *tree, const struct pod *pod)
{
	struct tree_group group = { GROUP_POD, 0, pod->number };
	uint32_t first = (uint32_t)tree->members.count;
	size_t heading = tree->rows.count;

	vec_push(&tree->rows, (struct tree_row){ ROW_GROUP, .group = group, .first = first });
	add_tier(tree, pod, TIER_SPINE, &pod->spines);
	add_tier(tree, pod, TIER_LEAF, &pod->leaves);

	struct tree_row *row = &tree->rows.items[heading];

	if (!tree->filter &&
	    (holds_selection(tree, first) ||
	     (!tree->node && tree->group.kind == GROUP_TIER && tree->group.pod == pod->number)))
		node_tree_rows_set_open(tree, group, true);
	for (const struct tree_row *tier = row + 1; tier <= vec_last(&tree->rows); tier++)
		row->count += tier->count;
	row->members = (uint32_t)tree->members.count - first;
	row->is_open = is_group_open(tree, group);
	if (!row->members)
		tree->rows.count = heading;
	else if (!row->is_open)
		tree->rows.count = heading + 1;
}

static enum group_kind
group_kind_of(const struct node *node)
{
	if (is_switch(node))
		return node->lost ? GROUP_GONE : GROUP_TIER;
	if (node->type == NODE_ROUTER)
		return GROUP_ROUTERS;
	if (is_aggregation_node(node))
		return GROUP_AGGREGATION;
	return node->host ? GROUP_HOSTS : GROUP_UNNAMED;
}

static void
add_others(struct node_tree *tree, enum group_kind kind)
{
	struct fabric *fabric = tree->explorer->fabric;
	struct node *const *sorted = fabric_sorted(fabric);
	uint32_t first = (uint32_t)tree->members.count;

	for (size_t i = 0; i < fabric->nodes.count; i++)
		if (group_kind_of(sorted[i]) == kind && is_listed(tree, sorted[i]))
			vec_push(&tree->members, sorted[i]);
	add_group(tree, (struct tree_group){ .kind = kind }, 0, first);
}

static void
count_for_header(const struct node_tree *tree)
{
	struct explorer *explorer = tree->explorer;
	struct shape *shape = shape_hold_part(explorer->fabric, session_scope(explorer->session));

	explorer->switch_count = shape->switches.count;
	explorer->host_count = shape->hosts.count;
	explorer->unnamed_count = shape->unnamed.count;
	explorer->cable_count = shape->cable_count;
	shape_release(shape);
}

void
node_tree_rows_make(struct node_tree *tree)
{
	const struct shape *shape = tree->shape;

	while (tree->open.count < tree->explorer->fabric->nodes.count)
		vec_push(&tree->open, false);
	count_for_header(tree);
	tree->rows.count = tree->members.count = 0;
	if (!tree->filter)
		vec_push(&tree->rows, (struct tree_row){ ROW_GROUP, .is_open = true });
	if (tree->is_flat) {
		add_tier(tree, NULL, NO_TIER, &shape->switches);
	} else {
		for (unsigned tier = shape->tier_count; tier; tier--)
			add_tier(tree, NULL, tier, &shape->tiers[tier]);
		for (size_t i = 0; shape->pods.count > 1 && i < shape->pods.count; i++)
			add_pod(tree, shape->pods.items[i]);
		add_tier(tree, NULL, NO_TIER, &shape->tiers[NO_TIER]);
	}
	for (enum group_kind kind = GROUP_GONE; kind <= GROUP_ROUTERS; kind++)
		add_others(tree, kind);
}
