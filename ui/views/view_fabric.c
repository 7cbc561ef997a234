/* The Fabric view: the tree, and beside it a page about the selected node or port. */
#include "ui/views/view_fabric.h"

#include <inttypes.h>
#include <string.h>

#include "command/options.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "live/discover.h"

/* clang-format off */
const struct fabric_page fabric_pages[PAGE_COUNT] = {
	{ "Ports", "ports", false, false },
	{ "Port", "show --related portinfo", false, true },
	{ "Counters", "show --related counters", false, true },
	{ "Node", "show --related nodeinfo", false, true },
	{ "Switch", "show switchinfo", true, false },
	{ "LFT", "show lft", true, true },
	{ "MFT", "show mft", true, true },
	{ "PKey", "show pkeys", false, true },
	{ "VLArb", "show vlarb", false, true },
	{ "SL2VL", "show sl2vl", false, true },
	{ "GUIDs", "show guids", false, true },
	{ "RFT", "show rft", true, true },
};
/* clang-format on */

/* While a key repeats, the pages that fly past ask the fabric for nothing. */
#define SETTLE_US (70 * MILLISECOND)

bool
fabric_view_has_page(const struct fabric_view *self, size_t page)
{
	return !fabric_pages[page].needs_switch || (self->tree.node && is_switch(self->tree.node));
}

size_t
fabric_view_chosen_page(const struct fabric_view *self)
{
	bool of_port = self->tree.port;

	return fabric_view_has_page(self, self->chosen[of_port]) ? self->chosen[of_port]
	       : of_port					 ? PAGE_PORT
								 : PAGE_PORTS;
}

/* A twin's GUID would name the other node, so it goes by its route. */
static void
write_line(struct fabric_view *self, struct text *line)
{
	struct node *node = self->tree.node;
	struct port *port = self->tree.port;
	const char *host = node_tree_selected_host(&self->tree);
	size_t page = fabric_view_chosen_page(self);
	bool of_many_ports = page == PAGE_COUNTERS && !port && (host || node->port_count > 1);
	struct directed_route route;

	text_printf(line, "%s -- ", of_many_ports ? "counters" : fabric_pages[page].command);
	if (host && (page == PAGE_PORTS || of_many_ports))
		quote_word(line, host);
	else if (node->twin && route_to(self->view.explorer->fabric, node_main_port(node), &route))
		route_format(line, &route);
	else
		text_printf(line, "0x%016" PRIx64, node->guid);
	if (port && fabric_pages[page].takes_port)
		text_printf(line, " %u", port->number);
}

void
fabric_view_update_page(struct fabric_view *self)
{
	struct text line = { 0 };
	int64_t now_us = system_clock();

	if (!self->tree.node) {
		page_free(self->page);
		self->page = NULL;
		self->page_has_focus = false;
		return;
	}
	write_line(self, &line);
	if (!self->page || strcmp(line.data, self->line.data)) {
		bool shows_bytes = self->page && self->page->pane.shows_bytes;

		page_free(self->page);
		self->page = page_of_line(self->view.explorer, line.data);
		self->page->pane.shows_bytes = shows_bytes;
		if (self->page->job && (fabric_view_chosen_page(self) <= PAGE_PORT ||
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
	while (!fabric_view_has_page(self, page));
	self->chosen[self->tree.port != NULL] = page;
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
	else
		node_tree_set_open(&self->tree, !node_tree_is_open(&self->tree));
}

static bool
act_in_tree(struct fabric_view *self, enum action action)
{
	struct node_tree *tree = &self->tree;

	if (action == ACTION_FOLLOW)
		follow_in_tree(self);
	else if (action == ACTION_LEFT)
		node_tree_set_open(tree, false);
	else if (action == ACTION_RIGHT && !node_tree_is_open(tree))
		node_tree_set_open(tree, true);
	else if (action == ACTION_RIGHT || action == ACTION_NEXT_PANE ||
		 action == ACTION_PREVIOUS_PANE)
		self->page_has_focus = tree->is_chosen = self->page;
	else if (action == ACTION_BYTES && self->page)
		self->page_has_focus = tree->is_chosen = page_act(self->page, action);
	else
		return node_tree_move(tree, action);
	return true;
}

static bool
act_in_page(struct fabric_view *self, enum action action)
{
	if (page_act(self->page, action))
		return true;
	if (action == ACTION_RIGHT || (action == ACTION_LEFT && fabric_view_chosen_page(self)))
		turn_page(self, action == ACTION_RIGHT ? 1 : PAGE_COUNT - 1);
	else if (action == ACTION_LEFT || action == ACTION_BACK || action == ACTION_NEXT_PANE ||
		 action == ACTION_PREVIOUS_PANE)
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
}

static bool
act(struct view *view, enum action action)
{
	struct fabric_view *self = (struct fabric_view *)view;
	bool used = true;

	if (action == ACTION_NEXT_PAGE || action == ACTION_PREVIOUS_PAGE)
		turn_page(self, action == ACTION_NEXT_PAGE ? 1 : PAGE_COUNT - 1);
	else if (action == ACTION_ZOOM && self->page)
		self->page_has_focus |= self->zoomed = !self->zoomed;
	else if (action == ACTION_REFRESH)
		read_again(self);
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
	} else if (self->page && box_holds(self->page_box, y, x)) {
		self->page_has_focus = self->tree.is_chosen = true;
		for (size_t page = 0; page < PAGE_COUNT; page++)
			if (box_holds(self->title_boxes[page], y, x))
				self->chosen[self->tree.port != NULL] = page;
		page_click(self->page, y, x);
	}
	fabric_view_update_page(self);
}

static void
point_at(struct view *view, int y, int x)
{
	struct fabric_view *self = (struct fabric_view *)view;

	self->page_has_focus = self->page && box_holds(self->page_box, y, x);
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
	return self->page ? page_tick(self->page) : INT64_MAX;
}

static struct page *
current_page(struct view *view)
{
	return ((struct fabric_view *)view)->page;
}

static struct jump
selection(struct view *view)
{
	struct fabric_view *self = (struct fabric_view *)view;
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

	if (self->page_has_focus)
		return "Enter follow|[ ] page|Tab pane|/ filter|x bytes|r refresh|z zoom|y copy";
	return self->tree.port
		       ? "Enter follow cable|[ ] page|Tab pane|/ search|I impact|p path|Esc back"
		       : "Enter open|[ ] page|Tab pane|/ search|p path|r refresh|Esc back";
}

static void
close_view(struct view *view)
{
	struct fabric_view *self = (struct fabric_view *)view;

	node_tree_free(&self->tree);
	page_free(self->page);
	text_free(&self->line);
	free(self->sought);
	free(self);
}

struct place
fabric_view_place(struct view *view)
{
	const struct fabric_view *self = (struct fabric_view *)view;

	return (struct place){ self->tree.node, self->tree.port, fabric_view_chosen_page(self),
			       self->page_has_focus, self->page ? self->page->pane.cursor : 0 };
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

	node_tree_select(&self->tree, place.node, place.port);
	if (restore_page)
		self->chosen[self->tree.port != NULL] = place.page;
	self->opened_us = 0;
	fabric_view_update_page(self);
	self->page_has_focus = place.page_has_focus && self->page;
	self->zoomed &= self->page_has_focus;
	if (self->page_has_focus)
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
	self->tree.explorer = explorer;
	self->chosen[true] = PAGE_PORT;
	return &self->view;
}
