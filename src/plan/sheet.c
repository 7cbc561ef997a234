#include "plan/sheet.h"

#include <ctype.h>
#include <strings.h>

#include "base/parse.h"
#include "plan/sheet_header.h"
#include "plan/spelling.h"

enum { LONGEST_PLACE = 60, MOST_HOST_PORTS = 255, LETTERS = 26 };

struct sheet {
	struct plan_file *file;
	struct sheet_header header;	  /* the tables that rows are read by */
	struct sheet_header tried;	  /* of a row that may be a header */
	int adapter_number, adapter_name; /* the columns of a sheet that names hosts' ports */
	size_t width;			  /* of the header */
	char separator;
	struct text first_heading; /* of a device, by which a repeated header is known */
	struct csv_row row, unquoted;
	unsigned line;
	struct text devices[2], ports[2], places[2], scratch;
};

static bool
has_digit(const char *cell)
{
	return strpbrk(cell, "0123456789");
}

static const char *
next_line(const char *at)
{
	at = strchrnul(at, '\n');
	return *at ? at + 1 : at;
}

static const char *
describe_place(const struct csv_row *row, const int *columns, struct text *out)
{
	const char *rack = csv_cell(row, columns[RACK]), *height = csv_cell(row, columns[HEIGHT]);
	bool says_rack = !*rack || strcasestr(rack, "rack") || strcasestr(rack, "row");

	text_clear(out);
	text_printf(out, "%s%.*s", says_rack ? "" : "rack ", LONGEST_PLACE,
		    *rack ? rack : csv_cell(row, columns[LOCATION]));
	if (*height && strcmp(height, text_string(out))) {
		text_separate(out, ", ");
		text_printf(out, "%s%.*s", isdigit((unsigned char)*height) ? "U" : "",
			    LONGEST_PLACE, height);
	}
	return out->length ? out->data : NULL;
}

/* Hand-made sheets repeat the port in the device: "Server 1 IB Port 1". */
static const char *
device_alone(const char *device, const char *port, struct text *out)
{
	size_t length = strlen(device), tail = strlen(port);
	bool repeats = isalpha((unsigned char)*port) && length > tail + 1 &&
		       device[length - tail - 1] == ' ' &&
		       !strcasecmp(device + length - tail, port);

	text_clear(out);
	text_add_bytes(out, device, repeats ? length - tail - 1 : length);
	return text_string(out);
}

/* A ditto mark says no more than a merged cell does. */
static const char *
filled_cell(const struct csv_row *row, int column)
{
	const char *cell = csv_cell(row, column);

	return strcmp(cell, "\"") ? cell : "";
}

struct filled { /* how many of a cable's two ends have each */
	unsigned devices, ports, numbered_ports, used_ends;
};

static struct filled
count_filled(const struct csv_row *row, const struct sheet_table *table)
{
	struct filled filled = { 0 };

	for (size_t side = 0; side < 2; side++) {
		const char *device = filled_cell(row, table->columns[side][DEVICE]);
		const char *port = csv_cell(row, table->columns[side][PORT]);

		if (*device)
			filled.devices++;
		if (*port)
			filled.ports++;
		if (has_digit(port))
			filled.numbered_ports++;
		if (*device || *port)
			filled.used_ends++;
	}
	return filled;
}

static size_t
count_cables(const struct sheet *sheet, const struct csv_row *row)
{
	size_t count = 0;

	for (size_t i = 0; i < sheet->header.count; i++) {
		struct filled filled = count_filled(row, &sheet->header.tables[i]);

		if (filled.used_ends == 2 && filled.numbered_ports)
			count++;
	}
	return count;
}

static void
read_end(struct sheet *sheet, const struct sheet_table *table, size_t side, struct plan_end *end)
{
	const struct csv_row *row = &sheet->row;
	const int *columns = table->columns[side];
	const char *adapter = csv_cell(row, columns[ADAPTER]);
	struct text *port = &sheet->ports[side];
	int numbers[2];

	end->port = csv_cell(row, columns[PORT]);
	end->device =
		device_alone(csv_cell(row, columns[DEVICE]), end->port, &sheet->devices[side]);
	end->place = describe_place(row, columns, &sheet->places[side]);
	if (table->guids[side] >= 0 && !parse_guid(csv_cell(row, table->guids[side]), &end->guid))
		end->guid = 0;

	bool names_adapter = spelled_as(adapter, "mlx#_#", numbers) ||
			     spelled_as(adapter, "hca-#", numbers) || !strncmp(adapter, "ibp", 3);

	if (names_adapter && !*end->port)
		end->port = adapter;
	if (!(names_adapter || end->guid) || !spelled_as(end->port, "#", numbers))
		return;
	/* Beside an adapter or a GUID, a number is that node's own port, and never a label. */
	text_clear(port);
	if (names_adapter)
		text_printf(port, "%s/", adapter);
	text_printf(port, "P%d", numbers[0]);
	end->port = port->data;
}

