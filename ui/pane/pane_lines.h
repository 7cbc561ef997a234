/* A report as numbered lines, and the filter that narrows them. Rows are made only on demand. */
#pragma once

#include "ui/pane/pane_state.h"

void pane_lines_lay_out(struct pane *pane, int width);
/* Filters and sorts for a slice of time. Returns whether there is more to do. */
bool pane_lines_work(struct pane *pane);
bool pane_lines_have_work(const struct pane *pane);
bool pane_lines_go_on_below(const struct pane *pane); /* the box, as it was last drawn */
struct line pane_lines_at(const struct pane *pane, size_t number);
void pane_lines_fill_row(struct pane *pane, const struct table *table,
			 size_t index);			     /* pane->row */
uint64_t pane_lines_id(struct pane *pane, struct line line); /* leaves a table's row in pane->row */
void pane_lines_text(struct pane *pane, struct line line, const char *separator, struct text *out);
void pane_lines_position(const struct pane *pane, struct text *out); /* "12 of 1,600" */
