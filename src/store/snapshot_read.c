#include <string.h>
#include <zlib.h>

#include "fabric/meter.h"
#include "fabric/port.h"
#include "mad/bits.h"
#include "store/limits.h"
#include "store/snapshot.h"
#include "store/snapshot_format.h"

enum { WINDOW_SIZE = 64 << 10 };

/* The body is unpacked a window at a time. Once it is damaged, everything reads as zero. */
struct reader {
	struct fabric *fabric;
	z_stream stream;
	int stream_code;
	size_t body_size;
	const uint8_t *next, *end;
	size_t records;
	bool damaged, too_large;
	uint8_t window[WINDOW_SIZE];
};

static bool
expect(struct reader *reader, bool condition)
{
	reader->damaged |= !condition;
	return !reader->damaged;
}

static bool
expect_within(struct reader *reader, size_t count, size_t most)
{
	reader->too_large |= !reader->damaged && count > most;
	return expect(reader, count <= most);
}

static void
refill(struct reader *reader)
{
	size_t kept = (size_t)(reader->end - reader->next);

	memmove(reader->window, reader->next, kept);
	reader->stream.next_out = reader->window + kept;
	reader->stream.avail_out = (uInt)(WINDOW_SIZE - kept);
	while (reader->stream_code == Z_OK && reader->stream.avail_out)
		reader->stream_code = inflate(&reader->stream, Z_NO_FLUSH);
	if (reader->stream_code == Z_MEM_ERROR)
		out_of_memory();
	reader->next = reader->window;
	reader->end = reader->stream.next_out;
	expect(reader, reader->stream.total_out <= reader->body_size);
}

/* `size` is at most 510. The bytes stay until the next call. */
static const uint8_t *
take_bytes(struct reader *reader, size_t size)
{
	static const uint8_t zeroes[2 * UINT8_MAX];

	if (size > (size_t)(reader->end - reader->next) && !reader->damaged)
		refill(reader);
	if (!expect(reader, size <= (size_t)(reader->end - reader->next)))
		return zeroes;
	reader->next += size;
	return reader->next - size;
}

static uint64_t
take(struct reader *reader, unsigned size)
{
	const uint8_t *bytes = take_bytes(reader, size);
	uint64_t value = 0;

	for (unsigned i = 0; i < size; i++)
		value = value << 8 | bytes[i];
	return value;
}

static int64_t
take_time(struct reader *reader)
{
	uint64_t time_us = take(reader, 8);

	return expect(reader, time_us < UINT64_C(1) << 58) ? (int64_t)time_us : 0;
}

static struct port *
take_place(struct reader *reader)
{
	uint64_t ordinal = take(reader, 4), number = take(reader, 1);

	if (!ordinal || !expect(reader, ordinal <= reader->fabric->nodes.count))
		return NULL;

	struct node *node = reader->fabric->nodes.items[ordinal - 1];

	return expect(reader, number <= node->port_count && (number || is_switch(node)))
		       ? &node->ports[number]
		       : NULL;
}

/* Another version may hold more of an attribute than this one knows, or less. */
static void
take_value(struct reader *reader, struct query query, unsigned flags, int64_t read_at_us)
{
	size_t size = take(reader, 1);
	const uint8_t *bytes = take_bytes(reader, flags & SAVED_MASK ? 2 * size : size);
	const uint8_t *known = NULL;
	uint8_t padded[UINT8_MAX], padded_known[UINT8_MAX];

	if (reader->damaged || !query.attribute)
		return;
	if (flags & SAVED_MASK || size < query.attribute->size) {
		for (size_t i = 0; i < query.attribute->size; i++) {
			padded_known[i] = 0;
			if (i < size)
				padded_known[i] = flags & SAVED_MASK ? bytes[size + i] : UINT8_MAX;
			padded[i] = i < size ? bytes[i] & padded_known[i] : 0;
		}
		bytes = padded;
		known = padded_known;
	}
	record_store(reader->fabric, query,
		     &(struct answer){ .data = bytes, .known = known, .at_us = read_at_us });
}

