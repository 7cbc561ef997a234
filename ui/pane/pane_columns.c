#include "ui/pane/pane_columns.h"

#include <string.h>

#include "print/render.h"
#include "ui/pane/pane_lines.h"
#include "ui/pane/pane_query.h"

enum { ROWS_MEASURED = 100, ROOMY_NAME = 16, LONGEST_NAME = 44, NARROWEST = 5 };

bool
pane_columns_has_gloss(const struct row *row, size_t column)
{
	return row->cells[column].type == CELL_NUMBER &&
	       cell_shown(row, column)[strspn(cell_shown(row, column), "0123456789")] == ' ';
}

static void
measure_row(struct pane *pane, const struct table *table, size_t index, struct widths *widths)
{
	struct text cell = { 0 };

	pane_lines_fill_row(pane, table, index);
	for (size_t c = 0; c < table->column_count; c++) {
		if (!table->columns[c].title)
			continue;
		text_clear(&cell);

		int width = render_cell(&cell, &pane->row, c, theme.charset);

		if (pane->row.cells[c].type != CELL_SPARK && strchr(text_string(&cell), ' '))
			widths->has_spaces |= COLUMN_BIT(c);
		widths->natural[c] =
			MAX(widths->natural[c], MAX(width, (int)strlen(table->columns[c].title)));
		if (table->columns[c].flags & COLUMN_GLOSSED &&
		    pane_columns_has_gloss(&pane->row, c))
			width = (int)strlen(cell_value(&pane->row, c));
		widths->bare[c] =
			MAX(widths->bare[c], MAX(width, (int)strlen(table->columns[c].title)));
	}
	text_free(&cell);
}

/* One space between "183 Gb/s" and "22 Gb/s" would make them one value. */
static int
gap_after(const struct widths *widths, size_t column, int usual)
{
	size_t next = column + 1;

	while (next < widths->count && !widths->fitted[next])
		next++;
	if (next < widths->count && widths->has_spaces & COLUMN_BIT(column) &&
	    widths->has_spaces & COLUMN_BIT(next))
		return COLUMN_GAP;
	return usual;
}

int
pane_columns_gap(const struct widths *widths, size_t column)
{
	return gap_after(widths, column, widths->gap);
}

static int
total_width(const struct widths *widths, int gap)
{
	int total = -gap;

	for (size_t c = 0; c < widths->count; c++)
		if (widths->fitted[c])
			total += widths->fitted[c] + gap_after(widths, c, gap);
	return total;
}

/* How much more the names need to be whole. */
static int
lacking_for_names(const struct table *table, const struct widths *widths)
{
	int lacking = 0;

	for (size_t c = 0; c < widths->count; c++)
		if (widths->fitted[c] == ROOMY_NAME && widths->natural[c] <= LONGEST_NAME &&
		    !(table->columns[c].flags & COLUMN_CHART))
			lacking += widths->natural[c] - ROOMY_NAME;
	return lacking;
}

/* The widest column that may still shrink, or NULL. */
static int *
next_to_shrink(const struct table *table, struct widths *widths)
{
	int *widest = NULL;

	for (size_t c = 0; c < widths->count; c++) {
		int *width = &widths->fitted[c];

		if (table->columns[c].flags & COLUMN_SHRINK && *width > NARROWEST &&
		    (!widest || *width > *widest))
			widest = width;
	}
	return widest;
}

/* The narrowest column that has been shrunk, or NULL. */
static int *
next_to_grow(const struct table *table, struct widths *widths)
{
	int *narrowest = NULL;

	for (size_t c = 0; c < widths->count; c++) {
		int *width = &widths->fitted[c];
		bool is_cut = *width && *width < widths->natural[c];

		if (table->columns[c].flags & COLUMN_SHRINK && is_cut &&
		    (!narrowest || *width < *narrowest))
			narrowest = width;
	}
	return narrowest;
}

/* The width at which a name or a sentence can still be read well. */
static int
comfortable_width(int natural, int gist_width)
{
	bool is_sentence = natural > LONGEST_NAME;

	if (is_sentence && gist_width)
		return MIN(natural, gist_width);
	return is_sentence ? natural * 2 / 3 : MIN(natural, ROOMY_NAME);
}

