#include <string.h>
#include <zlib.h>

#include "fabric/meter.h"
#include "fabric/qos/sa_path.h"
#include "mad/pma.h"
#include "store/limits.h"
#include "store/serial.h"
#include "store/snapshot.h"
#include "store/snapshot_format.h"

static void
put_record(struct text *out, const struct record *record)
{
	const struct attribute *attribute = record->attribute;
	bool with_mask = record->has_bytes && record_mask(record);
	bool with_time = record->has_bytes && record->read_at_us != record_tried_at_us(record);
	bool second = attribute->class == CLASS_PMA && pma_attribute(attribute->id) != attribute;

	serial_put_key(out, record);
	serial_put(out, 1,
		   flag_if(record->has_bytes, SAVED_BYTES) | flag_if(with_mask, SAVED_MASK) |
			   flag_if(with_time, SAVED_READ_TIME) |
			   flag_if(second, SAVED_SECOND_LAYOUT));
	serial_put(out, 1, record->outcome);
	serial_put(out, 2, record_status(record));
	serial_put(out, 8, (uint64_t)record_tried_at_us(record));
	if (with_time)
		serial_put(out, 8, (uint64_t)record->read_at_us);
	if (!record->has_bytes)
		return;
	serial_put(out, 1, attribute->size);
	serial_put_bytes(out, record);
	if (with_mask)
		text_add_bytes(out, record_mask(record), attribute->size);
}

/* One that is still waiting for its first answer says nothing. */
static bool
says_anything(const struct record *record)
{
	return record->has_bytes || record->outcome != OUTCOME_ANSWERED;
}

/* Only rises that a file gave are saved. Ours count from a start that a snapshot does not hold. */
static bool
has_rises(const struct fabric *fabric, const struct port *port)
{
	return port->meter && !fabric_has_rates(fabric);
}

/* The start of a record that is no attribute, up to its bytes. */
static void
put_own_record(struct text *out, unsigned kind, unsigned port, size_t index, int64_t at_us,
	       size_t size)
{
	serial_put(out, 3, kind);
	serial_put(out, 1, port);
	serial_put(out, 4, index);
	serial_put(out, 1, SAVED_BYTES);
	serial_put(out, 1, OUTCOME_ANSWERED);
	serial_put(out, 2, 0);
	serial_put(out, 8, (uint64_t)at_us);
	serial_put(out, 1, size);
}

static bool
is_worth_saving(const struct sa_path *path)
{
	return !path->question.names_sl && (sa_path_record(path) || sa_path_is_refused(path));
}

static void
put_path(struct text *out, const struct sa_path *path, size_t index)
{
	put_own_record(out, SAVED_PATH, 0, index, path->tried_at_us,
		       SAVED_PATH_HEAD_SIZE + PATH_RECORD_SIZE);
	serial_put(out, 2, path->question.from_lid);
	serial_put(out, 2, path->question.to_lid);
	serial_put(out, 2, path->question.partition);
	serial_put(out, 1, sa_path_is_refused(path));
	serial_put(out, 2, path->dropped_sls);
	text_add_bytes(out, path->record, PATH_RECORD_SIZE);
}

static void
put_rises(struct text *out, const struct port *port)
{
	put_own_record(out, SAVED_RISES, port->number, 0, 0, sizeof port->meter->grown);
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		serial_put(out, 8, port->meter->grown[counter]);
}

/* Returns the number of records. */
static size_t
put_contents(struct text *out, const struct fabric *fabric, const struct node *node)
{
	size_t count = 0;
	/* The SA's paths belong to no node, so they go with the first. */
	size_t paths = node->index ? 0 : fabric->sa_paths.count;

	serial_put_port(out, node->via, NULL);
	for (const struct port *port = node->ports; port <= node->ports + node->port_count;
	     port++) {
		serial_put(out, 8, port->guid);
		serial_put_cable(out, port, NULL);
		serial_put(out, 1, flag_if(port->was_down, SAVED_WAS_DOWN));
		serial_put(out, 2, port->flaps);
		serial_put_label(out, port);
		if (has_rises(fabric, port))
			count++;
	}
	vec_each (record, &node->records)
		if (says_anything(*record))
			count++;
	for (size_t i = 0; i < paths; i++)
		if (is_worth_saving(fabric->sa_paths.items[i]))
			count++;
	serial_put(out, 4, count);
	vec_each (record, &node->records)
		if (says_anything(*record))
			put_record(out, *record);
	for (unsigned number = 0; number <= node->port_count; number++)
		if (has_rises(fabric, &node->ports[number]))
			put_rises(out, &node->ports[number]);
	for (size_t i = 0; i < paths; i++)
		if (is_worth_saving(fabric->sa_paths.items[i]))
			put_path(out, fabric->sa_paths.items[i], i);
	return count;
}

/* Returns whether it is within the limits. */
static bool
put_fabric(struct text *out, const struct fabric *fabric)
{
	size_t ports = 0, records = 0;

	serial_put(out, 8, (uint64_t)fabric_now(fabric));
	serial_put(out, 1,
		   flag_if(fabric_is_made_up(fabric), SAVED_FROM_DEMO) |
			   flag_if(fabric->skip_mellanox_port_info, SAVED_WITHOUT_MELLANOX) |
			   flag_if(fabric->partial, SAVED_PARTIAL) |
			   flag_if(fabric->may_be_cut, SAVED_MAY_BE_CUT));
	serial_put(out, 4, fabric->nodes.count);
	vec_each (each, &fabric->nodes) {
		const struct node *node = *each;

		serial_put(out, 8, node->guid);
		serial_put(out, 1, node->type);
		serial_put(out, 1, node->port_count);
		serial_put(out, 1, node->hops);
		serial_put(out, 1,
			   flag_if(node->mute, SAVED_MUTE) | flag_if(node->lost, SAVED_LOST) |
				   flag_if(node->partly_listed, SAVED_PARTLY_LISTED));
		ports += node->port_count;
	}
	serial_put_port(out, fabric->local, NULL);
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
	serial_put(out, 4, SNAPSHOT_VERSION);
	serial_put(out, 8, body_size);
	serial_put(out, 4, crc32(0, (const Bytef *)out->data + start, CHECKED_HEADER_SIZE));
}

bool
snapshot_write(const struct fabric *fabric, struct text *out, struct error *err)
{
	struct text body = { 0 };
	bool fits = put_fabric(&body, fabric);

	if (fits) {
		put_header(out, body.length);
		serial_put_compressed(out, &body);
	} else {
		error_set(err, ERROR_INPUT,
			  "this fabric is beyond the limits of a snapshot; --quick makes a smaller "
			  "one");
	}
	text_free(&body);
	return fits;
}
