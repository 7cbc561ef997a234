#include "print/query/result.h"

#include <math.h>

#include "base/natural_order.h"
#include "base/parse.h"
#include "print/query/scale.h"

enum { ROWS_BETWEEN_LOOKS_AT_CLOCK = 64 };

/* Numbers come before text, and unknown values last, whichever way the rows are sorted. */
enum key_kind { KEY_NUMBER, KEY_TEXT, KEY_UNKNOWN };

struct sort_key {
	long double number; /* with a node's name, the number of its port */
	const char *text;
	uint32_t index;
	enum key_kind kind;
};

static column_set
port_column_beside(const struct table *table, int column)
{
	size_t next = (size_t)column + 1;

	if (next < table->column_count && table->columns[next].flags & COLUMN_GLOSSED)
		return COLUMN_BIT(next);
	return 0;
}

static bool
bind_conditions(struct query_result *result, const struct table *table)
{
	struct error unused;

	vec_each (comparison, &result->query->where.comparisons) {
		struct row_condition condition;

		if (!row_condition_bind(&condition, comparison, table, &unused))
			return false;
		vec_push(&result->conditions, condition);
		result->wanted |= condition.named.columns;
	}
	return true;
}

void
query_result_begin(struct query_result *result, const struct table_query *query,
		   const struct table *table)
{
	struct named_columns sorted;

	query_result_free(result);
	if (table->is_aside)
		query = &table_query_for_every_row;
	result->query = query;
	result->sort_column = -1;
	result->filters = bind_conditions(result, table) && (query->where.top || query->words);
	if (query->words)
		result->wanted |= table_shown_columns(table);
	if (query->sort && column_name_find(table, query->sort, &sorted)) {
		result->sort_columns = sorted.columns;
		result->sort_column = first_column(sorted.columns);
		result->wanted |= sorted.columns | port_column_beside(table, result->sort_column);
	} else if (query->sort && !tree_field_find(table, query->sort, &result->sort_field)) {
		result->sort_field.name = NULL;
	}

	bool has_key = result->sort_column >= 0 || result->sort_field.name;

	result->is_reversed = query->reverse && (has_key || !query->sort);
	result->is_sorted = has_key || table->rank || result->is_reversed;
	result->is_whole = !result->filters && !result->is_sorted && !query->limit;
	result->row.unwanted = ~result->wanted;
}

struct scanned_row {
	struct query_result *result;
	const struct table *table;
	size_t index;
};

/* A tree is dear, so it is made only if the conditions before have not decided. */
static bool
compare_in_row(void *context, size_t index)
{
	const struct scanned_row *scanned = context;
	struct query_result *result = scanned->result;
	struct row_condition *condition = &result->conditions.items[index];

	if (condition->named.columns)
		return row_condition_holds(condition, &result->row);
	return row_condition_holds_in_tree(
		condition, tree_field_tree(&condition->in_tree, scanned->table, scanned->index),
		&result->shown);
}

static bool
keeps_row(struct query_result *result, const struct table *table, size_t index)
{
	struct scanned_row scanned = { result, table, index };

	if (!result->filters)
		return true;
	if (!expression_holds(&result->query->where, compare_in_row, &scanned))
		return false;
	if (!result->query->words)
		return true;
	text_clear(&result->shown);
	row_add_shown(&result->shown, table, &result->row, " ");
	return table_query_finds_words(result->query, text_string(&result->shown));
}

/* A list of numbers, such as the light on each lane, sorts by its largest. */
static bool
largest_of(const struct row *row, const struct cell *cell, long double *largest)
{
	*largest = -INFINITY;
	for (size_t i = 0; i < cell->list.count; i++) {
		const struct member *value = &cell_element(row, cell, i)->members[0];

		if (!value->key && value->type == CELL_REAL)
			*largest = MAX(*largest, value->number);
	}
	return isfinite(*largest);
}

static struct sort_key
key_of_cell(struct query_result *result, const struct table *table, size_t column)
{
	const struct row *row = &result->row;
	const struct cell *cell = &row->cells[column];
	const char *const *scale = scale_of(table->columns[column].flags);
	const char *text = cell_value(row, column);
	struct sort_key key = { .kind = KEY_NUMBER };
	uint64_t hex;

	if (cell->type == CELL_LIST && column_counts_ends(&table->columns[column])) {
		key.number = cell->list.count;
		return key;
	}
	if (cell_number(cell, &key.number) ||
	    (cell->type == CELL_LIST && largest_of(row, cell, &key.number)))
		return key;
	if (cell_is_null(cell) || !*text)
		return (struct sort_key){ .kind = KEY_UNKNOWN };
	if (cell->type == CELL_BOOL)
		return (struct sort_key){ .kind = KEY_NUMBER, .number = cell->number };
	if (scale && scale_place(scale, text) >= 0)
		return (struct sort_key){ .kind = KEY_NUMBER, .number = scale_place(scale, text) };
	/* The letters in a GUID are digits too. */
	if (!strncmp(text, "0x", 2) && parse_number(text, UINT64_MAX, &hex))
		return (struct sort_key){ .kind = KEY_TEXT, .text = "", .number = hex };
	if (cell->is_name && result->query->sorts_short_names)
		text = cell_shown(row, column);
	key = (struct sort_key){ .kind = KEY_TEXT, .text = arena_string(&result->texts, text) };
	if (port_column_beside(table, (int)column))
		cell_number(&row->cells[column + 1], &key.number);
	return key;
}

