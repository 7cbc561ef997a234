/* Reports as plain text. */
#include <string.h>

#include "mad/bits.h"
#include "print/plain_items.h"
#include "print/query/excerpt.h"
#include "print/render.h"

enum { GAP = 2, FLUSH_AT = 1 << 16, NARROWEST_SENTENCE = 30, INDENT = 4 };

struct writer {
	const struct printer *printer;
	struct text out, scratch;
	struct line_cache *lines; /* NULL until a tree is printed */
	int gap;		  /* between the columns of this table */
	column_set breaks;	  /* those that start a further line of each row */
	int last_start;		  /* where the column that is not measured starts */
};

static void
flush(struct writer *w)
{
	fwrite(text_string(&w->out), 1, w->out.length, w->printer->out);
	text_clear(&w->out);
}

static void
end_line(struct writer *w)
{
	size_t length = w->out.length;

	while (length && w->out.data[length - 1] == ' ')
		length--;
	text_truncate(&w->out, length);
	text_add_char(&w->out, '\n');
	if (length >= FLUSH_AT)
		flush(w);
}

static void
put_escaped(struct writer *w, enum tone tone, const char *escaped, size_t length)
{
	static const char *const colors[TONE_COUNT] = {
		[TONE_DIM] = "\033[2m",	     [TONE_HEADING] = "\033[1m",  [TONE_GOOD] = "\033[32m",
		[TONE_WARNING] = "\033[33m", [TONE_ERROR] = "\033[1;31m",
	};
	bool colored = w->printer->color && colors[tone] && length;

	if (colored)
		text_add(&w->out, colors[tone]);
	text_add_bytes(&w->out, escaped, length);
	if (colored)
		text_add(&w->out, "\033[m");
}

static int
put(struct writer *w, enum tone tone, const char *string)
{
	if (!w->printer->color)
		return escape_text(&w->out, string, w->printer->charset);
	text_clear(&w->scratch);

	int columns = escape_text(&w->scratch, string, w->printer->charset);

	put_escaped(w, tone, text_string(&w->scratch), w->scratch.length);
	return columns;
}

static void
put_hanging(struct writer *w, enum tone tone, int indent, int hanging, const char *string)
{
	text_clear(&w->scratch);
	escape_text(&w->scratch, string, w->printer->charset);

	const char *rest = text_string(&w->scratch);

	do {
		size_t length = w->printer->width ? wrap_point(rest, w->printer->width - indent)
						  : strlen(rest);

		text_repeat(&w->out, ' ', indent);
		put_escaped(w, tone, rest, length);
		end_line(w);
		rest += length + strspn(rest + length, " ");
		indent = MIN(hanging, w->printer->width / 2);
	} while (*rest);
}

static void
put_paragraph(struct writer *w, enum tone tone, int indent, const char *string)
{
	put_hanging(w, tone, indent, indent, string);
}

/* Puts the escaped text in w->scratch into its column. */
static void
put_aligned(struct writer *w, const struct column *column, enum tone tone, int spare)
{
	bool right = column->flags & COLUMN_RIGHT;

	text_repeat(&w->out, ' ', right ? spare : 0);
	put_escaped(w, tone, text_string(&w->scratch), w->scratch.length);
	text_repeat(&w->out, ' ', w->gap + (right ? 0 : spare));
}

static int
prepare_cell(struct writer *w, const struct row *row, size_t column)
{
	text_clear(&w->scratch);
	return render_cell(&w->scratch, row, column, w->printer->charset);
}

static void
break_before(struct writer *w, size_t column)
{
	if (!(w->breaks & COLUMN_BIT(column)))
		return;
	end_line(w);
	text_repeat(&w->out, ' ', INDENT);
}

static void
put_titles(struct writer *w, const struct table *table, const int *widths)
{
	for (size_t c = 0; c < table->column_count; c++) {
		const struct column *column = &table->columns[c];

		if (!widths[c])
			continue;
		break_before(w, c);
		text_clear(&w->scratch);
		text_add(&w->scratch, column->title);
		put_aligned(w, column, TONE_HEADING, widths[c] - (int)w->scratch.length);
	}
	end_line(w);
}

/* Nothing stands to the right of the last column, so its cells need not be made twice. */
static column_set
columns_to_measure(const struct table *table)
{
	column_set shown = table_shown_columns(table);

	for (size_t c = table->column_count; c-- > 0;) {
		const struct column *column = &table->columns[c];

		if (!column->title)
			continue;
		if (*column->title && !(column->flags & COLUMN_RIGHT))
			return shown & ~COLUMN_BIT(c);
		break;
	}
	return shown;
}

