/* The .fdbs of ibdiagnet and OpenSM: unicast tables, with no range and no last line. */
#include <string.h>

#include "store/import/route_text.h"

static bool
scan_heading(const char **at)
{
	scan_literal(at, "osm_ucast_mgr_");
	return scan_literal(at, "dump_ucast_routes: Switch");
}

static bool
is_heading(const char *line)
{
	return scan_heading(&line);
}

/* Every LID up to the top has a row, so one without is unknown. No route leads to LID 0. */
static void
end_table(struct route_text *table)
{
	if (table->node && table->last && !table->routes[0].line_number)
		route_text_add(table, 0, NO_ROUTE, 0);
	route_text_end(table);
}

/* These return NULL, or what is wrong. */
static const char *
read_heading(struct route_text *table, const char *at)
{
	uint64_t guid;

	end_table(table);
	table->last = 0;
	table->passing_over = true;
	if (!scan_hex(&at, &guid))
		return "this table is left out: expected its switch's GUID";
	route_text_start(table, guid);
	table->has_gaps = true;
	return NULL;
}

/* `0x0002 : 001  : 01   : yes` */
static const char *
read_row(struct route_text *table, const char *at)
{
	unsigned lid, port;

	if (!scan_route_lid(&at, &lid) || !scan_literal(&at, ":") || table->passing_over ||
	    lid >= FIRST_MULTICAST_LID)
		return NULL;
	if (!table->node)
		return "this route is left out: no table's heading comes before it";
	if (!scan_route_port(&at, &port))
		return "this route is left out: expected a port number after the LID";
	table->last = MAX(table->last, lid);
	route_text_add(table, lid, port, 0);
	return NULL;
}

static const char *
read_line(struct route_text *table, const char *line)
{
	const char *at = line;
	unsigned private_table;

	if (!strncmp(line, "0x", 2))
		return read_row(table, line);
	if (scan_named(&at, "PLFT_NUM:", UINT8_MAX, &private_table) && private_table &&
	    table->node) {
		table->passing_over = true;
		return "this private table is left out: only a switch's first is read";
	}
	return scan_heading(&line) ? read_heading(table, line) : NULL;
}

static void
add_tables(struct import *import)
{
	struct route_text *table = route_text_new(import);

	for (const char *line; (line = import_line(import));) {
		const char *fault = read_line(table, line);

		if (fault)
			import_complain(import, import->line_number, "%s", fault);
	}
	end_table(table);
	route_text_finish(table);
}

const struct importer fdbs_importer = {
	.name = ".fdbs",
	.gives = "forwarding tables",
	.file_names = { "*.fdbs" },
	.claims = is_heading,
	.add = add_tables,
};
