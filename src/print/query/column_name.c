#include "print/query/column_name.h"

#include <strings.h>

#include "base/memory.h"

static const char *const end_members[] = { "name", "port", "guid", "label" };

/* What follows `prefix` in `string`, or NULL if it does not start so. */
static const char *
after(const char *string, const char *prefix)
{
	if (!string || strncasecmp(string, prefix, strlen(prefix)))
		return NULL;
	return string + strlen(prefix);
}

static bool
is_its_key(const struct column *column, const char *name)
{
	return column->key && !strcasecmp(column->key, name);
}

/* "peer" stands for peer.name. */
static bool
is_its_end(const struct column *column, const char *name)
{
	const char *rest = after(column->key, name);

	return rest && !strcmp(rest, ".name");
}

/* "PortXmitData" stands for counters.PortXmitData. */
static bool
is_its_key_without_object(const struct column *column, const char *name)
{
	const char *dot = column->key ? strrchr(column->key, '.') : NULL;

	return dot && !strcasecmp(dot + 1, name);
}

size_t
column_name_stem(const char *key)
{
	static const char *const units[] = {
		"_bits_per_second", "_per_second", "_bytes", "_us", "_s", "_c", "_m", "_dbm"
	};
	size_t length = strlen(key);

	for (size_t i = 0; i < COUNT(units); i++) {
		size_t unit_length = strlen(units[i]);

		if (length > unit_length && !strcmp(key + length - unit_length, units[i]))
			return length - unit_length;
	}
	return length;
}

/* "out" stands for out_bits_per_second, or for out_bytes. */
static bool
is_its_key_without_unit(const struct column *column, const char *name)
{
	return after(column->key, name) && strlen(name) == column_name_stem(column->key);
}

/* "rx" stands for a.rx_dbm and b.rx_dbm. */
static bool
is_its_key_without_either(const struct column *column, const char *name)
{
	const char *dot = column->key ? strrchr(column->key, '.') : NULL;

	return dot && after(dot + 1, name) && strlen(name) == column_name_stem(dot + 1);
}

static bool
is_its_heading(const struct column *column, const char *name)
{
	return column->title && *name && !strcasecmp(column->title, name);
}

static bool
may_be_meant(const struct column *column, const char *name)
{
	return !(column->flags & COLUMN_EXACT) || !strcmp(column->key, name);
}

static bool
find_member_of_ends(const struct table *table, const char *name, struct named_columns *found)
{
	for (size_t c = 0; c < table->column_count; c++) {
		const struct column *column = &table->columns[c];
		const char *rest = column->flags & COLUMN_ENDS ? after(name, column->key) : NULL;

		for (size_t i = 0; rest && *rest == '.' && i < COUNT(end_members); i++) {
			if (!strcasecmp(rest + 1, end_members[i])) {
				*found = (struct named_columns){ COLUMN_BIT(c), end_members[i] };
				return true;
			}
		}
	}
	return false;
}

bool
column_name_find(const struct table *table, const char *name, struct named_columns *found)
{
	/* The first rule that finds anything decides. */
	static bool (*const rules[])(const struct column *column,
				     const char *name) = { is_its_key,
							   is_its_end,
							   is_its_key_without_object,
							   is_its_key_without_unit,
							   is_its_heading,
							   is_its_key_without_either };

	*found = (struct named_columns){ 0 };
	for (size_t i = 0; i < COUNT(rules) && !found->columns; i++)
		for (size_t c = 0; c < table->column_count; c++)
			if (rules[i](&table->columns[c], name) &&
			    may_be_meant(&table->columns[c], name))
				found->columns |= COLUMN_BIT(c);
	return found->columns || find_member_of_ends(table, name, found);
}

/* A heading that is one word, and that no key spells already. */
static bool
heading_is_a_name(const struct table *table, const struct column *column)
{
	const char *title = column->title;

	if (!title || !*title || strpbrk(title, " /.,:#"))
		return false;
	for (size_t c = 0; c < table->column_count; c++)
		if (is_its_key(&table->columns[c], title) ||
		    is_its_key_without_unit(&table->columns[c], title))
			return false;
	return true;
}

void
column_name_each(const struct table *table, void (*visit)(void *context, const char *name),
		 void *context)
{
	struct text name = { 0 };

	for (size_t c = 0; c < table->column_count; c++) {
		const struct column *column = &table->columns[c];

		if (column->key)
			visit(context, column->key);
		else if (heading_is_a_name(table, column))
			visit(context, column->title);
		for (size_t i = 0; column->flags & COLUMN_ENDS && i < COUNT(end_members); i++) {
			text_clear(&name);
			text_printf(&name, "%s.%s", column->key, end_members[i]);
			visit(context, name.data);
		}
	}
	text_free(&name);
}

bool
column_counts_ends(const struct column *column)
{
	return column->flags & COLUMN_ENDS && column->flags & COLUMN_RIGHT;
}
