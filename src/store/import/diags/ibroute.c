/* Forwarding tables as ibroute, dump_fts and OpenSM's own dump print them. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "fabric/tables.h"
#include "store/import/import.h"

enum {
	FIRST_MARK_COLUMN = 12, /* of port 0 in a multicast row; each port takes two */
	MOST_POSITIONS = MOST_PORTS / PORTS_PER_POSITION + 1,
	MLID_COUNT = PERMISSIVE_LID + 1 - FIRST_MULTICAST_LID,
};

/* One switch's table. A LID within the heading's range has no route unless a row gives one. */
struct reader {
	struct import *import;
	struct node *node; /* NULL outside a table, and in one that is passed over */
	bool passing_over, multicast, damaged;
	unsigned heading_line, first, last, rows;
	size_t tables;
	bool listed[PERMISSIVE_LID + 1];
	uint8_t ports[FIRST_MULTICAST_LID];
	uint16_t masks[MLID_COUNT][MOST_POSITIONS];
};

static bool
is_forwarding_line(const char *line)
{
	return scan_literal(&line, "Unicast lids [") || scan_literal(&line, "Multicast mlids [");
}

static bool
is_known(const struct reader *reader, unsigned lid)
{
	if (lid < reader->first || lid > reader->last)
		return false;
	if (reader->listed[lid])
		return true;
	/* ibroute 44 stops short of a top LID that is a multiple of 64. */
	return !reader->damaged &&
	       (reader->multicast || lid < reader->last || lid % LIDS_PER_BLOCK);
}

static void
store_block(struct reader *reader, unsigned first_lid, unsigned position)
{
	const struct attribute *attribute =
		reader->multicast ? &multicast_forwarding_table : &linear_forwarding_table;
	unsigned width = attribute->size * 8U / attribute->entries;
	unsigned base = reader->multicast ? FIRST_MULTICAST_LID : 0;
	struct draft block = { 0 };
	bool any = false;

	for (unsigned at = 0, lid = first_lid; at < attribute->entries; at++, lid++) {
		bool listed = reader->listed[lid];

		if (!is_known(reader, lid))
			continue;
		any = true;
		if (reader->multicast)
			draft_set(&block, at * width, width,
				  listed ? reader->masks[lid - base][position] : 0);
		else
			draft_set(&block, at * width, width,
				  listed ? reader->ports[lid] : NO_ROUTE);
	}
	if (any)
		import_record(
			reader->import,
			(struct query){ reader->node, attribute, 0,
					position << 28 | (first_lid - base) / attribute->entries },
			&block);
}

static void
end_table(struct reader *reader, bool has_last_line)
{
	unsigned per_block = reader->multicast ? MLIDS_PER_BLOCK : LIDS_PER_BLOCK;

	reader->passing_over = false;
	if (!reader->node)
		return;
	if (!has_last_line) {
		reader->damaged = true;
		import_complain(reader->import, reader->heading_line,
				"this table is cut short, so the routes that it lacks are unknown");
	}

	unsigned positions = reader->multicast ? reader->node->port_count / PORTS_PER_POSITION : 0;

	for (unsigned position = 0; position <= positions; position++)
		for (unsigned lid = reader->first / per_block * per_block; lid <= reader->last;
		     lid += per_block)
			store_block(reader, lid, position);
	memset(reader->listed + reader->first, false, reader->last + 1 - reader->first);
	reader->node = NULL;
}

/* ibroute writes a LID in hex, and OpenSM in decimal. */
static bool
scan_lid(const char **at, unsigned *lid)
{
	uint64_t number;

	if (!scan_literal(at, "0x"))
		return scan_decimal(at, PERMISSIVE_LID, lid);
	if (!scan_hex(at, &number) || number > PERMISSIVE_LID)
		return false;
	*lid = (unsigned)number;
	return true;
}

