/* The rows of one table that a query keeps, in its order. There may be 100,000, so it takes slices.
 */
#pragma once

#include "base/slice.h"
#include "print/query/row_condition.h"
#include "print/query/table_query.h"

typedef VEC(uint32_t) index_list;

struct query_result {	 /* all zeroes has not begun */
	index_list rows; /* those found so far; sorted ones come only once all have been seen */
	bool is_whole;	 /* every row, in the table's order, so `rows` is not used */
	bool is_sorted;
	int sort_column; /* -1 if the table's own order or rank holds */

	const struct table_query *query;
	struct tree_field sort_field; /* if the rows are sorted by one; else its name is NULL */
	bool filters, is_reversed;
	column_set sort_columns; /* all that the field names; sort_column is the first */
	VEC(struct row_condition) conditions;
	column_set wanted;
	size_t scanned;
	VEC(struct sort_key) heap;
	struct arena texts; /* of the sort keys */
	struct row row;
	struct text shown;
};

/*
 * A table that lacks the query's fields is not filtered, or not sorted: an answer may have several
 * tables, and table_query_check() makes sure that one has them. The query must outlive the result.
 */
void query_result_begin(struct query_result *result, const struct table_query *query,
			const struct table *table);
/* Returns true once it is finished. The table may have gained rows at its end, unless it is sorted.
 */
bool query_result_advance(struct query_result *result, const struct table *table,
			  struct time_slice slice);
/* Fails if the rows have shown that a value does not fit its column. */
bool query_result_check(const struct query_result *result, struct error *err);
void query_result_free(struct query_result *result);