static void
widen_to_rows(struct writer *w, const struct table *table, int *widths)
{
	column_set measured = columns_to_measure(table);
	struct row row = { .unwanted = ~measured };

	for (size_t i = 0; i < table->row_count; i++) {
		table_row(table, i, &row);
		for (column_set rest = measured; rest; rest &= rest - 1) {
			int c = first_column(rest), width = prepare_cell(w, &row, (size_t)c);

			widths[c] = MAX(widths[c], width);
		}
	}
	row_free(&row);
}

/* A cell that is too wide widens its column from there on. */
static void
put_cell(struct writer *w, const struct column *column, const struct row *row, size_t c, int *width)
{
	if (!*width)
		return;
	/* Most cells can be written in place. */
	if (!w->printer->color && !(column->flags & COLUMN_RIGHT)) {
		int used = render_cell(&w->out, row, c, w->printer->charset);

		*width = MAX(*width, used);
		if (~row->unwanted & ~all_ones((unsigned)c + 1)) /* another column follows */
			text_repeat(&w->out, ' ', w->gap + *width - used);
		return;
	}

	int used = prepare_cell(w, row, c);

	*width = MAX(*width, used);
	put_aligned(w, column, row->cells[c].tone ? row->cells[c].tone : row->tone, *width - used);
}

/* The width of those columns, each with the gap after it. */
static int
width_of(const struct writer *w, column_set columns, const int *widths)
{
	int total = 0;

	for (; columns; columns &= columns - 1)
		if (widths[first_column(columns)])
			total += widths[first_column(columns)] + w->gap;
	return total;
}

/* On a terminal, the last column breaks at its words, or has the next line if it is too narrow. */
static void
put_sentence(struct writer *w, const struct row *row, size_t c)
{
	int start = w->last_start, room = MAX(w->printer->width - start, 0);

	if (prepare_cell(w, row, c) > room && room < NARROWEST_SENTENCE) {
		end_line(w);
		start = INDENT;
		text_repeat(&w->out, ' ', start);
	}
	for (const char *rest = text_string(&w->scratch); *rest;) {
		size_t length = wrap_point(rest, w->printer->width - start);

		put_escaped(w, row->cells[c].tone ? row->cells[c].tone : row->tone, rest, length);
		rest += length + strspn(rest + length, " ");
		if (*rest) {
			end_line(w);
			text_repeat(&w->out, ' ', start);
		}
	}
}

static void
put_rows(struct writer *w, const struct table *table, int *widths)
{
	struct row row = { .unwanted = ~table_shown_columns(table) };
	column_set measured = columns_to_measure(table);
	bool wraps = w->printer->width > NARROWEST_SENTENCE;

	for (size_t i = 0; i < table->row_count; i++) {
		table_row(table, i, &row);
		for (column_set rest = ~row.unwanted; rest; rest &= rest - 1) {
			int c = first_column(rest);

			break_before(w, (size_t)c);
			if (wraps && !(measured & COLUMN_BIT(c)))
				put_sentence(w, &row, (size_t)c);
			else
				put_cell(w, &table->columns[c], &row, (size_t)c, &widths[c]);
		}
		end_line(w);
		if (row.detail.length)
			put_paragraph(w, TONE_DIM, INDENT, row.detail.data);
	}
	row_free(&row);
}

/* Single spaces are harder to read, but less so than rows that the terminal breaks. */
static void
choose_gap(struct writer *w, const struct table *table, const int *widths)
{
	column_set shown = table_shown_columns(table);

	w->gap = GAP;
	if (width_of(w, shown, widths) - w->gap <= w->printer->width)
		return;
	w->gap = 1;
	if (width_of(w, shown, widths) - w->gap > w->printer->width)
		w->gap = GAP;
}

/* A row that is still too wide breaks between columns, where the terminal would cut a number. */
static void
choose_breaks(struct writer *w, const struct table *table, const int *widths)
{
	bool wraps = w->printer->width > NARROWEST_SENTENCE;
	int start = 0;

	w->breaks = 0;
	for (column_set rest = columns_to_measure(table); rest; rest &= rest - 1) {
		int c = first_column(rest);

		if (!widths[c])
			continue;
		if (wraps && start && start + widths[c] > w->printer->width) {
			w->breaks |= COLUMN_BIT(c);
			start = INDENT;
		}
		start += widths[c] + w->gap;
	}
	w->last_start = start;
}

/* Of a table that comes in pages, only the first is measured. */
static void
put_table(struct writer *w, struct table *table)
{
	int widths[MOST_COLUMNS] = { 0 };
	bool titled = false;

	if (table->heading)
		put_paragraph(w, TONE_HEADING, 0, table->heading);
	if (!table->row_count) {
		if (table->empty)
			put_paragraph(w, TONE_PLAIN, 0, table->empty);
		return;
	}
	for (size_t c = 0; c < table->column_count; c++) {
		widths[c] = table->columns[c].title ? (int)strlen(table->columns[c].title) : 0;
		titled |= widths[c] > 0;
	}
	widen_to_rows(w, table, widths);
	choose_gap(w, table, widths);
	choose_breaks(w, table, widths);
	if (titled && !table->is_log)
		put_titles(w, table, widths);
	do
		put_rows(w, table, widths);
	while (!ferror(w->printer->out) && excerpt_turn_page(table));
}