/* `Unicast lids [0x0-0x91] of switch Lid 142 guid 0x0008f10500108c9e (NAME):` */
static void
read_heading(struct reader *reader, const char *line)
{
	struct import *import = reader->import;
	const char *at = strchr(line, '[') + 1, *guid_at = strstr(at, "guid");
	uint64_t guid;

	end_table(reader, false);
	reader->multicast = *line == 'M';
	reader->passing_over = true;
	reader->damaged = false;
	reader->rows = 0;
	reader->heading_line = import->line_number;
	if (!scan_lid(&at, &reader->first) || !scan_literal(&at, "-") ||
	    !scan_lid(&at, &reader->last) || !guid_at || !scan_literal(&guid_at, "guid") ||
	    !scan_hex(&guid_at, &guid) || reader->first > reader->last ||
	    (reader->multicast ? reader->first < FIRST_MULTICAST_LID
			       : reader->last >= FIRST_MULTICAST_LID)) {
		import_complain(import, import->line_number,
				"this table is left out: expected a range of LIDs and a GUID");
		return;
	}

	struct node *node = fabric_node(import->fabric, guid);
	struct port *port = fabric_port_by_guid(import->fabric, guid);

	node = node || !port ? node : port->node;
	if (!node || !is_switch(node)) {
		import_complain(import, import->line_number,
				"this table is left out: the topology has no switch 0x%016" PRIx64,
				guid);
		return;
	}
	reader->node = node;
	reader->passing_over = false;
	reader->tables++;
}

/* The column of each x tells its port. */
static bool
read_marks(struct reader *reader, const char *line, const char *at, unsigned mlid)
{
	uint16_t *masks = reader->masks[mlid - FIRST_MULTICAST_LID];

	memset(masks, 0, sizeof reader->masks[0]);
	for (; *at; at++) {
		ptrdiff_t column = at - line - FIRST_MARK_COLUMN, port = column / 2;

		if (*at == ' ')
			continue;
		if (*at != 'x' || column < 0 || column % 2 || port > reader->node->port_count)
			return false;
		masks[port / PORTS_PER_POSITION] |= (uint16_t)(1U << port % PORTS_PER_POSITION);
	}
	return true;
}

/* `0x0001 001 : (Channel Adapter portguid ...)`. Returns NULL, or what is wrong. */
static const char *
read_row(struct reader *reader, const char *line)
{
	const char *at = line;
	unsigned lid, port;

	if (!scan_lid(&at, &lid) || lid < reader->first || lid > reader->last)
		return "this route is left out: expected a LID within the table's range";
	if (reader->multicast) {
		if (!read_marks(reader, line, at, lid))
			return "this group is left out: its marks do not stand under the ports";
	} else if (scan_decimal(&at, NO_ROUTE, &port) && !isalnum((unsigned char)*at)) {
		reader->ports[lid] = (uint8_t)port;
	} else if (scan_literal(&at, "UNREACHABLE")) {
		reader->ports[lid] = NO_ROUTE;
	} else {
		return "this route is left out: expected a port number after the LID";
	}
	reader->listed[lid] = true;
	reader->rows++;
	return NULL;
}

/* `134 valid lids dumped`. OpenSM's count, without "valid", is not one of rows. */
static bool
read_last_line(struct reader *reader, const char *at)
{
	unsigned count;

	if (!scan_decimal(&at, UINT32_MAX, &count) || !strstr(at, "lids dumped"))
		return false;
	if (reader->node && !reader->damaged && scan_literal(&at, "valid") &&
	    count > reader->rows) {
		reader->damaged = true;
		import_complain(
			reader->import, reader->import->line_number,
			"the table has %u rows of %u, so the routes that it lacks are unknown",
			reader->rows, count);
	}
	end_table(reader, true);
	return true;
}

static void
read_line(struct reader *reader, const char *line)
{
	bool is_row = !strncmp(line, "0x", 2) || strstr(line, " portguid 0x");

	if (is_forwarding_line(line)) {
		read_heading(reader, line);
		return;
	}
	if (read_last_line(reader, line) || !is_row || reader->passing_over)
		return;

	const char *fault = reader->node
				    ? read_row(reader, line)
				    : "this route is left out: no table's heading comes before it";

	if (fault) {
		reader->damaged = true;
		import_complain(reader->import, reader->import->line_number, "%s", fault);
	}
}

static void
import_forwarding(struct import *import)
{
	struct reader *reader = xcalloc(1, sizeof *reader);

	reader->import = import;
	for (const char *line; (line = import_line(import));)
		read_line(reader, line);
	end_table(reader, false);
	if (!reader->tables && !import->refused) {
		import->refused = true;
		error_set(import->err, ERROR_INPUT,
			  "no forwarding table in %s belongs to a switch of %s", import->name,
			  import->fabric->origin);
	}
	free(reader);
}

const struct importer ibroute_importer = {
	.name = "ibroute",
	.gives = "forwarding tables",
	.file_names = { "opensm-lfts.dump", "*.lfts" },
	.claims = is_forwarding_line,
	.add = import_forwarding,
};
