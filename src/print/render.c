#include "print/render.h"

#include "print/nagios.h"
#include "print/query/excerpt.h"

static enum audience
audience_of(enum format format)
{
	static const enum audience audiences[] = {
		[FORMAT_TEXT] = FOR_UNFOLDED,
		[FORMAT_JSON] = FOR_JSON,
		[FORMAT_CSV] = FOR_CSV,
		[FORMAT_NAGIOS] = FOR_NAGIOS,
	};

	return audiences[format];
}

static bool
render_excerpt(struct printer *printer, const struct report *excerpt, bool text_is_csv,
	       struct error *err)
{
	if (printer->format == FORMAT_CSV && !text_is_csv)
		return render_csv(printer, excerpt, err);
	if (printer->format == FORMAT_JSON)
		render_json(printer, excerpt);
	else
		render_text(printer, excerpt);
	return true;
}

bool
render_report(struct printer *printer, const struct report *report, struct error *err)
{
	enum audience audience = audience_of(printer->format);
	struct report excerpt = { 0 };

	if (audience == FOR_UNFOLDED && printer->folds &&
	    (!printer->query || table_query_is_empty(printer->query)))
		audience = FOR_SUMMARY;

	bool ok = excerpt_make(&excerpt, report, audience, printer->query, err) &&
		  render_excerpt(printer, &excerpt, report->text_is_csv, err) &&
		  excerpt_check(&excerpt, err);

	printer->parts_printed++;
	excerpt_free(&excerpt);
	return ok;
}

int
render_status(enum format format, const struct report *report)
{
	if (format == FORMAT_NAGIOS)
		return nagios_status(report);
	if (report->found_fault)
		return EXIT_FOUND_FAULT;
	return report->partial ? EXIT_PARTIAL : EXIT_ANSWERED;
}

int
render_failure(struct printer *printer, const struct error *err)
{
	/* To Nagios, the status of a refusal would mean that the fabric is broken. */
	if (printer->format == FORMAT_NAGIOS) {
		nagios_write_failure(printer->out, err->message);
		return NAGIOS_UNKNOWN;
	}
	if (printer->has_open_array)
		render_json(printer, &(struct report){ 0 });
	return err->kind == ERROR_NO_REPLY ? EXIT_PARTIAL : EXIT_REFUSED;
}

int
render_out_of_memory(FILE *out, enum format format)
{
	if (format != FORMAT_NAGIOS)
		return EXIT_REFUSED;
	fprintf(out, "%sout of memory\n", nagios_heading(NAGIOS_UNKNOWN));
	return NAGIOS_UNKNOWN;
}

void
render_verbatim(FILE *out, const struct section *section)
{
	if (section->write_whole)
		section->write_whole(section->context, out);
	else
		fwrite(text_string(&section->verbatim), 1, section->verbatim.length, out);
}

bool
render_keeps_anything(enum format format, const struct report *report)
{
	vec_each (section, &report->sections)
		if (section_is_for(*section, audience_of(format)))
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
