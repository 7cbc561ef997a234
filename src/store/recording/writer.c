#include "store/recording/writer.h"

#include <inttypes.h>
#include <stdio.h>

#include "fabric/names.h"
#include "store/limits.h"
#include "store/recording/node_state.h"
#include "store/recording/trim.h"
#include "store/recording/write_counters.h"

/* Key rounds: soon after the start, when there are steps to forecast from, and then seldom. */
enum { FIRST_SWEEPS = 2, SWEEPS_A_BLOCK = 120, MOST_ROUNDS_A_BLOCK = 1000 };

/* A node of the recording. Its place in the list is its ID. */
struct kept_node {
	uint64_t guid;
	int64_t type, ports;
	size_t first_port; /* the ordinal of its port 1 */
	uint32_t id;
	struct kept_node *same_guid;
	struct node *node; /* NULL unless this run has met it */
	uint64_t state_hash;
	uint16_t *flaps; /* of each port, as of the last round */
};

struct writer {
	struct database *db;
	struct fabric *fabric;
	int64_t most_bytes;
	bool over_limit;

	VEC(struct kept_node *) nodes;
	VEC(uint32_t) ids; /* by a node's index in the fabric */
	struct map by_guid;
	size_t port_count;
	struct arena arena;

	struct counter_writer *counters;
	VEC(struct event) events;

	int64_t round, tick, time_us, shift_us; /* of the last round */
	int64_t key_round;			/* 0 until this run has written one */
	unsigned sweeps, sweeps_at_key;
	bool wants_key;
};

const char *
event_severity_word(enum tone tone)
{
	switch (tone) {
	case TONE_ERROR:
		return "error";
	case TONE_WARNING:
		return "warning";
	case TONE_GOOD:
		return "good";
	default:
		return "note";
	}
}

static struct kept_node *
keep_node(struct writer *writer, uint64_t guid, int64_t type, int64_t ports)
{
	struct kept_node *kept = arena_alloc(&writer->arena, sizeof *kept);

	*kept = (struct kept_node){ guid,
				    type,
				    ports,
				    writer->port_count,
				    .id = (uint32_t)writer->nodes.count,
				    .same_guid = map_get(&writer->by_guid, guid) };
	kept->flaps = arena_alloc(&writer->arena, ((size_t)ports + 1) * sizeof *kept->flaps);
	writer->port_count += (size_t)ports;
	map_put(&writer->by_guid, guid, kept);
	vec_push(&writer->nodes, kept);
	return kept;
}

struct writer *
writer_new(struct database *db, struct fabric *fabric, int64_t most_bytes, struct error *err)
{
	struct writer *writer = xcalloc(1, sizeof *writer);

	*writer = (struct writer){ db, fabric, .most_bytes = most_bytes };
	database_begin(db);

	sqlite3_stmt *row = database_query(
		db, "SELECT id, tick, time_us FROM rounds ORDER BY id DESC LIMIT 1", 0);

	if (database_step(db, row)) {
		writer->round = sqlite3_column_int64(row, 0);
		writer->tick = sqlite3_column_int64(row, 1);
		writer->time_us = sqlite3_column_int64(row, 2);
	}
	row = database_query(db, "SELECT id, type, ports, guid FROM nodes ORDER BY id", 0);
	while (database_step(db, row)) {
		const char *guid = (const char *)sqlite3_column_text(row, 3);
		int64_t ports = sqlite3_column_int64(row, 2);

		if (database_expect(db,
				    sqlite3_column_int64(row, 0) == (int64_t)writer->nodes.count &&
					    ports >= 0 && ports <= MOST_PORTS))
			keep_node(writer, guid ? strtoull(guid, NULL, 16) : 0,
				  sqlite3_column_int64(row, 1), ports);
	}
	writer->counters = counter_writer_new(db, writer->port_count);
	if (database_end(db, err))
		return writer;
	writer_free(writer);
	return NULL;
}

void
writer_add_event(struct writer *writer, const struct event *event)
{
	vec_push(&writer->events, *event);
	vec_last(&writer->events)->message = xstrdup(event->message);
}

static void
bind_guid(sqlite3_stmt *statement, int parameter, uint64_t guid)
{
	char text[20];

	snprintf(text, sizeof text, "0x%016" PRIx64, guid);
	sqlite3_bind_text(statement, parameter, text, -1, SQLITE_TRANSIENT);
}

