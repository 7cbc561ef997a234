/* Finding a table's columns by the name that a user typed. */
#pragma once

#include "print/table.h"

struct named_columns {
	column_set columns; /* several for "name", where a table has a.name and b.name */
	const char *member; /* "port" for ends.port, where the column is a list of ENDs; or NULL */
};

/* Takes a JSON key, a key without its unit or its object, or a heading. Case does not count. */
bool column_name_find(const struct table *table, const char *name, struct named_columns *found);

/* How much of the key names the column in any unit: "out" of out_bytes. */
size_t column_name_stem(const char *key);

/* Calls `visit` with each name that is worth offering for the table. */
void column_name_each(const struct table *table, void (*visit)(void *context, const char *name),
		      void *context);

/* Whether it is a list of ENDs that people see as a count, and so sort and compare as one. */
bool column_counts_ends(const struct column *column);
