/* The text of `ibnetdiscover -p`: a line for each port, with port GUIDs but no node GUIDs. */
#include <ctype.h>
#include <string.h>

#include "store/import/mailed.h"
#include "store/import/topology_builder.h"

struct printed_end {
	enum node_type type;
	struct listed_end end;
	struct slice name;
};

static enum node_type
scan_type(const char **at)
{
	if (scan_literal(at, "SW"))
		return NODE_SWITCH;
	if (scan_literal(at, "CA"))
		return NODE_CA;
	return scan_literal(at, "RT") ? NODE_ROUTER : 0;
}

/* `SW 142 36 0x0008f10500108c9e` */
static bool
scan_listed_end(const char **at, struct printed_end *listed)
{
	unsigned lid;

	*listed = (struct printed_end){ .type = scan_type(at), .end = LISTED_END };
	if (!listed->type || !scan_decimal(at, UINT16_MAX, &lid) ||
	    !scan_decimal(at, MOST_PORTS, &listed->end.port) || !scan_literal(at, "0x"))
		return false;
	listed->end.lid = (int)lid;

	const char *digits = *at;

	return scan_hex(at, &listed->end.guid) && *at - digits == 16 && listed->end.guid &&
	       (listed->end.port || listed->type == NODE_SWITCH);
}

static bool
is_port_list_line(const char *line)
{
	struct printed_end listed;

	return scan_listed_end(&line, &listed);
}

static struct listed_end
place(struct listing *listing, struct printed_end *listed)
{
	listing_place(listing, &listed->end, listed->name);
	if (!listed->end.node->type)
		listed->end.node->type = listed->type;
	return listed->end;
}

/* `( 'NAME' - 'PEER' )` */
static bool
scan_names(const char *at, struct printed_end *near, struct printed_end *far)
{
	static const char between[] = "' - '";
	struct slice both;

	if (!scan_literal(&at, "(") || !scan_name(&at, '\'', &both) || !scan_literal(&at, ")"))
		return false;

	const char *middle = memmem(both.start, both.length, between, strlen(between));

	if (!middle)
		return false;
	near->name = (struct slice){ both.start, (size_t)(middle - both.start) };
	far->name = (struct slice){ middle + strlen(between),
				    both.length - near->name.length - strlen(between) };
	return true;
}

/* Returns NULL, or what is wrong. */
static const char *
read_line(struct listing *listing, const char *at)
{
	struct listed_port line = LISTED_PORT;
	struct printed_end near, far;

	if (!scan_listed_end(&at, &near))
		return "this port is left out: expected a LID, a port number and a GUID";

	bool whole = scan_rate(&at, &line.rate);

	at += strcspn(at, "-'");

	bool linked = scan_literal(&at, "-");

	if (linked && !(scan_listed_end(&at, &far) && far.end.port && near.end.port))
		return "this cable is left out: expected the far end's type, LID, port and GUID";
	/* The rate of a port without a link means nothing. */
	if (linked)
		whole &= scan_names(at, &near, &far);
	else
		whole = scan_name(&at, '\'', &near.name);
	line.near = place(listing, &near);
	if (linked)
		line.far = place(listing, &far);
	line.near.node->is_described = true;
	listing_add_port(listing, line);
	return whole ? NULL : "the port is kept, but the rest of its line cannot be read";
}

static bool
looks_like_port(const char *at)
{
	if (strstr(at, "' - '"))
		return true;
	if (!scan_type(&at))
		return false;
	scan_spaces(&at);
	return isdigit((unsigned char)*at) || strstr(at, " 0x");
}

static bool
is_whole(const char *line)
{
	return line_ends_with(line, strstr(line, " - ") ? ')' : '\'') &&
	       strchr(line, '\'') != strrchr(line, '\'');
}

static const struct wrapping wrapping = { is_port_list_line, is_whole, NULL };

static void
import_port_list(struct import *import)
{
	struct listing listing = { .import = import };

	for (const char *line; (line = mailed_line(import, &wrapping));) {
		const char *fault =
			*line != '#' && looks_like_port(line) ? read_line(&listing, line) : NULL;

		if (fault)
			import_complain(import, import->line_number, "%s", fault);
	}
	listing_count_ports(&listing);
	topology_build(&listing);
}

const struct importer port_list_importer = {
	.name = "ibnetdiscover -p",
	.claims = is_port_list_line,
	.read = import_port_list,
};
