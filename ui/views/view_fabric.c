/* The Fabric view: the tree, and beside it a page about the selected node or port. */
#include "ui/views/view_fabric.h"

#include <string.h>

#include "live/discover.h"
#include "shape/cables.h"
#include "ui/map/map_figures.h"

/* While a key repeats, the pages that fly past ask the fabric for nothing. */
#define SETTLE_US (70 * MILLISECOND)

size_t
fabric_view_chosen_page(const struct fabric_view *self)
{
	static const size_t usual[SUBJECT_COUNT] = { PAGE_MAP, PAGE_LINKS, PAGE_PORT_INFO };
	enum page_subject subject = fabric_pages_subject(&self->tree);

	return fabric_pages_has(&self->tree, self->chosen[subject]) ? self->chosen[subject]
								    : usual[subject];
}

static void
choose_page(struct fabric_view *self, size_t page)
{
	self->chosen[fabric_pages_subject(&self->tree)] = page;
}

bool
fabric_view_shows_map(const struct fabric_view *self)
{
	return fabric_view_chosen_page(self) == PAGE_MAP && self->tree.members.count;
}

/* The map shows the pod or the tier that is selected in the tree. */
static void
update_map(struct fabric_view *self)
{
	const struct node_tree *tree = &self->tree;
	struct map_part part = { .is_flat = tree->is_flat,
				 .scope = session_scope(self->view.explorer->session) };

	if (!tree->is_flat && tree->group.pod && tree->group.pod <= tree->shape->pods.count)
		part.pod = tree->shape->pods.items[tree->group.pod - 1];
	if (!tree->is_flat && tree->group.kind == GROUP_TIER) {
		part.of_one_tier = true;
		part.tier = tree->group.tier;
	}
	fabric_map_show(&self->map, tree->shape, part);
}

void
fabric_view_update_page(struct fabric_view *self)
{
	struct text line = { 0 };
	int64_t now_us = system_clock();

	if (fabric_view_chosen_page(self) == PAGE_MAP) {
		page_free(self->page);
		self->page = NULL;
		if (fabric_view_shows_map(self))
			update_map(self);
		else
			self->page_has_focus = false;
		return;
	}
	fabric_pages_add_command(&self->tree, fabric_view_chosen_page(self), &line);
	if (!self->page || strcmp(line.data, self->line.data)) {
		bool shows_bytes = self->page && self->page->pane.shows_bytes;

		page_free(self->page);
		self->page = page_of_line(self->view.explorer, line.data);
		self->page->pane.shows_bytes = shows_bytes;
		if (self->page->job && (fabric_view_chosen_page(self) <= PAGE_PORT_INFO ||
					now_us - self->opened_us > SETTLE_US))
			page_step(self->page);
		else
			self->page->not_before_us = now_us + SETTLE_US;
		self->opened_us = now_us;
		text_clear(&self->line);
		text_add(&self->line, line.data);
	}
	text_free(&line);
}

static void
turn_page(struct fabric_view *self, size_t step)
{
	size_t page = fabric_view_chosen_page(self);

	do
		page = (page + step) % PAGE_COUNT;
	while (!fabric_pages_has(&self->tree, page));
	choose_page(self, page);
}

static void
follow_in_tree(struct fabric_view *self)
{
	struct port *port = self->tree.port;
	struct port *far = !port ? NULL : port->peer ? port->peer : port->last_peer;

	if (far)
		explorer_go_to_node(self->view.explorer, far->node, far);
	else if (port)
		explorer_say(self->view.explorer, TONE_PLAIN,
			     "No cable is known to lead from this port.");
	else if (!node_tree_open(&self->tree) && !node_tree_close(&self->tree))
		self->page_has_focus = true;
}

static bool
act_in_tree(struct fabric_view *self, enum action action)
{
	struct node_tree *tree = &self->tree;

	if (action == ACTION_FOLLOW) {
		follow_in_tree(self);
	} else if (action == ACTION_LEFT) {
		if (!node_tree_close(tree))
			node_tree_go_up(tree);
	} else if (action == ACTION_RIGHT) {
		self->page_has_focus = !node_tree_open(tree);
	} else if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE ||
		   (action == ACTION_THIS_END && tree->port)) {
		self->page_has_focus = true;
	} else if (action == ACTION_BYTES && self->page) {
		self->page_has_focus = page_act(self->page, action);
	} else if (action == ACTION_SORT && fabric_view_shows_map(self)) {
		fabric_map_act(&self->map, action);
	} else if (action == ACTION_BACK && !self->view.explorer->trail.count) {
		node_tree_select(tree, (struct tree_group){ 0 }, NULL, NULL);
	} else {
		return node_tree_move(tree, action);
	}
	return true;
}

static bool
leaves_page(enum action action)
{
	return action == ACTION_LEFT || action == ACTION_BACK || action == ACTION_NEXT_PANE ||
	       action == ACTION_PREVIOUS_PANE;
}

static bool
act_in_map(struct fabric_view *self, enum action action)
{
	if (fabric_map_act(&self->map, action))
		return true;
	if (leaves_page(action))
		self->page_has_focus = self->zoomed = false;
	return leaves_page(action);
}

