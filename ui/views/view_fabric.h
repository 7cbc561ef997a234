/* What the files of the Fabric view share. */
#pragma once

#include "ui/page.h"
#include "ui/views/node_tree.h"

enum { PAGE_COUNT = 12 }; /* the rows of fabric_pages */

struct fabric_page {
	const char *title, *command;
	bool needs_switch, takes_port;
};

extern const struct fabric_page fabric_pages[PAGE_COUNT];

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

bool fabric_view_has_page(const struct fabric_view *self, size_t page);
size_t fabric_view_chosen_page(const struct fabric_view *self);
/* Opens the page that the selection calls for, unless it is open. */
void fabric_view_update_page(struct fabric_view *self);

void fabric_view_draw(struct view *view, struct box box);
void fabric_view_search(struct view *view, const char *words, bool ended, bool cancelled);
void fabric_view_next_match(struct fabric_view *self);
