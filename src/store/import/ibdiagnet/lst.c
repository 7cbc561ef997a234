/* The .lst of ibdiagnet and OpenSM: a line for each cable, with both of its ends in full. */
#include <string.h>

#include "store/import/mailed.h"
#include "store/import/topology_builder.h"

struct printed_end {
	enum node_type type;
	uint64_t ports, system_guid, node_guid, port_guid, vendor, device, revision, lid, port;
	struct slice description;
	size_t vendor_digits;
};

struct reader {
	struct listing listing;
	struct map first_ports; /* the number of the first port seen with each GUID */
	bool is_opensms, has_bad_line;
	bool has_opening;		/* before the first cable */
	bool awaits_closing, is_closed; /* since the latest cable */
};

static bool
scan_key(const char **at, const char *key, uint64_t most, uint64_t *value)
{
	return scan_literal(at, key) && scan_hex(at, value) && *value <= most;
}

/* `{ SW-SM Ports:04` */
static bool
scan_start(const char **at, struct printed_end *end)
{
	if (!scan_literal(at, "{"))
		return false;

	struct slice type = scan_word(at);

	if (slice_is(type, "SW"))
		end->type = NODE_SWITCH;
	else if (slice_is(type, "CA"))
		end->type = NODE_CA;
	else if (slice_is(type, "Rt") || slice_is(type, "RTR"))
		end->type = NODE_ROUTER;
	else
		return false;
	scan_literal(at, "-SM");
	return scan_key(at, "Ports:", MOST_PORTS, &end->ports);
}

static bool
is_cable_line(const char *line)
{
	return scan_start(&line, &(struct printed_end){ 0 });
}

/* A description may hold braces. */
static bool
scan_description(const char **at, struct slice *description)
{
	if (!scan_literal(at, "{"))
		return false;
	for (const char *brace = *at; (brace = strchr(brace, '}')); brace++) {
		const char *after = brace + 1;

		if (!scan_literal(&after, "LID:"))
			continue;
		*description = (struct slice){ *at, (size_t)(brace - *at) };
		*at = brace + 1;
		return true;
	}
	return false;
}

static bool
scan_printed_end(const char **at, struct printed_end *end)
{
	if (!scan_start(at, end) || !scan_key(at, "SystemGUID:", UINT64_MAX, &end->system_guid) ||
	    !scan_key(at, "NodeGUID:", UINT64_MAX, &end->node_guid) || !end->node_guid ||
	    !scan_key(at, "PortGUID:", UINT64_MAX, &end->port_guid) || !scan_literal(at, "VenID:"))
		return false;

	const char *digits = *at;

	if (!scan_key(at, "", 0xffffff, &end->vendor))
		return false;
	end->vendor_digits = (size_t)(*at - digits);
	return scan_key(at, "DevID:", UINT32_MAX, &end->device) &&
	       scan_key(at, "Rev:", UINT32_MAX, &end->revision) &&
	       scan_description(at, &end->description) &&
	       scan_key(at, "LID:", UINT16_MAX, &end->lid) &&
	       scan_key(at, "PN:", end->ports, &end->port) && end->port && scan_literal(at, "}");
}

/*
 * Some versions of ibdiagnet call every node a CA. An adapter has few ports, each with a GUID of
 * its own, save XDR's planes.
 */
static bool
is_really_switch(struct reader *reader, const struct printed_end *end, enum speed speed)
{
	if (end->ports > MOST_ADAPTER_PORTS && end->port_guid == end->node_guid)
		return true;
	if (!end->port_guid || (end->ports <= MOST_ADAPTER_PORTS && (!speed || speed == SPEED_XDR)))
		return false;

	uint64_t key = hash_bytes(end->node_guid, &end->port_guid, sizeof end->port_guid);
	const uint64_t *first_port = map_get(&reader->first_ports, key);

	if (!first_port)
		map_put(&reader->first_ports, key,
			arena_copy(&reader->listing.arena, &end->port, sizeof end->port));
	return first_port && *first_port != end->port;
}

