/* Keys become named actions. The bindings and the help screen come from one list. */
#pragma once

#include "print/report.h"

enum action {
	ACTION_NONE,
	ACTION_UP,
	ACTION_DOWN,
	ACTION_LEFT,
	ACTION_RIGHT,
	ACTION_PAGE_UP,
	ACTION_PAGE_DOWN,
	ACTION_FIRST,
	ACTION_LAST,
	ACTION_FOLLOW,
	ACTION_THIS_END,
	ACTION_BACK,
	ACTION_NEXT_PANE,
	ACTION_PREVIOUS_PANE,
	ACTION_NEXT_PAGE,
	ACTION_PREVIOUS_PAGE,
	ACTION_VIEW, /* the digit says which */
	ACTION_SEARCH,
	ACTION_NEXT_MATCH,
	ACTION_COMMAND,
	ACTION_BYTES,
	ACTION_REFRESH,
	ACTION_ZOOM,
	ACTION_ROUTE,
	ACTION_IMPACT,
	ACTION_DIFF,
	ACTION_SCOPE,
	ACTION_SURVEY,
	ACTION_WIRE_ORDER,
	ACTION_ACKNOWLEDGE,
	ACTION_EARLIER, /* these six move in time, and the first three go back */
	ACTION_PREVIOUS_EVENT,
	ACTION_TO_START,
	ACTION_LATER,
	ACTION_NEXT_EVENT,
	ACTION_TO_END,
	ACTION_TO_TIME,
	ACTION_PAUSE,
	ACTION_SLOWER,
	ACTION_FASTER,
	ACTION_BASELINE,
	ACTION_SPAN,
	ACTION_SORT,
	ACTION_GROUP,
	ACTION_HEAT_MAP,
	ACTION_PASTE_MODE,
	ACTION_COPY,
	ACTION_WRITE,
	ACTION_DIAGS_COMMAND,
	ACTION_HELP,
	ACTION_REDRAW,
	ACTION_SUSPEND,
	ACTION_QUIT,
};

enum action key_action(int key);
void keys_add_help(struct report *report);

/* Moves `position` within `count` lines for the actions that move a cursor; false for the others.
 */
bool move_by_action(enum action action, size_t count, int page_height, size_t *position);
/* The first line to show, so that `cursor` is in view with `margin` lines above it. */
size_t scroll_to_show(size_t top, size_t cursor, size_t count, int height, size_t margin);
