/* The Fabric view: the tree, and beside it a page about the selected node or port. */
#include <inttypes.h>
#include <string.h>

#include "command/options.h"
#include "fabric/discover.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "ui/node_tree.h"
#include "ui/page.h"
#include "ui/traffic_strip.h"

/* clang-format off */
static const struct {
	const char *title, *command;
	bool needs_switch, takes_port;
} pages[] = {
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

enum { PAGE_COUNT = COUNT(pages) };
enum { NARROWEST_TREE = 25, WIDEST_TREE = 40, ROOM_FOR_BOTH = 56 };
/* While a key repeats, the pages that fly past ask the fabric for nothing. */
#define SETTLE_US (70 * MILLISECOND)

struct fabric_view {
	struct view view;
	struct node_tree tree;
	struct page *page;
	struct text line; /* the command of `page` */
	size_t chosen[2]; /* the page for a node, and for a port */
	bool page_has_focus, zoomed;
	int64_t opened_us;
	struct box page_box, title_boxes[PAGE_COUNT];
	struct place before_search;
	bool searching;
	char *sought;
};

static bool
has_page(const struct fabric_view *self, size_t page)
{
	return !pages[page].needs_switch || (self->tree.node && is_switch(self->tree.node));
}

static size_t
chosen_page(const struct fabric_view *self)
{
	bool of_port = self->tree.port;

	return has_page(self, self->chosen[of_port]) ? self->chosen[of_port]
	       : of_port			     ? PAGE_PORT
						     : PAGE_PORTS;
}

/* A twin's GUID would name the other node, so it goes by its route. */
static void
write_line(struct fabric_view *self, struct text *line)
{
	struct node *node = self->tree.node;
	struct port *port = self->tree.port;
	const char *host = node_tree_selected_host(&self->tree);
	size_t page = chosen_page(self);
	bool of_many_ports = page == PAGE_COUNTERS && !port && (host || node->port_count > 1);
	struct directed_route route;

	text_printf(line, "%s -- ", of_many_ports ? "counters" : pages[page].command);
	if (host && (page == PAGE_PORTS || of_many_ports))
		quote_word(line, host);
	else if (node->twin && route_to(self->view.explorer->fabric, node_main_port(node), &route))
		route_format(line, &route);
	else
		text_printf(line, "0x%016" PRIx64, node->guid);
	if (port && pages[page].takes_port)
		text_printf(line, " %u", port->number);
}

static void
update_page(struct fabric_view *self)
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
		if (self->page->job &&
		    (chosen_page(self) <= PAGE_PORT || now_us - self->opened_us > SETTLE_US))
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
write_title(const struct fabric_view *self, struct text *title)
{
	const struct node *node = self->tree.node;
	const struct port *port = self->tree.port;
	const char *host = node_tree_selected_host(&self->tree), *rule = theme.glyphs.across;

	if (!port) {
		bool of_host = host && (chosen_page(self) == PAGE_PORTS ||
					chosen_page(self) == PAGE_COUNTERS);

		text_add(title, of_host ? host : node->name);
		if (!host && is_unicast_lid(port_lid(node_main_port(node))))
			text_printf(title, ", LID %d", port_lid(node_main_port(node)));
		if (!host)
			text_printf(title, ", 0x%016" PRIx64, node->guid);
	} else if (port->peer) {
		text_printf(title, "%s %s %s %s ", port_phrase_brief(port).text, rule,
			    format_rate(port_rate(port)).text, rule);
		text_add(title, port_phrase_brief(port->peer).text);
	} else {
		text_printf(title, "%s%s%s", port_phrase(port).text,
			    port_state_name(port) ? ", " : "",
			    port_state_name(port) ? port_state_name(port) : "");
	}
	if (node->lost || node->mute)
		text_add(title,
			 node->lost ? " (gone: last known values)" : " (mute: last known values)");
}

static void
draw_page_titles(struct fabric_view *self, struct pen pen)
{
	const char *titles[PAGE_COUNT];
	struct box boxes[PAGE_COUNT];
	size_t count = 0, chosen = 0;

	for (size_t page = 0; page < PAGE_COUNT; page++) {
		chosen = page == chosen_page(self) ? count : chosen;
		if (has_page(self, page))
			titles[count++] = pages[page].title;
	}
	draw_tabs(pen, titles, count, chosen, boxes);
	count = 0;
	for (size_t page = 0; page < PAGE_COUNT; page++)
		self->title_boxes[page] = has_page(self, page) ? boxes[count++] : (struct box){ 0 };
}

static void
draw_traffic(struct fabric_view *self, struct pen pen)
{
	struct explorer *explorer = self->view.explorer;
	const char *host = node_tree_selected_host(&self->tree);
	port_list all = { 0 }, linked = { 0 };

	if (self->tree.port)
		vec_push(&all, self->tree.port);
	else if (host)
		host_ports(explorer->fabric, host, &all);
	else
		each_port (port, self->tree.node)
			vec_push(&all, port);
	vec_each (port, &all)
		if ((*port)->peer)
			vec_push(&linked, *port);
	if (self->tree.port)
		explorer_watch(explorer,
			       self->tree.port->peer ? self->tree.port->peer : self->tree.port);
	traffic_strip_draw(explorer, pen, &linked);
	vec_free(&all);
	vec_free(&linked);
}

static void
draw_page(struct fabric_view *self, struct box box)
{
	struct box inside = frame_inside(box);
	struct text title = { 0 }, status = { 0 };

	self->page_box = box;
	update_page(self);
	if (self->page) {
		draw_page_titles(self, pen_in(inside, 0));
		if (self->view.explorer->fabric->scheduler)
			draw_traffic(self, pen_in(box_take_bottom(&inside, 1), 0));
		page_draw(self->page, box_take_bottom(&inside, inside.height - 1),
			  self->page_has_focus);
		write_title(self, &title);
		page_status(self->page, &status);
	} else if (self->view.explorer->fabric->discovered && !self->searching) {
		draw_paragraph(inside, theme.tones[TONE_ERROR],
			       "The local port gives no usable NodeInfo. If the fabric uses an "
			       "M_Key, give it with -y. r asks again.");
	}
	draw_frame(box, title.data, status.data, self->page_has_focus);
	text_free(&title);
	text_free(&status);
}

static void
draw(struct view *view, struct box box)
{
	struct fabric_view *self = (struct fabric_view *)view;
	bool alone = self->zoomed || box.width < ROOM_FOR_BOTH;
	struct box left = box;

	left.width = !alone ? MIN(MAX(box.width * 2 / 7, NARROWEST_TREE), WIDEST_TREE)
		     : self->page_has_focus ? 0
					    : box.width;
	self->tree.box.width = self->page_box.width = 0;
	if (left.width) {
		node_tree_draw(&self->tree, frame_inside(left), !self->page_has_focus);
		draw_frame(left, "Nodes", NULL, !self->page_has_focus);
	}
	if (left.width < box.width)
		draw_page(self, (struct box){ box.y, box.x + left.width, box.height,
					      box.width - left.width });
}

static void
turn_page(struct fabric_view *self, size_t step)
{
	size_t page = chosen_page(self);

	do
		page = (page + step) % PAGE_COUNT;
	while (!has_page(self, page));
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

static void
go_to_next_match(struct fabric_view *self)
{
	struct fabric *fabric = self->view.explorer->fabric;
	struct node *const *sorted = fabric_sorted(fabric);
	struct error err;
	struct filter *filter =
		self->sought && self->tree.node ? filter_new(fabric, self->sought, &err) : NULL;

	for (size_t step = 1; filter && step <= fabric->nodes.count; step++) {
		struct node *node = sorted[(self->tree.node->rank + step) % fabric->nodes.count];

		if (filter_matches(filter, node)) {
			node_tree_select(&self->tree, node, NULL);
			break;
		}
	}
	filter_free(filter);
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
	if (action == ACTION_RIGHT || (action == ACTION_LEFT && chosen_page(self)))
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

	if (fabric->scheduler && self->tree.node)
		discover_revisit(fabric, self->tree.node);
	else if (fabric->scheduler)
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
		go_to_next_match(self);
	else
		used = self->page_has_focus ? act_in_page(self, action) : act_in_tree(self, action);
	update_page(self);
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
	update_page(self);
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

	update_page(self);
	return self->page ? page_tick(self->page) : INT64_MAX;
}

static struct page *
current_page(struct view *view)
{
	return ((struct fabric_view *)view)->page;
}

static void
narrow_tree(struct fabric_view *self, const char *words)
{
	struct fabric *fabric = self->view.explorer->fabric;
	struct target target = { 0 };
	struct error half_typed;
	struct filter *filter = filter_new(fabric, words, &half_typed);

	if (!filter)
		return;
	filter_free(self->tree.filter);
	self->tree.filter = filter;
	if (!target_find_address(fabric, words, &target))
		target = (struct target){ 0 };
	self->tree.top = 0;
	node_tree_select(&self->tree, target.node, target.port);
}

static void
end_search(struct fabric_view *self, const char *words, bool cancelled)
{
	struct explorer *explorer = self->view.explorer;
	struct place found = fabric_view_place(&self->view);
	bool has_match = self->tree.rows.count && *words && !cancelled;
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
		node_tree_set_open(&self->tree, true);
	} else if (*words && !cancelled && !target_find(explorer->fabric, words, &unused, &err)) {
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
	}
}

static void
search(struct view *view, const char *words, bool ended, bool cancelled)
{
	struct fabric_view *self = (struct fabric_view *)view;

	if (self->page_has_focus) {
		page_search(self->page, words, cancelled);
		return;
	}
	if (!self->searching)
		self->before_search = fabric_view_place(view);
	self->searching = true;
	if (ended)
		end_search(self, words, cancelled);
	else
		narrow_tree(self, words);
	update_page(self);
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

	return (struct place){ self->tree.node, self->tree.port, chosen_page(self),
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
	update_page(self);
	self->page_has_focus = place.page_has_focus && self->page;
	self->zoomed &= self->page_has_focus;
	if (self->page_has_focus)
		pane_select(&self->page->pane, place.cursor);
}

struct view *
fabric_view_new(struct explorer *explorer)
{
	static const struct view_ops ops = { .draw = draw,
					     .act = act,
					     .click = click,
					     .point_at = point_at,
					     .tick = tick,
					     .page = current_page,
					     .search = search,
					     .selection = selection,
					     .hints = hints,
					     .close = close_view };
	struct fabric_view *self = xcalloc(1, sizeof *self);

	self->view = (struct view){ &ops, explorer, 0 };
	self->tree.explorer = explorer;
	self->chosen[true] = PAGE_PORT;
	return &self->view;
}
