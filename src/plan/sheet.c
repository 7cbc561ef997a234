/* Plans in CSV: the NDT sheet, both forms of the point-to-point sheet, and `export plan`. */
#include <ctype.h>
#include <strings.h>

#include "base/csv.h"
#include "base/parse.h"
#include "plan/readers.h"
#include "plan/spelling.h"

enum role { DEVICE, PORT, RACK, HEIGHT, LOCATION, ROLE_COUNT };
enum { LONGEST_HEADING = 40, LONGEST_PLACE = 60, MOST_HOST_PORTS = 255 };

/* Headings are compared without case, spaces and punctuation. */
static const char *const role_words[ROLE_COUNT] = {
	[DEVICE] = " device devicename name nodename node hostname ",
	[PORT] = " port hcaport deviceport ",
	[RACK] = " rack rackno racknumber devicerack ",
	[HEIGHT] = " u uheight height ru racku rackunit ",
	[LOCATION] = " location devicelocation ",
};
static const char *const side_words[2][4] = { { "start", "a", "source", "src" },
					      { "end", "z", "destination", "dst" } };

struct header {
	int columns[2][ROLE_COUNT], state; /* -1 if absent */
	int adapter_number, adapter_name;  /* of the sheet that names hosts' ports */
	char separator;
};

static bool
has_role(const char *heading, enum role role)
{
	size_t length = strlen(heading);

	for (const char *at = role_words[role]; length && (at = strstr(at, heading)); at++)
		if (at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
}

static void
squeeze(const char *cell, char *heading)
{
	size_t length = 0;

	if (!strncasecmp(cell, "#Fields:", 8))
		cell += 8;
	for (; *cell && length < LONGEST_HEADING; cell++)
		if (isalnum((unsigned char)*cell))
			heading[length++] = (char)tolower((unsigned char)*cell);
	heading[length] = '\0';
}

static void
take_first(int *column, size_t at)
{
	*column = *column < 0 ? (int)at : *column;
}

/* "StartPort" and "Z-Port" say which end they belong to. Of two that do not, the first is A's. */
static void
find_columns(const struct csv_row *row, struct header *header)
{
	int plain[2][ROLE_COUNT];

	memset(plain, -1, sizeof plain);
	memset(header->columns, -1, sizeof header->columns);
	for (size_t at = 0; at < row->count; at++) {
		char heading[LONGEST_HEADING + 1];

		squeeze(row->cells[at], heading);
		for (enum role role = 0; *heading && role < ROLE_COUNT; role++) {
			if (has_role(heading, role))
				take_first(&plain[plain[0][role] >= 0][role], at);
			for (size_t i = 0; i < 2 * COUNT(side_words[0]); i++) {
				const char *word = side_words[i % 2][i / 2];

				if (!strncmp(heading, word, strlen(word)) &&
				    has_role(heading + strlen(word), role))
					take_first(&header->columns[i % 2][role], at);
			}
		}
	}
	for (enum role role = 0; role < ROLE_COUNT; role++) {
		/* A lone rack among the far end's columns could be either end's. */
		if (role > PORT && plain[1][role] < 0 &&
		    plain[0][role] > header->columns[1][DEVICE])
			continue;
		for (size_t side = 0; side < 2; side++)
			if (header->columns[side][role] < 0)
				header->columns[side][role] = plain[side][role];
	}
	header->state = csv_find_column(row, "State", 0);
	header->adapter_name = csv_find_column(row, "hca-name", 0);
	header->adapter_number = csv_find_column(row, "port", 0);
}

static size_t
count_needed(const struct header *header)
{
	size_t count = 0;

	for (size_t i = 0; i < 4; i++)
		count += header->columns[i / 2][i % 2] >= 0;
	return count;
}

static bool
names_adapters(const struct header *header)
{
	return count_needed(header) < 3 && header->adapter_name >= 0 && header->adapter_number >= 0;
}

/* The most of the four needed columns that any separator finds in the row at `at`. */
static size_t
try_header(const char *at, struct csv_row *row, struct header *header)
{
	size_t most = 0;

	for (const char *separator = CSV_SEPARATORS; *separator && most < 4; separator++) {
		struct header tried = { .separator = *separator };

		csv_read_row(row, at, *separator);
		find_columns(row, &tried);

		size_t found = names_adapters(&tried) ? 4 : count_needed(&tried);

		if (found > most) {
			most = found;
			*header = tried;
		}
	}
	return most;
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

struct sheet {
	struct plan_file *file;
	struct header header;
	struct csv_row row;
	unsigned line;
	struct text devices[2], places[2];
};

/* A long sheet may repeat its header, and several that were joined each have their own. */
static bool
takes_new_header(struct sheet *sheet)
{
	struct header header = { .separator = sheet->header.separator };

	find_columns(&sheet->row, &header);
	if (count_needed(&header) == 4)
		sheet->header = header;
	return count_needed(&header) == 4;
}

static void
read_cable(struct sheet *sheet)
{
	const struct csv_row *row = &sheet->row;
	const char *state = csv_cell(row, sheet->header.state);
	struct planned_cable cable = { .line = sheet->line,
				       .may_be_down = csv_same_heading(state, "Disabled") ||
						      csv_same_heading(state, "No-discover") };
	unsigned devices = 0, ports = 0, numbered = 0;
	bool is_short = false;

	for (size_t side = 0; side < 2; side++) {
		const int *columns = sheet->header.columns[side];
		struct plan_end *end = &cable.ends[side];

		end->port = csv_cell(row, columns[PORT]);
		end->device = device_alone(csv_cell(row, columns[DEVICE]), end->port,
					   &sheet->devices[side]);
		end->place = describe_place(row, columns, &sheet->places[side]);
		devices += *end->device != '\0';
		ports += *end->port != '\0';
		numbered += strpbrk(end->port, "0123456789") != NULL;
		is_short |= (size_t)MAX(columns[DEVICE], columns[PORT]) >= row->padded_count;
	}
	/* What is left unsaid here is a heading, a total, a remark or a spare port. */
	if (!numbered && (takes_new_header(sheet) || devices + ports < 4))
		return;
	if (devices == 2 && !is_short)
		plan_file_add(sheet->file, cable);
	else if (is_short && devices)
		plan_file_complain(sheet->file, sheet->line, "it has too few columns");
	else if (ports == 2)
		plan_file_complain(
			sheet->file, sheet->line,
			"it has a port without a device; merged cells must be filled in");
}

static void
read_adapter_name(struct sheet *sheet)
{
	struct plan *plan = sheet->file->plan;
	const char *name = csv_cell(&sheet->row, sheet->header.adapter_name);
	uint64_t number;

	if (*name && parse_number(csv_cell(&sheet->row, sheet->header.adapter_number),
				  MOST_HOST_PORTS, &number))
		map_put(&plan->adapter_names, number, arena_string(&plan->arena, name));
	else if (*name)
		plan_file_complain(sheet->file, sheet->line, "its port is not a number");
}

static void
read_rows(struct sheet *sheet, const char *at)
{
	struct plan_file *file = sheet->file;

	at = csv_read_row(&sheet->row, at, sheet->header.separator);
	while (*at && !file->refused) {
		sheet->line += sheet->row.lines;
		if (at[0] == '#' && at[1] == ' ') {
			at = strchrnul(at, '\n');
			at += *at == '\n';
			sheet->row.lines = 1;
			continue;
		}
		at = csv_read_row(&sheet->row, at, sheet->header.separator);
		if (sheet->row.open_quote && sheet->row.lines > 1) {
			error_set(file->err, ERROR_INPUT, "%s, line %u: a quote is not closed",
				  file->name, sheet->line);
			file->refused = true;
		} else if (names_adapters(&sheet->header)) {
			read_adapter_name(sheet);
		} else if (*csv_cell(&sheet->row, 0) != '#' ||
			   sheet->header.columns[0][DEVICE] > 0) {
			read_cable(sheet);
		} else {
			takes_new_header(sheet);
		}
	}
}

static void
refuse_header(struct plan_file *file, const struct header *header, unsigned line)
{
	static const char *const names[] = { "StartDevice", "StartPort", "EndDevice", "EndPort" };

	for (size_t i = 0; i < COUNT(names); i++)
		if (header->columns[i / 2][i % 2] < 0)
			error_set(file->err, ERROR_INPUT,
				  "%s, line %u: the header has no column %s", file->name, line,
				  names[i]);
	file->refused = true;
}

bool
sheet_read(struct plan_file *file, const char *text)
{
	struct sheet sheet = { file, .line = 1 };
	struct header lacking;
	unsigned lacking_line = 0;
	size_t found = 0;

	for (; *text && (found = try_header(text, &sheet.row, &sheet.header)) < 4; sheet.line++) {
		if (found == 3 && !lacking_line) {
			lacking = sheet.header;
			lacking_line = sheet.line;
		}
		text = strchrnul(text, '\n');
		text += *text == '\n';
	}
	if (found == 4)
		read_rows(&sheet, text);
	else if (lacking_line)
		refuse_header(file, &lacking, lacking_line);
	csv_row_free(&sheet.row);
	for (size_t side = 0; side < 2; side++) {
		text_free(&sheet.devices[side]);
		text_free(&sheet.places[side]);
	}
	return found == 4;
}
