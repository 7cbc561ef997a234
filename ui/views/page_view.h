/* A view of one page, or of a few side by side: most tabs, and whatever a command opens. */
#pragma once

#include "ui/common/page.h"

enum { MOST_PAGES = 6 };

/* The pages of a tab, which [ and ] turn. Each is opened when it is first shown. */
struct page_set {
	struct {
		const char *title;
		const char *command; /* the line whose answer it shows */
		struct page *(*open)(struct explorer *explorer); /* in place of a command */
		const char *hints; /* in place of the set's, or NULL */
	} pages[MOST_PAGES];
	const char *hints;
	bool follows_moment; /* in a recording, the cursor goes to the row of the moment shown */
};

struct view *page_view_new(struct explorer *explorer, struct page *page); /* owns the page */
struct view *page_view_of_set(struct explorer *explorer, const struct page_set *set);
/* Replaces that page of the set, and turns to it. */
void page_view_set_page(struct view *view, size_t number, struct page *page);