static struct listed_end
place(struct reader *reader, const struct printed_end *end, enum speed speed)
{
	struct listing *listing = &reader->listing;
	struct listed_node *node = listing_node(listing, end->node_guid);

	if (!node->is_described) {
		node->is_described = true;
		node->type = end->type;
		node->port_count = (int)end->ports;
		node->system_guid = end->system_guid;
		/* ibdiagnet writes zeroes for a vendor that it does not know. */
		node->vendor = end->vendor ? (int)end->vendor : -1;
		/* OpenSM swaps the far end's 16 bits as if they were 32. */
		node->device = (int)(end->device > UINT16_MAX ? end->device >> 16 : end->device);
		node->revision = (int64_t)end->revision;
		listing_describe(listing, node, end->description);
	}
	if (node->type == NODE_CA && is_really_switch(reader, end, speed))
		node->type = NODE_SWITCH;
	return (struct listed_end){ node, (unsigned)end->port, end->port_guid, (int)end->lid,
				    .lmc = -1 };
}

/* `PHY=4x LOG=ACT SPD=10`. Old files have no SPD. */
static bool
read_status(const char *at, struct listed_port *line)
{
	if (!scan_literal(&at, "PHY=") || !scan_width(&at, &line->rate.lanes) ||
	    !scan_literal(&at, "LOG="))
		return false;
	line->state = port_state_named(scan_word(&at));
	return line->state >= 0 && (scan_end(&at) || (scan_literal(&at, "SPD=") &&
						      scan_lane_speed(&at, &line->rate.speed)));
}

/* Returns NULL, or what is wrong. */
static const char *
read_cable(struct reader *reader, const char *at)
{
	struct listed_port line = LISTED_PORT;
	struct printed_end near, far;

	if (!scan_printed_end(&at, &near) || !scan_printed_end(&at, &far)) {
		reader->has_bad_line = true;
		return "this cable is left out: expected both of its ends, each between braces";
	}

	bool whole = read_status(at, &line);

	/* Only OpenSM prints the two ends differently. */
	reader->is_opensms |= near.vendor_digits != far.vendor_digits;
	line.near = place(reader, &near, line.rate.speed);
	line.far = place(reader, &far, line.rate.speed);
	listing_add_port(&reader->listing, line);
	return whole ? NULL : "the cable is kept, but its rate or state cannot be read";
}

static uint64_t
port_key(const struct listed_node *node, unsigned port)
{
	return (uintptr_t)node << 8 | port;
}

/* OpenSM lists every cable from both ends, so a node that starts no line shows a cut. */
static bool
lacks_lines(const struct listing *listing)
{
	struct map starts = { 0 };
	bool lacks = false;

	vec_each (line, &listing->lines)
		map_put(&starts, port_key(line->near.node, line->near.port), line);
	vec_each (line, &listing->lines)
		lacks |= !map_get(&starts, port_key(line->far.node, line->far.port));
	map_free(&starts);
	return lacks;
}

static bool
is_whole(const char *line)
{
	struct printed_end near, far;

	return strstr(line, "SPD=") && scan_printed_end(&line, &near) &&
	       scan_printed_end(&line, &far) && scan_literal(&line, "PHY=");
}

/* The second end starts as the first does. */
static bool
is_second_end(const char *line, const char *next)
{
	return line_ends_with(line, '}') && !strstr(next, "} { ");
}

static const struct wrapping wrapping = { is_cable_line, is_whole, is_second_end };

/* Newer ibdiagnet ends its files with a line that says so. That of a later file does not count. */
static void
watch_for_closing(struct reader *reader, const char *line, bool is_cable)
{
	if (is_cable) {
		reader->awaits_closing = true;
		reader->is_closed = false;
	} else if (scan_literal(&line, "# File created at")) {
		reader->has_opening |= !reader->listing.nodes.count;
		reader->awaits_closing = false;
	} else if (reader->awaits_closing && scan_literal(&line, "# File closed at")) {
		reader->is_closed = true;
	}
}

/* NULL if the file does not show that it is partial. */
static const char *
why_partial(struct reader *reader)
{
	if (reader->has_bad_line)
		return "some of its lines cannot be used";
	if (reader->is_opensms)
		return lacks_lines(&reader->listing) ? "it lacks the far end's line for some cables"
						     : NULL;
	if (reader->has_opening && !reader->is_closed)
		return "it ends before its \"File closed\" line";
	return NULL;
}

