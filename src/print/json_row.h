/* Rows as JSON. A table may have millions of cells, so these are spelled out and never built. */
#pragma once

#include "print/table.h"

/* What is the same for all rows of a table. */
struct json_row_form {
	struct json_member {
		size_t column;
		const char *name; /* the key, or what follows its dot */
		/* Of a key with a dot: the length of its object's name. Otherwise 0. */
		size_t object_length;
		bool opens_object, closes_object;
	} members[MOST_COLUMNS];
	size_t count;
	const struct column *columns;
};

void json_row_prepare(struct json_row_form *form, const struct table *table);
/* An absent cell still makes the object that would hold it, so the shape never varies. */
void json_row_add(struct text *out, const struct json_row_form *form, const struct row *row);
void json_row_add_cell(struct text *out, const struct row *row, size_t column);
