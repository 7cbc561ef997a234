/* Forwarding tables as ibroute, dump_fts and OpenSM's own dump print them. */
#include <string.h>

#include "store/import/route_text.h"

enum { FIRST_MARK_COLUMN = 12 }; /* of port 0 in a multicast row; each port takes two */

struct reader {
	struct route_text *table;
	unsigned rows;
};

static bool
is_heading(const char *line)
{
	return scan_literal(&line, "Unicast lids [") || scan_literal(&line, "Multicast mlids [");
}

/* Rows come in order, so a table with its top LID is whole, even if an error ended it. */
static void
end_without_count(struct route_text *table)
{
	if (table->node && !table->routes[table->last].line_number) {
		table->has_gaps = true;
		import_complain(table->import, table->heading_line,
				"this table is cut short, so the routes that it lacks are unknown");
	}
	route_text_end(table);
}

/* `Unicast lids [0x0-0x91] of switch Lid 142 guid 0x0008f10500108c9e (NAME):` */
static void
read_heading(struct reader *reader, const char *line)
{
	struct route_text *table = reader->table;
	const char *at = strchr(line, '[') + 1, *guid_at = strstr(at, "guid");
	uint64_t guid;

	end_without_count(table);
	table->multicast = *line == 'M';
	reader->rows = 0;
	bool has_range = scan_route_lid(&at, &table->first) && scan_literal(&at, "-") &&
			 scan_route_lid(&at, &table->last) && table->first <= table->last;
	bool has_guid = guid_at && scan_literal(&guid_at, "guid") && scan_hex(&guid_at, &guid);
	bool fits_its_kind = table->multicast ? table->first >= FIRST_MULTICAST_LID
					      : table->last < FIRST_MULTICAST_LID;

	if (has_range && has_guid && fits_its_kind) {
		route_text_start(table, guid);
		return;
	}
	table->passing_over = true;
	import_complain(table->import, table->import->line_number,
			"this table is left out: expected a range of LIDs and a GUID");
}

/* The column of each x tells its port. */
static bool
read_marks(struct route_text *table, const char *line, const char *at, unsigned mlid)
{
	uint16_t masks[MOST_POSITIONS] = { 0 }, *kept = table->masks[mlid - FIRST_MULTICAST_LID];
	struct listed_route *route = &table->routes[mlid];

	for (; *at; at++) {
		ptrdiff_t column = at - line - FIRST_MARK_COLUMN, port = column / 2;

		if (*at == ' ')
			continue;
		if (*at != 'x' || column < 0 || column % 2 || port > table->node->port_count)
			return false;
		masks[port / PORTS_PER_POSITION] |= (uint16_t)(1U << port % PORTS_PER_POSITION);
	}
	if (route->line_number && memcmp(kept, masks, sizeof masks)) {
		route->is_disputed = true;
		import_complain(table->import, table->import->line_number,
				"the ports of MLID 0x%04x are unknown: line %u gives it others",
				mlid, route->line_number);
	}
	route->line_number = table->import->line_number;
	memcpy(kept, masks, sizeof masks);
	return true;
}

/* `0x0001 001 : (Channel Adapter portguid ...)`. Returns NULL, or what is wrong. */
static const char *
read_row(struct reader *reader, const char *line)
{
	struct route_text *table = reader->table;
	const char *at = line;
	unsigned lid, port;
	uint64_t owner = 0;

	if (!scan_route_lid(&at, &lid) || lid < table->first || lid > table->last)
		return "this route is left out: expected a LID within the table's range";
	if (table->multicast) {
		if (!read_marks(table, line, at, lid))
			return "this group is left out: its marks do not stand under the ports";
	} else if (scan_route_port(&at, &port)) {
		if ((at = strstr(at, "portguid")) && scan_literal(&at, "portguid"))
			scan_hex(&at, &owner);
		route_text_add(table, lid, port, owner);
	} else {
		return "this route is left out: expected a port number after the LID";
	}
	reader->rows++;
	return NULL;
}

/* `134 valid lids dumped`. OpenSM's count, without "valid", is not one of rows. */
static bool
read_last_line(struct reader *reader, const char *at)
{
	struct route_text *table = reader->table;
	unsigned count;

	if (!scan_decimal(&at, UINT32_MAX, &count) || !strstr(at, "lids dumped"))
		return false;
	if (table->node && !table->has_gaps && scan_literal(&at, "valid") && count > reader->rows) {
		table->has_gaps = true;
		import_complain(
			table->import, table->import->line_number,
			"the table has %u rows of %u, so the routes that it lacks are unknown",
			reader->rows, count);
	}
	route_text_end(table);
	return true;
}

/* Other tools in the same log start lines with a GUID, or with a LID and a colon. */
static bool
is_row(const char *line)
{
	const char *at = line;

	if (strncmp(line, "0x", 2))
		return strstr(line, " portguid 0x");
	return scan_word(&at).length < strlen("0x0000000000000000") && !scan_literal(&at, ":");
}

static void
read_line(struct reader *reader, const char *line)
{
	struct route_text *table = reader->table;

	if (is_heading(line)) {
		read_heading(reader, line);
		return;
	}
	if (read_last_line(reader, line) || !is_row(line) || table->passing_over)
		return;

	const char *fault = table->node
				    ? read_row(reader, line)
				    : "this route is left out: no table's heading comes before it";

	if (fault) {
		table->has_gaps = true;
		import_complain(table->import, table->import->line_number, "%s", fault);
	}
}

static void
add_tables(struct import *import)
{
	struct reader reader = { .table = route_text_new(import) };

	for (const char *line; (line = import_line(import));)
		read_line(&reader, line);
	end_without_count(reader.table);
	route_text_finish(reader.table);
}

const struct importer ibroute_importer = {
	.name = "ibroute",
	.gives = "forwarding tables",
	.file_names = { "opensm-lfts.dump", "*.lfts" },
	.claims = is_heading,
	.add = add_tables,
};