/* False if the row has neither a cable nor a damaged one in this table. */
static bool
read_cable(struct sheet *sheet, const struct sheet_table *table)
{
	const struct csv_row *row = &sheet->row;
	const char *state = csv_cell(row, table->state), *fault = NULL;
	struct planned_cable cable = { .line = sheet->line,
				       .may_be_down = csv_same_heading(state, "Disabled") ||
						      csv_same_heading(state, "No-discover") };
	struct filled filled = count_filled(row, table);

	if (table->first == 0 && *csv_cell(row, 0) == '#')
		return false;
	if (!filled.numbered_ports && filled.devices + filled.ports < NEEDED_COLUMNS) {
		if (filled.devices < 2 || !has_digit(csv_cell(row, table->columns[0][DEVICE])))
			return false;
		fault = "it names no port";
	} else if ((size_t)table->last >= row->padded_count && filled.devices) {
		fault = "it has too few columns";
	} else if (filled.used_ends < 2) {
		return false;
	} else if (filled.devices < 2) {
		fault = "it has a port without a device; merged cells must be filled in";
	}
	if (fault) {
		plan_file_complain(sheet->file, sheet->line, fault);
		return true;
	}
	for (size_t side = 0; side < 2; side++)
		read_end(sheet, table, side, &cable.ends[side]);
	plan_file_add(sheet->file, cable);
	return true;
}

static void
complain_of_column(struct sheet *sheet, size_t column, const char *what)
{
	text_clear(&sheet->scratch);
	text_printf(&sheet->scratch, "%s column ", what);
	if (column >= LETTERS)
		text_add_char(&sheet->scratch, (char)('A' + column / LETTERS - 1));
	text_add_char(&sheet->scratch, (char)('A' + column % LETTERS));
	plan_file_complain(sheet->file, sheet->line, sheet->scratch.data);
}

static bool
is_column_read(const struct sheet_header *header, size_t column)
{
	for (size_t i = 0; i < header->count; i++)
		for (size_t side = 0; side < 2; side++)
			for (enum role role = 0; role < ROLE_COUNT; role++)
				if (header->tables[i].columns[side][role] == (int)column)
					return true;
	return false;
}

/* Whether the four cells from `at` are read by no table, and look like name, port, name, port. */
static bool
is_unread_cable(const struct sheet *sheet, size_t at)
{
	const char *const *cells = sheet->row.cells + at;

	if (!isalpha((unsigned char)*cells[0]) || !has_digit(cells[1]) ||
	    !isalpha((unsigned char)*cells[2]) || !has_digit(cells[3]))
		return false;
	if (at >= sheet->width)
		return true;
	for (size_t i = 0; i < NEEDED_COLUMNS; i++)
		if (is_column_read(&sheet->header, at + i))
			return false;

	/* A table's other columns, such as a part number and a length, can look the same. */
	bool stands_apart =
		(!at || !*cells[-1]) && !*csv_cell(&sheet->row, (int)at + NEEDED_COLUMNS);
	bool has_unit = isalpha((unsigned char)cells[1][strlen(cells[1]) - 1]);

	return stands_apart && !has_unit && has_digit(cells[0]) && has_digit(cells[2]);
}

static void
report_cable_without_header(struct sheet *sheet)
{
	for (size_t at = 0; at + NEEDED_COLUMNS <= sheet->row.count; at++) {
		if (is_unread_cable(sheet, at)) {
			complain_of_column(sheet, at, "no header stands above the cable from");
			return;
		}
	}
}

static void
refuse(struct sheet *sheet, const char *why)
{
	error_set(sheet->file->err, ERROR_INPUT, "%s, line %u: %s", sheet->file->name, sheet->line,
		  why);
	sheet->file->refused = true;
}

/* A table goes on beside a new header, unless that has taken its columns. */
static bool
goes_on(const struct sheet *sheet, const struct sheet_table *old)
{
	struct filled filled = count_filled(&sheet->row, old);

	for (size_t i = 0; i < sheet->tried.count; i++)
		if (sheet->tried.tables[i].first <= old->last &&
		    sheet->tried.tables[i].last >= old->first)
			return false;
	return filled.numbered_ports || !filled.used_ends;
}

