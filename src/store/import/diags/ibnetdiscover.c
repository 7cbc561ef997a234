/* The text of ibnetdiscover, with --full and -g, and the dialects of ibdiagnet and ibsim. */
#include <ctype.h>
#include <string.h>

#include "base/text_map.h"
#include "fabric/port.h"
#include "store/import/mailed.h"
#include "store/import/topology_builder.h"

/* The key=value lines before a node's own. */
struct preamble {
	int vendor, device;
	uint64_t system_guid, guid, port_guid;
};

#define NO_PREAMBLE ((struct preamble){ .vendor = -1, .device = -1 })

/* ibsim's files may call a node anything, and need not give its GUID. */
struct named {
	struct listed_node *node;
	struct slice id;
	uint64_t key;
};

struct reader {
	struct listing listing;
	VEC(struct named) named;
	struct text_map by_name;
	struct preamble preamble;
	struct listed_node *current; /* whose ports are being listed */
	uint64_t local_guid, local_port_guid;
};

static enum node_type
scan_node_word(const char **at)
{
	if (scan_literal(at, "Switch"))
		return NODE_SWITCH;
	if (scan_literal(at, "Ca") || scan_literal(at, "Hca"))
		return NODE_CA;
	return scan_literal(at, "Rt") ? NODE_ROUTER : 0;
}

static bool
is_topology_line(const char *line)
{
	unsigned ports;

	return scan_node_word(&line) && scan_decimal(&line, UINT16_MAX, &ports) &&
	       scan_literal(&line, "\"");
}

static bool
is_whole_hex(struct slice slice, uint64_t *number)
{
	const char *at = slice.start;

	return scan_hex(&at, number) && at == slice.start + slice.length;
}

/* An ID is "S-", "H-" or "R-" and a GUID, or else a name. */
static struct listed_node *
find_node(struct reader *reader, struct slice id)
{
	static const char letters[] = { [NODE_CA] = 'H', [NODE_SWITCH] = 'S', [NODE_ROUTER] = 'R' };
	bool has_guid_form = id.length == strlen("S-0002c90300000001") && id.start[1] == '-';
	const char *letter = has_guid_form ? memchr(letters, id.start[0], sizeof letters) : NULL;
	uint64_t guid = 0;
	struct listed_node *node;

	if (letter && is_whole_hex((struct slice){ id.start + 2, 16 }, &guid) && guid) {
		node = listing_node(&reader->listing, guid);
		if (!node->type)
			node->type = (enum node_type)(letter - letters);
		return node;
	}

	node = text_map_get(&reader->by_name, id.start, id.length);
	if (node)
		return node;
	node = listing_add_node(&reader->listing, 0);
	text_map_put(&reader->by_name, id.start, id.length, node);

	uint64_t key = text_map_id(&reader->by_name, id.start, id.length);
	vec_push(&reader->named,
		 (struct named){ node, listing_keep(&reader->listing, id, SMP_DATA_SIZE), key });
	return node;
}

static bool
scan_lid(const char **at, struct listed_end *end)
{
	unsigned number;

	if (!scan_named(at, "lid", UINT16_MAX, &number))
		return false;
	end->lid = (int)number;
	if (scan_named(at, "lmc", 7, &number))
		end->lmc = (int)number;
	return true;
}

/* `enhanced port 0 lid 13 lmc 0` */
static bool
read_port0(struct reader *reader, const char *at, uint64_t port_guid)
{
	struct listed_port line = LISTED_PORT;
	bool enhanced = scan_literal(&at, "enhanced port 0");

	if (enhanced || scan_literal(&at, "base port 0"))
		reader->current->enhanced_port0 = enhanced;
	line.near.node = reader->current;
	line.near.guid = port_guid;

	bool whole = scan_lid(&at, &line.near) || scan_end(&at);

	listing_add_port(&reader->listing, line);
	return whole;
}

/* `Switch 41 "S-b8599f0300fc6de4" # "NAME" ...`. These return NULL, or what is wrong. */
static const char *
read_node(struct reader *reader, const char *at)
{
	struct preamble preamble = reader->preamble;
	enum node_type type = scan_node_word(&at);
	struct slice id, description = { 0 };
	unsigned ports;

	reader->current = NULL;
	reader->preamble = NO_PREAMBLE;
	if (!scan_decimal(&at, MOST_PORTS, &ports))
		return "this node's line is left out: expected a number of ports, up to 254";
	if (!scan_enclosed(&at, '"', '"', &id))
		return "this node's line is left out: expected its GUID in quotes";

	struct listed_node *node = find_node(reader, id);
	bool commented = scan_literal(&at, "#");
	bool whole = commented ? scan_name(&at, '"', &description) : scan_end(&at);

	if (node->port_count >= 0) {
		reader->current = node->type == type ? node : NULL;
		return "this node was listed before: the file holds two runs, or two nodes share a "
		       "GUID";
	}
	if (!node->guid && !commented)
		description = id;
	if (description.start)
		node->description.start = NULL;
	listing_describe(&reader->listing, node, description);
	if (!node->guid)
		node->guid = preamble.guid;
	node->type = type;
	node->is_described = true;
	node->port_count = (int)ports;
	reader->current = node;
	/* If lines have been lost, these are another node's. */
	if (preamble.guid && preamble.guid != node->guid)
		preamble = NO_PREAMBLE;
	node->vendor = preamble.vendor;
	node->device = preamble.device;
	node->system_guid = preamble.system_guid;
	if (type == NODE_SWITCH)
		whole &= read_port0(reader, at, preamble.port_guid);
	return whole ? NULL : "the node is kept, but the rest of its line cannot be read";
}

