#include "ui/views/node_tree.h"

#include "fabric/filter.h"
#include "shape/cables.h"
#include "ui/views/node_tree_rows.h"

/* After a build, the tree rests this many times as long. */
enum { REST_FACTOR = 10 };
#define SOONEST_REBUILD_US (100 * MILLISECOND)

static void
select_row(struct node_tree *tree, size_t number)
{
	const struct tree_row *row = &tree->rows.items[number];

	tree->cursor = number;
	tree->group = row->group;
	tree->node = row->node;
	tree->port = row->port;
	tree->on_plane = row->kind == ROW_PLANE;
}

static bool
is_selected(const struct node_tree *tree, const struct tree_row *row)
{
	if (!tree->node)
		return !tree->filter && row->kind == ROW_GROUP &&
		       node_tree_rows_group_key(row->group) ==
			       node_tree_rows_group_key(tree->group);
	return row->node == tree->node && row->port == tree->port &&
	       (row->kind == ROW_PLANE) == tree->on_plane;
}

/* During a search the headings are passed over. Every heading has a row beneath it then. */
static size_t
nearest_selectable(const struct node_tree *tree, size_t number, bool upwards)
{
	size_t above = number;

	if (!tree->filter)
		return number;
	while (upwards && above && tree->rows.items[above].kind == ROW_GROUP)
		above--;
	if (tree->rows.items[above].kind != ROW_GROUP)
		return above;
	while (tree->rows.items[number].kind == ROW_GROUP)
		number++;
	return number;
}

static void
build(struct node_tree *tree)
{
	struct fabric *fabric = tree->explorer->fabric;
	int64_t began_us = tree->began_us ? tree->began_us : system_clock();
	size_t number = 0;

	shape_release(tree->shape);
	tree->shape = shape_hold(fabric);
	tree->is_flat = !fabric->discovered;
	if (!tree->port || cable_end_of(tree->shape, tree->port).plane_count == 1)
		tree->on_plane = false;
	node_tree_rows_make(tree);
	while (number < tree->rows.count && !is_selected(tree, &tree->rows.items[number]))
		number++;
	if (number < tree->rows.count)
		select_row(tree, number);
	else if (tree->rows.count)
		select_row(tree, nearest_selectable(tree, 0, false));
	tree->revision = fabric->revision;
	tree->changes_version = tree->explorer->session->changes.version;
	tree->scope = tree->explorer->session->settings.scope;
	tree->built_us = system_clock();
	tree->cost_us = tree->built_us - began_us;
	tree->began_us = 0;
}

static int64_t
build_if_due(struct node_tree *tree)
{
	struct fabric *fabric = tree->explorer->fabric;
	int64_t due_us = tree->built_us + MAX(SOONEST_REBUILD_US, REST_FACTOR * tree->cost_us);
	bool is_due = !tree->shape || (tree->is_flat && fabric->discovered) ||
		      tree->scope != tree->explorer->session->settings.scope;

	if (!is_due && tree->revision == fabric->revision &&
	    tree->changes_version == tree->explorer->session->changes.version)
		return INT64_MAX;
	if (!is_due && system_clock() < due_us && tree->members.count)
		return due_us;
	if (!tree->began_us)
		tree->began_us = system_clock();
	if (tree->shape && !shape_advance(fabric, slice_begin()))
		return 0;
	build(tree);
	tree->explorer->dirty = true;
	return INT64_MAX;
}

int64_t
node_tree_tick(struct node_tree *tree)
{
	bool is_comparing = session_renew_changes(tree->explorer->session);
	int64_t due_us = build_if_due(tree);

	return is_comparing ? MIN(due_us, system_clock() + BACKGROUND_POLL_US) : due_us;
}

void
node_tree_select(struct node_tree *tree, struct tree_group group, struct node *node,
		 struct port *port)
{
	size_t height = (size_t)tree->box.height;

	tree->on_plane &= port == tree->port;
	tree->group = group;
	tree->node = node;
	tree->port = port;
	build(tree);
	if (tree->cursor < tree->top || tree->cursor >= tree->top + height * 2 / 3)
		tree->top = tree->cursor - MIN(tree->cursor, height / 3);
}

const struct tree_row *
node_tree_selected_row(const struct node_tree *tree)
{
	return tree->cursor < tree->rows.count ? &tree->rows.items[tree->cursor] : NULL;
}

static bool
set_open(struct node_tree *tree, bool open)
{
	const struct tree_row *row = node_tree_selected_row(tree);

	if (!row || row->is_open == open || row->kind == ROW_PLANE)
		return false;
	if (row->kind == ROW_GROUP && row->group.kind != GROUP_FABRIC)
		node_tree_rows_set_open(tree, row->group, open);
	else if (row->kind == ROW_NODE)
		tree->open.items[row->node->index] = open;
	else if (row->kind == ROW_PORT && cable_end_of(tree->shape, row->port).plane_count > 1)
		tree->open_cable = open ? row->port : NULL;
	else
		return false;
	build(tree);
	return true;
}

bool
node_tree_open(struct node_tree *tree)
{
	return set_open(tree, true);
}

bool
node_tree_close(struct node_tree *tree)
{
	return set_open(tree, false);
}

void
node_tree_go_up(struct node_tree *tree)
{
	const struct tree_row *row = node_tree_selected_row(tree), *above = row;

	if (!row)
		return;
	while (above > tree->rows.items && above->kind >= row->kind && above->depth >= row->depth)
		above--;
	select_row(tree, (size_t)(above - tree->rows.items));
	if (above->kind != ROW_GROUP)
		node_tree_close(tree);
}

bool
node_tree_move(struct node_tree *tree, enum action action)
{
	size_t number = tree->cursor;

	if (!scroll_move(action, tree->rows.count, tree->box.height, &number))
		return false;
	if (number < tree->rows.count)
		select_row(tree, nearest_selectable(tree, number, number < tree->cursor));
	return true;
}

bool
node_tree_click(struct node_tree *tree, int y)
{
	size_t number = tree->top + (size_t)(y - tree->box.y);
	bool again = number == tree->cursor;

	if (number >= tree->rows.count)
		return false;
	select_row(tree, number);
	return again;
}

const char *
node_tree_selected_host(const struct node_tree *tree)
{
	const struct tree_row *row = node_tree_selected_row(tree);

	return row && row->kind == ROW_NODE && row->members > 1 && !is_switch(row->node)
		       ? row->node->host
		       : NULL;
}

void
node_tree_free(struct node_tree *tree)
{
	vec_free(&tree->rows);
	vec_free(&tree->members);
	vec_free(&tree->open);
	map_free(&tree->chosen_groups);
	arena_free(&tree->choices);
	shape_release(tree->shape);
	filter_free(tree->filter);
}
