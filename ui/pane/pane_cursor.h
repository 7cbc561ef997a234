/* The pane's cursor: moving it, and keeping it on its row while the report changes under it. */
#pragma once

#include "ui/pane/pane_state.h"

void pane_cursor_select(struct pane *pane, size_t number);
bool pane_cursor_move(struct pane *pane, enum action action); /* false for other actions */
void pane_cursor_settle(struct pane *pane);		      /* after the lines have changed */

struct jump pane_cursor_jump(struct pane *pane); /* where Enter leads */
/* The port that the row is about, which is not where Enter leads; or nowhere. */
struct jump pane_cursor_subject(struct pane *pane);
void pane_cursor_text(struct pane *pane, struct text *out);
/* NULL if the line shows no field. `is_rate` says whether it shows the rate of a link. */
const struct field *pane_cursor_field(struct pane *pane, bool *is_rate);
