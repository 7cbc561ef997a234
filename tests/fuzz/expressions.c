/* The parser of --where, and its comparisons on a cell of every kind. */
#include <math.h>

#include "tests/fuzz/fuzzer.h"

static void
fill(const struct table *table, size_t index, struct row *row)
{
	(void)table;
	row_guid(row, index);
	row_string(row, index ? "leaf10" : NULL);
	row_number(row, UINT64_MAX - index);
	row_real(row, index ? 0.5 : NAN);
	row_real(row, 1e11 * (double)index);
	row_real(row, 1.8e9);
	row_string(row, index ? "HDR" : "???");
	row_bool(row, index);
	row_list(row);
	row_list_end(row, 1, (int)index - 1, "gpu1 mlx5_0");
	row_list(row);
	row_list_real(row, index ? -2.5 : NAN);
}

void
fuzz_expression(const uint8_t *data, size_t size)
{
	static const struct column columns[] = {
		{ "a.guid", NULL, 0 },
		{ "a.name", "From", 0 },
		{ "count", "Count", 0 },
		{ "load", "Load", COLUMN_SHARE },
		{ "out_bits_per_second", "Out", COLUMN_BIT_RATE },
		{ "time", "Time", COLUMN_TIME },
		{ "speed", NULL, COLUMN_SPEED },
		{ "known", "Known", 0 },
		{ "ends", NULL, COLUMN_ENDS },
		{ "rx_dbm", NULL, 0 },
	};
	struct table_query query = { .sort = xstrdup(columns[size % COUNT(columns)].key),
				     .reverse = size % 2 };
	struct text printed = { 0 };
	struct printer printer = { text_stream(&printed), (enum format)(size % 3),
				   .query = &query };
	struct report report = { 0 };
	struct error err = { 0 };
	char *text = xstrndup(size ? (const char *)data : "", size);

	report_table(
		&report,
		(struct table){ .key = "rows", COLUMNS(columns), .row_count = 3, .fill = fill });
	if (!expression_parse(&query.where, text, &err) || !render_report(&printer, &report, &err))
		require(err.message[0], "a failure has no reason");
	fclose(printer.out);
	free(text);
	text_free(&printed);
	report_free(&report);
	table_query_free(&query);
}
