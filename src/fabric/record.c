#include "fabric/record.h"
#include "fabric/dark.h"

#include <string.h>

#include "fabric/labels.h"
#include "fabric/meter.h"
#include "fabric/names.h"

enum { SHARED_SLOT_BITS = 16 };

/* Recent copies, by their hash. More bits of it spare most looks at a copy, which is far off. */
struct shared_bytes {
	uint16_t tags[1 << SHARED_SLOT_BITS];
	const uint8_t *copies[1 << SHARED_SLOT_BITS];
};

static const uint8_t no_bytes[MAD_SIZE];

static uint64_t
sort_key(const struct attribute *attribute, unsigned port, unsigned index)
{
	return (uint64_t)attribute->class << 56 | (uint64_t)attribute->id << 40 |
	       (uint64_t)(port & 0xff) << 32 | index;
}

static uint64_t
key_at(const struct node *node, size_t at)
{
	const struct record *record = node->records.items[at];

	return sort_key(record->attribute, record->port, record->index);
}

static uint16_t *
hint_for(const struct query *query)
{
	struct node *node = query->node;

	return &node->latest_records[query->attribute->id % COUNT(node->latest_records)];
}

/* Returns the record, or NULL; either way, `at` is its place. */
static struct record *
search(const struct query *query, size_t *at)
{
	struct node *node = query->node;
	uint64_t key = sort_key(query->attribute, query->port, query->index);
	uint16_t *hint = hint_for(query);
	size_t low = 0, high = node->records.count;

	/* Tables and ports are mostly gone through in order, and a record is often wanted twice. */
	if (high) {
		size_t latest = MIN(*hint, high - 1);
		uint64_t latest_key = key_at(node, latest);

		if (latest_key == key)
			low = high = latest;
		else if (latest_key > key)
			high = latest;
		else if (latest + 1 < high && key_at(node, latest + 1) >= key)
			low = high = latest + 1;
		else
			low = latest + 1;
	}
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (key_at(node, middle) < key)
			low = middle + 1;
		else
			high = middle;
	}
	*at = low;
	*hint = (uint16_t)low;
	if (low < node->records.count && key_at(node, low) == key)
		return node->records.items[low];
	return NULL;
}

const struct record *
record_search(const struct query *query)
{
	size_t at;

	return search(query, &at);
}

void
record_find_blocks(struct query first, size_t count, const struct record **found)
{
	const struct node *node = first.node;
	uint64_t first_key = sort_key(first.attribute, first.port, first.index);
	size_t at;

	memset(found, 0, count * sizeof *found);
	for (search(&first, &at); at < node->records.count && key_at(node, at) - first_key < count;
	     at++) {
		const struct record *record = node->records.items[at];

		if (record->has_bytes)
			found[record->index - first.index] = record;
	}
	*hint_for(&first) = (uint16_t)at;
}

bool
record_has_any(struct node *node, const struct attribute *attribute)
{
	struct query first = node_query(node, attribute);
	size_t at;

	search(&first, &at);
	for (; at < node->records.count && node->records.items[at]->attribute == attribute; at++)
		if (node->records.items[at]->has_bytes)
			return true;
	return false;
}

static struct record *
find_or_add(struct fabric *fabric, const struct query *query)
{
	struct node *node = query->node;
	size_t at = node->records.count;
	/* Files and tables give records in order, so a new one mostly belongs at the end. */
	bool is_last =
		!at || key_at(node, at - 1) < sort_key(query->attribute, query->port, query->index);
	struct record *record = is_last ? NULL : search(query, &at);

	if (record)
		return record;
	record = arena_room(&fabric->arena, sizeof *record);
	*record = (struct record){ .owner.node = node,
				   .attribute = query->attribute,
				   .bytes = no_bytes,
				   .port = (uint8_t)query->port,
				   .index = query->index };
	vec_push(&node->records, record);
	if (!is_last) {
		memmove(&node->records.items[at + 1], &node->records.items[at],
			(node->records.count - 1 - at) * sizeof record);
		node->records.items[at] = record;
	}
	if (query->attribute == &port_info && query->port <= node->port_count)
		node->ports[query->port].info = record;
	return record;
}

struct record *
record_place(struct fabric *fabric, struct query query)
{
	return find_or_add(fabric, &query);
}

uint16_t
record_status(const struct record *record)
{
	return record->outcome == OUTCOME_ANSWERED ? 0 : record->owner.extra->status;
}

int64_t
record_tried_at_us(const struct record *record)
{
	if (!record->was_tried)
		return 0;
	if (record->outcome == OUTCOME_ANSWERED)
		return record->read_at_us;
	return record->owner.extra->failed_at_us;
}

const char *
record_failure(const struct record *record)
{
	switch (record ? record->outcome : OUTCOME_ANSWERED) {
	case OUTCOME_ANSWERED:
		return NULL;
	case OUTCOME_REFUSED:
		if (record_status(record) & STATUS_BUSY)
			return "was refused: the agent stayed busy";
		if (record_status(record) & STATUS_REDIRECT)
			return "was redirected to a place that cannot be reached";
		if ((record_status(record) & STATUS_CODE_MASK) == STATUS_BAD_VALUE)
			return "was refused";
		return "is not supported";
	case OUTCOME_GARBLED:
		return "came back garbled";
	case OUTCOME_UNSENT:
		return "could not be asked for";
	default:
		return "got no reply";
	}
}

