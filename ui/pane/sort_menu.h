/* The small menu that `s` opens over a table: one entry for each of its columns. */
#pragma once

#include "ui/pane/pane.h"
#include "ui/screen/keyboard.h"

struct sort_menu { /* all zeroes is closed */
	bool is_open;
	size_t cursor, top;
	struct box box; /* of the entries, as of the latest drawing */
};

bool sort_menu_open(struct sort_menu *menu, const struct pane *pane); /* false without a table */
void sort_menu_take(struct sort_menu *menu, struct pane *pane, const struct input_event *event);
void sort_menu_draw(struct sort_menu *menu, const struct pane *pane, struct box room);