static void
drop_columns(const struct table *table, struct widths *widths, int room, unsigned flag)
{
	for (size_t c = widths->count; c-- > 0 && total_width(widths, COLUMN_GAP) > room;)
		if (table->columns[c].flags & flag && (int)c != widths->sort_column)
			widths->fitted[c] = 0;
}

/* Leaves out the remarks after numbers, in at most `most` columns, from the right. */
static void
drop_glosses(const struct table *table, struct widths *widths, int room, size_t most)
{
	for (size_t c = widths->count; c-- > 0 && most && total_width(widths, 1) > room;) {
		if (!(table->columns[c].flags & COLUMN_GLOSSED))
			continue;
		widths->fitted[c] = MIN(widths->fitted[c], widths->bare[c]);
		most--;
	}
}

/* Names and sentences shrink a little; then extra columns go; then names shrink further. */
static void
fit_columns(const struct table *table, struct widths *widths, int room, int gist_width)
{
	int *width;

	for (size_t c = 0; c < widths->count; c++) {
		widths->fitted[c] = widths->natural[c];
		if (table->columns[c].flags & COLUMN_SHRINK)
			widths->fitted[c] = comfortable_width(widths->natural[c], gist_width);
	}
	drop_columns(table, widths, room, COLUMN_LEAST);
	drop_glosses(table, widths, room - lacking_for_names(table, widths), 1);
	drop_columns(table, widths, room, COLUMN_EXTRA);
	drop_glosses(table, widths, room, SIZE_MAX);
	widths->gap = total_width(widths, COLUMN_GAP) + lacking_for_names(table, widths) > room
			      ? 1
			      : COLUMN_GAP;
	while (total_width(widths, widths->gap) > room && (width = next_to_shrink(table, widths)))
		--*width;
	while (total_width(widths, widths->gap) < room && (width = next_to_grow(table, widths)))
		++*width;
}

void
pane_columns_fit(struct pane *pane, const struct block *block, size_t end, int room)
{
	const struct table *table = &block->section->table;
	struct widths *widths = &pane->widths.items[block->number];

	if (widths->count != table->column_count) {
		*widths = (struct widths){ .count = table->column_count };
		for (size_t index = 0; index < MIN(table->row_count, ROWS_MEASURED); index++)
			measure_row(pane, table, index, widths);
	}
	for (size_t c = 0; c < widths->count; c++)
		if (table->columns[c].flags & COLUMN_PASSING)
			widths->natural[c] = widths->bare[c] = 0;
	for (size_t number = MAX(block->first, pane->top);
	     number < MIN(block->first + block->count, end); number++) {
		measure_row(pane, table, pane_lines_at(pane, number).index, widths);
		for (size_t c = 0; c < widths->count; c++)
			if (pane->row.cells[c].is_name && table->columns[c].title)
				vec_push(&pane->names, arena_string(&pane->name_texts,
								    cell_shown(&pane->row, c)));
	}
	/* Widths outlast an answer, and the next may show fewer of its columns. */
	for (size_t c = 0; c < widths->count; c++)
		if (block->left_out & COLUMN_BIT(c) || !table->columns[c].title)
			widths->natural[c] = 0;
	widths->sort_column = pane_query_sort_column(pane, block);
	fit_columns(table, widths, room, pane->gist_width);
}

const struct column *
pane_columns_title_at(const struct pane *pane, int y, int x)
{
	const struct block *block =
		pane_lines_at(pane, pane->top + (size_t)(y - pane->box.y)).block;

	if (!block || !box_holds(pane->box, y, x) ||
	    (block->kind != BLOCK_TITLES && (block->kind != BLOCK_ROWS || y != pane->box.y)))
		return NULL;

	const struct widths *widths = &pane->widths.items[block->number];

	x -= pane->box.x + MARGIN;
	for (size_t c = 0; c < MIN(widths->count, block->section->table.column_count); c++) {
		if (!widths->fitted[c])
			continue;
		x -= widths->fitted[c] + pane_columns_gap(widths, c);
		if (x < 0)
			return &block->section->table.columns[c];
	}
	return NULL;
}
