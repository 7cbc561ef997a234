/* The bytes behind a pane's selected line. The cursor leads from a field to its bytes, and back. */
#pragma once

#include "ui/pane/pane_state.h"

struct box pane_bytes_place(struct pane *pane, struct box *box); /* takes it out of `box` */
void pane_bytes_draw(struct pane *pane, struct box box);
bool pane_bytes_move(struct pane *pane, enum action action);
void pane_bytes_click(struct pane *pane, int y, int x);
bool pane_bytes_exist(struct pane *pane); /* behind the selected line */
bool pane_bytes_are_shown(struct pane *pane);
