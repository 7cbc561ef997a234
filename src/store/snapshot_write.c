#include <string.h>
#include <zlib.h>

#include "fabric/meter.h"
#include "mad/pma.h"
#include "store/limits.h"
#include "store/snapshot.h"
#include "store/snapshot_format.h"

static void
put(struct text *out, unsigned size, uint64_t value)
{
	char *bytes = text_extend(out, size);

	for (; size; value >>= 8)
		bytes[--size] = (char)value;
}

static void
put_label(struct text *out, const char *label)
{
	size_t length = label ? strnlen(label, LONGEST_LABEL) : 0;

	put(out, 1, length);
	if (length)
		text_add_bytes(out, label, length);
}

static void
put_place(struct text *out, const struct port *port)
{
	put(out, 4, port ? port->node->index + 1 : 0);
	put(out, 1, port ? port->number : 0);
}

static void
put_record(struct text *out, const struct record *record)
{
	const struct attribute *attribute = record->attribute;
	bool with_mask = record->has_bytes && record_mask(record);
	bool with_time = record->has_bytes && record->read_at_us != record_tried_at_us(record);
	bool second = attribute->class == CLASS_PMA && pma_attribute(attribute->id) != attribute;

	put(out, 1, attribute->class);
	put(out, 2, attribute->id);
	put(out, 1, record->port);
	put(out, 4, record->index);
	put(out, 1,
	    (record->has_bytes ? SAVED_BYTES : 0) | (with_mask ? SAVED_MASK : 0) |
		    (with_time ? SAVED_READ_TIME : 0) | (second ? SAVED_SECOND_LAYOUT : 0));
	put(out, 1, record->outcome);
	put(out, 2, record_status(record));
	put(out, 8, (uint64_t)record_tried_at_us(record));
	if (with_time)
		put(out, 8, (uint64_t)record->read_at_us);
	if (!record->has_bytes)
		return;
	put(out, 1, attribute->size);
	attribute_blank_keys(attribute, memcpy(text_extend(out, attribute->size), record->bytes,
					       attribute->size));
	if (with_mask)
		text_add_bytes(out, record_mask(record), attribute->size);
}

/* One that is still waiting for its first answer says nothing. */
static bool
says_anything(const struct record *record)
{
	return record->has_bytes || record->outcome != OUTCOME_ANSWERED;
}

/* Where there are rates, growth counts from when we began to look, which a snapshot does not say.
 */
static bool
has_rises(const struct fabric *fabric, const struct port *port)
{
	return port->meter && !fabric_has_rates(fabric);
}

static void
put_rises(struct text *out, const struct port *port)
{
	put(out, 3, SAVED_RISES);
	put(out, 1, port->number);
	put(out, 4, 0);
	put(out, 1, SAVED_BYTES);
	put(out, 1, OUTCOME_ANSWERED);
	put(out, 2, 0);
	put(out, 8, 0);
	put(out, 1, sizeof port->meter->grown);
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		put(out, 8, port->meter->grown[counter]);
}

/* Returns the number of records. */
static size_t
put_contents(struct text *out, const struct fabric *fabric, const struct node *node)
{
	size_t count = 0;

	put_place(out, node->via);
	for (const struct port *port = node->ports; port <= node->ports + node->port_count;
	     port++) {
		put(out, 8, port->guid);
		put_place(out, port->peer);
		put_place(out, port->last_peer);
		put(out, 1, port->gap == GAP_PROBING ? GAP_NONE : port->gap);
		put(out, 1, port->was_down ? SAVED_WAS_DOWN : 0);
		put(out, 2, port->flaps);
		put_label(out, port->label);
		count += has_rises(fabric, port);
	}
	vec_each (record, &node->records)
		count += says_anything(*record);
	put(out, 4, count);
	vec_each (record, &node->records)
		if (says_anything(*record))
			put_record(out, *record);
	for (unsigned number = 0; number <= node->port_count; number++)
		if (has_rises(fabric, &node->ports[number]))
			put_rises(out, &node->ports[number]);
	return count;
}

/* Returns whether it is within the limits. */
static bool
put_fabric(struct text *out, const struct fabric *fabric)
{
	size_t ports = 0, records = 0;

	put(out, 8, (uint64_t)fabric_now(fabric));
	put(out, 1,
	    (fabric->source == SOURCE_DEMO || fabric->saved_from_demo ? SAVED_FROM_DEMO : 0) |
		    (fabric->skip_mellanox_port_info ? SAVED_WITHOUT_MELLANOX : 0) |
		    (fabric->partial ? SAVED_PARTIAL : 0));
	put(out, 4, fabric->nodes.count);
	vec_each (each, &fabric->nodes) {
		const struct node *node = *each;

		put(out, 8, node->guid);
		put(out, 1, node->type);
		put(out, 1, node->port_count);
		put(out, 1, node->hops);
		put(out, 1,
		    (node->mute ? SAVED_MUTE : 0) | (node->lost ? SAVED_LOST : 0) |
			    (node->partly_listed ? SAVED_PARTLY_LISTED : 0));
		ports += node->port_count;
	}
	put_place(out, fabric->local);
	vec_each (node, &fabric->nodes)
		records += put_contents(out, fabric, *node);
	return fabric->nodes.count <= MOST_FILE_NODES && ports <= MOST_FILE_PORTS &&
	       records <= MOST_FILE_RECORDS && out->length <= LARGEST_FABRIC_FILE;
}

static void
put_header(struct text *out, size_t body_size)
{
	size_t start = out->length;

	text_add(out, SNAPSHOT_MAGIC);
	put(out, 4, SNAPSHOT_VERSION);
	put(out, 8, body_size);
	put(out, 4, crc32(0, (const Bytef *)out->data + start, CHECKED_HEADER_SIZE));
}

static void
put_compressed(struct text *out, const struct text *body)
{
	size_t start = out->length;
	uLongf size = compressBound(body->length);
	Bytef *room = (Bytef *)text_extend(out, size);

	if (compress(room, &size, (const Bytef *)body->data, body->length) != Z_OK)
		out_of_memory();
	text_truncate(out, start + size);
}

bool
snapshot_write(const struct fabric *fabric, struct text *out, struct error *err)
{
	struct text body = { 0 };
	bool fits = put_fabric(&body, fabric);

	if (fits) {
		put_header(out, body.length);
		put_compressed(out, &body);
	} else {
		error_set(err, ERROR_INPUT,
			  "this fabric is beyond the limits of a snapshot; --quick makes a smaller "
			  "one");
	}
	text_free(&body);
	return fits;
}
