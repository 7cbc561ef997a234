/* The syntax of --where: comparisons joined by and, or, not and parentheses. */
#pragma once

#include "base/memory.h"

enum { LONGEST_EXPRESSION = 4096, DEEPEST_NESTING = 32 };

enum relation { EQUAL, NOT_EQUAL, LESS, AT_MOST, GREATER, AT_LEAST, CONTAINS };

/* FIELD OP VALUE. The columns count from 1 in the typed text, for error messages. */
struct comparison {
	const char *field, *value;
	enum relation relation;
	bool is_quoted; /* so the value is text, even if it reads as a number or as null */
	unsigned field_column, value_column;
};

enum term_kind { TERM_COMPARISON, TERM_NOT, TERM_AND, TERM_OR };

struct term {
	enum term_kind kind;
	size_t comparison;     /* its index, for TERM_COMPARISON */
	struct term *operands; /* the first; for the other kinds */
	struct term *next;     /* the next operand of the term above */
};

struct expression { /* all zeroes is empty, and holds for every row */
	struct term *top;
	VEC(struct comparison) comparisons;
	struct arena arena;
};

/* `expression` must be empty. A failure leaves it so, and its message names the column. */
bool expression_parse(struct expression *expression, const char *text, struct error *err);
void expression_free(struct expression *expression);

/* Whether the text has an operator, and so is meant as an expression rather than as a search. */
bool looks_like_expression(const char *text);

/* `compare` says whether the comparison with that index holds. */
bool expression_holds(const struct expression *expression,
		      bool (*compare)(void *context, size_t index), void *context);
