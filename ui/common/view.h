/* What a view must provide. */
#pragma once

#include "ui/common/reaction.h"
#include "ui/screen/box.h"
#include "ui/screen/keys.h"

struct explorer;
struct view;

enum search_stage { SEARCH_TYPING, SEARCH_ENTERED, SEARCH_CANCELLED };

/* All but point_at and search are required. */
struct view_ops {
	void (*draw)(struct view *view, struct box box);
	struct reaction (*act)(struct view *view, enum action action);
	struct reaction (*click)(struct view *view, int y, int x);
	void (*point_at)(struct view *view, int y, int x); /* before the wheel moves the cursor */
	int64_t (*tick)(struct view *view);	 /* returns when it next wants to be called */
	struct page *(*page)(struct view *view); /* the one to sort, copy from or write; or NULL */
	/* Without it, `/` filters the page. */
	struct reaction (*search)(struct view *view, const char *words, enum search_stage stage);
	struct jump (*selection)(struct view *view);
	const char *(*hints)(struct view *view); /* "key what|key what" */
	void (*close)(struct view *view);
};

struct view {
	const struct view_ops *ops;
	struct explorer *explorer;
	int help_lines; /* the most that it has needed, so that the panes keep their size */
};

static inline struct page *
view_page(struct view *view)
{
	return view->ops->page(view);
}
