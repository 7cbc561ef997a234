/* ibdiagnet's .net_dump: each switch, with a row for each port. Adapters are only far ends. */
#include <string.h>

#include "base/text_map.h"
#include "store/import/mailed.h"
#include "store/import/topology_builder.h"

enum column {
	LABEL,
	NUMBER,
	STATE,
	PHYSICAL_STATE,
	MTU,
	WIDTH,
	SPEED,
	FAR_GUID,
	FAR_LABEL,
	FAR_LID,
	FAR_NAME,
	COLUMN_COUNT
};

static const char *const headings[COLUMN_COUNT] = {
	"#",
	"IB#",
	"Sta",
	"PhysSta",
	"MTU",
	"LWA",
	"LSA",
	"Neighbor Guid",
	"N#",
	"NLID",
	"Neighbor Description",
};

enum { MOST_CELLS = 32 };

struct reader {
	struct listing listing;
	struct listed_end owner;     /* the switch whose rows these are; its node may be NULL */
	size_t places[COLUMN_COUNT]; /* of the columns among a row's cells */
	bool is_open, has_bad_line;
};

/* `"NAME", Mellanox, 0xGUID, LID 24` */
static bool
scan_heading(const char *at, struct slice *name, struct listed_end *end)
{
	unsigned lid;

	*end = LISTED_END;
	if (!scan_name(&at, '"', name) || !scan_literal(&at, ",") || !(at = strchr(at, ',')) ||
	    !scan_literal(&at, ", 0x") || !scan_hex(&at, &end->guid) || !end->guid ||
	    !scan_named(&at, ", LID", UINT16_MAX, &lid))
		return false;
	end->lid = (int)lid;
	return true;
}

static bool
is_heading(const char *line)
{
	return scan_heading(line, &(struct slice){ 0 }, &(struct listed_end){ 0 });
}

/* The last cell is quoted, and may hold colons. */
static size_t
split(const char *at, struct slice *cells)
{
	for (size_t count = 0;;) {
		scan_spaces(&at);

		size_t length = *at == '"' ? strlen(at) : strcspn(at, ":");

		cells[count++] = slice_trimmed((struct slice){ at, length });
		if (!at[length] || count == MOST_CELLS)
			return count;
		at += length + 1;
	}
}

/* Versions differ in their columns. */
static void
read_headings(struct reader *reader, const char *line)
{
	struct slice cells[MOST_CELLS];
	size_t count = split(line, cells);

	for (size_t at = 0; at < count; at++)
		for (enum column column = 0; column < COLUMN_COUNT; column++)
			if (slice_is(cells[at], headings[column]))
				reader->places[column] = at;
}

static bool
is_number(struct slice cell, unsigned most, unsigned *number)
{
	const char *at = cell.start;

	return cell.length && scan_decimal(&at, most, number) && at == cell.start + cell.length;
}

static struct slice
label_of(struct slice cell)
{
	return slice_is(cell, "N/A") ? (struct slice){ 0 } : cell;
}

static bool
read_far_end(struct listing *listing, const struct slice *cells, struct listed_end *far)
{
	const char *guid_at = cells[FAR_GUID].start, *name_at = cells[FAR_NAME].start;
	struct slice name;
	uint64_t guid;
	unsigned lid;

	if (!scan_hex(&guid_at, &guid) || !guid || !is_number(cells[FAR_LID], UINT16_MAX, &lid) ||
	    !cells[FAR_NAME].length || !scan_name(&name_at, '"', &name))
		return false;
	far->node = listing_node(listing, guid);
	far->lid = (int)lid;
	far->label = cells[FAR_LABEL];
	listing_describe(listing, far->node, name);
	return true;
}

static bool
read_status(const struct slice *cells, struct listed_port *line)
{
	const char *width = cells[WIDTH].start, *speed = cells[SPEED].start;
	unsigned mtu;

	line->state = port_state_named(cells[STATE]);
	line->physical_state = physical_state_named(cells[PHYSICAL_STATE]);
	if (line->state == PORT_DOWN)
		return true;
	if (is_number(cells[MTU], 5, &mtu))
		line->mtu = (int)mtu;
	return scan_width(&width, &line->rate.lanes) &&
	       scan_lane_speed(&speed, &line->rate.speed) && line->state >= 0;
}

