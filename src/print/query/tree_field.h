/* A table's further fields: the items of the trees that its rows stand for. */
#pragma once

#include "print/table.h"
#include "print/tree.h"

/* "Lid", or with its heading "PortInfo.Lid", or one entry of a table, "Port[10]". */
struct tree_field {
	const char *group; /* not terminated; NULL if any will do */
	const char *name;
	size_t group_length, name_length;
	uint64_t hash; /* of the whole, for those who remember where it can be found */
};

struct tree_field_search {
	const struct tree_field *field;
	bool found;
};

/* For a visit of fields: notes in the search, which is `context`, if this is the one sought. */
void tree_field_consider(void *context, const char *group, const char *name);

/* False unless the table's trees can have such a field. `typed` must outlive it. */
bool tree_field_find(const struct table *table, const char *typed, struct tree_field *field);
/* The row's tree, or as much of it as has the field; NULL if it surely lacks it. */
const struct tree *tree_field_tree(const struct tree_field *field, const struct table *table,
				   size_t index);
/* The next such item whose value can be read, or NULL. `after` starts as NULL, and `tree` may be.
 */
const struct item *tree_field_next(const struct tree_field *field, const struct tree *tree,
				   const struct item *after);
/* False if the item holds text, or a number of more than 64 bits. */
bool tree_field_number(const struct tree *tree, const struct item *item, uint64_t *number);

/* Calls `visit` once with each name. */
void tree_field_each(const struct table *table, void (*visit)(void *context, const char *name),
		     void *context);
