#include "print/render.h"

bool
render_report(const struct printer *printer, const struct report *report, struct error *err)
{
	switch (printer->format) {
	case FORMAT_JSON:
		return render_json(printer, report, err);
	case FORMAT_CSV:
		return render_csv(printer, report, err);
	default:
		return render_text(printer, report, err);
	}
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
