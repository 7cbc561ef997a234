#include "store/recording/node_state.h"

#include <zlib.h>

#include "fabric/names.h"

#include "mad/bits.h"
#include "mad/pma.h"
#include "store/serial.h"

enum { STATE_MUTE = 1, STATE_LOST = 2, STATE_TWIN = 4 };
enum { PORT_WAS_DOWN = 1, PORT_IS_LOCAL = 2 };
enum { SIZE_SIZE = 4, LARGEST_STATE = 16 << 20 };

static bool
is_counters(const struct attribute *attribute)
{
	return attribute == &port_counters || attribute == &port_counters_extended;
}

/* Of the counters, only a failure is kept here. */
static void
put_record(struct text *out, const struct record *record)
{
	bool with_bytes = record->has_bytes && !is_counters(record->attribute);

	if (!with_bytes && record->outcome == OUTCOME_ANSWERED)
		return;
	serial_put_key(out, record);
	serial_put(out, 1, record->outcome);
	serial_put(out, 2, record_status(record));
	serial_put(out, 2, with_bytes ? record->attribute->size : 0);
	if (with_bytes)
		serial_put_bytes(out, record);
}

void
node_state_write(struct text *out, const struct fabric *fabric, const struct node *node,
		 const uint32_t *ids)
{
	text_clear(out);
	serial_put(out, 1, node->hops);
	serial_put(out, 1,
		   flag_if(node->mute, STATE_MUTE) | flag_if(node->lost, STATE_LOST) |
			   flag_if(node->twin, STATE_TWIN));
	serial_put_port(out, node->via, ids);
	for (unsigned number = 0; number <= node->port_count; number++) {
		const struct port *port = &node->ports[number];

		serial_put_cable(out, port, ids);
		serial_put(out, 1,
			   flag_if(port->was_down, PORT_WAS_DOWN) |
				   flag_if(port == fabric->local, PORT_IS_LOCAL));
		serial_put_label(out, port);
	}
	vec_each (record, &node->records)
		put_record(out, *record);
}

void
node_state_compress(struct text *out, const struct text *state)
{
	text_clear(out);
	serial_put(out, SIZE_SIZE, state->length);
	serial_put_compressed(out, state);
}

static void
take_port(struct serial_reader *reader, struct port *port)
{
	serial_take_cable(reader, port);

	uint64_t flags = serial_take(reader, 1);

	port->was_down = flags & PORT_WAS_DOWN;
	if (flags & PORT_IS_LOCAL)
		reader->fabric->local = port;
	serial_take_label(reader, port);
}

/* What this version does not know, or knows by another size, is passed over. */
static void
take_record(struct serial_reader *reader, struct node *node)
{
	struct query query = serial_query(reader, node, serial_take(reader, 8), false);
	uint64_t outcome = serial_take(reader, 1), status = serial_take(reader, 2);
	size_t size = serial_take(reader, 2);
	const uint8_t *bytes = serial_take_bytes(reader, size);
	int64_t at_us = reader->fabric->taken_us;

	if (!serial_expect(reader, outcome <= OUTCOME_UNSENT) || !query.attribute)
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
take_node(struct serial_reader *reader, struct node *node)
{
	node->hops = (uint8_t)serial_take(reader, 1);

	uint64_t flags = serial_take(reader, 1);

	node->absent = false;
	node->mute = flags & STATE_MUTE;
	node->lost = flags & STATE_LOST;
	node->twin = flags & STATE_TWIN;
	if (!node->twin)
		map_put(&reader->fabric->by_guid, node->guid, node);
	node->via = serial_take_port(reader);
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
	if (!size)
		return true;
	if (size <= SIZE_SIZE || bits_get(bytes, 0, 32) > LARGEST_STATE)
		return false;

	uLongf length = bits_get(bytes, 0, 32);
	uint8_t *state = xrealloc(NULL, length + 1);
	struct serial_reader reader = { fabric, .next = state };

	reader.damaged = uncompress(state, &length, bytes + SIZE_SIZE, size - SIZE_SIZE) != Z_OK;
	reader.end = state + length;
	take_node(&reader, node);
	free(state);
	return !reader.damaged;
}
