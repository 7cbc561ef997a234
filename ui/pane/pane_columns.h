/* Fitting a table's columns into the width of the pane. */
#pragma once

#include "ui/pane/pane_state.h"

/* Measures the rows in view, which end before line `end`, and notes the names in them. */
void pane_columns_fit(struct pane *pane, const struct block *block, size_t end, int room);
/* Whether a number has a remark after it: "21 (1/11/1)" has one, and the range "21-30" has none. */
bool pane_columns_has_gloss(const struct row *row, size_t column);

/* The column whose title is at that place on the screen, or NULL. */
const struct column *pane_columns_title_at(const struct pane *pane, int y, int x);
int pane_columns_gap(const struct widths *widths, size_t column); /* the one after it */
