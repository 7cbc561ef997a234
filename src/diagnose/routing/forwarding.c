#include "diagnose/routing/forwarding.h"

#include "fabric/names.h"
#include "fabric/port.h"

/* The largest subnet has 180 million entries, so they are taken in an order that suits the cache.
 */
enum { BLOCKS_COPIED = 16, LIDS_AHEAD = 16 };

static struct channel
channel_from(const struct forwarding *forwarding, struct port *port)
{
	return (struct channel){ port, port->peer,
				 port->peer ? forwarding->by_node[port->peer->node->index] : NULL,
				 cable_fate(port) };
}

void
forwarding_init(struct forwarding *forwarding, struct fabric *fabric)
{
	*forwarding = (struct forwarding){ .fabric = fabric,
					   .shape = shape_hold(fabric),
					   .revision = fabric->revision };
	fabric_list(fabric, true, &forwarding->switches);
	forwarding->by_node = xcalloc(fabric->nodes.count, sizeof *forwarding->by_node);
	forwarding->tables = xcalloc(forwarding->switches.count + 1, sizeof(struct switch_table));
	each_table (table, forwarding) {
		table->node = forwarding->switches.items[table - forwarding->tables];
		table->port_count = table->node->port_count;
		each_port (port, table->node)
			table->hosts += is_host_port(port->peer);
		forwarding->by_node[table->node->index] = table;
		forwarding->channel_count += table->node->port_count + 1U;
	}
	forwarding->channels = xcalloc(forwarding->channel_count + 1, sizeof(struct channel));

	struct channel *channel = forwarding->channels;

	each_table (table, forwarding) {
		table->channels = channel++;
		each_port (port, table->node)
			*channel++ = channel_from(forwarding, port);
		if (table->hosts)
			vec_push(&forwarding->with_hosts, (uint32_t)(table - forwarding->tables));
	}
	for (unsigned lid = 1; lid < FIRST_MULTICAST_LID; lid++)
		forwarding->wanted[lid / LIDS_PER_BLOCK] |= fabric_port_by_lid(fabric, lid) != NULL;
}

void
forwarding_free(struct forwarding *forwarding)
{
	vec_free(&forwarding->switches);
	shape_release(forwarding->shape);
	free(forwarding->by_node);
	free(forwarding->tables);
	free(forwarding->channels);
	free(forwarding->next_by_channel);
	free(forwarding->copies);
	free(forwarding->nexts_ahead);
	free(forwarding->ends);
	vec_free(&forwarding->with_hosts);
	vec_free(&forwarding->last_stops);
}

void
forwarding_renew(struct forwarding *forwarding, struct fabric *fabric)
{
	if (forwarding->fabric && forwarding->revision == fabric->revision)
		return;
	forwarding_free(forwarding);
	forwarding_init(forwarding, fabric);
}

static bool
has_table(struct node *node)
{
	return record_has_any(node, &linear_forwarding_table);
}

void
forwarding_want(void *forwarding, struct node *node, struct need *need)
{
	const struct forwarding *self = forwarding;

	if (fabric_can_ask(self->fabric))
		record_want(self->fabric, node_query(node, &switch_info), need);
	else if (!has_table(node))
		return;

	int top = lft_top(node);
	unsigned last = top < 0 ? UNICAST_BLOCKS - 1U : (unsigned)top / LIDS_PER_BLOCK;

	const struct record *held[UNICAST_BLOCKS];

	record_find_blocks(lft_query(node, 0), last + 1, held);
	for (unsigned block = 0; block <= last; block++)
		if (self->wanted[block] && !record_satisfies(held[block], need))
			record_want(self->fabric, lft_query(node, block * LIDS_PER_BLOCK), need);
}

bool
forwarding_has_tables(const struct forwarding *forwarding)
{
	vec_each (node, &forwarding->switches)
		if (has_table(*node))
			return true;
	return false;
}

static enum fate
channel_fate(const struct channel *channel, const struct port *to)
{
	if (channel->fate != FATE_FORWARDED || channel->next)
		return channel->fate;
	if (channel->far == to)
		return FATE_DELIVERED;
	/* Each plane of an XDR port answers to the port's LID. */
	return to && channel->far->node == to->node && port_lid(channel->far) == port_lid(to)
		       ? FATE_DELIVERED
		       : FATE_WRONG_NODE;
}

static struct decision
decide(const struct switch_table *table, int out, const struct port *to)
{
	const struct channel *channel =
		out > 0 && out <= table->port_count ? &table->channels[out] : NULL;

	return (struct decision){ table, out, channel,
				  channel ? channel_fate(channel, to)
					  : entry_fate(table->node, out, to) };
}

static struct block_copy *
copies_of(const struct forwarding *forwarding, unsigned block)
{
	return &forwarding->copies[(block - forwarding->first_copied) * forwarding->switches.count];
}