/* Traffic through a port changes its PortInfo in ways that no view of the topology shows. */
bool
port_info_differs(const struct record *record, const uint8_t *fresh)
{
	enum { LOCAL_PORT_AT = 28, VIOLATIONS_AT = 44, VIOLATIONS_END = 50 };

	return !record->has_bytes || memcmp(record->bytes, fresh, LOCAL_PORT_AT) ||
	       memcmp(record->bytes + LOCAL_PORT_AT + 1, fresh + LOCAL_PORT_AT + 1,
		      VIOLATIONS_AT - LOCAL_PORT_AT - 1) ||
	       memcmp(record->bytes + VIOLATIONS_END, fresh + VIOLATIONS_END,
		      port_info.size - VIOLATIONS_END);
}

static struct record_extra *
extra_of(struct fabric *fabric, struct record *record)
{
	if (!record->has_extra) {
		struct record_extra *extra = arena_room(&fabric->arena, sizeof *extra);

		*extra = (struct record_extra){ .node = record->owner.node };
		record->owner.extra = extra;
		record->has_extra = true;
	}
	return record->owner.extra;
}

/*
 * A copy that must not be changed. Switches that are cabled alike have many equal table blocks and
 * ports, so a recent copy of the same bytes is given again.
 */
static const uint8_t *
shared_copy(struct fabric *fabric, const uint8_t *bytes, size_t size)
{
	uint8_t padded[SMP_DATA_SIZE];
	uint64_t hash = 0;

	/* All copies have one size, so that any two can be compared. */
	if (size < SMP_DATA_SIZE) {
		memset(padded, 0, sizeof padded);
		bytes = memcpy(padded, bytes, size);
	}
	/* By words, since hash_bytes() is too slow for millions of blocks. */
	for (unsigned at = 0; at < SMP_DATA_SIZE; at += 8)
		hash = (hash + bits_get(bytes + at, 0, 64)) * UINT64_C(0x9e3779b97f4a7c15);
	if (!fabric->shared_bytes)
		fabric->shared_bytes = xcalloc(1, sizeof *fabric->shared_bytes);

	struct shared_bytes *shared = fabric->shared_bytes;
	size_t slot = hash >> (64 - SHARED_SLOT_BITS);
	uint16_t tag = (uint16_t)(hash >> 32);

	if (shared->tags[slot] != tag || !shared->copies[slot] ||
	    memcmp(shared->copies[slot], bytes, SMP_DATA_SIZE)) {
		shared->tags[slot] = tag;
		shared->copies[slot] = arena_copy(&fabric->arena, bytes, SMP_DATA_SIZE);
	}
	return shared->copies[slot];
}

uint8_t *
record_own_bytes(struct fabric *fabric, struct record *record)
{
	size_t size = record->attribute->size;

	if (!record->owns_bytes) {
		record->bytes = arena_copy(&fabric->arena, record->bytes, size);
		if (record_mask(record))
			record->owner.extra->known =
				arena_copy(&fabric->arena, record_mask(record), size);
		record->owns_bytes = true;
	}
	return (uint8_t *)record->bytes;
}

static void
keep_own_mask(struct fabric *fabric, struct record *record, const uint8_t *known)
{
	if (!known && !record->has_extra)
		return;

	struct record_extra *extra = extra_of(fabric, record);
	size_t size = record->attribute->size;

	if (known && extra->known)
		memmove((uint8_t *)extra->known, known, size);
	else
		extra->known = known ? arena_copy(&fabric->arena, known, size) : NULL;
}

/* Only a first answer is shared, so a record that keeps changing leaves no trail of copies. */
static void
keep_bytes(struct fabric *fabric, struct record *record, const struct answer *answer)
{
	size_t size = record->attribute->size;

	if (record->bytes == no_bytes && record->attribute->class == CLASS_SMP &&
	    size <= SMP_DATA_SIZE) {
		record->bytes = shared_copy(fabric, answer->data, size);
		if (answer->known)
			extra_of(fabric, record)->known = shared_copy(fabric, answer->known, size);
	} else if (answer->known || record_mask(record) ||
		   memcmp(record->bytes, answer->data, size)) {
		memmove(record_own_bytes(fabric, record), answer->data, size);
		keep_own_mask(fabric, record, answer->known);
	}
}

void
record_store(struct fabric *fabric, struct query query, const struct answer *answer)
{
	struct record *record = find_or_add(fabric, &query);
	const struct attribute *attribute = record->attribute;
	struct node *node = query.node;

	record->outcome = answer->outcome & 7U;
	record->was_tried = true;
	if (answer->outcome != OUTCOME_ANSWERED) {
		struct record_extra *extra = extra_of(fabric, record);

		extra->status = answer->status;
		extra->failed_at_us = answer->at_us;
		node->has_failed = true;
		return;
	}

	bool is_counters = attribute == &port_counters || attribute == &port_counters_extended;
	enum dark_history history = HISTORY_NOT_DARK;

	if (is_counters && query.port <= node->port_count)
		history = dark_history(&node->ports[query.port]);
	if (is_counters)
		meter_advance(fabric, record, answer->data, answer->at_us);
	if ((attribute == &port_info && port_info_differs(record, answer->data)) ||
	    attribute == &mellanox_port_info) {
		fabric->lids_stale = true;
		fabric->revision++;
	}
	keep_bytes(fabric, record, answer);
	record->has_bytes = true;
	record->read_at_us = answer->at_us;

	/* The shape finds missing cables from the counters of dark ports, so it is out of date. */
	if (history != HISTORY_NOT_DARK && dark_history(&node->ports[query.port]) != history)
		fabric->revision++;
	if (attribute == &node_description)
		node_describe(fabric, node, record->bytes);
	if (attribute == &node_description || attribute == &node_info)
		labels_apply_rule(fabric, node);
	if (attribute == &node_info && query.port <= node->port_count &&
	    record_knows(record, NODE_INFO_PORT_GUID))
		fabric_set_port_guid(fabric, &node->ports[query.port],
				     bits_get(record->bytes, NODE_INFO_PORT_GUID));
}