/* `[3]` */
static bool
scan_port_number(const char **at, unsigned *number)
{
	return scan_named(at, "[", MOST_PORTS, number) && scan_literal(at, "]") && *number;
}

/* `[3]`, then any of `[ext 7]`, `(LABEL)` and, unless it is a switch's, `(GUID)`. */
static bool
scan_port(const char **at, struct listed_end *end, bool of_switch)
{
	struct slice inside;

	if (!scan_port_number(at, &end->port))
		return false;
	for (;;) {
		scan_spaces(at);
		if (**at != '[' && **at != '(')
			return true;
		if (scan_enclosed(at, '[', ']', &inside)) {
			end->label = inside;
			continue;
		}
		if (!scan_enclosed(at, '(', ')', &inside))
			return true;
		scan_spaces(at);
		if (of_switch || **at == '(')
			end->label = inside;
		else if (!is_whole_hex(inside, &end->guid))
			return false;
	}
}

/* `lid 28 lmc 0 "PEER" lid 13 4xEDR s=4 w=2 v=4` */
static bool
read_port_comment(struct reader *reader, const char *at, struct listed_port *line)
{
	struct slice name;
	unsigned number;

	scan_lid(&at, &line->near);
	if (scan_name(&at, '"', &name))
		listing_describe(&reader->listing, line->far.node, name);
	scan_lid(&at, &line->far);
	if (scan_end(&at))
		return true;
	if (!scan_rate(&at, &line->rate))
		return false;
	if (scan_named(&at, "s=", 15, &number))
		line->basic_speed = (int)number;
	if (scan_named(&at, "w=", UINT8_MAX, &number) && scan_named(&at, "v=", 15, &number))
		line->vl_cap = (int)number;
	return true;
}

static const char *
read_port(struct reader *reader, const char *at)
{
	struct listed_port line = LISTED_PORT;
	struct slice id;

	if (!(line.near.node = reader->current))
		return "this cable is left out: no node's line comes before it";
	if (!scan_port(&at, &line.near, line.near.node->type == NODE_SWITCH))
		return "this cable is left out: expected a port from [1] to [254]";
	if (!scan_enclosed(&at, '"', '"', &id))
		return "this cable is left out: expected the far node's GUID in quotes";

	const char *far_port = at;

	if (!scan_port_number(&far_port, &(unsigned){ 0 }))
		return "this cable is left out: expected the far node's port, from [1] to [254]";
	line.far.node = find_node(reader, id);

	bool whole = scan_port(&at, &line.far, line.far.node->type == NODE_SWITCH);
	unsigned lanes;

	/* ibsim's way to set a width. */
	if (scan_named(&at, "w=", UINT8_MAX, &lanes) && width_code(lanes))
		line.rate.lanes = (uint8_t)lanes;
	whole = whole &&
		(scan_literal(&at, "#") ? read_port_comment(reader, at, &line) : scan_end(&at));

	listing_add_port(&reader->listing, line);
	return whole ? NULL : "the cable is kept, but the rest of its line cannot be read";
}

enum key { NO_KEY, VENDOR, DEVICE, SYSTEM, GUID };

static enum key
scan_key(const char **at)
{
	if (scan_literal(at, "vendid="))
		return VENDOR;
	if (scan_literal(at, "devid="))
		return DEVICE;
	if (scan_literal(at, "sysimgguid="))
		return SYSTEM;
	if (scan_literal(at, "switchguid=") || scan_literal(at, "caguid=") ||
	    scan_literal(at, "rtguid="))
		return GUID;
	return NO_KEY;
}

/* Returns whether the line has one of the keys. */
static bool
read_key(struct reader *reader, const char *at, const char **fault)
{
	enum { LARGEST_VENDOR_ID = 0xffffff };
	struct preamble *preamble = &reader->preamble;
	enum key key = scan_key(&at);
	uint64_t value;

	if (key == NO_KEY)
		return false;
	reader->current = NULL;
	if (key == VENDOR)
		*preamble = NO_PREAMBLE;
	if (!scan_hex(&at, &value) || isalnum((unsigned char)*at) ||
	    (key == VENDOR && value > LARGEST_VENDOR_ID) || (key == DEVICE && value > UINT16_MAX))
		*fault = "this line is left out: its number cannot be read";
	else if (key == VENDOR)
		preamble->vendor = (int)value;
	else if (key == DEVICE)
		preamble->device = (int)value;
	else if (key == SYSTEM)
		preamble->system_guid = value;
	else
		preamble->guid = value;
	if (key == GUID && scan_literal(&at, "("))
		scan_hex(&at, &preamble->port_guid);
	return true;
}

