/* Finding a node: the tree narrows as its name is typed. */
#include "fabric/filter.h"
#include "fabric/names.h"
#include "ui/views/node_tree_rows.h"
#include "ui/views/view_fabric.h"

void
fabric_view_next_match(struct fabric_view *self)
{
	struct fabric *fabric = self->view.explorer->fabric;
	struct node *const *sorted = fabric_sorted(fabric);
	struct error err;
	struct filter *filter = self->sought ? filter_new_search(fabric, self->sought, &err) : NULL;

	size_t from = self->tree.node ? self->tree.node->rank : fabric->nodes.count - 1;

	for (size_t step = 1; filter && step <= fabric->nodes.count; step++) {
		struct node *node = sorted[(from + step) % fabric->nodes.count];

		if (filter_matches(filter, node) &&
		    !(self->tree.node &&
		      tree_rows_share_a_row(&self->tree, self->tree.node, node))) {
			node_tree_select(&self->tree, self->tree.group, node, NULL);
			break;
		}
	}
	filter_free(filter);
}

static void
narrow_tree(struct fabric_view *self, const char *words)
{
	struct fabric *fabric = self->view.explorer->fabric;
	struct target target = { 0 };
	struct error half_typed;
	struct filter *filter = filter_new_search(fabric, words, &half_typed);

	if (!filter)
		return;
	filter_free(self->tree.filter);
	self->tree.filter = filter;
	if (!target_find_address(fabric, words, &target))
		target = (struct target){ 0 };
	self->tree.top = 0;
	node_tree_select(&self->tree, self->tree.group, target.node, target.port);
}

static void
end_search(struct fabric_view *self, const char *words, bool cancelled)
{
	struct explorer *explorer = self->view.explorer;
	struct place found = fabric_view_place(&self->view);
	bool has_match = self->tree.rows.count && self->tree.node && *words && !cancelled;
	struct target unused;
	struct error err;

	filter_free(self->tree.filter);
	self->tree.filter = NULL;
	self->searching = false;
	fabric_view_go(&self->view, self->before_search, true);
	if (has_match) {
		free(self->sought);
		self->sought = xstrdup(words);
		explorer_go_to_node(explorer, found.node, found.port);
		if (!found.port)
			node_tree_open(&self->tree);
	} else if (*words && !cancelled && !target_find(explorer->fabric, words, &unused, &err)) {
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
	}
}

void
fabric_view_search(struct view *view, const char *words, bool ended, bool cancelled)
{
	struct fabric_view *self = (struct fabric_view *)view;

	if (self->page_has_focus && self->page) {
		page_search(self->page, words, ended, cancelled);
		return;
	}
	if (!self->searching)
		self->before_search = fabric_view_place(view);
	self->searching = true;
	self->page_has_focus = self->zoomed = false;
	if (ended)
		end_search(self, words, cancelled);
	else
		narrow_tree(self, words);
	fabric_view_update_page(self);
}
