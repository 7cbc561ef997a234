/* The two panes of the Fabric view, and keeping the page in step with the selection in the tree. */
#pragma once

#include "ui/common/page.h"
#include "ui/map/fabric_map.h"
#include "ui/views/fabric_pages.h"
#include "ui/views/node_tree.h"

struct fabric_view {
	struct view view;
	struct node_tree tree;
	struct fabric_map map;
	struct page *page;	      /* NULL while the map is shown */
	struct page *overview;	      /* stands in for the map; NULL until it is needed */
	struct text line;	      /* the command of `page` */
	size_t chosen[SUBJECT_COUNT]; /* the page for each */
	bool page_has_focus, zoomed;
	int64_t opened_us;
	struct box page_box, title_boxes[PAGE_COUNT];
	struct place before_search;
	bool searching;
	char *sought;
};

bool fabric_panes_shows_map(const struct fabric_view *self);
size_t fabric_panes_chosen_page(const struct fabric_view *self);
/* Opens the page that the selection calls for, unless it is open. */
void fabric_panes_update_page(struct fabric_view *self);

/* Chooses it for whatever is selected, and for all else of that kind. */
void fabric_panes_choose_page(struct fabric_view *self, size_t page);

struct place fabric_panes_place(const struct fabric_view *self);
void fabric_panes_go(struct fabric_view *self, struct place place);
