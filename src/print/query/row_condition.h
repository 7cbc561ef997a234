/* One comparison of an expression, tied to the columns of a table, and tested on its rows. */
#pragma once

#include "print/query/column_name.h"
#include "print/query/expression.h"
#include "print/query/tree_field.h"

struct row_condition {
	const struct comparison *comparison;
	struct named_columns named;
	struct tree_field in_tree; /* if no column has the name */
	bool counts_ends;	   /* a number is compared with the length of the list */
	const char *const *scale;  /* the column's words from least to greatest, or NULL */
	bool is_null, is_number;   /* what the value is, besides text */
	long double number;	   /* in the column's unit; wide enough for a 64-bit counter */
	bool met_a_number;	   /* which cannot be less or more than a value that is none */
};

/* Fails with ERROR_NOT_FOUND if the table lacks the field, or says why the value does not fit. */
bool row_condition_bind(struct row_condition *condition, const struct comparison *comparison,
			const struct table *table, struct error *err);
bool row_condition_holds(struct row_condition *condition, const struct row *row);
/* The same for a condition without columns. `scratch` is for its own use. */
bool row_condition_holds_in_tree(struct row_condition *condition, const struct tree *tree,
				 struct text *scratch);
/* Fails if a row has shown that the value does not fit the column. */
bool row_condition_check(const struct row_condition *condition, struct error *err);