/* A field that both ends of a cable have sorts by the larger number, or by the first end's text. */
static struct sort_key
key_of_field(struct query_result *result, const struct table *table)
{
	struct sort_key key = { .kind = KEY_UNKNOWN };

	for (column_set rest = result->sort_columns; rest && key.kind != KEY_TEXT;
	     rest &= rest - 1) {
		struct sort_key other = key_of_cell(result, table, (size_t)first_column(rest));

		if (key.kind == KEY_UNKNOWN ||
		    (other.kind == KEY_NUMBER && other.number > key.number))
			key = other;
	}
	return key;
}

static struct sort_key
key_in_tree(struct query_result *result, const struct tree *tree)
{
	const struct item *item = tree_field_next(&result->sort_field, tree, NULL);
	uint64_t number;

	if (!item)
		return (struct sort_key){ .kind = KEY_UNKNOWN };
	if (tree_field_number(tree, item, &number))
		return (struct sort_key){ .kind = KEY_NUMBER, .number = number };
	text_clear(&result->shown);
	item_format(&result->shown, tree, item);
	return (struct sort_key){
		.kind = KEY_TEXT, .text = arena_string(&result->texts, text_string(&result->shown))
	};
}

static struct sort_key
key_of_row(struct query_result *result, const struct table *table, size_t index)
{
	struct sort_key key = { .kind = KEY_NUMBER, .number = -(long double)index };

	if (result->sort_column >= 0)
		key = key_of_field(result, table);
	else if (result->sort_field.name)
		key = key_in_tree(result, tree_field_tree(&result->sort_field, table, index));
	else if (table->rank)
		key.number = table->rank(table, index);
	key.index = (uint32_t)index;
	return key;
}

/* Numbers go largest first, and text from A to Z. Ties keep the table's order. */
static bool
comes_before(const struct query_result *result, const struct sort_key *a, const struct sort_key *b)
{
	int order = 0;

	if (a->kind != b->kind)
		return a->kind < b->kind;
	if (a->kind == KEY_NUMBER)
		order = COMPARE(b->number, a->number);
	if (a->kind == KEY_TEXT)
		order = compare_naturally_in_any_case(a->text, b->text);
	if (a->kind == KEY_TEXT && !order)
		order = COMPARE(a->number, b->number);
	if (!order)
		return a->index < b->index;
	return result->is_reversed ? order > 0 : order < 0;
}

/* A heap sorts in small steps, which qsort() cannot, and the first rows are ready first. */
static void
heap_push(struct query_result *result, struct sort_key key)
{
	size_t at = result->heap.count;

	vec_push(&result->heap, key);

	struct sort_key *keys = result->heap.items;

	while (at && comes_before(result, &key, &keys[(at - 1) / 2])) {
		keys[at] = keys[(at - 1) / 2];
		at = (at - 1) / 2;
	}
	keys[at] = key;
}

static uint32_t
heap_pop(struct query_result *result)
{
	struct sort_key *keys = result->heap.items;
	uint32_t first = keys[0].index;
	size_t count = --result->heap.count, at = 0;
	struct sort_key last = keys[count];

	for (size_t child = 1; child < count; child = 2 * at + 1) {
		if (child + 1 < count && comes_before(result, &keys[child + 1], &keys[child]))
			child++;
		if (!comes_before(result, &keys[child], &last))
			break;
		keys[at] = keys[child];
		at = child;
	}
	keys[at] = last;
	return first;
}

static void
scan_row(struct query_result *result, const struct table *table)
{
	size_t index = result->scanned++;

	if (result->wanted)
		table_row(table, index, &result->row);
	if (!keeps_row(result, table, index))
		return;
	if (result->is_sorted)
		heap_push(result, key_of_row(result, table, index));
	else
		vec_push(&result->rows, (uint32_t)index);
}

static bool
is_finished(const struct query_result *result, const struct table *table)
{
	size_t limit = result->query->limit;

	if (result->is_whole || (limit && result->rows.count == limit))
		return true;
	return result->scanned >= table->row_count && !result->heap.count;
}

bool
query_result_advance(struct query_result *result, const struct table *table,
		     struct time_slice slice)
{
	for (size_t steps = 1; !is_finished(result, table); steps++) {
		if (result->scanned < table->row_count)
			scan_row(result, table);
		else
			vec_push(&result->rows, heap_pop(result));
		if (steps % ROWS_BETWEEN_LOOKS_AT_CLOCK == 0 && slice_is_over(slice))
			return false;
	}
	vec_free(&result->heap);
	arena_free(&result->texts);
	return true;
}

bool
query_result_check(const struct query_result *result, struct error *err)
{
	vec_each (condition, &result->conditions)
		if (!row_condition_check(condition, err))
			return false;
	return true;
}

void
query_result_free(struct query_result *result)
{
	vec_free(&result->rows);
	vec_free(&result->conditions);
	vec_free(&result->heap);
	arena_free(&result->texts);
	row_free(&result->row);
	text_free(&result->shown);
	*result = (struct query_result){ 0 };
}
