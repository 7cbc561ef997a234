/* The lines of a tree that need no colour and no escape, as nearly all of a long capture's do. */
#pragma once

#include "print/tree.h"

/* A name stands after an indent, in a column of this width; a heading's text stands after a gap. */
enum { ITEM_INDENT = 2, ITEM_NAME_WIDTH = 32, HEADING_GAP = 2 };

/* The lines that were printed lately, since a capture says the same things again and again. */
struct line_cache;

struct line_cache *line_cache_new(void); /* free() it */

/* Adds the lines of the items from `first` on. Returns the first that needs more, or their count.
 */
size_t plain_items_add(struct text *out, struct line_cache *cache, const struct tree *tree,
		       size_t first);
