#include <string.h>
#include <zlib.h>

#include "fabric/meter.h"
#include "fabric/qos/sa_path.h"
#include "mad/bits.h"
#include "store/limits.h"
#include "store/serial.h"
#include "store/snapshot.h"
#include "store/snapshot_format.h"

enum { WINDOW_SIZE = 256 << 10 };

#define LATEST_TIME_US (UINT64_C(1) << 58) /* so that sums of times cannot overflow */

/* The body is unpacked a window at a time. */
struct reader {
	struct serial_reader in; /* first, so that refill() can find the rest */
	z_stream stream;
	int stream_code;
	size_t body_size;
	size_t records;
	bool too_large;
	uint8_t window[WINDOW_SIZE];
};

static bool
expect_within(struct reader *reader, size_t count, size_t most)
{
	if (!reader->in.damaged && count > most)
		reader->too_large = true;
	return serial_expect(&reader->in, count <= most);
}

static void
refill(struct serial_reader *in)
{
	struct reader *reader = (struct reader *)in;
	size_t kept = (size_t)(in->end - in->next);

	memmove(reader->window, in->next, kept);
	reader->stream.next_out = reader->window + kept;
	reader->stream.avail_out = (uInt)(WINDOW_SIZE - kept);
	while (reader->stream_code == Z_OK && reader->stream.avail_out)
		reader->stream_code = inflate(&reader->stream, Z_NO_FLUSH);
	if (reader->stream_code == Z_MEM_ERROR)
		out_of_memory();
	in->next = reader->window;
	in->end = reader->stream.next_out;
	serial_expect(in, reader->stream.total_out <= reader->body_size);
}

static int64_t
take_time(struct serial_reader *in)
{
	uint64_t time_us = serial_take(in, 8);

	return serial_expect(in, time_us < LATEST_TIME_US) ? (int64_t)time_us : 0;
}

/* Another version may hold more of an attribute than this one knows, or less. */
static void
take_value(struct serial_reader *in, struct query query, unsigned flags, int64_t read_at_us)
{
	bool has_mask = flags & SAVED_MASK;
	size_t size = serial_take(in, 1);
	const uint8_t *bytes = serial_take_bytes(in, has_mask ? 2 * size : size);
	struct answer answer = { .data = bytes, .at_us = read_at_us };
	uint8_t padded[UINT8_MAX], known[UINT8_MAX];

	if (!bytes || !query.attribute)
		return;
	if (has_mask || size < query.attribute->size) {
		memset(padded, 0, sizeof padded);
		memset(known, 0, sizeof known);
		for (size_t i = 0; i < size; i++) {
			known[i] = has_mask ? bytes[size + i] : UINT8_MAX;
			padded[i] = bytes[i] & known[i];
		}
		answer.data = padded;
		answer.known = known;
	}
	record_store(in->fabric, query, &answer);
}

static void
take_rises(struct serial_reader *in, struct node *node, unsigned number)
{
	size_t size = serial_take(in, 1);
	const uint8_t *bytes = serial_take_bytes(in, size);
	uint64_t rises[COUNTER_COUNT] = { 0 };

	if (!serial_expect(in, number <= node->port_count))
		return;
	for (size_t i = 0; i < MIN(size / 8, COUNT(rises)); i++)
		rises[i] = bits_get(bytes + i * 8, 0, 64);
	meter_set_rises(in->fabric, &node->ports[number], rises);
}

static void
take_path(struct serial_reader *in, int64_t tried_at_us)
{
	size_t size = serial_take(in, 1);
	const uint8_t *bytes = serial_take_bytes(in, size);

	if (!bytes || !serial_expect(in, size >= SAVED_PATH_HEAD_SIZE + PATH_RECORD_SIZE))
		return;

	struct path_question question = { (uint16_t)bits_get(bytes, 0, 16),
					  (uint16_t)bits_get(bytes, 16, 16),
					  .partition = (uint16_t)bits_get(bytes, 32, 16) };
	struct sa_path *path = sa_path_place(in->fabric, question);

	path->outcome = bits_get(bytes, 48, 8) ? OUTCOME_REFUSED : OUTCOME_ANSWERED;
	path->dropped_sls = (uint16_t)bits_get(bytes, 56, 16);
	path->tried_at_us = tried_at_us;
	memcpy(path->record, bytes + SAVED_PATH_HEAD_SIZE, PATH_RECORD_SIZE);
}

