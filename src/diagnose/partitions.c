#include "diagnose/partitions.h"

#include "fabric/port.h"
#include "live/blocks.h"

#define PORT_INFO_ENFORCEMENT 348, 2 /* inbound, and outbound */

/* A full membership comes before a limited one in the same partition. */
static int
compare_keys(const void *a, const void *b)
{
	unsigned first = *(const uint16_t *)a, second = *(const uint16_t *)b;

	return (first ^ second) & PKEY_BASE ? COMPARE(first & PKEY_BASE, second & PKEY_BASE)
					    : COMPARE(second, first);
}

static void
keep_one_of_each(pkey_list *keys)
{
	size_t kept = 0;

	vec_sort(keys, compare_keys);
	vec_each (key, keys)
		if (!kept || (*key ^ keys->items[kept - 1]) & PKEY_BASE)
			keys->items[kept++] = *key;
	keys->count = kept;
}

bool
port_pkeys(struct fabric *fabric, struct port *port, pkey_list *keys)
{
	int capacity = pkey_capacity(port);
	query_list blocks = { 0 };

	blocks_list(fabric, port, &pkey_table, &(struct need){ .priority = PRIORITY_NORMAL },
		    &blocks);

	size_t read = 0;

	vec_each (query, &blocks) {
		const struct record *block = record_find(*query);

		read += block != NULL;
		for (unsigned at = 0; at < PKEYS_PER_BLOCK; at++) {
			int64_t key = record_field(block, at * 16, 16);

			if (key > 0 && key & PKEY_BASE &&
			    (capacity < 0 ||
			     query->index * PKEYS_PER_BLOCK + at < (unsigned)capacity))
				vec_push(keys, (uint16_t)key);
		}
	}
	keep_one_of_each(keys);

	/* A file may leave out the blocks that are empty. */
	bool whole = read && (read == blocks.count || !fabric_can_ask(fabric));

	vec_free(&blocks);
	return whole;
}

uint16_t
pkey_for(const pkey_list *keys, unsigned base)
{
	vec_each (key, keys)
		if ((*key & PKEY_BASE) == base)
			return *key;
	return 0;
}

bool
is_policed(const struct port *port)
{
	return port->number && port->peer && is_switch(port->peer->node) &&
	       port_field(port->peer, PORT_INFO_ENFORCEMENT) > 0;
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
