/* Reports as CSV (RFC 4180): the first table, and any later ones with the same columns. */
#include <string.h>

#include "print/query/excerpt.h"
#include "print/render.h"

static void
write_string(FILE *out, const char *string, struct text *scratch)
{
	char first = string[strspn(string, " ")];

	text_clear(scratch);
	/* A spreadsheet would run these as a formula. */
	if (first && strchr("=+-@", first))
		text_add_char(scratch, '\'');
	escape_text(scratch, string, CHARSET_FILE);
	string = text_string(scratch);

	bool quoted = strpbrk(string, "\",;");

	if (quoted)
		fputc('"', out);
	for (; *string; string++) {
		if (*string == '"')
			fputc('"', out);
		fputc(*string, out);
	}
	if (quoted)
		fputc('"', out);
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
write_line(FILE *out, const struct table *table, const struct row *row, const char *part)
{
	struct text scratch = { 0 };
	size_t order[MOST_COLUMNS], count = order_columns(table, order);

	if (part)
		fputs(part, out);
	for (size_t i = 0; i < count; i++) {
		size_t c = order[i];

		if (i || part)
			fputc(',', out);
		if (!row)
			fputs(table->columns[c].key, out);
		else if (row->cells[c].type == CELL_REAL)
			fputs(cell_value(row, c), out);
		else
			write_string(out, cell_value(row, c), &scratch);
	}
	fputc('\n', out);
	text_free(&scratch);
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
	if (!printer->parts_printed)
		write_line(printer->out, first, NULL, tables > 1 ? "table" : NULL);
	vec_each (section, &report->sections) {
		struct table *table = &(*section)->table;

		if (!belongs_with(*section, first, kind))
			continue;
		do {
			for (size_t i = 0; i < table->row_count; i++) {
				table_row(table, i, &row);
				write_line(printer->out, table, &row,
					   tables > 1 ? table->key : NULL);
			}
		} while (!ferror(printer->out) && excerpt_turn_page(table));
	}
	row_free(&row);
	return true;
}