static void
give_id(struct writer *writer, struct node *node)
{
	struct kept_node *kept = NULL;

	/* Of several with one GUID, the oldest that is free. */
	for (struct kept_node *each = map_get(&writer->by_guid, node->guid); each;
	     each = each->same_guid)
		if (!each->node && each->type == node->type && each->ports == node->port_count)
			kept = each;
	if (!kept) {
		kept = keep_node(writer, node->guid, node->type, node->port_count);

		sqlite3_stmt *row =
			database_query(writer->db, "INSERT INTO nodes VALUES (?, ?, ?, ?, ?)",
				       kept->id, writer->round, kept->type, kept->ports);

		if (row)
			bind_guid(row, 5, node->guid);
		database_step(writer->db, row);
	}
	kept->node = node;
	vec_push(&writer->ids, kept->id);
}

static bool
is_kept_already(struct writer *writer, const struct kept_node *kept, const struct text *blob)
{
	sqlite3_stmt *row = database_query(
		writer->db, "SELECT data FROM states WHERE node = ? ORDER BY round DESC LIMIT 1",
		kept->id);

	return database_step(writer->db, row) &&
	       (size_t)sqlite3_column_bytes(row, 0) == blob->length &&
	       (!blob->length || !memcmp(sqlite3_column_blob(row, 0), blob->data, blob->length));
}

static void
write_states(struct writer *writer)
{
	struct text state = { 0 }, blob = { 0 };

	vec_each (each, &writer->nodes) {
		struct kept_node *kept = *each;

		text_clear(&state);
		text_clear(&blob);
		if (kept->node)
			node_state_write(&state, writer->fabric, kept->node, writer->ids.items);

		uint64_t hash = hash_bytes(0, text_string(&state), state.length) | 1;

		if (hash == kept->state_hash)
			continue;
		if (kept->node)
			node_state_compress(&blob, &state);
		if (kept->state_hash || !is_kept_already(writer, kept, &blob))
			database_put_blob(writer->db,
					  database_query(writer->db,
							 "INSERT INTO states VALUES (?, ?, ?)",
							 kept->id, writer->round),
					  &blob);
		kept->state_hash = hash;
	}
	text_free(&state);
	text_free(&blob);
}

static bool
is_at(const struct event *event, const struct port *port)
{
	return port && event->place.kind == JUMP_PORT && event->place.id == port->node->guid &&
	       event->place.port == port->number;
}

/* That of the first event about its cable, so that `problems` and `events` agree. */
static int64_t
time_of_fall(const struct writer *writer, const struct port *port)
{
	vec_each (event, &writer->events)
		if (is_at(event, port) || is_at(event, port->peer) || is_at(event, port->last_peer))
			return event->at_us + writer->shift_us;
	return writer->time_us;
}

static void
write_falls(struct writer *writer, struct kept_node *kept)
{
	each_port (port, kept->node) {
		if (port->flaps > kept->flaps[port->number])
			database_run(writer->db, "INSERT INTO falls VALUES (?, ?, ?, ?, ?)",
				     writer->round, time_of_fall(writer, port), kept->id,
				     port->number, port->flaps - kept->flaps[port->number]);
		kept->flaps[port->number] = port->flaps;
	}
}

static void
write_event(struct writer *writer, const struct event *event)
{
	sqlite3_stmt *row = database_query(
		writer->db, "INSERT INTO events VALUES (NULL, ?, ? / 1e6, ?, ?, ?, ?, ?, ?, ?, ?)",
		writer->round, event->at_us + writer->shift_us);
	struct node *node;
	struct port *port;

	if (!row)
		return;
	sqlite3_bind_null(row, 3);
	sqlite3_bind_text(row, 4, event->kind, -1, SQLITE_STATIC);
	sqlite3_bind_text(row, 5, event_severity_word(event->tone), -1, SQLITE_STATIC);
	sqlite3_bind_null(row, 6);
	sqlite3_bind_null(row, 7);
	sqlite3_bind_text(row, 8, event->message, -1, SQLITE_STATIC);
	sqlite3_bind_null(row, 9);
	sqlite3_bind_null(row, 10);
	if (event->far.kind) {
		bind_guid(row, 9, event->far.id);
		sqlite3_bind_int(row, 10, (int)event->far.port);
	}
	if (fabric_locate(writer->fabric, event->place, &node, &port)) {
		if (port)
			sqlite3_bind_int(row, 3, port->number);
		bind_guid(row, 6, node->guid);
		sqlite3_bind_text(row, 7, node->name, -1, SQLITE_STATIC);
	}
	database_step(writer->db, row);
}

