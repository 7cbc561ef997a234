#include "ui/pane/pane_query.h"

#include "ui/pane/pane_cursor.h"
#include "ui/pane/pane_lines.h"

static void
choose_rows_again(struct pane *pane)
{
	vec_each (rows, &pane->rows)
		pane_rows_free(rows);
	pane_show(pane, pane->report);
}

static void
drop_filter(struct pane *pane)
{
	expression_free(&pane->query.where);
	free(pane->query.words);
	pane->query.words = NULL;
}

static void
set_expression(struct pane *pane, const char *text, bool is_being_typed)
{
	struct expression parsed = { 0 };

	if (expression_parse(&parsed, text, &pane->complaint) || !is_being_typed) {
		drop_filter(pane);
		pane->query.where = parsed;
	}
}

void
pane_query_set_filter(struct pane *pane, const char *filter, bool is_being_typed)
{
	free(pane->filter);
	pane->filter = filter && *filter ? xstrdup(filter) : NULL;
	pane->complaint.message[0] = '\0';
	if (pane->filter && looks_like_expression(filter)) {
		set_expression(pane, filter, is_being_typed);
	} else {
		drop_filter(pane);
		pane->query.words = pane->filter ? xstrdup(filter) : NULL;
	}
	/* A search starts at its first match, and the row that it found stays selected after it. */
	if (pane->filter && pane->pin == PIN_NONE)
		pane->pin = PIN_START;
	else if (!pane->filter && pane->pin == PIN_START && pane->line_count)
		pane_cursor_select(pane, pane->cursor);
	choose_rows_again(pane);
}

const struct block *
pane_query_table(const struct pane *pane)
{
	const struct block *selected = pane_lines_at(pane, pane->cursor).block;

	if (selected && selected->kind == BLOCK_ROWS)
		return selected;
	vec_each (block, &pane->blocks)
		if (block->kind == BLOCK_ROWS)
			return block;
	return NULL;
}

int
pane_query_sort_column(const struct pane *pane, const struct block *block)
{
	return pane->rows.items[block->number].result.sort_column;
}

void
pane_query_sort(struct pane *pane, const struct column *column)
{
	struct table_query *query = &pane->query;
	bool sorts_by_it = false;

	vec_each (block, &pane->blocks) {
		int sorted = block->kind == BLOCK_ROWS ? pane_query_sort_column(pane, block) : -1;

		if (sorted >= 0 && column == &block->section->table.columns[sorted])
			sorts_by_it = true;
	}
	if (pane->sorts_to_top && column)
		pane->pin = PIN_START;
	else if (pane->sorts_to_top && query->sort)
		pane_cursor_select(pane, pane->cursor);
	query->reverse = sorts_by_it && !query->reverse;
	free(query->sort);
	query->sort = NULL;
	/* Without its unit, the name still holds when Top turns from rates to totals. */
	if (column && column->key)
		query->sort = xstrndup(column->key, column_name_stem(column->key));
	else if (column)
		query->sort = xstrdup(column->title);
	choose_rows_again(pane);
}
