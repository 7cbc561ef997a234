#include "store/recording/node_state.h"

#include <zlib.h>

#include "fabric/names.h"
#include "fabric/port.h"
#include "mad/bits.h"
#include "mad/pma.h"
#include "store/limits.h"
#include "store/snapshot_format.h"

enum { STATE_MUTE = 1, STATE_LOST = 2, STATE_TWIN = 4 };
enum { PORT_WAS_DOWN = 1, PORT_IS_LOCAL = 2 };
enum { SIZE_SIZE = 4, LARGEST_STATE = 16 << 20 };

static bool
is_counters(const struct attribute *attribute)
{
	return attribute == &port_counters || attribute == &port_counters_extended;
}

static void
put(struct text *out, unsigned size, uint64_t value)
{
	bits_set((uint8_t *)text_extend(out, size), 0, size * 8, value);
}

static void
put_place(struct text *out, const struct port *port, const uint32_t *ids)
{
	put(out, 5, port ? (ids[port->node->index] + UINT64_C(1)) << 8 | port->number : 0);
}

/* Of the counters, only a failure is kept here. */
static void
put_record(struct text *out, const struct record *record)
{
	const struct attribute *attribute = record->attribute;
	size_t size = record->has_bytes && !is_counters(attribute) ? attribute->size : 0;

	if (!size && record->outcome == OUTCOME_ANSWERED)
		return;
	put(out, 4, (uint32_t)attribute->class << 24 | (uint32_t)attribute->id << 8 | record->port);
	put(out, 4, record->index);
	put(out, 1, record->outcome);
	put(out, 2, record_status(record));
	put(out, 2, size);
	if (size)
		attribute_blank_keys(attribute,
				     memcpy(text_extend(out, size), record->bytes, size));
}

void
node_state_write(struct text *out, const struct fabric *fabric, const struct node *node,
		 const uint32_t *ids)
{
	text_clear(out);
	put(out, 1, node->hops);
	put(out, 1,
	    (node->mute ? STATE_MUTE : 0) | (node->lost ? STATE_LOST : 0) |
		    (node->twin ? STATE_TWIN : 0));
	put_place(out, node->via, ids);
	for (unsigned number = 0; number <= node->port_count; number++) {
		const struct port *port = &node->ports[number];
		size_t length = port->label ? strnlen(port->label, LONGEST_LABEL) : 0;

		put_place(out, port->peer, ids);
		put_place(out, port->last_peer, ids);
		put(out, 1, port->gap == GAP_PROBING ? GAP_NONE : port->gap);
		put(out, 1,
		    (port->was_down ? PORT_WAS_DOWN : 0) |
			    (port == fabric->local ? PORT_IS_LOCAL : 0));
		put(out, 1, length);
		if (length)
			text_add_bytes(out, port->label, length);
	}
	vec_each (record, &node->records)
		put_record(out, *record);
}

void
node_state_compress(struct text *out, const struct text *state)
{
	uLongf size = compressBound(state->length);

	text_clear(out);
	put(out, SIZE_SIZE, state->length);
	if (compress((Bytef *)text_extend(out, size), &size, (Bytef *)state->data, state->length))
		out_of_memory();
	text_truncate(out, SIZE_SIZE + size);
}

struct reader {
	struct fabric *fabric;
	const uint8_t *next, *end;
	bool damaged;
};

/* NULL if there are not so many. */
static const uint8_t *
take_bytes(struct reader *reader, size_t size)
{
	reader->damaged |= size > (size_t)(reader->end - reader->next);
	if (reader->damaged)
		return NULL;
	reader->next += size;
	return reader->next - size;
}

static uint64_t
take(struct reader *reader, unsigned size)
{
	const uint8_t *bytes = take_bytes(reader, size);

	return bytes ? bits_get(bytes, 0, size * 8) : 0;
}

static struct port *
take_place(struct reader *reader)
{
	uint64_t place = take(reader, 5), id = (place >> 8) - 1, number = place & UINT8_MAX;
	struct node *node =
		id < reader->fabric->nodes.count ? reader->fabric->nodes.items[id] : NULL;

	if (node && number && number <= node->port_count)
		return &node->ports[number];
	reader->damaged |= place != 0;
	return NULL;
}

