#include "diagnose/partitions.h"

#include "fabric/port.h"
#include "live/blocks.h"

#define PORT_INFO_ENFORCEMENT 348, 2 /* inbound, and outbound */
#define PORT_INFO_ENFORCES_INBOUND 348, 1
#define PORT_INFO_ENFORCES_OUTBOUND 349, 1

enum { PKEY_BITS = 16 };

/* A full membership comes before a limited one in the same partition. */
static int
compare_keys(const void *a, const void *b)
{
	unsigned first = *(const uint16_t *)a, second = *(const uint16_t *)b;
	int order = COMPARE(first & PKEY_BASE, second & PKEY_BASE);

	return order ? order : COMPARE(second, first);
}

static void
keep_one_of_each(pkey_list *keys)
{
	size_t kept = 0;

	vec_sort(keys, compare_keys);
	vec_each (key, keys)
		if (!kept || (*key & PKEY_BASE) != (keys->items[kept - 1] & PKEY_BASE))
			keys->items[kept++] = *key;
	keys->count = kept;
}

/* Adds the port's valid P_Keys, one for each partition, in order. False if some are unread. */
static bool
port_pkeys(struct fabric *fabric, struct port *port, pkey_list *keys)
{
	int capacity = pkey_capacity(port);
	query_list blocks = { 0 };

	blocks_list(fabric, port, &pkey_table, &(struct need){ .priority = PRIORITY_NORMAL },
		    &blocks);

	size_t read = 0;

	vec_each (query, &blocks) {
		const struct record *block = record_find(*query);

		if (block)
			read++;
		for (unsigned at = 0; at < PKEYS_PER_BLOCK; at++) {
			int64_t key = record_field(block, at * PKEY_BITS, PKEY_BITS);
			bool is_in_table = capacity < 0 ||
					   query->index * PKEYS_PER_BLOCK + at < (unsigned)capacity;

			if (is_in_table && key > 0 && key & PKEY_BASE)
				vec_push(keys, (uint16_t)key);
		}
	}
	keep_one_of_each(keys);

	/* A file may leave out the blocks that are empty. */
	bool whole = read && (read == blocks.count || !fabric_can_ask(fabric));

	vec_free(&blocks);
	return whole;
}

/* The key for that partition; 0 if there is none. */
static uint16_t
pkey_for(const pkey_list *keys, unsigned base)
{
	vec_each (key, keys)
		if ((*key & PKEY_BASE) == base)
			return *key;
	return 0;
}

static bool
switch_enforces_partitions(const struct port *port)
{
	return port->number && port->peer && is_switch(port->peer->node) &&
	       port_field(port->peer, PORT_INFO_ENFORCEMENT) > 0;
}

void
port_keys_add(port_keys_list *list, struct fabric *fabric, struct port *port, struct need *need)
{
	struct port_keys keys = { .port = port };

	blocks_want(fabric, port, &pkey_table, need);
	keys.is_known = port_pkeys(fabric, port, &keys.own);
	if (switch_enforces_partitions(port)) {
		blocks_want(fabric, port->peer, &pkey_table, need);
		keys.is_enforced = port_pkeys(fabric, port->peer, &keys.allowed);
	}
	vec_push(list, keys);
}

void
port_keys_free(port_keys_list *list)
{
	vec_each (keys, list) {
		vec_free(&keys->own);
		vec_free(&keys->allowed);
	}
	vec_free(list);
}

/* Two ports can talk in a partition if one is a full member, and both switches let it through. */
static void
add_port_pair(struct reachability *reach, const struct port_keys *a, const struct port_keys *b)
{
	if (!a->is_known || !b->is_known)
		reach->is_known = false;
	vec_each (key, &a->own) {
		uint16_t base = *key & PKEY_BASE, other = pkey_for(&b->own, base);

		if (!other)
			continue;
		reach->share_any = true;
		if (!(*key & PKEY_FULL) && !(other & PKEY_FULL))
			continue;
		if (a->is_enforced && !pkey_for(&a->allowed, base))
			reach->blocker = a->port->peer;
		else if (b->is_enforced && !pkey_for(&b->allowed, base))
			reach->blocker = b->port->peer;
		else if (!pkey_for(&reach->usable, base))
			vec_push(&reach->usable, base);
	}
}

struct reachability
partitions_reachability(const port_keys_list *from, const port_keys_list *to)
{
	struct reachability reach = { .is_known = true };

	vec_each (a, from)
		vec_each (b, to)
			add_port_pair(&reach, a, b);
	return reach;
}

struct reachability
partitions_between(struct fabric *fabric, struct port *a, struct port *b, struct need *need)
{
	struct reachability reach = { .is_known = true };
	port_keys_list both = { 0 };

	port_keys_add(&both, fabric, a, need);
	port_keys_add(&both, fabric, b, need);
	add_port_pair(&reach, &both.items[0], &both.items[1]);
	port_keys_free(&both);
	return reach;
}

bool
partitions_allow(const struct port_keys *a, const struct port_keys *b, unsigned base)
{
	struct reachability reach = { 0 };

	add_port_pair(&reach, a, b);

	bool is_allowed = pkey_for(&reach.usable, base);

	vec_free(&reach.usable);
	return is_allowed;
}

bool
partitions_stop_at(struct fabric *fabric, struct port *port, enum direction direction,
		   unsigned base, struct need *need)
{
	int64_t enforces = direction == INBOUND ? port_field(port, PORT_INFO_ENFORCES_INBOUND)
						: port_field(port, PORT_INFO_ENFORCES_OUTBOUND);
	pkey_list allowed = { 0 };

	if (!is_switch(port->node) || enforces <= 0)
		return false;
	blocks_want(fabric, port, &pkey_table, need);

	bool stops = port_pkeys(fabric, port, &allowed) && !pkey_for(&allowed, base);

	vec_free(&allowed);
	return stops;
}

void
partitions_add(struct partitions *partitions, struct fabric *fabric, struct port *port)
{
	pkey_list keys = { 0 };

	if (port_pkeys(fabric, port, &keys))
		partitions->read++;
	else
		partitions->unread++;
	vec_each (key, &keys) {
		struct partition *partition = map_get(&partitions->by_base, *key & PKEY_BASE);

		if (!partition) {
			partition = xcalloc(1, sizeof *partition);
			partition->base = *key & PKEY_BASE;
			map_put(&partitions->by_base, partition->base, partition);
			vec_push(&partitions->list, partition);
		}
		vec_push(*key & PKEY_FULL ? &partition->full : &partition->limited, port);
	}
	vec_free(&keys);
}

static int
compare_partitions(const void *a, const void *b)
{
	return COMPARE((*(struct partition *const *)a)->base,
		       (*(struct partition *const *)b)->base);
}

void
partitions_sort(struct partitions *partitions)
{
	vec_sort(&partitions->list, compare_partitions);
}

void
partitions_free(struct partitions *partitions)
{
	vec_each (partition, &partitions->list) {
		vec_free(&(*partition)->full);
		vec_free(&(*partition)->limited);
		free(*partition);
	}
	vec_free(&partitions->list);
	map_free(&partitions->by_base);
}