static void
take_header(struct sheet *sheet)
{
	struct sheet_header *header = &sheet->header;
	const struct sheet_header *tried = &sheet->tried;
	size_t kept = 0;

	for (size_t i = 0; i < header->count; i++) {
		if (goes_on(sheet, &header->tables[i])) {
			header->tables[kept] = header->tables[i];
			read_cable(sheet, &header->tables[kept++]);
		}
	}
	header->count = kept;
	for (size_t i = 0; i < tried->count && header->count < MOST_TABLES; i++)
		header->tables[header->count++] = tried->tables[i];
	sheet->width = kept ? MAX(sheet->width, sheet->row.count) : sheet->row.count;
	text_clear(&sheet->first_heading);
	text_add(&sheet->first_heading, csv_cell(&sheet->row, tried->tables[0].columns[0][DEVICE]));
	/* Its columns might be taken for those of the table beside it. */
	if (tried->has_unread_table)
		refuse(sheet, "one of the tables that stand side by side lacks a column; head "
			      "each with StartDevice, StartPort, EndDevice and EndPort");
	if (sheet->row.count == MOST_CSV_COLUMNS)
		complain_of_column(sheet, MOST_CSV_COLUMNS - 1, "nothing is read beyond");
}

/* A long sheet may repeat its header, and several that were joined each have their own. */
static bool
is_header(struct sheet *sheet)
{
	const struct csv_row *row = &sheet->row;
	size_t words = 0;

	/* Reading headings is slow, and most rows show by their digits that they hold none. */
	for (size_t at = 0; at < row->count; at++) {
		if (!strcmp(row->cells[at], text_string(&sheet->first_heading)))
			words = NEEDED_COLUMNS;
		else if (*row->cells[at] && !has_digit(row->cells[at]))
			words++;
	}
	if (words < NEEDED_COLUMNS)
		return false;
	sheet_header_read(row, &sheet->tried);
	return sheet->tried.count;
}

/* Two quotes that stand for "the same" or for inches make one cell of all that is between them. */
static bool
quotes_hide_cables(struct sheet *sheet, const char *at, const char *end)
{
	size_t cables = 0;

	if (sheet->row.lines == 1 &&
	    (sheet->row.padded_count >= sheet->width || !memchr(at, '"', (size_t)(end - at))))
		return false;
	text_clear(&sheet->scratch);
	for (; at < end; at++)
		text_add_char(&sheet->scratch, *at == '"' ? '\'' : *at);
	for (at = text_string(&sheet->scratch); *at;) {
		at = csv_read_row(&sheet->unquoted, at, sheet->separator);
		cables += count_cables(sheet, &sheet->unquoted);
	}
	return cables > count_cables(sheet, &sheet->row);
}

/* Sheets that were joined may differ in their separators. */
static const char *
read_row(struct sheet *sheet, const char *at)
{
	const char *end = csv_read_row(&sheet->row, at, sheet->separator);

	if (sheet->row.padded_count > 1)
		return end;
	for (const char *other = CSV_SEPARATORS; *other; other++) {
		const char *other_end = csv_read_row(&sheet->row, at, *other);

		if (sheet->row.count >= NEEDED_COLUMNS &&
		    (count_cables(sheet, &sheet->row) || is_header(sheet))) {
			sheet->separator = *other;
			return other_end;
		}
	}
	return csv_read_row(&sheet->row, at, sheet->separator);
}

static void
read_adapter_name(struct sheet *sheet)
{
	struct plan *plan = sheet->file->plan;
	const char *name = csv_cell(&sheet->row, sheet->adapter_name);
	uint64_t number;

	if (*name &&
	    parse_number(csv_cell(&sheet->row, sheet->adapter_number), MOST_HOST_PORTS, &number))
		map_put(&plan->adapter_names, number, arena_string(&plan->arena, name));
	else if (*name)
		plan_file_complain(sheet->file, sheet->line, "its port is not a number");
	else if (sheet->row.count)
		plan_file_pass_over(sheet->file, sheet->line);
}

static void
read_cables(struct sheet *sheet)
{
	size_t complaints = sheet->file->plan->lines_left_out;
	bool is_used = false;

	for (size_t i = 0; i < sheet->header.count; i++)
		if (read_cable(sheet, &sheet->header.tables[i]))
			is_used = true;
	report_cable_without_header(sheet);
	if (!is_used && sheet->row.count && complaints == sheet->file->plan->lines_left_out)
		plan_file_pass_over(sheet->file, sheet->line);
}