/* Returns NULL, or what is wrong. */
static const char *
read_row(struct reader *reader, const char *text)
{
	struct listed_port line = LISTED_PORT;
	struct slice all[MOST_CELLS], cells[COLUMN_COUNT];
	size_t count = split(text, all);
	unsigned number;

	/* Other text around the dump has no port number here. */
	if (count < 3 || !is_number(all[1], MOST_PORTS, &number) || !number ||
	    (!reader->owner.node && count <= reader->places[FAR_LID]))
		return NULL;
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		cells[column] = reader->places[column] < count ? all[reader->places[column]]
							       : (struct slice){ "", 0 };
	line.near = reader->owner;
	line.near.port = number;
	line.near.label = label_of(cells[LABEL]);

	bool whole = read_status(cells, &line);

	if (!line.near.node || count <= reader->places[FAR_LID] ||
	    (cells[FAR_GUID].length && !read_far_end(&reader->listing, cells, &line.far))) {
		reader->has_bad_line = true;
		return line.near.node ? "this port is left out: expected its far end's GUID, LID "
					"and name"
				      : "this port is left out: no switch's line comes before it";
	}
	listing_add_port(&reader->listing, line);
	return whole ? NULL : "the port is kept, but its rate or state cannot be read";
}

static uint64_t
label_key(struct text_map *labels, const struct listed_end *end)
{
	uint64_t id = text_map_id(labels, end->label.start, end->label.length);

	return hash_bytes((uintptr_t)end->node, &id, sizeof id);
}

/* A far end has only its label, which on a switch that switch's own rows explain. */
static void
number_far_ends(struct reader *reader)
{
	struct text_map labels = { 0 };
	struct map by_label = { 0 };

	vec_each (line, &reader->listing.lines)
		map_put(&by_label, label_key(&labels, &line->near), &line->near);
	vec_each (line, &reader->listing.lines) {
		struct listed_end *far = &line->far;
		const struct listed_end *same =
			far->node ? map_get(&by_label, label_key(&labels, far)) : NULL;

		if (same) {
			far->port = same->port;
		} else if (far->node && far->node->type != NODE_SWITCH &&
			   adapter_port_of_label(far->label)) {
			far->port = adapter_port_of_label(far->label);
			far->node->is_described = true;
		} else if (far->node) {
			/* The file ends before that switch, or before that row of it. */
			far->node->type = NODE_SWITCH;
			far->node = NULL;
			reader->has_bad_line = true;
		}
	}
	map_free(&by_label);
	text_map_free(&labels);
}

static const char *
read_line(struct reader *reader, const char *line)
{
	struct listing *listing = &reader->listing;
	const char *rest = line;
	struct slice name;

	if (scan_literal(&rest, "# File created at")) {
		reader->is_open = true;
	} else if (scan_literal(&rest, "# File closed at")) {
		reader->is_open = false;
	} else if (scan_literal(&rest, "# Running timestamp :")) {
		if (!listing->import->fabric->nodes.count)
			listing->import->fabric->taken_us = parse_date_us(rest);
	} else if (scan_literal(&rest, "# : IB#")) {
		read_headings(reader, line);
	} else if (*line == '"') {
		if (!scan_heading(line, &name, &reader->owner))
			return NULL;
		reader->owner.node = listing_node(listing, reader->owner.guid);
		reader->owner.node->type = NODE_SWITCH;
		reader->owner.node->is_described = true;
		reader->owner.guid = 0; /* that was the node's */
		listing_describe(listing, reader->owner.node, name);
	} else if (*line != '#') {
		return read_row(reader, line);
	}
	return NULL;
}

static bool
starts_record(const char *line)
{
	struct slice cells[MOST_CELLS];

	return *line == '#' || is_heading(line) ||
	       (split(line, cells) > 3 && port_state_named(cells[STATE]) >= 0);
}

/* The row of a port that is down ends in empty cells. */
static bool
is_whole(const char *line)
{
	struct slice cells[MOST_CELLS];
	size_t count = split(line, cells);

	if (*line == '#')
		return count < 3 || !slice_is(cells[NUMBER], "IB#") || strstr(line, "Description");
	if (count > STATE && port_state_named(cells[STATE]) == PORT_DOWN)
		return count > COLUMN_COUNT + 1;
	return *line == '"' ||
	       (line_ends_with(line, '"') && strchr(line, '"') != strrchr(line, '"'));
}

static const struct wrapping wrapping = { starts_record, is_whole, NULL };

static void
read_net_dump(struct import *import)
{
	struct reader reader = { .listing.import = import,
				 .places = { 0, 1, 2, 3, 4, 5, 6, 9, 10, 11, 12 } };
	bool is_first = !import->fabric->nodes.count;

	for (const char *line; (line = mailed_line(import, &wrapping));) {
		const char *fault = read_line(&reader, line);

		if (fault)
			import_complain(import, import->line_number, "%s", fault);
	}
	number_far_ends(&reader);
	listing_count_ports(&reader.listing);
	if (is_first && reader.is_open)
		import_partial(import, "it ends before its \"File closed\" line");
	if (is_first && reader.has_bad_line)
		import_partial(import, "it does not tell where some of its cables lead");
	topology_build(&reader.listing);
}

const struct importer net_dump_importer = {
	.name = ".net_dump",
	.file_names = { "*.net_dump" },
	.claims = is_heading,
	.read = read_net_dump,
	.add = read_net_dump,
};
