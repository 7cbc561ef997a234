#include "ui/views/fabric_search.h"

#include "fabric/filter.h"
#include "fabric/names.h"
#include "ui/common/page_keys.h"
#include "ui/views/node_tree_rows.h"

void
fabric_search_next(struct fabric_view *self)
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
		      node_tree_rows_share(&self->tree, self->tree.node, node))) {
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

/* The view goes back to where the search began, so that Esc returns there from the match. */
static struct reaction
end_search(struct fabric_view *self, const char *words, bool is_wanted)
{
	struct explorer *explorer = self->view.explorer;
	struct place found = { self->tree.node, self->tree.port, .opens_node = !self->tree.port };
	bool has_match = self->tree.rows.count && self->tree.node;
	struct target unused;
	struct error err;

	filter_free(self->tree.filter);
	self->tree.filter = NULL;
	self->searching = false;
	fabric_panes_go(self, self->before_search);
	if (is_wanted && has_match) {
		free(self->sought);
		self->sought = xstrdup(words);
		return reaction_go_to(found);
	}
	if (is_wanted && !target_find(explorer->fabric, words, &unused, &err))
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
	return REACTION_DONE;
}

struct reaction
fabric_search(struct view *view, const char *words, enum search_stage stage)
{
	struct fabric_view *self = (struct fabric_view *)view;

	if (self->page_has_focus && self->page) {
		page_keys_search(self->page, words, stage);
		return REACTION_DONE;
	}
	if (!self->searching)
		self->before_search = fabric_panes_place(self);
	self->searching = true;
	self->page_has_focus = self->zoomed = false;
	if (stage != SEARCH_TYPING)
		return end_search(self, words, stage == SEARCH_ENTERED && *words);
	narrow_tree(self, words);
	fabric_panes_update_page(self);
	return REACTION_DONE;
}
