/* Any report on the screen, with a cursor, a filter, marks for what changed, and its bytes. */
#pragma once

#include "ui/pane/pane_state.h"

/* Call it whenever the report has been made again. It must outlive the next call. */
void pane_show(struct pane *pane, const struct report *report);
bool pane_act(struct pane *pane, enum action action); /* false if it means nothing here */
/* Returns whether the click was on the line that was already selected. */
bool pane_click(struct pane *pane, int y, int x);
void pane_free(struct pane *pane);
