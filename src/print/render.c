#include "print/render.h"

bool
render_report(const struct printer *printer, const struct report *report, struct error *err)
{
	switch (printer->format) {
	case FORMAT_JSON:
		return render_json(printer, report, err);
	case FORMAT_CSV:
		return (report->text_is_csv ? render_text : render_csv)(printer, report, err);
	default:
		return render_text(printer, report, err);
	}
}

void
render_verbatim(FILE *out, const struct section *section)
{
	if (section->write_whole)
		section->write_whole(section->context, out);
	else
		fwrite(text_string(&section->verbatim), 1, section->verbatim.length, out);
}

static bool
is_table_for_people(const struct section *section)
{
	return (section->kind == SECTION_TABLE || section->kind == SECTION_FACTS) &&
	       !section->table.key;
}

bool
render_keeps_anything(enum format format, const struct report *report)
{
	vec_each (section, &report->sections)
		if (format == FORMAT_TEXT ||
		    ((*section)->kind != SECTION_LINE && !is_table_for_people(*section)))
			return true;
	return false;
}

int
render_cell(struct text *out, const struct row *row, size_t column, enum charset charset)
{
	const char *shown = cell_shown(row, column);
	int bars = 0;

	if (row->cells[column].type != CELL_SPARK)
		return escape_text(out, shown, charset);
	for (; shown[bars]; bars++)
		text_add(out, spark_glyph(shown[bars] - '0', charset));
	return bars;
}

size_t
wrap_point(const char *escaped, int columns)
{
	size_t fits = escaped_prefix(escaped, MAX(columns, 2));

	if (!escaped[fits])
		return fits;
	for (size_t at = fits; at > 0; at--)
		if (escaped[at] == ' ')
			return at;
	return fits;
}
