#include "diagnose/routing/forwarding.h"

#include "fabric/names.h"
#include "fabric/port.h"

static void
add_channels(struct forwarding *forwarding, struct station *const *by_node)
{
	struct channel *channel = forwarding->channels;

	each_station (station, forwarding) {
		station->channels = channel++;
		each_port (port, station->node)
			*channel++ = (struct channel){ port, port->peer,
						       port->peer ? by_node[port->peer->node->index]
								  : NULL,
						       cable_fate(port) };
	}
}

void
forwarding_init(struct forwarding *forwarding, struct fabric *fabric)
{
	struct node *const *sorted = fabric_sorted(fabric);
	struct station **by_node = xcalloc(fabric->nodes.count + 1, sizeof *by_node);

	*forwarding = (struct forwarding){ .fabric = fabric, .tiers = tiers_find(fabric) };
	for (size_t i = 0; i < fabric->nodes.count; i++)
		if (is_switch(sorted[i]) && !sorted[i]->lost)
			vec_push(&forwarding->switches, sorted[i]);
	forwarding->stations = xcalloc(forwarding->switches.count + 1, sizeof(struct station));
	each_station (station, forwarding) {
		station->node = forwarding->switches.items[station - forwarding->stations];
		station->hosts = forwarding->tiers[station->node->index].hosts;
		by_node[station->node->index] = station;
		forwarding->channel_count += station->node->port_count + 1U;
	}
	forwarding->channels = xcalloc(forwarding->channel_count + 1, sizeof(struct channel));
	add_channels(forwarding, by_node);
	free(by_node);
	for (unsigned lid = 1; lid < FIRST_MULTICAST_LID; lid++)
		forwarding->wanted[lid / LIDS_PER_BLOCK] |= fabric_port_by_lid(fabric, lid) != NULL;
}

void
forwarding_free(struct forwarding *forwarding)
{
	vec_free(&forwarding->switches);
	free(forwarding->tiers);
	free(forwarding->stations);
	free(forwarding->channels);
}

static struct query
block_query(struct node *node, unsigned block)
{
	return (struct query){ node, &linear_forwarding_table, 0, block };
}

void
forwarding_want(void *forwarding, struct node *node, struct need *need)
{
	const struct forwarding *self = forwarding;

	if (self->fabric->scheduler)
		record_want(self->fabric, node_query(node, &switch_info), need);

	int top = lft_top(node);
	unsigned last = top < 0 ? UNICAST_BLOCKS - 1U : (unsigned)top / LIDS_PER_BLOCK;

	for (unsigned block = 0; block <= last; block++)
		if (self->wanted[block])
			record_want(self->fabric, block_query(node, block), need);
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

/* As lft_port(), without a search for each entry. */
static int
entry_of(const struct station *station, unsigned lid)
{
	const struct record *block = station->block;
	unsigned at = lid % LIDS_PER_BLOCK;

	if (station->top >= 0 && lid > (unsigned)station->top)
		return NO_ROUTE;
	return block && (!block->known || block->known[at] == UINT8_MAX) ? block->bytes[at] : -1;
}

static void
decide(const struct forwarding *forwarding, struct station *station)
{
	int out = station->out = entry_of(station, forwarding->lid);
	struct channel *channel = station->channel =
		out > 0 && out <= station->node->port_count ? &station->channels[out] : NULL;

	if (!channel)
		station->fate = entry_fate(station->node, out, forwarding->owner);
	else if (channel->fate != FATE_FORWARDED || channel->next)
		station->fate = channel->fate;
	else
		station->fate =
			channel->far == forwarding->owner ? FATE_DELIVERED : FATE_WRONG_NODE;
	station->end = station->fate == FATE_FORWARDED ? NULL : station;
}

static struct station *
first_of_loop(struct station *member)
{
	struct station *first = member;

	for (struct station *at = member->channel->next; at != member; at = at->channel->next)
		first = MIN(first, at);
	return first;
}

/* Marks the way with a stand-in, so that meeting the mark again shows a loop. */
static void
find_end(struct station *start)
{
	static struct station on_the_way;
	struct station *at = start;

	for (; !at->end; at = at->channel->next)
		at->end = &on_the_way;

	struct station *end = at->end == &on_the_way ? first_of_loop(at) : at->end;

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
	each_station (station, forwarding) {
		if (lid == 1 || lid % LIDS_PER_BLOCK == 0) {
			station->top = lft_top(station->node);
			station->block =
				record_find(block_query(station->node, lid / LIDS_PER_BLOCK));
		}
		decide(forwarding, station);
	}
	each_station (station, forwarding)
		if (!station->end)
			find_end(station);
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
	const struct tier *tiers = forwarding->tiers;

	return channel->next && channel->fate == FATE_FORWARDED &&
	       tiers[channel->next->node->index].level > tiers[channel->port->node->index].level;
}