static void
take_port(struct reader *reader, struct port *port)
{
	struct fabric *fabric = reader->fabric;

	port->peer = take_place(reader);
	port->last_peer = take_place(reader);

	uint64_t gap = take(reader, 1), flags = take(reader, 1), length = take(reader, 1);
	const char *label = (const char *)take_bytes(reader, length);

	reader->damaged |= gap > GAP_NONSENSE || length > LONGEST_LABEL;
	if (reader->damaged)
		return;
	port->gap = (uint8_t)gap;
	port->was_down = flags & PORT_WAS_DOWN;
	if (flags & PORT_IS_LOCAL)
		fabric->local = port;
	if (!length)
		port->label = NULL;
	else if (!port->label || strncmp(port->label, label, length) || port->label[length])
		port->label = memcpy(arena_alloc(&fabric->arena, length + 1), label, length);
}

/* What this version does not know, or knows by another size, is passed over. */
static void
take_record(struct reader *reader, struct node *node)
{
	uint64_t key = take(reader, 8), outcome = take(reader, 1), status = take(reader, 2);
	size_t size = take(reader, 2);
	const uint8_t *bytes = take_bytes(reader, size);
	struct query query = { node, saved_attribute(key, false), key >> 32 & UINT8_MAX,
			       (uint32_t)key };
	int64_t at_us = reader->fabric->taken_us;

	reader->damaged |=
		outcome > OUTCOME_UNSENT || (query.attribute && !saved_is_possible(query));
	if (reader->damaged || !query.attribute)
		return;
	if (size >= query.attribute->size && !is_counters(query.attribute))
		record_store(reader->fabric, query,
			     &(struct answer){ .data = bytes, .at_us = at_us });
	if (outcome != OUTCOME_ANSWERED)
		record_store(reader->fabric, query,
			     &(struct answer){ outcome, (uint16_t)status, .at_us = at_us });
}

/* Records stay in place, since views point to them, but hold nothing. */
static void
forget(struct node *node)
{
	node->mute = node->twin = false;
	node->lost = node->absent = true;
	node->via = NULL;
	for (unsigned number = 0; number <= node->port_count; number++) {
		struct port *port = &node->ports[number];

		port->peer = port->last_peer = NULL;
		port->gap = GAP_NONE;
	}
	vec_each (record, &node->records) {
		(*record)->outcome = OUTCOME_ANSWERED;
		(*record)->has_bytes &= is_counters((*record)->attribute);
	}
}

static void
take_node(struct reader *reader, struct node *node)
{
	node->hops = (uint8_t)take(reader, 1);

	uint64_t flags = take(reader, 1);

	node->absent = false;
	node->mute = flags & STATE_MUTE;
	node->lost = flags & STATE_LOST;
	node->twin = flags & STATE_TWIN;
	if (!node->twin)
		map_put(&reader->fabric->by_guid, node->guid, node);
	node->via = take_place(reader);
	for (unsigned number = 0; number <= node->port_count; number++)
		take_port(reader, &node->ports[number]);
	while (!reader->damaged && reader->next < reader->end)
		take_record(reader, node);
	if (node->description && !record_find(node_query(node, &node_description)))
		node_describe(reader->fabric, node, NULL);
}

bool
node_state_read(struct fabric *fabric, struct node *node, const uint8_t *bytes, size_t size)
{
	forget(node);
	fabric->lids_stale = true;
	if (size <= SIZE_SIZE || bits_get(bytes, 0, 32) > LARGEST_STATE)
		return !size;

	uLongf length = bits_get(bytes, 0, 32);
	uint8_t *state = xrealloc(NULL, length + 1);
	struct reader reader = { fabric, .next = state };

	reader.damaged = uncompress(state, &length, bytes + SIZE_SIZE, size - SIZE_SIZE) != Z_OK;
	reader.end = state + length;
	take_node(&reader, node);
	free(state);
	return !reader.damaged;
}

bool
node_state_join_cables(struct fabric *fabric)
{
	bool agree = true;

	fabric->link_count = 0;
	vec_each (each, &fabric->nodes) {
		struct node *node = *each;

		for (struct port *port = node->ports; port <= node->ports + node->port_count;
		     port++) {
			if (port->peer &&
			    (port->peer->peer != port || node->lost || port->peer->node->lost)) {
				port->peer = NULL;
				agree = false;
			}
			fabric->link_count += port->peer && is_first_end(port);
		}
	}
	return agree;
}
