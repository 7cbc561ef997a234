#include "ui/views/fabric_draw.h"

#include <inttypes.h>

#include "fabric/names.h"
#include "fabric/port.h"
#include "shape/cables.h"
#include "shape/census.h"
#include "ui/map/map_draw.h"
#include "ui/views/fabric_panes.h"
#include "ui/views/node_tree_draw.h"
#include "ui/views/traffic_strip.h"

enum { NARROWEST_TREE = 25, WIDEST_TREE = 40, ROOM_FOR_BOTH = 56 };

static void
write_title(const struct fabric_view *self, struct text *title)
{
	const struct node *node = self->tree.node;
	const struct port *port = self->tree.port;
	const char *host = node_tree_selected_host(&self->tree), *rule = theme.glyphs.across;

	if (fabric_pages_compares(&self->tree, fabric_panes_chosen_page(self))) {
		text_printf(title, "%s, beside the pinned one",
			    port ? port_phrase(port).text : node->brief_name);
	} else if (!port && is_switch(node) &&
		   fabric_pages[fabric_panes_chosen_page(self)].is_of_one_port) {
		text_printf(title, "%s port 0, its management port", node->brief_name);
	} else if (!port) {
		bool of_host = host && (fabric_panes_chosen_page(self) == PAGE_LINKS ||
					fabric_panes_chosen_page(self) == PAGE_COUNTERS);

		text_add(title, of_host ? host : node->brief_name);
		if (node_model(node) && !strstr(text_string(title), node_model(node)))
			text_printf(title, ", %s", node_model(node));
		if (!host && is_unicast_lid(port_lid(node_main_port(node))))
			text_printf(title, ", LID %d", port_lid(node_main_port(node)));
		if (!host)
			text_printf(title, ", 0x%016" PRIx64, node->guid);
	} else if (port->peer) {
		text_printf(title, "%s %s %s %s ", port_phrase(port).text, rule,
			    format_cable_rate(self->tree.on_plane
						      ? port_rate(port)
						      : cable_rate(self->tree.shape, port))
				    .text,
			    rule);
		text_add(title, port_phrase(port->peer).text);
	} else {
		text_add(title, port_phrase(port).text);
		if (port_state_name(port))
			text_printf(title, ", %s", port_state_name(port));
	}
	if (node->absent)
		text_add(title, " (not in the fabric at this time)");
	else if (node->lost)
		text_add(title, " (gone: last known values)");
	else if (node->mute)
		text_add(title, " (mute: last known values)");
}

static void
draw_page_titles(struct fabric_view *self, struct pen pen)
{
	const char *titles[PAGE_COUNT];
	struct box boxes[PAGE_COUNT];
	size_t count = 0, chosen = 0;

	for (size_t page = 0; page < PAGE_COUNT; page++) {
		if (page == fabric_panes_chosen_page(self))
			chosen = count;
		if (fabric_pages_has(&self->tree, page))
			titles[count++] = fabric_pages[page].title;
	}
	draw_tabs(pen, titles, count, chosen, boxes);
	count = 0;
	for (size_t page = 0; page < PAGE_COUNT; page++)
		self->title_boxes[page] =
			fabric_pages_has(&self->tree, page) ? boxes[count++] : (struct box){ 0 };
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

/* The last line has the traffic, or says which pages a file cannot fill. */
static void
draw_last_line(struct fabric_view *self, struct box *inside)
{
	struct text absent = { 0 };

	if (fabric_has_rates(self->view.explorer->fabric)) {
		draw_traffic(self, pen_in(box_take_bottom(inside, 1), 0));
		return;
	}
	fabric_pages_add_absent(&self->tree, inside->width - 1, &absent);
	if (absent.length) {
		struct pen pen = pen_in(box_take_bottom(inside, 1), 0);

		draw_printf(&pen, theme.tones[TONE_DIM], " %s", absent.data);
	}
	text_free(&absent);
}

static void
draw_page(struct fabric_view *self, struct box box)
{
	struct box inside = box_inside_frame(box), body = inside;
	struct text title = { 0 }, status = { 0 };

	self->page_box = box;
	fabric_panes_update_page(self);
	body = box_take_bottom(&body, body.height - 1);
	if (self->page || fabric_panes_shows_map(self))
		draw_page_titles(self, pen_in(inside, 0));
	if (self->page && self->tree.node) {
		draw_last_line(self, &body);
		write_title(self, &title);
	}
	if (self->page) {
		page_draw(self->page, body, self->page_has_focus);
		page_status(self->page, &status);
		if (!self->tree.node)
			text_add(&title, session_scope(self->view.explorer->session)
						 ? "Scope"
						 : "Whole fabric");
	} else if (fabric_panes_shows_map(self)) {
		map_draw(&self->map, body, self->page_has_focus);
		map_draw_traffic(&self->map,
				 (struct pen){ inside.y,
					       self->title_boxes[PAGE_OVERVIEW].x +
						       self->title_boxes[PAGE_OVERVIEW].width,
					       pen_in(inside, 0).end });
		map_draw_title(&self->map, &title);
		map_draw_legend(&self->map, &status);
	} else if (self->view.explorer->fabric->partial &&
		   !self->view.explorer->fabric->nodes.count) {
		draw_paragraph(inside, theme.tones[TONE_WARNING],
			       self->view.explorer->fabric->partial);
	} else if (self->view.explorer->fabric->discovered &&
		   !self->view.explorer->fabric->nodes.count) {
		draw_paragraph(inside, theme.tones[TONE_ERROR],
			       "The local port gives no usable NodeInfo. If the fabric uses an "
			       "M_Key, give it with -y. r asks again.");
	}
	draw_frame(box, title.data, status.data, self->page_has_focus);
	text_free(&title);
	text_free(&status);
}

void
fabric_draw(struct view *view, struct box box)
{
	struct fabric_view *self = (struct fabric_view *)view;
	bool has_one_pane = self->zoomed || box.width < ROOM_FOR_BOTH;
	struct box left = box;

	if (!has_one_pane)
		left.width = MIN(MAX(box.width * 2 / 7, NARROWEST_TREE), WIDEST_TREE);
	else if (self->page_has_focus)
		left.width = 0;
	self->tree.box.width = self->page_box.width = 0;
	if (left.width) {
		node_tree_draw(&self->tree, box_inside_frame(left), !self->page_has_focus);
		draw_frame(left, "Nodes", NULL, !self->page_has_focus);
	}
	if (left.width < box.width)
		draw_page(self, (struct box){ box.y, box.x + left.width, box.height,
					      box.width - left.width });
}