static bool
act_in_page(struct fabric_view *self, enum action action)
{
	if (page_act(self->page, action))
		return true;
	if (action == ACTION_RIGHT ||
	    (action == ACTION_LEFT && fabric_view_chosen_page(self) != PAGE_LINKS))
		turn_page(self, action == ACTION_RIGHT ? 1 : PAGE_COUNT - 1);
	else if (leaves_page(action))
		self->page_has_focus = self->zoomed = false;
	else
		return false;
	return true;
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
		page_act(self->page, ACTION_REFRESH);
	else if (fabric_view_shows_map(self))
		page_act(self->view.explorer->problems, ACTION_REFRESH);
}

static bool
act(struct view *view, enum action action)
{
	struct fabric_view *self = (struct fabric_view *)view;
	bool used = true;

	fabric_view_update_page(self);
	if (action == ACTION_NEXT_PAGE || action == ACTION_PREVIOUS_PAGE)
		turn_page(self, action == ACTION_NEXT_PAGE ? 1 : PAGE_COUNT - 1);
	else if (action == ACTION_ZOOM && self->tree.members.count)
		self->page_has_focus |= self->zoomed = !self->zoomed;
	else if (action == ACTION_REFRESH)
		read_again(self);
	else if (self->page_has_focus && !self->page)
		used = act_in_map(self, action);
	else if (action == ACTION_NEXT_MATCH)
		fabric_view_next_match(self);
	else
		used = self->page_has_focus ? act_in_page(self, action) : act_in_tree(self, action);
	fabric_view_update_page(self);
	return used;
}

static void
click(struct view *view, int y, int x)
{
	struct fabric_view *self = (struct fabric_view *)view;

	if (box_holds(self->tree.box, y, x)) {
		self->page_has_focus = false;
		if (node_tree_click(&self->tree, y))
			follow_in_tree(self);
	} else if (self->tree.members.count && box_holds(self->page_box, y, x)) {
		self->page_has_focus = true;
		for (size_t page = 0; page < PAGE_COUNT; page++)
			if (box_holds(self->title_boxes[page], y, x))
				choose_page(self, page);
		if (self->page)
			page_click(self->page, y, x);
		else
			fabric_map_click(&self->map, y, x);
	}
	fabric_view_update_page(self);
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

	fabric_view_update_page(self);
	return self->page ? page_tick(self->page) : map_figures_tick(&self->map);
}

/* What is written of the map is the overview, which runs only then. */
static struct page *
current_page(struct view *view)
{
	struct fabric_view *self = (struct fabric_view *)view;

	if (self->page || !fabric_view_shows_map(self))
		return self->page;
	if (!self->overview || self->overview->steps) {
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
		self->page_has_focus ? pane_jump(&self->page->pane) : (struct jump){ 0 };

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
	if (self->page_has_focus && fabric_view_chosen_page(self) == PAGE_LINKS)
		return "Enter far end|e this end|[ ] page|Tab pane|/ filter|r refresh|z zoom|y "
		       "copy";
	if (self->page_has_focus)
		return "Enter follow|u survey|[ ] page|Tab pane|/ filter|x bytes|r refresh|z "
		       "zoom|y copy";
	if (self->tree.port && row && row->kind == ROW_PORT &&
	    cable_end_of(self->tree.shape, self->tree.port).plane_count > 1)
		return "Enter far end|e this end|Right planes|[ ] page|/ search|I impact|Esc back";
	if (self->tree.port)
		return "Enter far end|e this end|[ ] page|/ search|I impact|p route|Esc back";
	if (self->tree.node)
		return "Enter open|[ ] page|Tab pane|/ search|p route|r refresh|Esc back";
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
	const struct fabric_view *self = (struct fabric_view *)view;

	return (struct place){ self->tree.node,
			       self->tree.port,
			       fabric_view_chosen_page(self),
			       self->page_has_focus,
			       self->page ? self->page->pane.cursor : 0,
			       self->tree.group };
}

const char *
fabric_view_host(struct view *view)
{
	const struct fabric_view *self = (struct fabric_view *)view;

	return self->page_has_focus ? NULL : node_tree_selected_host(&self->tree);
}

void
fabric_view_go(struct view *view, struct place place, bool restore_page)
{
	struct fabric_view *self = (struct fabric_view *)view;

	node_tree_select(&self->tree, place.group, place.node, place.port);
	if (restore_page)
		choose_page(self, place.page);
	self->opened_us = 0;
	fabric_view_update_page(self);
	self->page_has_focus = place.page_has_focus && self->tree.members.count;
	self->zoomed &= self->page_has_focus;
	if (self->page_has_focus && self->page)
		pane_select(&self->page->pane, place.cursor);
}

struct view *
fabric_view_new(struct explorer *explorer)
{
	static const struct view_ops ops = { .draw = fabric_view_draw,
					     .act = act,
					     .click = click,
					     .point_at = point_at,
					     .tick = tick,
					     .page = current_page,
					     .search = fabric_view_search,
					     .selection = selection,
					     .hints = hints,
					     .close = close_view };
	struct fabric_view *self = xcalloc(1, sizeof *self);

	self->view = (struct view){ &ops, explorer, 0 };
	self->tree.explorer = self->map.explorer = explorer;
	self->chosen[SUBJECT_PORT] = PAGE_PORT_INFO;
	return &self->view;
}
