/* What the files of the Fabric view share. */
#pragma once

#include "ui/map/fabric_map.h"
#include "ui/page.h"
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

bool fabric_view_shows_map(const struct fabric_view *self);
size_t fabric_view_chosen_page(const struct fabric_view *self);
/* Opens the page that the selection calls for, unless it is open. */
void fabric_view_update_page(struct fabric_view *self);

void fabric_view_draw(struct view *view, struct box box);
void fabric_view_search(struct view *view, const char *words, bool ended, bool cancelled);
void fabric_view_next_match(struct fabric_view *self);
