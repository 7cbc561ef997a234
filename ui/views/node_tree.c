#include "ui/views/node_tree.h"

#include <string.h>

#include "fabric/filter.h"
#include "fabric/names.h"
#include "fabric/port.h"

enum { DUTY = 10 };
#define SOONEST_REBUILD_US (100 * MILLISECOND)

enum shelf { SHELF_SWITCHES, SHELF_HOSTS, SHELF_ROUTERS, SHELF_COUNT };

static enum shelf
shelf_of(const struct node *node)
{
	return is_switch(node)		   ? SHELF_SWITCHES
	       : node->type == NODE_ROUTER ? SHELF_ROUTERS
					   : SHELF_HOSTS;
}

static bool
is_same_host(const struct node *a, const struct node *b)
{
	return a->type == NODE_CA && a->host && b->host && !strcmp(a->host, b->host);
}

static void
add_ports(struct node_tree *tree, struct node *node)
{
	for (struct port *port = node->ports + !is_switch(node);
	     port <= node->ports + node->port_count; port++)
		if (port->peer || port->last_peer || port->gap || port == tree->port ||
		    (!is_switch(node) && port->number) || trouble_at(tree->explorer, port) ||
		    change_at_port(session_changes(tree->explorer->session), port))
			vec_push(&tree->rows, (struct tree_row){ .node = node, .port = port });
}

static void
add_group(struct node_tree *tree, uint32_t first)
{
	uint32_t count = (uint32_t)tree->members.count - first;
	struct node *leader = count ? tree->members.items[first] : NULL;
	bool holds_selected_port = false;

	if (!leader)
		return;
	vec_push(&tree->rows,
		 (struct tree_row){ .node = leader, .first = first, .members = count });
	for (uint32_t i = first; i < first + count; i++) {
		struct node *member = tree->members.items[i];

		/* Only the first adapter stands for the host, so another is shown by its port. */
		if (member == tree->node && member != leader && !tree->port)
			tree->port = node_main_port(member);
		holds_selected_port |= member == tree->node && tree->port;
	}
	tree->open.items[leader->index] |= holds_selected_port;

	/* During a search the arrows go from match to match. */
	bool lists_ports = tree->filter ? holds_selected_port : tree->open.items[leader->index];

	for (uint32_t i = first; i < first + count && lists_ports; i++)
		add_ports(tree, tree->members.items[i]);
}

static void
add_shelf(struct node_tree *tree, enum shelf shelf)
{
	static const char *const headings[SHELF_COUNT] = { "Switches", "Hosts", "Routers" };
	struct fabric *fabric = tree->explorer->fabric;
	struct node *const *sorted = fabric_sorted(fabric);
	uint32_t first = (uint32_t)tree->members.count;
	size_t rows = tree->rows.count, groups = 0;
	const struct node *previous = NULL;

	vec_push(&tree->rows, (struct tree_row){ .heading = headings[shelf] });
	for (size_t i = 0; i < fabric->nodes.count; i++) {
		struct node *node = sorted[i];

		if (shelf_of(node) != shelf)
			continue;

		bool folded = is_aggregation_node(node);

		if (!folded && !node->lost) {
			groups += !previous || !is_same_host(previous, node);
			previous = node;
		}
		if (tree->filter ? !filter_matches(tree->filter, node)
				 : folded && node != tree->node)
			continue;
		if (first < tree->members.count &&
		    !is_same_host(tree->members.items[first], node)) {
			add_group(tree, first);
			first = (uint32_t)tree->members.count;
		}
		vec_push(&tree->members, node);
	}
	add_group(tree, first);
	tree->rows.count -= tree->rows.count == rows + 1;
	if (shelf != SHELF_ROUTERS)
		*(shelf == SHELF_SWITCHES ? &tree->explorer->switch_count
					  : &tree->explorer->host_count) = groups;
}

static void
select_row(struct node_tree *tree, size_t number)
{
	tree->cursor = number;
	tree->node = tree->rows.items[number].node;
	tree->port = tree->rows.items[number].port;
}

void
node_tree_build(struct node_tree *tree)
{
	struct fabric *fabric = tree->explorer->fabric;
	int64_t began_us = system_clock();
	bool found = false;

	while (tree->open.count < fabric->nodes.count)
		vec_push(&tree->open, false);
	tree->rows.count = tree->members.count = 0;
	for (enum shelf shelf = 0; shelf < SHELF_COUNT; shelf++)
		add_shelf(tree, shelf);
	for (size_t i = 0; tree->is_chosen && i < tree->rows.count && !found; i++)
		if ((found = tree->rows.items[i].node == tree->node &&
			     tree->rows.items[i].port == tree->port))
			tree->cursor = i;
	if (!found && tree->rows.count)
		select_row(tree, 1);
	tree->revision = fabric->revision;
	tree->built_us = system_clock();
	tree->cost_us = tree->built_us - began_us;
}

int64_t
node_tree_tick(struct node_tree *tree)
{
	int64_t due_us = tree->built_us + MAX(SOONEST_REBUILD_US, DUTY * tree->cost_us);

	if (tree->revision == tree->explorer->fabric->revision)
		return INT64_MAX;
	if (system_clock() < due_us && tree->rows.count)
		return due_us;
	node_tree_build(tree);
	tree->explorer->dirty = true;
	return INT64_MAX;
}

void
node_tree_select(struct node_tree *tree, struct node *node, struct port *port)
{
	size_t height = (size_t)tree->box.height;

	tree->node = node;
	tree->port = port;
	tree->is_chosen = node;
	node_tree_build(tree);
	if (tree->cursor < tree->top || tree->cursor >= tree->top + height * 2 / 3)
		tree->top = tree->cursor - MIN(tree->cursor, height / 3);
}

static const struct tree_row *
selected_group(const struct node_tree *tree)
{
	size_t number = tree->cursor;

	if (number >= tree->rows.count)
		return NULL;
	while (tree->rows.items[number].port)
		number--;
	return &tree->rows.items[number];
}

bool
node_tree_is_open(const struct node_tree *tree)
{
	return selected_group(tree) && tree->open.items[selected_group(tree)->node->index];
}

void
node_tree_set_open(struct node_tree *tree, bool open)
{
	if (!selected_group(tree))
		return;

	struct node *leader = selected_group(tree)->node;

	tree->open.items[leader->index] = open;
	tree->is_chosen = true;
	if (!open) {
		tree->node = leader;
		tree->port = NULL;
	}
	node_tree_build(tree);
}

bool
node_tree_move(struct node_tree *tree, enum action action)
{
	size_t number = tree->cursor;

	if (!move_by_action(action, tree->rows.count, tree->box.height, &number))
		return false;
	if (!tree->rows.count)
		return true;
	if (tree->rows.items[number].heading)
		number = number && number < tree->cursor ? number - 1 : number + 1;
	select_row(tree, number);
	tree->is_chosen = true;
	return true;
}

bool
node_tree_click(struct node_tree *tree, int y)
{
	size_t number = tree->top + (size_t)(y - tree->box.y);
	bool again = number == tree->cursor;

	if (number >= tree->rows.count || tree->rows.items[number].heading)
		return false;
	select_row(tree, number);
	tree->is_chosen = true;
	return again;
}

const char *
node_tree_selected_host(const struct node_tree *tree)
{
	const struct tree_row *group = selected_group(tree);

	return group && !tree->port && group->members > 1 ? group->node->host : NULL;
}

void
node_tree_free(struct node_tree *tree)
{
	vec_free(&tree->rows);
	vec_free(&tree->members);
	vec_free(&tree->open);
	filter_free(tree->filter);
}