static void
read_comment(struct reader *reader, const char *at)
{
	struct fabric *fabric = reader->listing.import->fabric;

	if (scan_literal(&at, "Topology file: generated on") ||
	    scan_literal(&at, "Running timestamp :"))
		fabric->taken_us = parse_date_us(at);
	else if (scan_literal(&at, "Initiated from node") && scan_hex(&at, &reader->local_guid) &&
		 scan_literal(&at, "port"))
		scan_hex(&at, &reader->local_port_guid);
}

static const char *
read_line(struct reader *reader, const char *line)
{
	const char *fault = NULL, *rest = line;

	if (scan_literal(&rest, "#")) {
		read_comment(reader, rest);
		return NULL;
	}
	if (scan_literal(&rest, "[")) {
		/* A shell's prompt starts the same way. */
		if (isdigit((unsigned char)*rest) || strstr(rest, "\"["))
			return read_port(reader, line);
	} else if (scan_node_word(&rest)) {
		scan_spaces(&rest);
		if (isdigit((unsigned char)*rest) || *rest == '"')
			return read_node(reader, line);
	}
	if (read_key(reader, line, &fault))
		return fault;
	if (!strncmp(line, "ibwarn:", strlen("ibwarn:")))
		return NULL;
	if (!strstr(line, "\"S-") && !strstr(line, "\"H-") && !strstr(line, "\"R-"))
		return NULL;
	/* If it was a node's line, the ports that follow are not the last node's. */
	if (!strstr(line, "\"["))
		reader->current = NULL;
	return "this line is left out: it names a node, but is neither a node's nor a port's";
}

static struct port *
find_local(const struct reader *reader, const struct fabric *fabric)
{
	struct node *node = fabric_node(fabric, reader->local_guid);
	struct port *port = fabric_port_by_guid(fabric, reader->local_port_guid);

	if (!node)
		return NULL;
	if (is_switch(node) || node->port_count == 1)
		return node_main_port(node);
	return port && port->node == node ? port : NULL;
}

static bool
starts_record(const char *line)
{
	const char *at = line;

	return (scan_named(&at, "[", MOST_PORTS, &(unsigned){ 0 }) && *at == ']') ||
	       is_topology_line(line);
}

static bool
is_own_line(const char *line)
{
	const char *at = line;

	if (scan_port(&at, &(struct listed_end){ 0 }, true))
		return *at == '"';
	return is_topology_line(line) || scan_key(&line) != NO_KEY;
}

/* A cable's line ends in its rate, a switch's in its LMC, and an adapter's in its name. */
static bool
is_whole(const char *line)
{
	const char *at = strchr(line, '#');

	if (!at || !(at = strchr(at, '"')) || !scan_name(&at, '"', &(struct slice){ 0 }))
		return false;
	if (*line == '[')
		return scan_lid(&at, &(struct listed_end){ 0 }) && !scan_end(&at);
	return *line != 'S' || ((at = strstr(at, "lmc")) && strpbrk(at, "01234567"));
}

static const struct wrapping wrapping = { starts_record, is_whole, NULL };

/* Where a file breaks off, "lid 195" may be "lid 1" and FDR10 FDR. A whole one gives both twice. */
static void
drop_doubtful_end(char *line)
{
	char *space = strrchr(line, ' ');
	const char *speed = space ? strchr(space, 'x') : NULL;

	if (speed && !strcmp(speed, "xFDR"))
		*space = '\0';
	else if (space && space - line > 4 && !strncmp(space - 4, " lid", 4))
		space[-4] = '\0';
}

/* With no cable, the file names no other node but the one that it was run from. */
static void
note_cut_before_cables(const struct reader *reader, struct import *import)
{
	struct fabric *fabric = import->fabric;

	if (fabric->link_count || !reader->local_guid || fabric_node(fabric, reader->local_guid))
		return;
	import_partial(import, "it ends before its cables");
	each_node (node, fabric)
		node->partly_listed = true;
}

static void
import_topology(struct import *import)
{
	struct reader reader = { .listing.import = import, .preamble = NO_PREAMBLE };

	for (char *line; (line = mailed_line(import, &wrapping));) {
		if (import->next > import->contents->length)
			drop_doubtful_end(line);

		const char *fault = read_line(&reader, line);

		if (fault)
			import_complain(import, import->line_number, "%s", fault);
	}
	vec_each (named, &reader.named) {
		listing_describe(&reader.listing, named->node, named->id);
		if (!named->node->guid)
			listing_make_up_guid(&reader.listing, named->node, named->key);
	}
	listing_settle(&reader.listing);
	topology_build(&reader.listing);
	note_cut_before_cables(&reader, import);
	vec_free(&reader.named);
	import->fabric->local = find_local(&reader, import->fabric);
	text_map_free(&reader.by_name);
}

const struct importer ibnetdiscover_importer = {
	.name = "ibnetdiscover's text",
	.file_names = { "*.ibnetdiscover" },
	.claims = is_topology_line,
	.owns = is_own_line,
	.read = import_topology,
};