struct decision
forwarding_decision(const struct forwarding *forwarding, uint32_t at)
{
	const struct block_copy *copy = &forwarding->blocks[at];
	unsigned entry = forwarding->lid % LIDS_PER_BLOCK;

	return decide(&forwarding->tables[at], copy->unread >> entry & 1 ? -1 : copy->outs[entry],
		      forwarding->owner);
}

static bool
has_visited(const struct path *path, const struct node *node)
{
	vec_each (hop, &path->hops)
		if ((*hop)->node == node)
			return true;
	return false;
}

static void
want_entry(struct fabric *fabric, struct node *node, unsigned lid, struct need *need)
{
	if (fabric_can_ask(fabric))
		record_want(fabric, node_query(node, &switch_info), need);
	if (lft_top(node) < 0 || lid <= (unsigned)lft_top(node))
		record_want(fabric, lft_query(node, lid), need);
}

void
forwarding_trace(struct forwarding *forwarding, struct path *path, struct need *need)
{
	struct switch_table *at = forwarding->by_node[path->from->node->index];
	struct channel first = channel_from(forwarding, path->from);

	path->at = path->from->node;
	path->out = path->from->number;
	path->fate = path->from == path->to ? FATE_DELIVERED : FATE_FORWARDED;
	if (path->from != path->to && !is_unicast_lid(path->lid)) {
		path->fate = path->lid < 0 ? FATE_UNREAD : FATE_NO_LID;
		path->at = path->to->node;
	}
	while (path->fate == FATE_FORWARDED) {
		const struct channel *channel = &first;

		if (at) {
			if (need)
				want_entry(forwarding->fabric, at->node, (unsigned)path->lid, need);

			struct decision decision =
				decide(at, lft_port(at->node, (unsigned)path->lid), path->to);

			path->at = at->node;
			path->out = decision.out;
			path->fate = decision.fate;
			channel = decision.channel;
		} else {
			path->fate = channel_fate(&first, path->to);
		}
		if (!channel || channel->fate != FATE_FORWARDED)
			return;
		vec_push(&path->hops, channel->port);
		if ((at = channel->next) && has_visited(path, at->node))
			path->fate = FATE_LOOP;
	}
}

static void
begin_walk(struct forwarding *forwarding)
{
	size_t count = forwarding->switches.count;

	forwarding->next_by_channel = xcalloc(forwarding->channel_count, sizeof(uint32_t));
	forwarding->copies = xcalloc(count * BLOCKS_COPIED, sizeof(struct block_copy));
	forwarding->nexts_ahead = xcalloc(count * LIDS_AHEAD, sizeof(uint32_t));
	forwarding->ends = xcalloc(count, sizeof(uint32_t));
	each_table (table, forwarding)
		table->top = lft_top(table->node);
	for (size_t i = 0; i < forwarding->channel_count; i++) {
		const struct channel *channel = &forwarding->channels[i];

		forwarding->next_by_channel[i] =
			channel->next && channel->fate == FATE_FORWARDED
				? (uint32_t)(channel->next - forwarding->tables)
				: NOWHERE;
	}
}

static void
copy_block(struct block_copy *copy, const struct switch_table *table, const struct record *block,
	   unsigned first_lid)
{
	uint8_t last_port = table->port_count;
	int top = table->top;

	copy->unread = 0;
	if (block && !record_mask(block) &&
	    (top < 0 || first_lid + LIDS_PER_BLOCK <= (unsigned)top)) {
		memcpy(copy->outs, block->bytes, LIDS_PER_BLOCK);
	} else {
		for (unsigned entry = 0; entry < LIDS_PER_BLOCK; entry++) {
			int out = lft_entry(block, top, first_lid + entry);

			copy->outs[entry] = (uint8_t)MAX(out, 0);
			copy->unread |= (uint64_t)(out < 0) << entry;
		}
	}
	for (unsigned entry = 0; entry < LIDS_PER_BLOCK; entry++)
		copy->exits[entry] = copy->outs[entry] <= last_port ? copy->outs[entry] : 0;
}

/* Several at a time, since a switch's blocks lie together and far from the next switch's. */
static void
copy_blocks(struct forwarding *forwarding, unsigned first)
{
	forwarding->first_copied = first;
	each_table (table, forwarding) {
		const struct record *records[BLOCKS_COPIED];

		record_find_blocks(lft_query(table->node, first * LIDS_PER_BLOCK), BLOCKS_COPIED,
				   records);
		for (unsigned block = first; block < MIN(first + BLOCKS_COPIED, UNICAST_BLOCKS);
		     block++) {
			struct block_copy *copy =
				&copies_of(forwarding, block)[table - forwarding->tables];

			copy->port0 = (uint32_t)channel_index(forwarding, table->channels);
			if (forwarding->wanted[block])
				copy_block(copy, table, records[block - first],
					   block * LIDS_PER_BLOCK);
		}
	}
}

