/* The rows that a pane shows of one table: filtered and sorted in slices, without a flicker. */
#pragma once

#include "print/query/result.h"

struct pane_rows { /* all zeroes has not begun */
	struct query_result result;
	bool is_finished;
	uint64_t revision; /* of the table */
	size_t row_count;

	/* The result before, which is shown meanwhile if the table still has the same rows. */
	index_list earlier;
	bool has_earlier;
	uint64_t hash_of_ids;
};

/* Call it whenever the table has been made again. After a change of the query, free it first. */
void pane_rows_follow(struct pane_rows *rows, const struct table_query *query,
		      const struct table *table);
/* Returns whether there is more to do. */
bool pane_rows_work(struct pane_rows *rows, const struct table *table, struct time_slice slice);
size_t pane_rows_count(const struct pane_rows *rows);
size_t pane_rows_index(const struct pane_rows *rows, size_t place); /* in the table */
/* The reverse. False if that row of the table is not shown. */
bool pane_rows_place(const struct pane_rows *rows, size_t index, size_t *place);
void pane_rows_free(struct pane_rows *rows);
