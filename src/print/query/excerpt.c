#include "print/query/excerpt.h"

#include "base/units.h"
#include "print/query/result.h"

struct chosen_rows {
	const struct table *table;
	const uint32_t *indexes;
};

static void
fill_chosen(const struct table *table, size_t index, struct row *row)
{
	const struct chosen_rows *chosen = table->context;

	chosen->table->fill(chosen->table, chosen->indexes[index], row);
}

/* Makes `table`, a copy of `whole`, show only the result's rows. */
static void
narrow(struct table *table, const struct table *whole, const struct query_result *result,
       struct arena *arena)
{
	const index_list *rows = &result->rows;
	struct chosen_rows chosen = { whole, arena_copy(arena, rows->items,
							rows->count * sizeof *rows->items) };

	table->context = arena_copy(arena, &chosen, sizeof chosen);
	table->fill = fill_chosen;
	table->row_count = rows->count;
	/* The table's own words, such as "No problems", would not be true of what is left out. */
	if (whole->row_count)
		table->empty = "No row matches.";
}

static bool
apply_query(struct table *table, const struct table *whole, const struct table_query *query,
	    struct arena *arena, struct error *err)
{
	struct query_result result = { 0 };

	query_result_begin(&result, query, whole);
	while (!query_result_advance(&result, whole, slice_begin()))
		continue;
	if (!result.is_whole)
		narrow(table, whole, &result, arena);

	bool ok = query_result_check(&result, err);

	query_result_free(&result);
	return ok;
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
		struct table *table = &(*section)->table;

		if (!section_is_for(*section, audience))
			continue;
		if (table->read_rows && !table->read_rows(table, err))
			return false;
		if (section_says_nothing(*section, audience))
			continue;

		struct section *copy = arena_copy(&excerpt->arena, *section, sizeof **section);

		vec_push(&excerpt->sections, copy);
		if (copy->kind != SECTION_TABLE)
			continue;
		if (!apply_query(&copy->table, table, query, &excerpt->arena, err))
			return false;
		if (audience == FOR_SUMMARY)
			fold(excerpt, &copy->table);
	}
	return true;
}

void
excerpt_free(struct report *excerpt)
{
	/* The trees and texts in the sections still belong to the report. */
	excerpt->sections.count = 0;
	report_free(excerpt);
}
