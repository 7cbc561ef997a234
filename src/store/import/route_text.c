#include "store/import/route_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

struct route_text *
route_text_new(struct import *import)
{
	struct route_text *text = xcalloc(1, sizeof *text);

	text->import = import;
	return text;
}

void
route_text_start(struct route_text *text, uint64_t guid)
{
	struct import *import = text->import;
	const struct port *port = import_find_port(import, guid, -1, 0);

	text->node = port ? port->node : NULL;
	text->passing_over = !port;
	text->has_gaps = false;
	text->heading_line = import->line_number;
	if (!port)
		import_complain(import, import->line_number,
				"this table is left out: the topology has no switch 0x%016" PRIx64,
				guid);
}

/* Of two rows that differ, the one that names the LID's own port is believed, or else neither. */
static void
settle_repeat(struct route_text *text, unsigned lid, struct listed_route row)
{
	struct listed_route *kept = &text->routes[lid];

	text->has_gaps = true;
	if (row.names_owner == kept->names_owner) {
		kept->is_disputed = true;
		import_complain(text->import, row.line_number,
				"the route of LID %u is unknown: line %u gives it another port",
				lid, kept->line_number);
		return;
	}

	struct listed_route wrong = row.names_owner ? *kept : row;

	if (row.names_owner)
		*kept = row;
	import_complain(text->import, wrong.line_number,
			"this route is left out: line %u also has LID %u, and names the port that "
			"owns it",
			kept->line_number, lid);
}

void
route_text_add(struct route_text *text, unsigned lid, unsigned port, uint64_t owner)
{
	const struct port *holder = owner ? fabric_port_by_lid(text->import->fabric, lid) : NULL;
	struct listed_route row = { text->import->line_number, (uint8_t)port,
				    .names_owner = holder && holder->guid == owner };
	struct listed_route *kept = &text->routes[lid];

	if (!kept->line_number)
		*kept = row;
	else if (kept->port != row.port)
		settle_repeat(text, lid, row);
}

static bool
is_known(const struct route_text *text, unsigned lid)
{
	if (lid < text->first || lid > text->last)
		return false;
	if (text->routes[lid].line_number)
		return !text->routes[lid].is_disputed;
	/* ibroute 44 stops short of a top LID that is a multiple of 64. */
	return !text->has_gaps && (text->multicast || lid < text->last || lid % LIDS_PER_BLOCK);
}

/* Returns whether it changes an entry that was known. */
static bool
store_block(struct route_text *text, unsigned first_lid, unsigned position)
{
	const struct attribute *attribute =
		text->multicast ? &multicast_forwarding_table : &linear_forwarding_table;
	unsigned width = attribute->size * 8U / attribute->entries;
	unsigned base = text->multicast ? FIRST_MULTICAST_LID : 0;
	struct query query = { text->node, attribute, 0,
			       position << 28 | (first_lid - base) / attribute->entries };
	const struct record *old = record_find(query);
	struct draft block = { 0 };
	bool any = false, changes = false;

	for (unsigned at = 0, lid = first_lid; at < attribute->entries; at++, lid++) {
		if (!is_known(text, lid))
			continue;

		unsigned entry = text->multicast ? 0 : NO_ROUTE;
		int64_t before = record_field(old, at * width, width);

		if (text->routes[lid].line_number)
			entry = text->multicast ? text->masks[lid - base][position]
						: text->routes[lid].port;
		draft_set(&block, at * width, width, entry);
		changes |= before >= 0 && before != entry;
		any = true;
	}
	if (any)
		import_record(text->import, query, &block);
	return changes;
}

void
route_text_end(struct route_text *text)
{
	unsigned per_block = text->multicast ? MLIDS_PER_BLOCK : LIDS_PER_BLOCK;
	struct node *node = text->node;
	bool changes = false;

	text->passing_over = false;
	if (!node)
		return;

	unsigned positions = text->multicast ? node->port_count / PORTS_PER_POSITION : 0;

	for (unsigned position = 0; position <= positions; position++)
		for (unsigned lid = text->first / per_block * per_block; lid <= text->last;
		     lid += per_block)
			changes |= store_block(text, lid, position);
	if (changes && map_get(&text->tables, (uintptr_t)node))
		import_complain(text->import, text->heading_line,
				"this table replaces an earlier one of %s, with other routes",
				node->name);
	map_put(&text->tables, (uintptr_t)node, node);
	memset(text->routes + text->first, 0,
	       (text->last + 1 - text->first) * sizeof *text->routes);
	text->node = NULL;
}

void
route_text_finish(struct route_text *text)
{
	struct import *import = text->import;

	if (!text->tables.count)
		import_refuse(import, "no forwarding table in %s belongs to a switch of %s",
			      import->name, import->fabric->origin);
	map_free(&text->tables);
	free(text);
}

bool
scan_route_lid(const char **at, unsigned *lid)
{
	uint64_t number;

	if (!scan_literal(at, "0x"))
		return scan_decimal(at, PERMISSIVE_LID, lid);
	if (!scan_hex(at, &number) || number > PERMISSIVE_LID)
		return false;
	*lid = (unsigned)number;
	return true;
}

bool
scan_route_port(const char **at, unsigned *port)
{
	*port = NO_ROUTE;
	if (scan_literal(at, "UNREACHABLE"))
		return true;

	const char *digits = *at;

	/* All the tools print three digits, so fewer at the end of a line were cut. */
	return scan_decimal(at, NO_ROUTE, port) && !isalnum((unsigned char)**at) &&
	       (**at || *at - digits >= 3);
}
