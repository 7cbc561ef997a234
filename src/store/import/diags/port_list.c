/* The text of `ibnetdiscover -p`: a line for each port, with port GUIDs but no node GUIDs. */
#include <ctype.h>
#include <string.h>

#include "store/import/topology_builder.h"

enum { MOST_ADAPTER_PORTS = 4 };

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

static bool
same_slice(struct slice a, struct slice b)
{
	return a.start && b.start && a.length == b.length && !memcmp(a.start, b.start, a.length);
}

/* The ports of one adapter share its description, and their GUIDs count up with their numbers. */
static struct listed_node *
find_sibling(struct topology_builder *builder, const struct printed_end *listed)
{
	for (unsigned port = 1; port <= MOST_ADAPTER_PORTS; port++) {
		uint64_t guid = listed->end.guid - listed->end.port + port;
		struct listed_node *node = map_get(&builder->by_guid, guid);

		if (node && node->type == listed->type && node->guid_base == guid - port &&
		    same_slice(node->description, listed->name))
			return node;
	}
	return NULL;
}

static struct listed_end
place(struct topology_builder *builder, const struct printed_end *listed)
{
	struct listed_end end = listed->end;

	end.node = map_get(&builder->by_guid, end.guid);
	if (!end.node && listed->type != NODE_SWITCH &&
	    (end.node = find_sibling(builder, listed))) {
		map_put(&builder->by_guid, end.guid, end.node);
		end.node->guid = MIN(end.node->guid, end.guid);
	} else if (!end.node) {
		end.node = builder_add_node(builder, end.guid);
		end.node->type = listed->type;
		end.node->guid_is_a_ports = listed->type != NODE_SWITCH;
		end.node->guid_base = end.guid - end.port;
	}
	builder_describe(builder, end.node, listed->name);
	return end;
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
read_line(struct topology_builder *builder, const char *at)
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
	whole = linked ? scan_names(at, &near, &far) && whole : scan_name(&at, '\'', &near.name);
	line.near = place(builder, &near);
	if (linked)
		line.far = place(builder, &far);
	/* Every port of a switch has a line, but only the linked ones of an adapter. */
	if (line.near.node->type == NODE_SWITCH)
		line.near.node->port_count = MAX(line.near.node->port_count, (int)line.near.port);
	builder_add_port(builder, line);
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

static uint64_t
port_key(const struct listed_node *node, unsigned port)
{
	return (uint64_t)(uintptr_t)node << 8 | port;
}

/* A list that was cut or filtered does not tell how many ports a switch has. */
static void
doubt_port_counts(struct topology_builder *builder)
{
	struct map seen = { 0 }; /* by node and port */

	vec_each (line, &builder->lines)
		map_put(&seen, port_key(line->near.node, line->near.port), line);
	vec_each (each, &builder->nodes) {
		struct listed_node *node = *each;

		for (unsigned port = 1; node->port_count >= 0 && port <= node->highest_port; port++)
			if (!map_get(&seen, port_key(node, port)))
				node->port_count = -1;
	}
	map_free(&seen);
}

static void
import_port_list(struct import *import)
{
	struct topology_builder builder = { .import = import };

	for (const char *line; (line = import_line(import));) {
		const char *fault =
			*line != '#' && looks_like_port(line) ? read_line(&builder, line) : NULL;

		if (fault)
			import_complain(import, import->line_number, "%s", fault);
	}
	doubt_port_counts(&builder);
	builder_finish(&builder);
}

const struct importer port_list_importer = {
	.name = "ibnetdiscover -p",
	.claims = is_port_list_line,
	.read = import_port_list,
};
