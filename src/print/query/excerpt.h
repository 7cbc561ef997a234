/* What one audience sees of a report: its own sections, with their rows filtered, sorted and
 * folded. */
#pragma once

#include "print/query/table_query.h"

/*
 * `excerpt` must be empty. It borrows from the report, which must outlive it; free it with
 * excerpt_free(), even after a failure. `query` may be NULL.
 */
bool excerpt_make(struct report *excerpt, const struct report *report, enum audience audience,
		  const struct table_query *query, struct error *err);
/* Makes a table of an excerpt show its next rows. Returns false, and leaves none, after the last.
 */
bool excerpt_turn_page(struct table *table);
/* After printing: fails if a table's rows ended in a failure. */
bool excerpt_check(const struct report *excerpt, struct error *err);
void excerpt_free(struct report *excerpt);
