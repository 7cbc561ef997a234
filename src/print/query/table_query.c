#include "print/query/table_query.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

#include "base/parse.h"
#include "print/query/row_condition.h"

const struct table_query table_query_for_every_row;

void
table_query_free(struct table_query *query)
{
	expression_free(&query->where);
	free(query->words);
	free(query->sort);
	*query = (struct table_query){ 0 };
}

bool
table_query_is_empty(const struct table_query *query)
{
	return !query->where.top && !query->words && !query->sort && !query->reverse &&
	       !query->limit;
}

/* "port 3" must not find port 30, nor a 3 that stands elsewhere. */
static bool
finds_port(const char *text, const char *number)
{
	for (const char *at = text; (at = strcasestr(at, "port "));) {
		at += strlen("port ");
		if (starts_with(at, number) && !isdigit((unsigned char)at[strlen(number)]))
			return true;
	}
	return false;
}

bool
table_query_finds_words(const struct table_query *query, const char *text)
{
	if (!query->words)
		return true;

	char *words = xstrdup(query->words), *rest = NULL;
	const char *word = strtok_r(words, " ", &rest), *before = "";

	for (; word; before = word, word = strtok_r(NULL, " ", &rest)) {
		bool is_port = !strcasecmp(before, "port") && isdigit((unsigned char)*word);

		if (is_port ? !finds_port(text, word) : !strcasestr(text, word))
			break;
	}

	bool found_all = !word;

	free(words);
	return found_all;
}

static bool
is_table_for(const struct section *section, enum audience audience)
{
	return section_has_rows(section) && !section->table.is_aside &&
	       section_is_for(section, audience);
}

void
table_query_each_field(const struct report *report, enum audience audience,
		       void (*visit)(void *context, const char *name), void *context)
{
	vec_each (section, &report->sections) {
		if (!is_table_for(*section, audience))
			continue;
		column_name_each(&(*section)->table, visit, context);
		tree_field_each(&(*section)->table, visit, context);
	}
}

struct nearest {
	const char *typed;
	unsigned distance;
	struct text name;
};

/* A slip in "out" or "port" should still lead to out_bytes or a.port, so parts of keys count too.
 */
static unsigned
distance_to_field(const char *typed, const char *name)
{
	if (!strncasecmp(typed, name, strlen(typed)))
		return 0;

	const char *dot = strrchr(name, '.');
	char *first_word = xstrndup(name, strcspn(name, "_"));
	unsigned whole = edit_distance(typed, name);
	unsigned part = edit_distance(typed, dot ? dot + 1 : first_word);

	free(first_word);
	return MIN(whole, part);
}

static void
consider_field(void *context, const char *name)
{
	struct nearest *nearest = context;
	unsigned distance = distance_to_field(nearest->typed, name);

	if (distance >= nearest->distance)
		return;
	nearest->distance = distance;
	text_clear(&nearest->name);
	text_add(&nearest->name, name);
}

static bool
has_field(const struct table *table, const char *name)
{
	struct named_columns columns;
	struct tree_field field;

	return column_name_find(table, name, &columns) || tree_field_find(table, name, &field);
}

static bool
check_field(const char *field, const struct report *report, enum audience audience,
	    struct error *err)
{
	struct nearest nearest = { .typed = field, .distance = UINT_MAX };

	vec_each (section, &report->sections)
		if (is_table_for(*section, audience) && has_field(&(*section)->table, field))
			return true;
	table_query_each_field(report, audience, consider_field, &nearest);
	error_set(err, ERROR_INPUT, "there is no field \"%.60s\"; the nearest is %s", field,
		  text_string(&nearest.name));
	text_free(&nearest.name);
	return false;
}

static bool
fits_table(const struct table_query *query, const struct table *table, struct error *err)
{
	struct row_condition condition;

	vec_each (comparison, &query->where.comparisons)
		if (!row_condition_bind(&condition, comparison, table, err))
			return false;
	if (query->sort && !has_field(table, query->sort))
		return fail(err, ERROR_NOT_FOUND, "there is no field \"%.60s\"", query->sort);
	return true;
}

bool
table_query_check(const struct table_query *query, const struct report *report,
		  enum audience audience, struct error *err)
{
	bool has_table = false;

	vec_each (section, &report->sections) {
		if (!is_table_for(*section, audience))
			continue;
		has_table = true;
		if (fits_table(query, &(*section)->table, err))
			return true;
		if (err->kind != ERROR_NOT_FOUND)
			return false;
	}
	if (!has_table)
		return fail(err, ERROR_INPUT,
			    "this answer is not a table, so it cannot be filtered or sorted");
	vec_each (comparison, &query->where.comparisons)
		if (!check_field(comparison->field, report, audience, err))
			return fail(err, ERROR_INPUT, "column %u: %s", comparison->field_column,
				    err->message);
	if (query->sort && !check_field(query->sort, report, audience, err))
		return fail(err, ERROR_INPUT, "cannot sort: %s", err->message);
	return fail(err, ERROR_INPUT, "those fields belong to different tables of this answer");
}
