#include "print/query/tree_field.h"

#include <strings.h>

#include "base/text_map.h"
#include "mad/bits.h"

/* A heading may have a label before its name, as in "Record 2: NodeInfo". */
static bool
is_in_group(const struct tree_field *field, const char *group)
{
	if (!field->group)
		return true;

	const char *label_end = strrchr(group, ':');

	if (label_end)
		group = label_end + 1 + strspn(label_end + 1, " ");
	return !strncasecmp(group, field->group, field->group_length) &&
	       !group[field->group_length];
}

void
tree_field_consider(void *context, const char *group, const char *name)
{
	struct tree_field_search *search = context;
	size_t length = strcspn(search->field->name, "[");

	if (!strncasecmp(name, search->field->name, length) && !name[length] &&
	    is_in_group(search->field, group))
		search->found = true;
}

bool
tree_field_find(const struct table *table, const char *typed, struct tree_field *field)
{
	const char *dot = strchr(typed, '.');
	struct tree_field_search search = { field, false };

	*field = (struct tree_field){ .name = typed };
	if (dot)
		*field = (struct tree_field){ typed, dot + 1,
					      .group_length = (size_t)(dot - typed) };
	field->name_length = strlen(field->name);
	field->hash = hash_string(typed);
	if (table->each_tree_field)
		table->each_tree_field(tree_field_consider, &search);
	return search.found;
}

const struct tree *
tree_field_tree(const struct tree_field *field, const struct table *table, size_t index)
{
	return table->tree_with ? table->tree_with(table, index, field) : table->tree(table, index);
}

/* A name without an index stands for every entry. */
static bool
has_name(const struct tree_field *field, const char *name)
{
	enum { CASE_BIT = 'a' ^ 'A' };

	/* This spares nearly every call of strncasecmp(). */
	if ((*name | CASE_BIT) != (*field->name | CASE_BIT))
		return false;
	return !strncasecmp(name, field->name, field->name_length) &&
	       (!name[field->name_length] || name[field->name_length] == '[');
}

const struct item *
tree_field_next(const struct tree_field *field, const struct tree *tree, const struct item *after)
{
	if (!tree)
		return NULL;
	for (size_t i = after ? (size_t)(after - tree->items.items) + 1 : 0; i < tree->items.count;
	     i++) {
		const struct item *item = &tree->items.items[i];

		if (has_name(field, item->name) && item->kind != ITEM_GROUP &&
		    is_in_group(field, item->group) && item_is_known(tree, item) &&
		    !item_is_hidden(tree, item))
			return item;
	}
	return NULL;
}

bool
tree_field_number(const struct tree *tree, const struct item *item, uint64_t *number)
{
	if (!item->field || item->bits > 64 || item->field->show == SHOW_STRING)
		return false;
	*number = field_number(item->field, bits_get(tree->bytes, item->bit, item->bits));
	return true;
}

struct listing {
	void (*visit)(void *context, const char *name);
	void *context;
	struct text_map seen;
};

static void
list_name(void *context, const char *group, const char *name)
{
	struct listing *listing = context;

	(void)group;
	if (text_map_get(&listing->seen, name, strlen(name)))
		return;
	text_map_put(&listing->seen, name, strlen(name), listing);
	listing->visit(listing->context, name);
}

void
tree_field_each(const struct table *table, void (*visit)(void *context, const char *name),
		void *context)
{
	struct listing listing = { visit, .context = context };

	if (table->each_tree_field)
		table->each_tree_field(list_name, &listing);
	text_map_free(&listing.seen);
}
