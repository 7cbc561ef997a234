/* ibdiagnet's database: sections of CSV between START_ and END_ lines, each with its headings. */
#include "store/import/ibdiagnet/db_csv.h"

#include <string.h>
#include <strings.h>

#include "base/parse.h"
#include "mad/bits.h"

static const struct db_section *const section_lists[] = {
	db_fabric_sections,
	db_device_sections,
	db_diagnosis_sections,
};

struct reader {
	struct db_row row;
	char separator;
	const struct field *fields[MOST_DB_LAYOUTS][MOST_CSV_COLUMNS]; /* by column, or NULL */
};

/* A spreadsheet pads the line with separators, and may quote it. */
static bool
is_marker(const char *line, const char *prefix, const char *name)
{
	if (*line == '"')
		line++;
	if (strncmp(line, prefix, strlen(prefix)))
		return false;
	line += strlen(prefix);
	return !name ||
	       (strcspn(line, "\",; \t") == strlen(name) && !strncmp(line, name, strlen(name)));
}

static bool
is_db_csv_line(const char *line)
{
	return is_marker(line, "START_", "NODES");
}

static bool
is_blank(const char *cell)
{
	return !*cell || !strcasecmp(cell, "N/A") || !strcasecmp(cell, "NA");
}

static int
find_column(const struct db_row *row, const char *heading)
{
	return csv_find_column(&row->headings, heading, 0);
}

const char *
db_text(const struct db_row *row, const char *heading)
{
	int column = find_column(row, heading);
	const char *cell = csv_cell(&row->values, column);

	return column < 0 || !strcmp(cell, "N/A") ? NULL : cell;
}

static bool
read_number(struct db_row *row, int column, uint64_t most, uint64_t *number)
{
	const char *cell = csv_cell(&row->values, column);

	/* These are what ibdiagnet writes for a counter that it could not read. */
	if (is_blank(cell) || !strcmp(cell, "-1") || !strcmp(cell, "ERR") ||
	    !strcasecmp(cell, "0xfffffffffffffffe"))
		return false;
	if (parse_number(cell, most, number))
		return true;
	import_complain(row->import, row->import->line_number, "%.40s cannot be \"%.40s\"",
			row->headings.cells[column], cell);
	return false;
}

bool
db_number(struct db_row *row, const char *heading, uint64_t most, uint64_t *number)
{
	return read_number(row, find_column(row, heading), most, number);
}

bool
db_key(struct db_row *row, const char *heading, uint64_t most, uint64_t *number)
{
	const char *cell = db_text(row, heading);

	if (cell && parse_number(cell, most, number))
		return true;
	import_complain(row->import, row->import->line_number,
			"this row is left out: it has no valid %s", heading);
	return false;
}

static void
read_headings(struct reader *reader, const char *line)
{
	struct db_row *row = &reader->row;
	const char *separator = strpbrk(line, CSV_SEPARATORS);

	reader->separator = (char)(separator ? *separator : ',');
	csv_read_row(&row->headings, line, reader->separator);
	memset(reader->fields, 0, sizeof reader->fields);
	for (size_t i = 0; i < MOST_DB_LAYOUTS; i++) {
		const struct db_layout *layout = &reader->row.section->layouts[i];

		for (const struct db_column *column = layout->columns; column && column->heading;
		     column++) {
			int at = find_column(row, column->heading);

			if (at >= 0)
				reader->fields[i][at] = layout_find(
					&layout->attribute->layout,
					column->field ? column->field : column->heading);
		}
	}
}

static void
read_row(struct reader *reader, const char *line)
{
	struct db_row *row = &reader->row;
	size_t count = row->headings.count;

	csv_read_row(&row->values, line, reader->separator);
	if (row->values.count > count || row->values.padded_count < count) {
		import_complain(row->import, row->import->line_number,
				"this row is left out: it has %zu columns, and %s has %zu",
				row->values.count > count ? row->values.count
							  : row->values.padded_count,
				row->section->name, count);
		return;
	}
	memset(row->drafts, 0, sizeof row->drafts);
	for (size_t i = 0; i < MOST_DB_LAYOUTS; i++) {
		for (size_t at = 0; at < count; at++) {
			const struct field *field = reader->fields[i][at];
			uint64_t value;

			if (field && read_number(row, (int)at, all_ones(field->bits), &value))
				draft_set(&row->drafts[i], field->bit, field->bits, value);
		}
	}
	reader->row.section->read(row);
}

static void
read_section(struct reader *reader)
{
	struct import *import = reader->row.import;
	unsigned first_line = import->line_number;
	char *line;

	reader->row.headings.count = 0;
	while ((line = import_line(import)) && !is_marker(line, "START_", NULL)) {
		if (is_marker(line, "END_", reader->row.section->name)) {
			if (reader->row.section->conclude)
				reader->row.section->conclude(import);
			return;
		}
		if (!line[strspn(line, ",; \t\"")] || *line == '#')
			continue;
		if (reader->row.headings.count)
			read_row(reader, line);
		else
			read_headings(reader, line);
	}
	import_partial(import, "its section %s, from line %u, is cut short",
		       reader->row.section->name, first_line);
}

struct start {
	const struct db_section *section;
	size_t offset;
	unsigned line_number; /* 0 if the file lacks the section */
	bool has_end;
};

static void
note_start(struct import *import, struct start *start)
{
	if (start->line_number) {
		import_complain(import, import->line_number,
				"this section is left out: it is the second %s",
				start->section->name);
		return;
	}
	start->offset = import->next;
	start->line_number = import->line_number;
}

static void
import_db_csv(struct import *import)
{
	struct reader reader = { .row.import = import };
	VEC(struct start) starts = { 0 };
	bool has_all_links = false, lacks_index = false;

	for (size_t i = 0; i < COUNT(section_lists); i++)
		for (const struct db_section *section = section_lists[i]; section->name; section++)
			vec_push(&starts, (struct start){ .section = section });
	for (const char *line; (line = import_line(import));) {
		has_all_links |= is_marker(line, "END_", "LINKS");
		if (is_marker(line, "# INDEX_TABLE", NULL))
			lacks_index = true;
		else if (is_marker(line, "START_", "INDEX_TABLE"))
			lacks_index = false;
		if (!is_marker(line, "START_", NULL) && !is_marker(line, "END_", NULL))
			continue;
		vec_each (start, &starts) {
			if (is_marker(line, "START_", start->section->name))
				note_start(import, start);
			start->has_end |= is_marker(line, "END_", start->section->name);
		}
	}
	vec_each (start, &starts) {
		if (!start->line_number)
			continue;
		import_seek(import, start->offset, start->line_number);
		reader.row.section = start->section;
		reader.row.is_cut = !start->has_end;
		read_section(&reader);
	}
	if (!has_all_links && import->fabric->nodes.count > 1)
		import_partial(import, "it ends before its links");
	if (lacks_index)
		import_partial(import, "it ends before the index that its first line announces");
	each_node (node, import->fabric)
		node->partly_listed = import->fabric->partial != NULL;
	vec_free(&starts);
	csv_row_free(&reader.row.headings);
	csv_row_free(&reader.row.values);
}

const struct importer db_csv_importer = {
	.name = ".db_csv",
	.file_names = { "*.db_csv" },
	.claims = is_db_csv_line,
	.read = import_db_csv,
};