static void
read_rows(struct sheet *sheet, const char *at)
{
	while (*at && !sheet->file->refused) {
		sheet->line += sheet->row.lines;
		/* "# 12" is the number of a cable. */
		if (at[0] == '#' && at[1] == ' ' && !isdigit((unsigned char)at[2])) {
			plan_file_pass_over(sheet->file, sheet->line);
			at = next_line(at);
			sheet->row.lines = 1;
			continue;
		}

		const char *start = at;

		at = read_row(sheet, start);
		if (sheet->row.open_quote && sheet->row.lines > 1)
			refuse(sheet, "a quote is not closed");
		else if (quotes_hide_cables(sheet, start, at))
			refuse(sheet, "a stray \" takes the cables after it into one cell; "
				      "remove it, or write out what it stands for");
		else if (!sheet->header.count)
			read_adapter_name(sheet);
		else if (is_header(sheet))
			take_header(sheet);
		else
			read_cables(sheet);
	}
}

/* The most of the needed columns that any separator finds in the row at `at`. */
static size_t
try_header(struct sheet *sheet, const char *at, struct sheet_table *best)
{
	size_t most = 0;

	for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
		csv_read_row(&sheet->row, at, *separator);
		/* Reading headings is slow, and a plan of another form has one cell on each line.
		 */
		if (sheet->row.count < 2)
			continue;
		sheet_header_read(&sheet->row, &sheet->tried);
		sheet->separator = *separator;
		sheet->adapter_name = csv_find_column(&sheet->row, "hca-name", 0);
		sheet->adapter_number = csv_find_column(&sheet->row, "port", 0);

		size_t found = sheet_table_count_needed(&sheet->tried.partial);
		bool names_adapters = found < NEEDED_COLUMNS - 1 && sheet->adapter_name >= 0 &&
				      sheet->adapter_number >= 0;

		if (sheet->tried.count || names_adapters)
			return NEEDED_COLUMNS;
		if (found > most) {
			most = found;
			*best = sheet->tried.partial;
		}
	}
	return most;
}

/* Titles stand there, but so do the rows of a sheet that was sorted with its header. */
static void
report_cables_above_header(struct sheet *sheet, const char *at)
{
	for (unsigned line = 1; line < sheet->line; line++, at = next_line(at)) {
		csv_read_row(&sheet->unquoted, at, sheet->separator);
		if (*at != '#' && count_cables(sheet, &sheet->unquoted))
			plan_file_complain(sheet->file, line, "it stands above the header");
		else if (sheet->unquoted.count >= NEEDED_COLUMNS)
			plan_file_pass_over(sheet->file, line);
	}
}

static void
refuse_header(struct plan_file *file, const struct sheet_table *table, unsigned line)
{
	static const char *const names[] = { "StartDevice", "StartPort", "EndDevice", "EndPort" };

	for (size_t i = 0; i < COUNT(names); i++)
		if (table->columns[i / 2][i % 2] < 0)
			error_set(file->err, ERROR_INPUT,
				  "%s, line %u: the header has no column %s", file->name, line,
				  names[i]);
	file->refused = true;
}

static void
sheet_free(struct sheet *sheet)
{
	csv_row_free(&sheet->row);
	csv_row_free(&sheet->unquoted);
	text_free(&sheet->first_heading);
	text_free(&sheet->scratch);
	for (size_t side = 0; side < 2; side++) {
		text_free(&sheet->devices[side]);
		text_free(&sheet->ports[side]);
		text_free(&sheet->places[side]);
	}
}

bool
sheet_read(struct plan_file *file, const char *text)
{
	struct sheet sheet = { file, .line = 1 };
	struct sheet_table best, lacking;
	unsigned lacking_line = 0;
	const char *at = text;
	size_t found = 0;

	for (; *at; sheet.line++) {
		found = try_header(&sheet, at, &best);
		if (found == NEEDED_COLUMNS)
			break;
		if (found == NEEDED_COLUMNS - 1 && !lacking_line) {
			lacking = best;
			lacking_line = sheet.line;
		}
		at = next_line(at);
	}
	if (found == NEEDED_COLUMNS) {
		if (sheet.tried.count)
			take_header(&sheet);
		report_cables_above_header(&sheet, text);
		read_rows(&sheet, csv_read_row(&sheet.row, at, sheet.separator));
	} else if (lacking_line) {
		refuse_header(file, &lacking, lacking_line);
	}
	sheet_free(&sheet);
	return found == NEEDED_COLUMNS;
}
