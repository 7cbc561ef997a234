#include "ui/pane/pane_cursor.h"

#include <string.h>

#include "mad/pma.h"
#include "ui/pane/pane_lines.h"

/* How far a row is looked for when the table cannot tell its ids cheaply. */
enum { FARTHEST_SEARCH = 1500 };
/* What a pane is taken to have before it is first drawn. */
enum { LEAST_HEIGHT = 8 };

static bool
is_selectable(const struct pane *pane, size_t number)
{
	const struct block *block = pane_lines_at(pane, number).block;

	return block && block->selectable;
}

/* The nearest line that can be selected, looking first in the direction of `step`. */
static size_t
nearest_selectable(const struct pane *pane, size_t from, int step)
{
	from = MIN(from, pane->line_count ? pane->line_count - 1 : 0);
	for (int turn = 0; turn < 2; turn++, step = -step)
		for (size_t number = from; number < pane->line_count; number += (size_t)step)
			if (is_selectable(pane, number))
				return number;
	return from;
}

void
pane_cursor_select(struct pane *pane, size_t number)
{
	struct line line = pane_lines_at(pane, number);

	pane->cursor = number;
	pane->pin = PIN_NONE;
	pane->holds = line.block && line.block->kind != BLOCK_TEXT;
	if (pane->holds) {
		pane->held_section = line.block->number;
		pane->held_id = pane_lines_id(pane, line);
	}
}

static bool
is_held(struct pane *pane, const struct block *block, size_t number)
{
	struct line line = pane_lines_at(pane, number);
	const struct table *table = &block->section->table;

	if (line.block != block)
		return false;
	return pane->held_id == (block->kind == BLOCK_ROWS && table->id
					 ? table->id(table, line.index)
					 : pane_lines_id(pane, line));
}

/* In a table whose rows stay, an id is as a rule the row's index, which is quick to find. */
static bool
is_held_by_index(struct pane *pane, const struct block *block)
{
	const struct table *table = &block->section->table;

	return block->kind == BLOCK_ROWS && table->revision && pane->held_id < table->row_count &&
	       pane_lines_id(pane, (struct line){ block, pane->held_id }) == pane->held_id;
}

static void
find_held(struct pane *pane, const struct block *block)
{
	size_t place;

	if (is_held_by_index(pane, block)) {
		if (pane_rows_place(&pane->rows.items[block->number], pane->held_id, &place))
			pane->cursor = block->first + place;
		return;
	}

	size_t from = MIN(MAX(pane->cursor, block->first), block->first + block->count - 1);
	size_t farthest =
		block->section->table.id ? block->count : MIN(block->count, FARTHEST_SEARCH);

	for (size_t distance = 0; distance < farthest; distance++) {
		if (is_held(pane, block, from + distance))
			pane->cursor = from + distance;
		else if (distance <= from && is_held(pane, block, from - distance))
			pane->cursor = from - distance;
		else
			continue;
		return;
	}
}

static bool
is_heading(const struct pane *pane, size_t number)
{
	struct line line = pane_lines_at(pane, number);

	return line.block->kind == BLOCK_ITEMS &&
	       line.block->section->tree.items.items[line.index].kind == ITEM_GROUP;
}

/* The first row or field, if the text above it leaves it in view. */
static size_t
starting_line(const struct pane *pane)
{
	vec_each (block, &pane->blocks) {
		if (block->kind < BLOCK_ROWS || !block->count ||
		    block->first >= (size_t)MAX(pane->box.height, LEAST_HEIGHT))
			continue;

		size_t number = block->first;

		while (number + 1 < block->first + block->count && is_heading(pane, number))
			number++;
		return number;
	}
	return 0;
}

static const struct field *
field_of_line(struct pane *pane, size_t number, bool *is_rate)
{
	struct line line = pane_lines_at(pane, number);

	*is_rate = false;
	if (line.block && line.block->kind == BLOCK_ITEMS) {
		const struct item *item = &line.block->section->tree.items.items[line.index];

		*is_rate = item->is_rate;
		/* The PortInfo page quotes the error counters. */
		return item->field ? item->field : layout_find(&port_counters.layout, item->name);
	}
	if (!line.block || line.block->kind != BLOCK_ROWS)
		return NULL;
	pane_lines_id(pane, line);
	for (size_t c = 0; c < pane->row.count; c++)
		*is_rate |= pane->row.cells[c].is_rate;
	return pane->row.field;
}

/* By name, since a counter has a field in each of two attributes. */
static void
find_sought_field(struct pane *pane)
{
	for (size_t number = 0; number < pane->line_count && pane->pin == PIN_START; number++) {
		bool is_rate;
		const struct field *field = field_of_line(pane, number, &is_rate);

		if (field && !strcmp(field->name, pane->sought_field->name))
			pane_cursor_select(pane, number);
	}
	if (pane->pin != PIN_START)
		pane->sought_field = NULL;
}

void
pane_cursor_settle(struct pane *pane)
{
	if (pane->sought_field)
		find_sought_field(pane);
	if (pane->pin == PIN_START) {
		pane->cursor = starting_line(pane);
		pane->top = 0;
	} else if (pane->pin == PIN_END) {
		pane->cursor = SIZE_MAX;
	} else if (pane->holds) {
		vec_each (block, &pane->blocks)
			if (block->number == pane->held_section && block->kind >= BLOCK_ROWS &&
			    block->count)
				find_held(pane, block);
	}
	/* While a report is being made again it may be empty, and the place is kept for it. */
	if (pane->line_count)
		pane->cursor = nearest_selectable(pane, pane->cursor, 1);
}

struct jump
pane_cursor_subject(struct pane *pane)
{
	struct line line = pane_lines_at(pane, pane->cursor);

	if (!line.block || line.block->kind != BLOCK_ROWS)
		return (struct jump){ 0 };
	pane_lines_id(pane, line);
	return pane->row.subject;
}

struct jump
pane_cursor_jump(struct pane *pane)
{
	struct line line = pane_lines_at(pane, pane->cursor);

	if (!line.block || line.block->kind < BLOCK_ROWS)
		return (struct jump){ 0 };
	pane_lines_id(pane, line);
	return line.block->kind == BLOCK_ITEMS
		       ? line.block->section->tree.items.items[line.index].jump
		       : pane->row.jump;
}

void
pane_cursor_text(struct pane *pane, struct text *out)
{
	struct line line = pane_lines_at(pane, pane->cursor);

	if (line.block && line.block->kind == BLOCK_ITEMS)
		item_format(out, &line.block->section->tree,
			    &line.block->section->tree.items.items[line.index]);
	else if (line.block)
		pane_lines_text(pane, line, "  ", out);
}

const struct field *
pane_cursor_field(struct pane *pane, bool *is_rate)
{
	return field_of_line(pane, pane->cursor, is_rate);
}

bool
pane_cursor_move(struct pane *pane, enum action action)
{
	size_t number = pane->cursor;
	bool upwards = action == ACTION_UP || action == ACTION_PAGE_UP || action == ACTION_LAST;

	if (!scroll_move(action, pane->line_count, pane->box.height, &number))
		return false;
	pane_cursor_select(pane, nearest_selectable(pane, number, upwards ? -1 : 1));
	if (pane->cursor == nearest_selectable(pane, 0, 1))
		pane->top = 0;
	if (action == ACTION_FIRST || action == ACTION_LAST) {
		pane->pin = action == ACTION_FIRST ? PIN_START : PIN_END;
		pane_cursor_settle(pane);
	}
	return true;
}