static void
take_rises(struct reader *reader, struct node *node, unsigned number)
{
	size_t size = take(reader, 1);
	const uint8_t *bytes = take_bytes(reader, size);
	uint64_t rises[COUNTER_COUNT] = { 0 };

	for (size_t i = 0; i < MIN(size / 8, COUNT(rises)); i++)
		rises[i] = bits_get(bytes + i * 8, 0, 64);
	if (expect(reader, number <= node->port_count))
		meter_set_rises(reader->fabric, &node->ports[number], rises);
}

/* `order` is the previous record's place in the order of a node's records. */
static void
take_record(struct reader *reader, struct node *node, uint64_t *order)
{
	uint64_t key = take(reader, 8);
	unsigned flags = (unsigned)take(reader, 1), outcome = (unsigned)take(reader, 1);
	uint16_t status = (uint16_t)take(reader, 2);
	int64_t tried_at_us = take_time(reader);
	int64_t read_at_us = flags & SAVED_READ_TIME ? take_time(reader) : tried_at_us;
	struct query query = { node, saved_attribute(key, flags & SAVED_SECOND_LAYOUT),
			       key >> 32 & UINT8_MAX, (uint32_t)key };

	expect(reader, key > *order && outcome <= OUTCOME_UNSENT &&
			       (!query.attribute || saved_is_possible(query)));
	*order = key;
	if (key >> 40 == SAVED_RISES && flags == SAVED_BYTES)
		take_rises(reader, node, query.port);
	else if (flags & SAVED_BYTES)
		take_value(reader, query, flags, read_at_us);
	if (!reader->damaged && query.attribute && outcome != OUTCOME_ANSWERED)
		record_store(reader->fabric, query,
			     &(struct answer){ outcome, status, .at_us = tried_at_us });
}

static void
take_port(struct reader *reader, struct port *port)
{
	struct fabric *fabric = reader->fabric;

	fabric_set_port_guid(fabric, port, take(reader, 8));
	port->peer = take_place(reader);
	port->last_peer = take_place(reader);
	port->gap = (uint8_t)take(reader, 1);
	port->was_down = take(reader, 1) & SAVED_WAS_DOWN;
	port->flaps = (uint16_t)take(reader, 2);

	size_t length = take(reader, 1);
	const uint8_t *label = take_bytes(reader, length);

	if (expect(reader, port->gap <= GAP_NONSENSE && length <= LONGEST_LABEL) && length)
		port->label = memcpy(arena_alloc(&fabric->arena, length + 1), label, length);
}

static void
take_contents(struct reader *reader, struct node *node)
{
	uint64_t order = 0;

	node->via = take_place(reader);
	for (unsigned number = 0; number <= node->port_count; number++)
		take_port(reader, &node->ports[number]);

	size_t count = take(reader, 4);

	expect_within(reader, reader->records += count, MOST_FILE_RECORDS);
	for (; count && !reader->damaged; count--)
		take_record(reader, node, &order);
	vec_fit(&node->records);
}

static void
take_nodes(struct reader *reader)
{
	size_t count = take(reader, 4), ports = 0;

	expect_within(reader, count, MOST_FILE_NODES);
	/* Only a report that names no port, since all are clean, has no node. */
	for (expect(reader, count > 0 || reader->fabric->partial); count && !reader->damaged;
	     count--) {
		uint64_t guid = take(reader, 8), type = take(reader, 1),
			 port_count = take(reader, 1);

		if (!expect(reader,
			    type >= NODE_CA && type <= NODE_ROUTER && port_count <= MOST_PORTS) ||
		    !expect_within(reader, ports += port_count, MOST_FILE_PORTS))
			return;

		struct node *node = fabric_add_node(reader->fabric, guid, (enum node_type)type,
						    (unsigned)port_count);

		node->hops = (uint8_t)take(reader, 1);

		uint64_t flags = take(reader, 1);

		node->mute = flags & SAVED_MUTE;
		node->lost = flags & SAVED_LOST;
		node->partly_listed = flags & SAVED_PARTLY_LISTED;
	}
}

/* Both ends of every cable must name each other. */
static void
check_cables(struct reader *reader)
{
	vec_each (each, &reader->fabric->nodes) {
		const struct node *node = *each;

		expect(reader, !node->ports[0].peer);
		each_port (port, node) {
			expect(reader, !port->peer || (port->peer->peer == port && !node->lost));
			reader->fabric->link_count += port->peer && is_first_end(port);
		}
	}
}