static void
put_facts(struct writer *w, const struct table *table)
{
	struct row row = { 0 };
	int width = 0;

	if (table->heading)
		put_paragraph(w, TONE_HEADING, 0, table->heading);
	table_row(table, 0, &row);
	for (size_t c = 0; c < table->column_count; c++)
		if (table->columns[c].title)
			width = MAX(width, (int)strlen(table->columns[c].title));
	for (size_t c = 0; c < table->column_count; c++) {
		if (!table->columns[c].title || row.cells[c].type == CELL_ABSENT)
			continue;
		text_repeat(&w->out, ' ',
			    width + GAP - put(w, TONE_PLAIN, table->columns[c].title));
		prepare_cell(w, &row, c);
		put_escaped(w, row.cells[c].tone, text_string(&w->scratch), w->scratch.length);
		end_line(w);
	}
	row_free(&row);
}

static void
put_bytes(struct writer *w, const struct tree *tree)
{
	put_paragraph(w, TONE_HEADING, 0, "Bytes");
	for (size_t at = 0; at < tree->size; at++) {
		if (at % 16 == 0)
			text_printf(&w->out, "  %04zx:", at);
		text_add(&w->out, at % 16 == 8 ? "  " : " ");
		text_add_hex(&w->out, tree->bytes[at], 2);
		if (at % 16 == 15 || at + 1 == tree->size)
			end_line(w);
	}
}

static void
put_item(struct writer *w, const struct tree *tree, const struct item *item)
{
	bool heading = item->kind == ITEM_GROUP;
	struct text value = { 0 };

	text_repeat(&w->out, ' ', heading ? 0 : ITEM_INDENT);

	int width = put(w, heading ? TONE_HEADING : TONE_PLAIN, item->name);

	text_repeat(&w->out, ' ', heading ? HEADING_GAP : MAX(ITEM_NAME_WIDTH - width, 0) + 1);
	item_describe(&value, tree, item);
	put(w, heading ? TONE_PLAIN : item->tone, text_string(&value));
	end_line(w);
	text_free(&value);
}

static void
put_tree(struct writer *w, const struct tree *tree)
{
	struct text note_line = { 0 };

	if (tree->summary)
		put_paragraph(w, TONE_HEADING, 0, tree->summary);
	vec_each (note, &tree->notes) {
		text_clear(&note_line);
		text_printf(&note_line, "Note: %s", *note);
		put_paragraph(w, TONE_WARNING, 0, note_line.data);
	}
	text_free(&note_line);
	if (!w->lines)
		w->lines = line_cache_new();
	for (size_t at = 0; at < tree->items.count; at++) {
		if (!w->printer->color)
			at = plain_items_add(&w->out, w->lines, tree, at);
		if (at < tree->items.count)
			put_item(w, tree, &tree->items.items[at]);
	}
}

static void
put_trees(struct writer *w, struct table *table, struct tree_form form)
{
	bool is_first = true;

	if (!table->row_count && table->empty)
		put_paragraph(w, TONE_PLAIN, 0, table->empty);
	do {
		for (size_t i = 0; i < table->row_count; i++) {
			const struct tree *tree = table->tree(table, i);

			if (!is_first)
				end_line(w);
			is_first = false;
			put_tree(w, tree);
			if (form.with_bytes)
				put_bytes(w, tree);
		}
	} while (!ferror(w->printer->out) && excerpt_turn_page(table));
}

void
render_text(const struct printer *printer, const struct report *report)
{
	struct writer w = { .printer = printer };

	if (printer->parts_printed && report->sections.count &&
	    !report->sections.items[0]->table.is_log)
		end_line(&w);
	for (size_t i = 0; i < report->sections.count; i++) {
		struct section *section = report->sections.items[i];

		if (i && report->sections.items[i - 1]->kind != SECTION_LINE)
			end_line(&w);
		switch (section->kind) {
		case SECTION_LINE:
			put_hanging(&w, section->tone, 0, section->hanging, section->line);
			break;
		case SECTION_TABLE:
			put_table(&w, &section->table);
			break;
		case SECTION_FACTS:
			put_facts(&w, &section->table);
			break;
		case SECTION_TREE:
			put_tree(&w, &section->tree);
			break;
		case SECTION_TREES:
			put_trees(&w, &section->table, section->tree_form);
			break;
		case SECTION_VERBATIM:
			flush(&w);
			render_verbatim(printer->out, section);
		}
	}
	flush(&w);
	text_free(&w.out);
	text_free(&w.scratch);
	free(w.lines);
}
