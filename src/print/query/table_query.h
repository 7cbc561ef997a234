/* What a user asks of a table: which rows, in what order, and how many. */
#pragma once

#include "print/query/expression.h"
#include "print/report.h"

struct table_query { /* all zeroes asks for every row, in the table's own order */
	struct expression where;
	char *words; /* that a row must all show, for the explorer's search; or NULL */
	char *sort;  /* a column's name; or NULL */
	bool reverse;
	bool sorts_short_names; /* as people see them, rather than as JSON has them */
	size_t limit;		/* 0 for none */
};

extern const struct table_query table_query_for_every_row;

void table_query_free(struct table_query *query);
bool table_query_is_empty(const struct table_query *query);

/* Whether the text holds each of the query's words, in any case. */
bool table_query_finds_words(const struct table_query *query, const char *text);

/*
 * Fails unless some table that the audience sees has every field that the query names. The
 * message gives the nearest field, or says why a value does not fit.
 */
bool table_query_check(const struct table_query *query, const struct report *report,
		       enum audience audience, struct error *err);

/* Calls `visit` with each field of the tables that the audience sees. */
void table_query_each_field(const struct report *report, enum audience audience,
			    void (*visit)(void *context, const char *name), void *context);
