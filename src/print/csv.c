/* Reports as CSV (RFC 4180): the first table, and any later ones with the same columns. */
#include <string.h>

#include "print/query/excerpt.h"
#include "print/render.h"

struct writer {
	FILE *out;
	struct text line, scratch;
	size_t order[MOST_COLUMNS], column_count;
};

/* Puts all from `start` on in quotes. */
static void
quote(struct writer *w, size_t start)
{
	text_clear(&w->scratch);
	text_add(&w->scratch, w->line.data + start);
	text_truncate(&w->line, start);
	text_add_char(&w->line, '"');
	for (const char *at = w->scratch.data; *at; at++) {
		if (*at == '"')
			text_add_char(&w->line, '"');
		text_add_char(&w->line, *at);
	}
	text_add_char(&w->line, '"');
}

static void
add_string(struct writer *w, const char *string)
{
	size_t start = w->line.length;
	char first = string[strspn(string, " ")];

	/* A spreadsheet would run these as a formula. */
	if (first && strchr("=+-@", first))
		text_add_char(&w->line, '\'');
	escape_text(&w->line, string, CHARSET_FILE);
	if (strpbrk(string, "\",;"))
		quote(w, start);
}

/* The columns with a key. Newer ones come last, so that those which scripts know keep their places.
 */
static size_t
order_columns(const struct table *table, size_t order[MOST_COLUMNS])
{
	size_t count = 0;

	for (size_t c = 0; c < table->column_count; c++)
		if (table->columns[c].key && !(table->columns[c].flags & COLUMN_APPENDED))
			order[count++] = c;
	for (size_t c = 0; c < table->column_count; c++)
		if (table->columns[c].key && table->columns[c].flags & COLUMN_APPENDED)
			order[count++] = c;
	return count;
}

/* Without a row, writes the header. `part` tells several tables apart, or is NULL. */
static void
write_line(struct writer *w, const struct table *table, const struct row *row, const char *part)
{
	text_clear(&w->line);
	if (part)
		text_add(&w->line, part);
	for (size_t i = 0; i < w->column_count; i++) {
		size_t c = w->order[i];

		if (i || part)
			text_add_char(&w->line, ',');
		if (!row)
			text_add(&w->line, table->columns[c].key);
		else if (row->cells[c].type == CELL_REAL || row->cells[c].type == CELL_NUMBER)
			text_add(&w->line, cell_value(row, c));
		else if (*cell_value(row, c))
			add_string(w, cell_value(row, c));
	}
	text_add_char(&w->line, '\n');
	fwrite(w->line.data, 1, w->line.length, w->out);
}

static bool
belongs_with(const struct section *section, const struct table *first, enum section_kind kind)
{
	return section->kind == kind && (!first || section->table.columns == first->columns);
}

bool
render_csv(const struct printer *printer, const struct report *report, struct error *err)
{
	const struct table *first = NULL;
	struct row row = { .is_data = true };
	struct writer w = { .out = printer->out };
	size_t tables = 0;
	enum section_kind kind = SECTION_TABLE;

	/* Facts make a row only where they are the whole answer. */
	if (report->sections.count == 1 && report->sections.items[0]->kind == SECTION_FACTS)
		kind = SECTION_FACTS;
	vec_each (section, &report->sections) {
		if (!belongs_with(*section, first, kind))
			continue;
		if (!first)
			first = &(*section)->table;
		tables++;
	}
	if (!first && printer->parts_printed)
		return true;
	if (!first)
		return fail(err, ERROR_INPUT,
			    "this answer is not a table, so it has no CSV; try --json");
	row.unwanted = ~table_data_columns(first);
	w.column_count = order_columns(first, w.order);
	if (!printer->parts_printed)
		write_line(&w, first, NULL, tables > 1 ? "table" : NULL);
	vec_each (section, &report->sections) {
		struct table *table = &(*section)->table;

		if (!belongs_with(*section, first, kind))
			continue;
		do {
			for (size_t i = 0; i < table->row_count; i++) {
				table_row(table, i, &row);
				write_line(&w, table, &row, tables > 1 ? table->key : NULL);
			}
		} while (!ferror(printer->out) && excerpt_turn_page(table));
	}
	row_free(&row);
	text_free(&w.line);
	text_free(&w.scratch);
	return true;
}
