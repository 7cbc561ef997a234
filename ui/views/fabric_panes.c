#include "ui/views/fabric_panes.h"

#include <string.h>

#include "ui/pane/pane_cursor.h"

/* While a key repeats, the pages that fly past ask the fabric for nothing. */
#define SETTLE_US (70 * MILLISECOND)

size_t
fabric_panes_chosen_page(const struct fabric_view *self)
{
	static const size_t usual[SUBJECT_COUNT] = { PAGE_MAP, PAGE_LINKS, PAGE_PORT_INFO };
	enum page_subject subject = fabric_pages_subject(&self->tree);

	return fabric_pages_has(&self->tree, self->chosen[subject]) ? self->chosen[subject]
								    : usual[subject];
}

void
fabric_panes_choose_page(struct fabric_view *self, size_t page)
{
	self->chosen[fabric_pages_subject(&self->tree)] = page;
}

bool
fabric_panes_shows_map(const struct fabric_view *self)
{
	return fabric_panes_chosen_page(self) == PAGE_MAP && self->tree.members.count;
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
fabric_panes_update_page(struct fabric_view *self)
{
	struct text line = { 0 };
	int64_t now_us = system_clock();

	if (fabric_panes_chosen_page(self) == PAGE_MAP) {
		page_free(self->page);
		self->page = NULL;
		if (fabric_panes_shows_map(self))
			update_map(self);
		else
			self->page_has_focus = false;
		return;
	}
	fabric_pages_add_command(&self->tree, fabric_panes_chosen_page(self), &line);
	if (!self->page || strcmp(line.data, self->line.data)) {
		bool shows_bytes = self->page && self->page->pane.shows_bytes;

		page_free(self->page);
		self->page = page_of_line(self->view.explorer, line.data);
		self->page->pane.shows_bytes = shows_bytes;
		if (self->page->job && (fabric_panes_chosen_page(self) <= PAGE_PORT_INFO ||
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

struct place
fabric_panes_place(const struct fabric_view *self)
{
	return (struct place){ .node = self->tree.node,
			       .port = self->tree.port,
			       .group = self->tree.group,
			       .has_page = true,
			       .page = self->chosen[fabric_pages_subject(&self->tree)],
			       .page_has_focus = self->page_has_focus,
			       .cursor = self->page ? self->page->pane.cursor : 0 };
}

void
fabric_panes_go(struct fabric_view *self, struct place place)
{
	node_tree_select(&self->tree, place.group, place.node, place.port);
	if (place.opens_node)
		node_tree_open(&self->tree);
	if (place.has_page)
		fabric_panes_choose_page(self, place.page);
	self->opened_us = 0;
	fabric_panes_update_page(self);
	self->page_has_focus = place.page_has_focus && self->tree.members.count;
	self->zoomed &= self->page_has_focus;
	if (self->page_has_focus && self->page)
		pane_cursor_select(&self->page->pane, place.cursor);
}
