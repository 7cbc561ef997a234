#include "ui/views/fabric_view.h"

#include "live/discover.h"
#include "shape/cables.h"
#include "ui/common/page_keys.h"
#include "ui/map/map_figures.h"
#include "ui/pane/pane_cursor.h"
#include "ui/views/fabric_draw.h"
#include "ui/views/fabric_panes.h"
#include "ui/views/fabric_search.h"

/* Steps through the pages, which go round. */
enum { FORWARDS = 1, BACKWARDS = PAGE_COUNT - 1 };

static void
turn_page(struct fabric_view *self, size_t step)
{
	size_t page = fabric_panes_chosen_page(self);

	do
		page = (page + step) % PAGE_COUNT;
	while (!fabric_pages_has(&self->tree, page));
	fabric_panes_choose_page(self, page);
}

static struct reaction
follow_cable(struct explorer *explorer, const struct port *port)
{
	struct port *far = port->peer ? port->peer : port->last_peer;

	if (far)
		return reaction_go_to((struct place){ .node = far->node, .port = far });
	explorer_say(explorer, TONE_PLAIN, "No cable is known to lead from this port.");
	return REACTION_DONE;
}

static struct reaction
follow_in_tree(struct fabric_view *self)
{
	if (self->tree.port)
		return follow_cable(self->view.explorer, self->tree.port);
	if (!node_tree_open(&self->tree) && !node_tree_close(&self->tree))
		self->page_has_focus = true;
	return REACTION_DONE;
}

static struct reaction
act_in_tree(struct fabric_view *self, enum action action)
{
	struct node_tree *tree = &self->tree;

	if (action == ACTION_FOLLOW)
		return follow_in_tree(self);
	if (action == ACTION_SORT && fabric_panes_shows_map(self))
		return fabric_map_act(&self->map, action);
	if (action == ACTION_BYTES && self->page) {
		self->page_has_focus = true;
		return page_keys_act(self->page, action);
	}
	if (action == ACTION_LEFT) {
		if (!node_tree_close(tree))
			node_tree_go_up(tree);
	} else if (action == ACTION_RIGHT) {
		self->page_has_focus = !node_tree_open(tree);
	} else if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE ||
		   (action == ACTION_THIS_END && tree->port)) {
		self->page_has_focus = true;
	} else if (action == ACTION_BACK && !self->view.explorer->trail.count) {
		node_tree_select(tree, (struct tree_group){ 0 }, NULL, NULL);
	} else {
		return reaction_done_if(node_tree_move(tree, action));
	}
	return REACTION_DONE;
}

static struct reaction
return_to_tree(struct fabric_view *self, enum action action)
{
	if (action != ACTION_LEFT && action != ACTION_BACK && action != ACTION_NEXT_PANE &&
	    action != ACTION_PREVIOUS_PANE)
		return REACTION_IGNORED;
	self->page_has_focus = self->zoomed = false;
	return REACTION_DONE;
}

static struct reaction
act_in_map(struct fabric_view *self, enum action action)
{
	struct reaction reaction = fabric_map_act(&self->map, action);

	return reaction.kind == REACT_IGNORED ? return_to_tree(self, action) : reaction;
}

static struct reaction
act_in_page(struct fabric_view *self, enum action action)
{
	struct reaction reaction = page_keys_act(self->page, action);

	if (reaction.kind != REACT_IGNORED)
		return reaction;
	if (action == ACTION_RIGHT)
		turn_page(self, FORWARDS);
	else if (action == ACTION_LEFT && fabric_panes_chosen_page(self) != PAGE_LINKS)
		turn_page(self, BACKWARDS);
	else
		return return_to_tree(self, action);
	return REACTION_DONE;
}

static void
toggle_zoom(struct fabric_view *self)
{
	self->zoomed = !self->zoomed;
	if (self->zoomed)
		self->page_has_focus = true;
}

static void
read_again(struct fabric_view *self)
{
	struct fabric *fabric = self->view.explorer->fabric;

	if (fabric_can_ask(fabric) && self->tree.node)
		discover_revisit(fabric, self->tree.node);
	else if (fabric_can_ask(fabric))
		discover_probe(fabric, NULL);
	if (self->page)
		page_keys_act(self->page, ACTION_REFRESH);
	else if (fabric_panes_shows_map(self))
		page_keys_act(self->view.explorer->problems, ACTION_REFRESH);
}

static struct reaction
act(struct view *view, enum action action)
{
	struct fabric_view *self = (struct fabric_view *)view;
	struct reaction reaction = REACTION_DONE;

	fabric_panes_update_page(self);
	if (action == ACTION_NEXT_PAGE || action == ACTION_PREVIOUS_PAGE)
		turn_page(self, action == ACTION_NEXT_PAGE ? FORWARDS : BACKWARDS);
	else if (action == ACTION_ZOOM && self->tree.members.count)
		toggle_zoom(self);
	else if (action == ACTION_REFRESH)
		read_again(self);
	else if (self->page_has_focus && !self->page)
		reaction = act_in_map(self, action);
	else if (action == ACTION_NEXT_MATCH)
		fabric_search_next(self);
	else if (self->page_has_focus)
		reaction = act_in_page(self, action);
	else
		reaction = act_in_tree(self, action);
	fabric_panes_update_page(self);
	return reaction;
}

