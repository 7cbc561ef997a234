/* The filter and the order of a pane, as the user sets them. */
#pragma once

#include "ui/pane/pane.h"

/*
 * Words to search for, or an expression; NULL or "" for none. While it `is_being_typed`, an
 * expression that does not parse leaves the rows as they were.
 */
void pane_query_set_filter(struct pane *pane, const char *filter, bool is_being_typed);
/* Sorts by the column, or the other way if it does so already. NULL restores the usual order. */
void pane_query_sort(struct pane *pane, const struct column *column);
/* The table under the cursor, or else the first; NULL if the pane shows none. */
const struct block *pane_query_table(const struct pane *pane);
/* -1 if the table is not sorted by a column. */
int pane_query_sort_column(const struct pane *pane, const struct block *block);
