#include "diagnose/routing/forwarding.h"

#include "fabric/names.h"
#include "fabric/port.h"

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
	*forwarding = (struct forwarding){ .fabric = fabric, .shape = shape_hold(fabric) };
	fabric_list(fabric, true, &forwarding->switches);
	forwarding->by_node = xcalloc(fabric->nodes.count, sizeof *forwarding->by_node);
	forwarding->tables = xcalloc(forwarding->switches.count + 1, sizeof(struct switch_table));
	each_table (table, forwarding) {
		table->node = forwarding->switches.items[table - forwarding->tables];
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
}

void
forwarding_want(void *forwarding, struct node *node, struct need *need)
{
	const struct forwarding *self = forwarding;

	if (fabric_can_ask(self->fabric))
		record_want(self->fabric, node_query(node, &switch_info), need);

	int top = lft_top(node);
	unsigned last = top < 0 ? UNICAST_BLOCKS - 1U : (unsigned)top / LIDS_PER_BLOCK;

	for (unsigned block = 0; block <= last; block++)
		if (self->wanted[block])
			record_want(self->fabric, lft_query(node, block * LIDS_PER_BLOCK), need);
}

bool
forwarding_has_tables(const struct forwarding *forwarding)
{
	vec_each (node, &forwarding->switches)
		vec_each (record, &(*node)->records)
			if ((*record)->attribute == &linear_forwarding_table &&
			    (*record)->has_bytes)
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

static void
load_block(struct switch_table *table, unsigned lid)
{
	table->top = lft_top(table->node);
	table->block = record_find(lft_query(table->node, lid));
}

/* What one switch does with a packet for `to`, by the block that is loaded. */
static void
decide(struct switch_table *table, unsigned lid, const struct port *to)
{
	int out = table->out = lft_entry(table->block, table->top, lid);

	table->channel = out > 0 && out <= table->node->port_count ? &table->channels[out] : NULL;
	table->fate = table->channel ? channel_fate(table->channel, to)
				     : entry_fate(table->node, out, to);
	table->end = table->fate == FATE_FORWARDED ? NULL : table;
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
		if (at) {
			if (need)
				want_entry(forwarding->fabric, at->node, (unsigned)path->lid, need);
			load_block(at, (unsigned)path->lid);
			decide(at, (unsigned)path->lid, path->to);
			path->at = at->node;
			path->out = at->out;
		}

		const struct channel *channel = at ? at->channel : &first;

		path->fate = at ? at->fate : channel_fate(&first, path->to);
		if (!channel || channel->fate != FATE_FORWARDED)
			return;
		vec_push(&path->hops, channel->port);
		if ((at = channel->next) && has_visited(path, at->node))
			path->fate = FATE_LOOP;
	}
}

static struct switch_table *
first_of_loop(struct switch_table *member)
{
	struct switch_table *first = member;

	for (struct switch_table *at = member->channel->next; at != member; at = at->channel->next)
		first = MIN(first, at);
	return first;
}

/* Marks the way with a stand-in, so that meeting the mark again shows a loop. */
static void
find_end(struct switch_table *start)
{
	static struct switch_table on_the_way;
	struct switch_table *at = start;

	for (; !at->end; at = at->channel->next)
		at->end = &on_the_way;

	struct switch_table *end = at->end == &on_the_way ? first_of_loop(at) : at->end;

	for (at = start; at->end == &on_the_way; at = at->channel->next)
		at->end = end;
}

bool
forwarding_next(struct forwarding *forwarding)
{
	unsigned lid = forwarding->lid + 1;

	while (lid < FIRST_MULTICAST_LID && !forwarding->wanted[lid / LIDS_PER_BLOCK])
		lid += LIDS_PER_BLOCK - lid % LIDS_PER_BLOCK;
	if (lid >= FIRST_MULTICAST_LID)
		return false;
	forwarding->lid = lid;
	forwarding->owner = fabric_port_by_lid(forwarding->fabric, lid);
	if (forwarding->owner && forwarding->owner->number && !forwarding->owner->peer)
		forwarding->owner = NULL;
	forwarding->to_host = is_host_port(forwarding->owner);
	each_table (table, forwarding) {
		if (lid == 1 || lid % LIDS_PER_BLOCK == 0)
			load_block(table, lid);
		decide(table, lid, forwarding->owner);
	}
	each_table (table, forwarding)
		if (!table->end)
			find_end(table);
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