static void
take_fabric(struct reader *reader)
{
	struct fabric *fabric = reader->fabric;

	fabric->taken_us = take_time(reader);

	uint64_t flags = take(reader, 1);

	fabric->saved_from_demo = flags & SAVED_FROM_DEMO;
	fabric->skip_mellanox_port_info = flags & SAVED_WITHOUT_MELLANOX;
	if (flags & SAVED_PARTIAL)
		fabric->partial = arena_printf(&fabric->arena,
					       "%s is partial: it was saved from a file that was",
					       fabric->origin);
	take_nodes(reader);
	fabric->local = take_place(reader);
	for (size_t i = 0; i < fabric->nodes.count && !reader->damaged; i++)
		take_contents(reader, fabric->nodes.items[i]);
	refill(reader);
	if (expect(reader, reader->next == reader->end && reader->stream_code == Z_STREAM_END &&
				   reader->stream.total_out == reader->body_size &&
				   !reader->stream.avail_in))
		check_cables(reader);
}

bool
is_snapshot(const uint8_t *bytes, size_t size)
{
	/* Only up to the line ends, so that one which was copied as text is called damaged. */
	return size && !memcmp(bytes, SNAPSHOT_MAGIC, MIN(size, strcspn(SNAPSHOT_MAGIC, "\r")));
}

static bool
fail_as(const char *fault, const char *name, struct error *err)
{
	return fail(err, ERROR_INPUT, "the snapshot %s is %s; copy it again from its source", name,
		    fault);
}

static bool
read_header(const char *name, const uint8_t *bytes, size_t size, size_t *body_size,
	    struct error *err)
{
	if (size < SNAPSHOT_HEADER_SIZE)
		return fail_as("cut short", name, err);

	uint64_t version = bits_get(bytes + MAGIC_SIZE, 0, 32);
	uint64_t claimed = bits_get(bytes + MAGIC_SIZE + 4, 0, 64);

	if (crc32(0, bytes, CHECKED_HEADER_SIZE) != bits_get(bytes + CHECKED_HEADER_SIZE, 0, 32) ||
	    !version)
		return fail_as("damaged", name, err);
	if (version > SNAPSHOT_VERSION)
		return fail(err, ERROR_INPUT,
			    "the snapshot %s has format version %u, from a newer ibscope; this one "
			    "reads up to version %d, so upgrade it",
			    name, (unsigned)version, SNAPSHOT_VERSION);
	if (claimed > LARGEST_FABRIC_FILE)
		return fail(err, ERROR_INPUT, "%s holds more than the limit of %d MiB", name,
			    LARGEST_FABRIC_FILE >> 20);
	*body_size = (size_t)claimed;
	return true;
}

/* What looks wrong in the body may be only the effect of damage, which the stream's end tells. */
static bool
fail_in_body(struct reader *reader, const char *name, struct error *err)
{
	while (reader->stream_code == Z_OK && reader->stream.total_out <= reader->body_size) {
		reader->next = reader->end;
		refill(reader);
	}
	if (reader->stream_code == Z_BUF_ERROR)
		return fail_as("cut short", name, err);
	if (!reader->too_large || reader->stream_code != Z_STREAM_END)
		return fail_as("damaged", name, err);
	return fail(err, ERROR_INPUT,
		    "%s holds more than the limit of %s nodes, %s ports or %s attributes", name,
		    format_count(MOST_FILE_NODES).text, format_count(MOST_FILE_PORTS).text,
		    format_count(MOST_FILE_RECORDS).text);
}

bool
snapshot_read(struct fabric *fabric, const char *name, const uint8_t *bytes, size_t size,
	      struct error *err)
{
	size_t body_size;

	if (!read_header(name, bytes, size, &body_size, err))
		return false;

	struct reader *reader = xcalloc(1, sizeof *reader);

	reader->fabric = fabric;
	reader->body_size = body_size;
	reader->next = reader->end = reader->window;
	reader->stream.next_in = (Bytef *)bytes + SNAPSHOT_HEADER_SIZE;
	reader->stream.avail_in = (uInt)(size - SNAPSHOT_HEADER_SIZE);
	if (inflateInit(&reader->stream) != Z_OK)
		out_of_memory();
	take_fabric(reader);

	bool ok = !reader->damaged || fail_in_body(reader, name, err);

	inflateEnd(&reader->stream);
	free(reader);
	return ok;
}