static void
look_ahead(struct forwarding *forwarding, unsigned first_entry)
{
	size_t count = forwarding->switches.count;

	for (size_t at = 0; at < count; at++) {
		const struct block_copy *block = &forwarding->blocks[at];
		const uint32_t *next_by_port = &forwarding->next_by_channel[block->port0];
		const uint8_t *exits = &block->exits[first_entry];
		uint32_t *nexts = &forwarding->nexts_ahead[at];

		for (unsigned i = 0; i < LIDS_AHEAD; i++)
			nexts[i * count] = next_by_port[exits[i]];
	}
}

static uint32_t
first_of_loop(const uint32_t *nexts, uint32_t member)
{
	uint32_t first = member;

	for (uint32_t at = nexts[member]; at != member; at = nexts[at])
		first = MIN(first, at);
	return first;
}

/* Marks the way, so that meeting the mark again shows a loop. */
static void
find_end(const uint32_t *nexts, uint32_t *ends, uint32_t start)
{
	const uint32_t on_the_way = NOWHERE - 1;
	uint32_t at = start;

	for (; ends[at] == NOWHERE && nexts[at] != NOWHERE; at = nexts[at])
		ends[at] = on_the_way;
	if (ends[at] == NOWHERE)
		ends[at] = at;

	uint32_t end = ends[at] == on_the_way ? first_of_loop(nexts, at) : ends[at];

	for (at = start; ends[at] == on_the_way; at = nexts[at])
		ends[at] = end;
}

/*
 * Most switches forward to one whose end is known already. Returns the first from `at` on that does
 * not, or that is its own end.
 */
static uint32_t
take_known_ends(const uint32_t *nexts, uint32_t *ends, size_t at, size_t count)
{
	for (; at < count && nexts[at] != NOWHERE; at++) {
		uint32_t end = ends[nexts[at]];

		if (end == NOWHERE || end == at)
			break;
		ends[at] = end;
	}
	return (uint32_t)at;
}

static void
find_ends(struct forwarding *forwarding)
{
	const uint32_t *nexts = forwarding->nexts;
	uint32_t *ends = forwarding->ends, count = (uint32_t)forwarding->switches.count;

	memset(ends, UINT8_MAX, count * sizeof *ends); /* NOWHERE */
	forwarding->last_stops.count = 0;
	for (uint32_t at = take_known_ends(nexts, ends, 0, count); at < count;
	     at = take_known_ends(nexts, ends, at + 1, count)) {
		find_end(nexts, ends, at);
		if (ends[at] == at)
			vec_push(&forwarding->last_stops, at);
	}
}

bool
forwarding_next(struct forwarding *forwarding)
{
	unsigned lid = forwarding->lid + 1;

	while (lid < FIRST_MULTICAST_LID && !forwarding->wanted[lid / LIDS_PER_BLOCK])
		lid += LIDS_PER_BLOCK - lid % LIDS_PER_BLOCK;
	if (lid >= FIRST_MULTICAST_LID)
		return false;
	if (!forwarding->lid)
		begin_walk(forwarding);
	if (!forwarding->lid || lid / LIDS_PER_BLOCK >= forwarding->first_copied + BLOCKS_COPIED)
		copy_blocks(forwarding, lid / LIDS_PER_BLOCK);
	forwarding->blocks = copies_of(forwarding, lid / LIDS_PER_BLOCK);
	if (!forwarding->lid || lid % LIDS_AHEAD == 0)
		look_ahead(forwarding, lid % LIDS_PER_BLOCK - lid % LIDS_AHEAD);
	forwarding->nexts = &forwarding->nexts_ahead[lid % LIDS_AHEAD * forwarding->switches.count];
	forwarding->lid = lid;
	forwarding->owner = fabric_port_by_lid(forwarding->fabric, lid);
	if (forwarding->owner && forwarding->owner->number && !forwarding->owner->peer)
		forwarding->owner = NULL;
	forwarding->to_host = is_host_port(forwarding->owner);
	find_ends(forwarding);
	return true;
}

unsigned
forwarding_per_cent(const struct forwarding *forwarding)
{
	unsigned done = 0, all = 0;

	for (unsigned block = 0; block < UNICAST_BLOCKS; block++) {
		all += forwarding->wanted[block];
		done += forwarding->wanted[block] && block < forwarding->lid / LIDS_PER_BLOCK;
	}
	return all ? done * 100 / all : 0;
}

bool
is_working_uplink(const struct forwarding *forwarding, const struct channel *channel)
{
	return channel->next && channel->fate == FATE_FORWARDED &&
	       shape_tier_of(forwarding->shape, channel->next->node) >
		       shape_tier_of(forwarding->shape, channel->port->node);
}