/* A file of version 0.1 lacks these. */
static void
add_far_end_columns(struct database *db)
{
	if (!database_number(
		    db, "SELECT count(*) FROM pragma_table_info('events') WHERE name = 'far_guid'",
		    0))
		database_execute(db, "ALTER TABLE events ADD far_guid TEXT; ALTER TABLE events ADD "
				     "far_port INTEGER");
}

static void
drop_events(struct writer *writer)
{
	vec_each (event, &writer->events)
		free(event->message);
	vec_free(&writer->events);
}

static void
write_counters(struct writer *writer)
{
	unsigned sweeps_a_block = writer->sweeps_at_key < FIRST_SWEEPS ? 1 : SWEEPS_A_BLOCK;
	bool is_key = !writer->key_round || writer->wants_key ||
		      writer->round - writer->key_round >= MOST_ROUNDS_A_BLOCK ||
		      writer->sweeps - writer->sweeps_at_key >= sweeps_a_block;

	vec_each (kept, &writer->nodes)
		if ((*kept)->node)
			counter_writer_take(writer->counters, (*kept)->node, (*kept)->first_port,
					    writer->shift_us);
	counter_writer_write(writer->counters, writer->round, writer->key_round, is_key);
	if (is_key) {
		writer->key_round = writer->round;
		writer->sweeps_at_key = writer->sweeps;
	}
}

/* A tick is a bar of a chart. Those that a gap skips stay empty. */
static void
write_round(struct writer *writer, const struct round_note *note)
{
	int64_t time_us = note->time_us + note->shift_us;

	if (note->flags & ROUND_AFTER_GAP && writer->round)
		writer->tick += MAX((time_us - writer->time_us) / note->interval_us, 2);
	if (note->shift_us != writer->shift_us) {
		counter_writer_restart(writer->counters);
		writer->key_round = writer->sweeps = 0;
	}
	writer->time_us = time_us;
	writer->shift_us = note->shift_us;
	database_run(writer->db, "INSERT INTO rounds VALUES (?, ?, ?, ?, ?)", ++writer->round,
		     time_us, note->interval_us, writer->tick, note->flags);
	writer->tick += note->ends_sweep;
	writer->sweeps += note->ends_sweep;
}

bool
writer_add_round(struct writer *writer, const struct round_note *note, struct error *err)
{
	struct fabric *fabric = writer->fabric;

	database_begin(writer->db);
	write_round(writer, note);
	while (writer->ids.count < fabric->nodes.count)
		give_id(writer, fabric->nodes.items[writer->ids.count]);
	if (writer->nodes.count > MOST_FILE_NODES || writer->port_count > MOST_FILE_PORTS) {
		error_set(&writer->db->err, ERROR_INPUT,
			  "%s would pass the limit of %d nodes or %d ports; start a new file",
			  writer->db->path, MOST_FILE_NODES, MOST_FILE_PORTS);
		writer->db->failed = true;
	}
	write_states(writer);
	write_counters(writer);
	vec_each (kept, &writer->nodes)
		if ((*kept)->node)
			write_falls(writer, *kept);
	if (writer->events.count)
		add_far_end_columns(writer->db);
	vec_each (event, &writer->events)
		write_event(writer, event);

	enum trim_result trimmed = trim_recording(writer->db, writer->most_bytes);

	writer->wants_key = trimmed == TRIM_NEEDS_KEY;
	writer->over_limit = trimmed == TRIM_OVER;

	bool ok = database_end(writer->db, err);

	drop_events(writer);
	return ok;
}

bool
writer_is_over_limit(const struct writer *writer)
{
	return writer->over_limit;
}

void
writer_free(struct writer *writer)
{
	if (!writer)
		return;
	drop_events(writer);
	counter_writer_free(writer->counters);
	vec_free(&writer->nodes);
	vec_free(&writer->ids);
	map_free(&writer->by_guid);
	arena_free(&writer->arena);
	free(writer);
}