static struct reaction
click(struct view *view, int y, int x)
{
	struct fabric_view *self = (struct fabric_view *)view;
	struct reaction reaction = REACTION_DONE;

	if (box_holds(self->tree.box, y, x)) {
		self->page_has_focus = false;
		if (node_tree_click(&self->tree, y))
			reaction = follow_in_tree(self);
	} else if (self->tree.members.count && box_holds(self->page_box, y, x)) {
		self->page_has_focus = true;
		for (size_t page = 0; page < PAGE_COUNT; page++)
			if (box_holds(self->title_boxes[page], y, x))
				fabric_panes_choose_page(self, page);
		if (self->page)
			reaction = page_keys_click(self->page, y, x);
		else
			reaction = fabric_map_click(&self->map, y, x);
	}
	fabric_panes_update_page(self);
	return reaction;
}

static void
point_at(struct view *view, int y, int x)
{
	struct fabric_view *self = (struct fabric_view *)view;

	self->page_has_focus = self->tree.members.count && box_holds(self->page_box, y, x);
}

int64_t
fabric_view_keep_tree(struct view *view)
{
	return node_tree_tick(&((struct fabric_view *)view)->tree);
}

static int64_t
tick(struct view *view)
{
	struct fabric_view *self = (struct fabric_view *)view;

	fabric_panes_update_page(self);
	return self->page ? page_tick(self->page) : map_figures_tick(&self->map);
}

/* What is written of the map is the overview, which runs only then. */
static struct page *
current_page(struct view *view)
{
	struct fabric_view *self = (struct fabric_view *)view;

	if (self->page || !fabric_panes_shows_map(self))
		return self->page;
	/* It is made afresh for each use, but not while a file waits for its answer. */
	if (!self->overview || self->overview->has_finished ||
	    self->overview->state == RUN_FAILED) {
		page_free(self->overview);
		self->overview = page_of_line(view->explorer, fabric_pages[PAGE_OVERVIEW].command);
	}
	return self->overview;
}

static struct jump
selection(struct view *view)
{
	struct fabric_view *self = (struct fabric_view *)view;

	if (self->page_has_focus && !self->page)
		return fabric_map_selection(&self->map);

	struct jump in_page =
		self->page_has_focus ? pane_cursor_jump(&self->page->pane) : (struct jump){ 0 };

	if (in_page.kind || !self->tree.node)
		return in_page;
	return self->tree.port ? jump_to_port(self->tree.port) : jump_to_node(self->tree.node);
}

static const char *
hints(struct view *view)
{
	const struct fabric_view *self = (struct fabric_view *)view;
	const struct tree_row *row = node_tree_selected_row(&self->tree);

	if (self->page_has_focus && !self->page)
		return "Enter open|n next problem|s colour|z zoom|Tab pane|/ search";
	if (view->explorer->pinned.kind && self->tree.node)
		return "c unpin|[ ] page|Tab pane|/ search|r refresh|z zoom|Esc back";
	if (self->page_has_focus && fabric_panes_chosen_page(self) == PAGE_LINKS)
		return "Enter far end|e this end|[ ] page|Tab pane|/ filter|r refresh|z zoom|y "
		       "copy";
	if (self->page_has_focus)
		return "Enter follow|u survey|[ ] page|Tab pane|/ filter|x bytes|r refresh|z "
		       "zoom|y copy";
	if (self->tree.port && row && row->kind == ROW_PORT &&
	    cable_end_of(self->tree.shape, self->tree.port).plane_count > 1)
		return "Enter far end|e this end|Right planes|[ ] page|/ search|I impact|Esc back";
	if (self->tree.port)
		return "Enter far end|e this end|[ ] page|c compare|/ search|I impact|p route|Esc "
		       "back";
	if (self->tree.node)
		return "Enter open|[ ] page|Tab pane|/ search|c compare|p route|r refresh|Esc back";
	return self->tree.group.kind == GROUP_FABRIC
		       ? "Enter map|/ search|S scope|s colour|[ ] page|z zoom"
		       : "Enter open|Tab map|/ search|s colour|[ ] page|z zoom";
}

static void
close_view(struct view *view)
{
	struct fabric_view *self = (struct fabric_view *)view;

	node_tree_free(&self->tree);
	fabric_map_free(&self->map);
	page_free(self->overview);
	page_free(self->page);
	text_free(&self->line);
	free(self->sought);
	free(self);
}

struct place
fabric_view_place(struct view *view)
{
	return fabric_panes_place((struct fabric_view *)view);
}

void
fabric_view_go(struct view *view, struct place place)
{
	fabric_panes_go((struct fabric_view *)view, place);
}

void
fabric_view_choose_comparison(struct view *view)
{
	struct fabric_view *self = (struct fabric_view *)view;

	self->chosen[SUBJECT_NODE] = self->chosen[SUBJECT_PORT] = PAGE_COMPARE;
	self->page_has_focus = self->zoomed = false;
}

const char *
fabric_view_host(struct view *view)
{
	const struct fabric_view *self = (struct fabric_view *)view;

	return self->page_has_focus ? NULL : node_tree_selected_host(&self->tree);
}

struct view *
fabric_view_new(struct explorer *explorer)
{
	static const struct view_ops ops = { .draw = fabric_draw,
					     .act = act,
					     .click = click,
					     .point_at = point_at,
					     .tick = tick,
					     .page = current_page,
					     .search = fabric_search,
					     .selection = selection,
					     .hints = hints,
					     .close = close_view };
	struct fabric_view *self = xcalloc(1, sizeof *self);

	self->view = (struct view){ &ops, explorer, 0 };
	self->tree.explorer = self->map.explorer = explorer;
	self->chosen[SUBJECT_PORT] = PAGE_PORT_INFO;
	return &self->view;
}