/*
 * ibdiagnet walks the fabric, and lists the new cables of one switch after another, by port. If the
 * lines are in that order, this fills `passed` with the switches whose turn is over.
 */
static bool
follows_a_walk(const struct listing *listing, struct map *passed)
{
	struct map reached = { 0 };
	const struct listed_end *last = NULL;
	bool follows = true;

	vec_each (line, &listing->lines) {
		struct listed_node *near = line->near.node, *far = line->far.node;

		if (last && last->node == near) {
			follows &= last->port < line->near.port;
		} else if (last) {
			follows &= map_get(&reached, (uintptr_t)near) != NULL;
			if (last->node->type == NODE_SWITCH)
				map_put(passed, (uintptr_t)last->node, last->node);
		}
		if (map_get(passed, (uintptr_t)near) || map_get(passed, (uintptr_t)far))
			follows = false;
		map_put(&reached, (uintptr_t)far, far);
		last = &line->near;
	}
	map_free(&reached);
	return follows;
}

/*
 * A cut takes only the last lines, so it can only have cost a cable at an empty port that the walk
 * had yet to pass. Marks the switches with such a port, and returns whether there may be any.
 */
static bool
mark_open_switches(const struct listing *listing)
{
	struct map passed = { 0 }, cabled = { 0 };
	bool is_walk = follows_a_walk(listing, &passed), has_switch = false, has_open = false;
	const struct listed_end *last = &vec_last(&listing->lines)->near;

	vec_each (line, &listing->lines) {
		map_put(&cabled, port_key(line->near.node, line->near.port), line);
		map_put(&cabled, port_key(line->far.node, line->far.port), line);
	}
	vec_each (each, &listing->nodes) {
		struct listed_node *node = *each;
		unsigned port = is_walk && node == last->node ? last->port : 1;

		has_switch |= node->type == NODE_SWITCH;
		if (node->type != NODE_SWITCH || (is_walk && map_get(&passed, (uintptr_t)node)))
			continue;
		for (; port <= (unsigned)node->port_count; port++)
			if (!map_get(&cabled, port_key(node, port)))
				has_open = node->is_partly_listed = true;
	}
	map_free(&passed);
	map_free(&cabled);
	return has_open || !has_switch;
}

static void
judge_wholeness(struct reader *reader)
{
	struct listing *listing = &reader->listing;
	struct import *import = listing->import;
	const char *reason = why_partial(reader);

	if (reason) {
		import_partial(import, "%s", reason);
		vec_each (node, &listing->nodes)
			(*node)->is_partly_listed = true;
		return;
	}
	if (reader->is_closed || !lacks_lines(listing) || !mark_open_switches(listing))
		return;
	/* An adapter's other ports may lead to what is cut off. */
	vec_each (node, &listing->nodes)
		if ((*node)->type != NODE_SWITCH)
			(*node)->is_partly_listed = true;
	import->fabric->may_be_cut = true;
	fabric_note(import->fabric,
		    "Could not tell whether %s is whole: it would look the same if its last cables "
		    "were cut off. Prefer ibdiagnet's .db_csv.",
		    import->name);
}

static void
read_lst(struct import *import)
{
	struct reader reader = { .listing.import = import };

	for (const char *line; (line = mailed_line(import, &wrapping));) {
		bool is_own = is_cable_line(line) || strstr(line, "NodeGUID:");
		const char *fault = is_own ? read_cable(&reader, line) : NULL;

		if (fault)
			import_complain(import, import->line_number, "%s", fault);
		watch_for_closing(&reader, line, is_own);
	}
	if (!import->fabric->nodes.count)
		judge_wholeness(&reader);
	map_free(&reader.first_ports);
	listing_settle(&reader.listing);
	topology_build(&reader.listing);
}

const struct importer lst_importer = {
	.name = ".lst",
	.file_names = { "ibdiagnet*.lst", "*subnet.lst" },
	.claims = is_cable_line,
	.read = read_lst,
	.add = read_lst,
};
