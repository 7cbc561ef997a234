/* The text of iblinkinfo: by node, or with -l, which gives no types, a whole line for each port. */
#include <ctype.h>
#include <string.h>

#include "base/text_map.h"
#include "fabric/port.h"
#include "store/import/diags/link_line.h"
#include "store/import/mailed.h"
#include "store/import/topology_builder.h"

struct reader {
	struct listing listing;
	enum node_type type; /* of the latest heading; 0 if there is none */
	struct slice name;
	struct listed_node *node;    /* an adapter's is not known until its first port */
	VEC(struct slice) far_names; /* by line of the listing */
	struct text_map names;	     /* gives each name and label a number, for keys */
	bool has_bad_line, has_counted_ports;
};

static bool
is_port_line(const char *line)
{
	const char *at = line;

	/* With -l, a mail may wrap the line before its ==(. */
	return isdigit((unsigned char)*line) &&
	       (strstr(line, "==(") || (scan_prefixed_guid(&at, &(uint64_t){ 0 }) &&
					scan_literal(&at, "\"") && strstr(at, "[ ")));
}

static bool
starts_record(const char *line)
{
	const char *at = line;

	if (scan_prefixed_guid(&at, &(uint64_t){ 0 }) && scan_literal(&at, "\""))
		return true;
	return is_port_line(line) || scan_literal(&line, "Switch") || scan_literal(&line, "CA:") ||
	       scan_literal(&line, "Router:");
}

static bool
is_whole(const char *line)
{
	return isdigit((unsigned char)*line) ? link_line_is_whole(line) : line_ends_with(line, ':');
}

/* What follows the name under -l looks like a switch's line. */
static bool
is_status(const char *line, const char *next)
{
	return !strncmp(line, "0x", 2) && !strstr(line, "==(") && strncmp(next, "0x", 2) != 0;
}

static const struct wrapping wrapping = { starts_record, is_whole, is_status };

/* `Switch: 0xGUID NAME:` or `CA: NAME:`. Returns whether it is a heading. */
static bool
read_heading(struct reader *reader, const char *at)
{
	enum node_type type = 0;
	uint64_t guid = 0;

	if (scan_literal(&at, "Switch"))
		type = NODE_SWITCH;
	else if (scan_literal(&at, "CA:"))
		type = NODE_CA;
	else if (scan_literal(&at, "Router:"))
		type = NODE_ROUTER;
	else
		return false;
	reader->type = 0;
	reader->node = NULL;
	scan_literal(&at, ":");
	if (type == NODE_SWITCH && !scan_prefixed_guid(&at, &guid))
		return true;

	struct slice name = slice_trimmed((struct slice){ at, strlen(at) });

	/* One without its colon was cut. */
	if (!name.length || name.start[--name.length] != ':')
		return true;
	reader->type = type;
	reader->name = listing_keep(&reader->listing, slice_trimmed(name), SMP_DATA_SIZE);
	if (guid)
		reader->node = listing_node(&reader->listing, guid);
	return true;
}

/* With -l a quoted name stands before the LID, and may itself hold quotes. */
static bool
scan_own_name(const char **at, struct slice *name)
{
	scan_spaces(at);

	const char *middle = **at == '"' ? strstr(*at, "==(") : NULL;
	const char *end = middle ? memrchr(*at + 1, '"', (size_t)(middle - *at - 1)) : NULL;

	if (!end)
		return false;
	*name = slice_trimmed((struct slice){ *at + 1, (size_t)(end - *at - 1) });
	*at = end + 1;
	return true;
}

static bool
place_under_heading(struct reader *reader, struct listed_end *end)
{
	/* Only an adapter's lines start with a GUID. */
	if (!reader->type || (reader->type == NODE_SWITCH) == (end->guid != 0))
		return false;
	if (!reader->node) {
		listing_place(&reader->listing, end, reader->name);
		reader->node = end->node;
	}
	end->node = reader->node;
	end->node->type = reader->type;
	listing_describe(&reader->listing, end->node, reader->name);
	return true;
}

/* A node's ports are listed in order, which numbers those that have only a label. */
static bool
number_by_place(struct reader *reader, struct listed_end *end)
{
	const struct listing *listing = &reader->listing;
	const struct listed_end *last =
		listing->lines.count ? &vec_last(&listing->lines)->near : NULL;

	end->port = last && last->node == end->node ? last->port + 1 : 1;
	if (!reader->has_counted_ports)
		import_complain(listing->import, listing->import->line_number,
				"ports with a label such as this are numbered by their place in "
				"the list, which is right only if no line was removed");
	reader->has_counted_ports = true;
	return end->port <= MOST_PORTS;
}

/* Returns NULL, or what is wrong. */
static const char *
read_port(struct reader *reader, const char *at)
{
	struct listing *listing = &reader->listing;
	struct link_line link;
	struct slice name;
	uint64_t guid = 0;
	bool stands_alone = scan_prefixed_guid(&at, &guid) && scan_own_name(&at, &name);
	const char *fault = link_line_read(at, &link);

	if (fault)
		return fault;
	link.port.near.guid = guid;
	if (stands_alone)
		listing_place(listing, &link.port.near, name);
	else if (!place_under_heading(reader, &link.port.near))
		return "this port is left out: no heading of its node comes before it";
	if (!link.port.near.port && !number_by_place(reader, &link.port.near))
		return "this port is left out: its node has too many";
	link.port.near.node->is_described = true;
	if (link.port.far.guid)
		listing_place(listing, &link.port.far, link.far_name);
	listing_add_port(listing, link.port);
	vec_push(&reader->far_names, listing_keep(listing, link.far_name, SMP_DATA_SIZE));
	if (link.has_unknown_words)
		import_complain(listing->import, listing->import->line_number,
				"the port is kept, but its rate or state cannot be read");
	return NULL;
}