/* A node's records stand in the order of their keys. */
static void
take_record(struct serial_reader *in, struct node *node, uint64_t *previous_key)
{
	uint64_t key = serial_take(in, 8);
	unsigned flags = (unsigned)serial_take(in, 1), outcome = (unsigned)serial_take(in, 1);
	uint16_t status = (uint16_t)serial_take(in, 2);
	int64_t tried_at_us = take_time(in);
	int64_t read_at_us = flags & SAVED_READ_TIME ? take_time(in) : tried_at_us;
	struct query query = serial_query(in, node, key, flags & SAVED_SECOND_LAYOUT);

	serial_expect(in, key > *previous_key && outcome <= OUTCOME_UNSENT);
	*previous_key = key;
	if (key >> 40 == SAVED_RISES && flags == SAVED_BYTES)
		take_rises(in, node, query.port);
	else if (key >> 40 == SAVED_PATH && flags == SAVED_BYTES)
		take_path(in, tried_at_us);
	else if (flags & SAVED_BYTES)
		take_value(in, query, flags, read_at_us);
	if (!in->damaged && query.attribute && outcome != OUTCOME_ANSWERED)
		record_store(in->fabric, query,
			     &(struct answer){ outcome, status, .at_us = tried_at_us });
}

static void
take_port(struct serial_reader *in, struct port *port)
{
	fabric_set_port_guid(in->fabric, port, serial_take(in, 8));
	serial_take_cable(in, port);
	port->was_down = serial_take(in, 1) & SAVED_WAS_DOWN;
	port->flaps = (uint16_t)serial_take(in, 2);
	serial_take_label(in, port);
}

static void
take_contents(struct reader *reader, struct node *node)
{
	struct serial_reader *in = &reader->in;
	uint64_t previous_key = 0;

	node->via = serial_take_port(in);
	for (unsigned number = 0; number <= node->port_count; number++)
		take_port(in, &node->ports[number]);

	size_t count = serial_take(in, 4);

	reader->records += count;
	if (!expect_within(reader, reader->records, MOST_FILE_RECORDS))
		return;
	node->records.items = xrealloc(node->records.items, count * sizeof *node->records.items);
	node->records.capacity = count;
	for (; count && !in->damaged; count--)
		take_record(in, node, &previous_key);
	vec_fit(&node->records);
}

static void
take_nodes(struct reader *reader)
{
	struct serial_reader *in = &reader->in;
	size_t count = serial_take(in, 4), ports = 0;

	expect_within(reader, count, MOST_FILE_NODES);
	/* Only a report that names no port, since all are clean, has no node. */
	serial_expect(in, count > 0 || in->fabric->partial);
	for (; count && !in->damaged; count--) {
		uint64_t guid = serial_take(in, 8), type = serial_take(in, 1);
		uint64_t port_count = serial_take(in, 1);

		ports += port_count;
		serial_expect(in,
			      type >= NODE_CA && type <= NODE_ROUTER && port_count <= MOST_PORTS);
		if (!expect_within(reader, ports, MOST_FILE_PORTS))
			return;

		struct node *node = fabric_add_node(in->fabric, guid, (enum node_type)type,
						    (unsigned)port_count);

		node->hops = (uint8_t)serial_take(in, 1);

		uint64_t flags = serial_take(in, 1);

		node->mute = flags & SAVED_MUTE;
		node->lost = flags & SAVED_LOST;
		node->partly_listed = flags & SAVED_PARTLY_LISTED;
	}
}

static void
take_fabric(struct reader *reader)
{
	struct serial_reader *in = &reader->in;
	struct fabric *fabric = in->fabric;

	fabric->taken_us = take_time(in);

	uint64_t flags = serial_take(in, 1);

	fabric->saved_from_demo = flags & SAVED_FROM_DEMO;
	fabric->skip_mellanox_port_info = flags & SAVED_WITHOUT_MELLANOX;
	fabric->may_be_cut = flags & SAVED_MAY_BE_CUT;
	if (flags & SAVED_PARTIAL)
		fabric->partial = arena_printf(&fabric->arena,
					       "%s is partial: it was saved from a file that was",
					       fabric->origin);
	take_nodes(reader);
	fabric->local = serial_take_port(in);
	for (size_t i = 0; i < fabric->nodes.count && !in->damaged; i++)
		take_contents(reader, fabric->nodes.items[i]);

	/* The body, the compressed stream and the file must all end here. */
	refill(in);
	serial_expect(in, in->next == in->end && reader->stream.total_out == reader->body_size);
	serial_expect(in, reader->stream_code == Z_STREAM_END && !reader->stream.avail_in);
	serial_expect(in, serial_join_cables(fabric));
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
		reader->in.next = reader->in.end;
		refill(&reader->in);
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

	reader->in =
		(struct serial_reader){ fabric, reader->window, reader->window, .refill = refill };
	reader->body_size = body_size;
	reader->stream.next_in = (Bytef *)bytes + SNAPSHOT_HEADER_SIZE;
	reader->stream.avail_in = (uInt)(size - SNAPSHOT_HEADER_SIZE);
	if (inflateInit(&reader->stream) != Z_OK)
		out_of_memory();
	take_fabric(reader);

	bool ok = !reader->in.damaged || fail_in_body(reader, name, err);

	inflateEnd(&reader->stream);
	free(reader);
	return ok;
}
