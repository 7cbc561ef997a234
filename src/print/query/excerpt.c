#include "print/query/excerpt.h"

#include "base/units.h"
#include "print/query/result.h"

/* The context of a table in an excerpt. */
struct chosen_rows {
	struct table *whole;
	struct table_query query; /* borrowed; its limit counts down from page to page */
	struct query_result result;
	bool has_more, has_had_rows, has_failed;
	struct error err;
};

static size_t
index_in_whole(const struct chosen_rows *chosen, size_t index)
{
	return chosen->result.is_whole ? index : chosen->result.rows.items[index];
}

static void
fill_chosen(const struct table *table, size_t index, struct row *row)
{
	const struct chosen_rows *chosen = table->context;

	chosen->whole->fill(chosen->whole, index_in_whole(chosen, index), row);
}

static const struct tree *
tree_of_chosen(const struct table *table, size_t index)
{
	const struct chosen_rows *chosen = table->context;

	return chosen->whole->tree(chosen->whole, index_in_whole(chosen, index));
}

/* Rows can be sorted only once they are all there. */
static void
read_whole_page(struct chosen_rows *chosen)
{
	struct table *whole = chosen->whole;
	bool sorts = chosen->query.sort || chosen->query.reverse;
	enum page_step step = PAGE_LAST;

	if (whole->read_page) {
		do
			step = whole->read_page(whole, sorts, &chosen->err);
		while (sorts && step == PAGE_MORE);
	}
	chosen->has_more = step == PAGE_MORE;
	chosen->has_failed = step == PAGE_FAILED;
	if (whole->row_count)
		chosen->has_had_rows = true;
}

/* Returns how many rows of the next page the query keeps. */
static size_t
choose_from_page(struct chosen_rows *chosen)
{
	struct query_result *result = &chosen->result;

	read_whole_page(chosen);
	query_result_begin(result, &chosen->query, chosen->whole);
	while (!query_result_advance(result, chosen->whole, slice_begin()))
		continue;
	if (!query_result_check(result, &chosen->err)) {
		chosen->has_more = false;
		chosen->has_failed = true;
		return 0;
	}
	if (result->is_whole)
		return chosen->whole->row_count;
	if (chosen->query.limit && result->rows.count == chosen->query.limit)
		chosen->has_more = false;
	else if (chosen->query.limit)
		chosen->query.limit -= result->rows.count;
	return result->rows.count;
}

bool
excerpt_turn_page(struct table *table)
{
	struct chosen_rows *chosen = table->context;

	if (table->fill != fill_chosen)
		return false;
	table->row_count = 0;
	while (chosen->has_more && !table->row_count)
		table->row_count = choose_from_page(chosen);
	return table->row_count > 0;
}

/* Makes `table`, a copy of `whole`, show the first page of the query's rows. */
static bool
narrow(struct table *table, struct table *whole, const struct table_query *query,
       struct arena *arena, struct error *err)
{
	struct chosen_rows *chosen = arena_alloc(arena, sizeof *chosen);

	*chosen = (struct chosen_rows){ whole, *query, .has_more = true };
	table->context = chosen;
	table->fill = fill_chosen;
	table->tree = tree_of_chosen;
	table->tree_with = NULL;
	if (excerpt_turn_page(table))
		return true;
	/* The table's own words, such as "No problems", would not be true of what is left out. */
	if (chosen->has_had_rows)
		table->empty = "No row matches.";
	if (chosen->has_failed)
		*err = chosen->err;
	return !chosen->has_failed;
}

static void
fold(struct report *excerpt, struct table *table)
{
	if (!table->rows_in_summary || table->row_count <= table->rows_in_summary)
		return;
	report_line(excerpt, TONE_DIM, "And %s more %s; --all lists them.",
		    format_count(table->row_count - table->rows_in_summary).text, table->rows_are);
	table->row_count = table->rows_in_summary;
}

/* Words are looked for in whatever the explorer shows. */
static bool
needs_a_table(const struct table_query *query)
{
	return query->where.top || query->sort || query->reverse || query->limit;
}

bool
excerpt_make(struct report *excerpt, const struct report *report, enum audience audience,
	     const struct table_query *query, struct error *err)
{
	if (!query)
		query = &table_query_for_every_row;
	if (needs_a_table(query) && !table_query_check(query, report, audience, err))
		return false;
	excerpt->is_part = report->is_part;
	vec_each (note, &report->notes)
		vec_push(&excerpt->notes, *note);
	vec_each (section, &report->sections) {
		if (!section_is_for(*section, audience) ||
		    (!(*section)->table.read_page && section_says_nothing(*section, audience)))
			continue;

		struct section *copy = arena_copy(&excerpt->arena, *section, sizeof **section);

		vec_push(&excerpt->sections, copy);
		if (!section_has_rows(copy))
			continue;
		if (!narrow(&copy->table, &(*section)->table, query, &excerpt->arena, err))
			return false;
		if (audience == FOR_SUMMARY)
			fold(excerpt, &copy->table);
	}
	return true;
}

bool
excerpt_check(const struct report *excerpt, struct error *err)
{
	vec_each (section, &excerpt->sections) {
		const struct chosen_rows *chosen = (*section)->table.context;

		if (section_has_rows(*section) && chosen->has_failed) {
			*err = chosen->err;
			return false;
		}
	}
	return true;
}

void
excerpt_free(struct report *excerpt)
{
	vec_each (section, &excerpt->sections) {
		struct chosen_rows *chosen = (*section)->table.context;

		if (section_has_rows(*section))
			query_result_free(&chosen->result);
	}
	/* The trees and texts in the sections still belong to the report. */
	excerpt->sections.count = 0;
	report_free(excerpt);
}