static uint64_t
name_key(struct reader *reader, struct slice name)
{
	return text_map_id(&reader->names, name.start, name.length);
}

/* A port is known by its LID, or before the SM has given it one, by its node's name. */
static uint64_t
address_key(struct reader *reader, int lid, struct slice name)
{
	return is_unicast_lid(lid) ? (uint64_t)lid : name_key(reader, name);
}

static uint64_t
cable_key(struct reader *reader, const struct listed_end *from, struct slice from_name,
	  const struct listed_end *to, struct slice to_name)
{
	const uint64_t parts[] = { (uint64_t)from->lid, from->port, name_key(reader, from_name),
				   (uint64_t)to->lid,	to->port,   name_key(reader, to_name) };

	return hash_bytes(0, parts, sizeof parts);
}

static uint64_t
label_key(struct reader *reader, const struct listed_end *end, struct slice name)
{
	const uint64_t parts[] = { address_key(reader, end->lid, name),
				   name_key(reader, end->label) };

	return hash_bytes(0, parts, sizeof parts);
}

/* A far end that has only a label takes its number from its own line. */
static void
number_far_ends(struct reader *reader)
{
	struct listing *listing = &reader->listing;
	struct map by_label = { 0 };

	vec_each (line, &listing->lines)
		if (line->near.label.length)
			map_put(&by_label,
				label_key(reader, &line->near, line->near.node->description),
				&line->near);
	for (size_t i = 0; i < listing->lines.count; i++) {
		struct listed_port *line = &listing->lines.items[i];

		if (line->far.port || !line->far.label.length)
			continue;

		const struct listed_end *own = map_get(
			&by_label, label_key(reader, &line->far, reader->far_names.items[i]));

		if (own) {
			line->far.port = own->port;
			continue;
		}
		import_complain(listing->import, line->number,
				"this cable is left out: no line tells which port has the label %s",
				line->far.label.start);
		line->far = LISTED_END;
		reader->has_bad_line = true;
	}
	map_free(&by_label);
}

static struct listed_node several; /* stands for the nodes that share a key */

static void
index_node(struct map *map, uint64_t key, struct listed_node *node)
{
	const struct listed_node *other = map_get(map, key);

	map_put(map, key, other && other != node ? &several : node);
}

static struct listed_node *
add_unlisted(struct listing *listing, int lid, struct slice name)
{
	struct listed_node *node = listing_add_node(listing, 0);

	listing_make_up_guid(listing, node, hash_bytes((uint64_t)lid, name.start, name.length));
	listing_describe(listing, node, name);
	node->guid_is_a_ports = true;
	return node;
}

/* Without -l a far end has no GUID. Where its LID is not enough, the line from there settles it. */
static void
join_far_ends(struct reader *reader)
{
	struct listing *listing = &reader->listing;
	struct map by_address = { 0 }, by_cable = { 0 };

	for (size_t i = 0; i < listing->lines.count; i++) {
		const struct listed_port *line = &listing->lines.items[i];
		struct listed_node *node = line->near.node;

		index_node(&by_address, address_key(reader, line->near.lid, node->description),
			   node);
		index_node(&by_cable,
			   cable_key(reader, &line->near, node->description, &line->far,
				     reader->far_names.items[i]),
			   node);
	}
	for (size_t i = 0; i < listing->lines.count && !listing->import->refused; i++) {
		struct listed_port *line = &listing->lines.items[i];
		struct slice name = reader->far_names.items[i];

		if (line->far.node || !line->far.port)
			continue;

		uint64_t key = address_key(reader, line->far.lid, name);
		struct listed_node *node = map_get(&by_address, key);

		if (!node) {
			node = add_unlisted(listing, line->far.lid, name);
			if (is_unicast_lid(line->far.lid))
				map_put(&by_address, key, node);
		} else if (node == &several) {
			node = map_get(&by_cable, cable_key(reader, &line->far, name, &line->near,
							    line->near.node->description));
		}
		if (node && node != &several) {
			line->far.node = node;
			continue;
		}
		import_complain(listing->import, line->number,
				"this cable is left out: several nodes have its far end's LID and "
				"name; iblinkinfo -l tells them apart");
		reader->has_bad_line = true;
	}
	map_free(&by_address);
	map_free(&by_cable);
}

static void
read_iblinkinfo(struct import *import)
{
	struct reader reader = { .listing.import = import };
	bool is_first = !import->fabric->nodes.count;

	for (const char *line; (line = mailed_line(import, &wrapping));) {
		if (read_heading(&reader, line) || !isdigit((unsigned char)*line) ||
		    !strstr(line, "=="))
			continue;

		const char *fault = read_port(&reader, line);

		if (fault)
			import_complain(import, import->line_number, "%s", fault);
		reader.has_bad_line |= fault != NULL;
	}
	number_far_ends(&reader);
	join_far_ends(&reader);
	/* A heading with nothing under it says too little for a node. */
	vec_keep(node, &reader.listing.nodes, (*node)->description.start);

	const struct listed_node *with_gaps = listing_count_ports(&reader.listing);

	if (is_first && with_gaps)
		import_partial(import, "it lists only some ports of %s",
			       with_gaps->description.start);
	if (is_first && reader.has_bad_line)
		import_partial(import, "some of its lines cannot be used");
	topology_build(&reader.listing);
	vec_free(&reader.far_names);
	text_map_free(&reader.names);
}

const struct importer iblinkinfo_importer = {
	.name = "iblinkinfo",
	.claims = is_port_line,
	.read = read_iblinkinfo,
	.add = read_iblinkinfo,
};
