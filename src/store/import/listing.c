#include "store/import/listing.h"

#include <limits.h>
#include <string.h>

#include "fabric/made_up.h"

struct listed_node *
listing_add_node(struct listing *listing, uint64_t guid)
{
	struct listed_node *node = arena_alloc(&listing->arena, sizeof *node);

	*node = (struct listed_node){ .guid = guid, .revision = -1, .lowest_port = UINT_MAX };
	node->port_count = node->vendor = node->device = node->enhanced_port0 = -1;
	vec_push(&listing->nodes, node);
	if (guid)
		map_put(&listing->by_guid, guid, node);
	import_within(listing->import, listing->nodes.count, MOST_FILE_NODES, "nodes");
	return node;
}

struct listed_node *
listing_node(struct listing *listing, uint64_t guid)
{
	struct listed_node *node = map_get(&listing->by_guid, guid);

	return node ? node : listing_add_node(listing, guid);
}

void
listing_place(struct listing *listing, struct listed_end *end, struct slice description)
{
	end->node = listing_node(listing, end->guid);
	end->node->guid_is_a_ports = true;
	listing_describe(listing, end->node, description);
}

void
listing_make_up_guid(struct listing *listing, struct listed_node *node, uint64_t seed)
{
	while (map_get(&listing->by_guid, made_up_guid(seed)))
		seed = hash_bytes(listing->by_guid.count, &seed, sizeof seed);
	node->guid = made_up_guid(seed);
	map_put(&listing->by_guid, node->guid, node);
}

struct slice
listing_keep(struct listing *listing, struct slice slice, size_t most)
{
	size_t length = MIN(slice.length, most);

	if (!length)
		return (struct slice){ slice.start ? "" : NULL, 0 };
	return (struct slice){
		memcpy(arena_alloc(&listing->arena, length + 1), slice.start, length), length
	};
}

void
listing_describe(struct listing *listing, struct listed_node *node, struct slice description)
{
	if (!node->description.start)
		node->description = listing_keep(listing, description, SMP_DATA_SIZE);
}

void
listing_add_port(struct listing *listing, struct listed_port line)
{
	line.near.label = listing_keep(listing, line.near.label, LONGEST_LABEL);
	line.far.label = listing_keep(listing, line.far.label, LONGEST_LABEL);
	if (!line.number)
		line.number = listing->import->line_number;
	vec_push(&listing->lines, line);
	import_within(listing->import, listing->lines.count, MOST_FILE_PORTS + MOST_FILE_NODES,
		      "lines of ports");
}

static void
count_mention(const struct listed_end *end, const struct listed_port *line)
{
	struct listed_node *node = end->node;

	if (!node)
		return;
	node->lowest_port = MIN(node->lowest_port, end->port);
	node->highest_port = MAX(node->highest_port, end->port);
	node->has_down_port |= line->state == PORT_DOWN;
	node->has_planes |= line->rate.speed == SPEED_XDR;
}

/* The tools list only an adapter's linked ports, and each has its own GUID, save XDR's planes. */
static void
infer_type(struct listed_node *node)
{
	bool shares_guid = node->guid_is_a_ports && node->lowest_port < node->highest_port;

	if (!node->type) {
		node->type_is_guessed = node->lowest_port && !node->has_down_port &&
					node->highest_port <= MOST_ADAPTER_PORTS &&
					(!shares_guid || node->has_planes);
		node->type = node->type_is_guessed ? NODE_CA : NODE_SWITCH;
	}
	if (node->type == NODE_SWITCH)
		node->guid_is_a_ports = false;
}

/* The ports of one adapter share its description, and their GUIDs count up with their numbers. */
static struct listed_node *
lowest_sibling(const struct listing *listing, const struct listed_node *node)
{
	struct slice name = node->description;

	if (!node->guid_is_a_ports || !name.start || node->lowest_port > MOST_ADAPTER_PORTS)
		return NULL;
	for (unsigned port = 1; port < node->lowest_port; port++) {
		struct listed_node *other =
			map_get(&listing->by_guid, node->guid - node->lowest_port + port);

		if (other && other->guid_is_a_ports && other->type == node->type &&
		    other->lowest_port == port && other->description.start &&
		    !strcmp(other->description.start, name.start))
			return other;
	}
	return NULL;
}

static void
move_to_sibling(struct listed_end *end)
{
	struct listed_node *kept = end->node ? end->node->same_as : NULL;

	if (!kept)
		return;
	kept->highest_port = MAX(kept->highest_port, end->port);
	kept->is_described |= end->node->is_described;
	end->node = kept;
}

void
listing_settle(struct listing *listing)
{
	vec_each (line, &listing->lines) {
		count_mention(&line->near, line);
		count_mention(&line->far, line);
	}
	vec_each (node, &listing->nodes)
		infer_type(*node);
	vec_each (node, &listing->nodes)
		(*node)->same_as = lowest_sibling(listing, *node);
	vec_each (line, &listing->lines) {
		move_to_sibling(&line->near);
		move_to_sibling(&line->far);
	}
	vec_keep(node, &listing->nodes, !(*node)->same_as);
}

static uint64_t
port_key(const struct listed_node *node, unsigned port)
{
	return (uint64_t)(uintptr_t)node << 8 | port;
}

const struct listed_node *
listing_count_ports(struct listing *listing)
{
	struct map seen = { 0 }; /* by node and port */
	const struct listed_node *with_gaps = NULL;

	listing_settle(listing);
	vec_each (line, &listing->lines)
		map_put(&seen, port_key(line->near.node, line->near.port), line);
	vec_each (each, &listing->nodes) {
		struct listed_node *node = *each;
		unsigned listed = 0;

		if (node->type != NODE_SWITCH || !node->is_described)
			continue;
		while (listed < node->highest_port && map_get(&seen, port_key(node, listed + 1)))
			listed++;
		/* A list that was cut or filtered does not tell how many ports a switch has. */
		if (listed && listed == node->highest_port)
			node->port_count = (int)listed;
		else if (!with_gaps)
			with_gaps = node;
	}
	map_free(&seen);
	return with_gaps;
}

void
listing_free(struct listing *listing)
{
	vec_free(&listing->nodes);
	vec_free(&listing->lines);
	map_free(&listing->by_guid);
	arena_free(&listing->arena);
}
