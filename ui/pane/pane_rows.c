#include "ui/pane/pane_rows.h"

#include "base/map.h"

/* 0 if the table cannot tell its ids cheaply. */
static uint64_t
hash_ids(const struct table *table)
{
	uint64_t hash = 0;

	for (size_t index = 0; table->id && index < table->row_count; index++) {
		uint64_t id = table->id(table, index);

		hash = hash_bytes(hash, &id, sizeof id);
	}
	return hash;
}

static bool
can_go_on(const struct pane_rows *rows, const struct table *table)
{
	if (!table->revision || table->revision != rows->revision)
		return false;
	return table->row_count == rows->row_count ||
	       (table->row_count > rows->row_count && !rows->result.is_sorted);
}

static void
begin_again(struct pane_rows *rows, const struct table_query *query, const struct table *table)
{
	if (rows->is_finished && !rows->result.is_whole) {
		vec_free(&rows->earlier);
		rows->earlier = rows->result.rows;
		rows->result.rows = (index_list){ 0 };
		rows->has_earlier = true;
	}
	query_result_begin(&rows->result, query, table);

	uint64_t hash = rows->result.is_whole ? 0 : hash_ids(table);

	if (!hash || hash != rows->hash_of_ids)
		rows->has_earlier = false;
	rows->hash_of_ids = hash;
}

void
pane_rows_follow(struct pane_rows *rows, const struct table_query *query, const struct table *table)
{
	if (!can_go_on(rows, table)) {
		begin_again(rows, query, table);
		rows->is_finished = false;
	} else if (table->row_count > rows->row_count) {
		rows->is_finished = false;
	}
	rows->revision = table->revision;
	rows->row_count = table->row_count;
}

bool
pane_rows_work(struct pane_rows *rows, const struct table *table, struct time_slice slice)
{
	if (!rows->is_finished)
		rows->is_finished = query_result_advance(&rows->result, table, slice);
	if (rows->is_finished) {
		vec_free(&rows->earlier);
		rows->has_earlier = false;
	}
	return !rows->is_finished;
}

static const index_list *
shown_list(const struct pane_rows *rows)
{
	return rows->has_earlier ? &rows->earlier : &rows->result.rows;
}

size_t
pane_rows_count(const struct pane_rows *rows)
{
	return rows->result.is_whole ? rows->row_count : shown_list(rows)->count;
}

size_t
pane_rows_index(const struct pane_rows *rows, size_t place)
{
	return rows->result.is_whole ? place : shown_list(rows)->items[place];
}

bool
pane_rows_place(const struct pane_rows *rows, size_t index, size_t *place)
{
	const index_list *shown = shown_list(rows);
	size_t at = 0;

	if (rows->result.is_whole) {
		*place = index;
		return index < rows->row_count;
	}
	while (at < shown->count && shown->items[at] != index)
		at++;
	*place = at;
	return at < shown->count;
}

void
pane_rows_free(struct pane_rows *rows)
{
	query_result_free(&rows->result);
	vec_free(&rows->earlier);
	*rows = (struct pane_rows){ 0 };
}
