/* Making the model as it was in one round. Only the nodes that differ are read. */
#include "store/limits.h"
#include "store/recording/node_state.h"
#include "store/recording/replay.h"
#include "store/serial.h"

#define ENDLESS ((struct time_slice){ INT64_MAX })

/* Returns false if the slice ended first. */
static bool
add_nodes(struct recording *recording, int64_t round, struct time_slice slice)
{
	struct fabric *fabric = recording->fabric;
	sqlite3_stmt *row = database_query(
		recording->db,
		"SELECT id, type, ports, guid FROM nodes WHERE id >= ? AND round <= ? ORDER BY id",
		(int64_t)fabric->nodes.count, round);

	while (database_step(recording->db, row)) {
		int64_t type = sqlite3_column_int64(row, 1), ports = sqlite3_column_int64(row, 2);
		const char *guid = (const char *)sqlite3_column_text(row, 3);

		if (!database_expect(
			    recording->db,
			    sqlite3_column_int64(row, 0) == (int64_t)fabric->nodes.count &&
				    fabric->nodes.count < MOST_FILE_NODES && type >= NODE_CA &&
				    type <= NODE_ROUTER && ports >= 0 && ports <= MOST_PORTS &&
				    recording->port_count + (size_t)ports <= MOST_FILE_PORTS))
			break;
		replay_add_ports(recording,
				 fabric_add_node(fabric, guid ? strtoull(guid, NULL, 16) : 0,
						 (enum node_type)type, (unsigned)ports));
		if (slice_is_over(slice))
			return false;
	}
	return true;
}

static void
read_state(struct recording *recording, struct node *node, int64_t round)
{
	sqlite3_stmt *row = database_query(
		recording->db,
		"SELECT data FROM states WHERE node = ? AND round <= ? ORDER BY round DESC LIMIT 1",
		node->index, round);
	const uint8_t *bytes =
		database_step(recording->db, row) ? sqlite3_column_blob(row, 0) : NULL;

	database_expect(recording->db,
			node_state_read(recording->fabric, node, bytes,
					bytes ? (size_t)sqlite3_column_bytes(row, 0) : 0));
}

/* `from` is 0 if the model is at no round that the file still has. */
static void
read_states(struct recording *recording, int64_t from, int64_t to)
{
	struct fabric *fabric = recording->fabric;
	bool *differs = xcalloc(fabric->nodes.count + 1, sizeof *differs), any = false;
	sqlite3_stmt *row = database_query(recording->db,
					   "SELECT node FROM states WHERE round > ? AND round <= ?",
					   MIN(from, to), MAX(from, to));

	while (from && database_step(recording->db, row))
		differs[MIN((uint64_t)sqlite3_column_int64(row, 0), fabric->nodes.count)] = true;
	for (size_t id = 0; id < fabric->nodes.count; id++) {
		if (from && !differs[id])
			continue;
		read_state(recording, fabric->nodes.items[id], to);
		any = true;
	}
	if (any)
		database_expect(recording->db, serial_join_cables(fabric));
	free(differs);
}

static void
read_falls(struct recording *recording, const struct round *round)
{
	const node_list *nodes = &recording->fabric->nodes;
	sqlite3_stmt *row =
		database_query(recording->db,
			       "SELECT node, port, time_us, times FROM falls "
			       "WHERE time_us > ? AND time_us <= ? AND round <= ? ORDER BY time_us",
			       round->time_us - FALLS_REMEMBERED_US,
			       round->time_us + FALLS_REMEMBERED_US, round->id);

	vec_each (fall, &recording->past.falls)
		fall->port->flaps = 0;
	recording->past.falls.count = 0;
	while (database_step(recording->db, row)) {
		uint64_t id = (uint64_t)sqlite3_column_int64(row, 0);
		uint64_t number = (uint64_t)sqlite3_column_int64(row, 1);

		if (!database_expect(recording->db,
				     id < nodes->count && number <= nodes->items[id]->port_count))
			return;

		struct fall fall = { &nodes->items[id]->ports[number], sqlite3_column_int64(row, 2),
				     (uint16_t)sqlite3_column_int(row, 3) };

		fall.port->flaps = (uint16_t)MIN(fall.port->flaps + fall.times, UINT16_MAX);
		vec_push(&recording->past.falls, fall);
	}
}

bool
recording_begin_seek(struct recording *recording, int64_t id, struct error *err)
{
	struct fabric *fabric = recording->fabric;
	struct database *db = recording->db;

	database_begin(db);

	/* The recorder may have dropped its oldest rounds since we last looked. */
	int64_t oldest = database_number(db, "SELECT min(id) FROM rounds", 0);
	int64_t from =
		recording->is_whole && recording->shown.id >= oldest ? recording->shown.id : 0;
	const struct round *round = recording_round(recording, MAX(id, oldest));

	recording->shown = *round;
	fabric->taken_us = round->time_us;
	fabric->round_us = recording_period_us(recording, round);
	fabric->saved_from_demo = round->flags & ROUND_OF_DEMO;
	fabric->revision++;
	add_nodes(recording, round->id, ENDLESS);
	database_expect(db, fabric->nodes.count > 0);
	read_states(recording, from, round->id);
	read_falls(recording, round);
	recording->moved_parts = 0;
	return recording->is_whole = database_end(db, err);
}

bool
recording_is_seeking(const struct recording *recording)
{
	return recording &&
	       (recording->is_opening || recording->moved_parts < recording->parts.count);
}

/* Once every node has its state, the seek that begins finds none that differs. */
static bool
advance_opening(struct recording *recording, struct time_slice slice, struct error *err)
{
	const node_list *nodes = &recording->fabric->nodes;
	int64_t round = recording->shown.id;

	database_begin(recording->db);
	if (add_nodes(recording, round, slice))
		while (recording->opened_nodes < nodes->count && !slice_is_over(slice))
			read_state(recording, nodes->items[recording->opened_nodes++], round);
	if (recording->opened_nodes == nodes->count) {
		database_expect(recording->db, serial_join_cables(recording->fabric));
		recording->is_opening = false;
	}
	if (!database_end(recording->db, err))
		return recording->is_opening = false;
	recording->is_whole = !recording->is_opening;
	return recording->is_opening || recording_begin_seek(recording, round, err);
}

bool
recording_advance_seek(struct recording *recording, struct time_slice slice, struct error *err)
{
	if (recording->is_opening)
		return advance_opening(recording, slice, err);
	database_begin(recording->db);
	replay_counters(recording, slice);

	bool ok = database_end(recording->db, err);

	recording->is_whole &= ok;
	return ok;
}

bool
recording_finish_seek(struct recording *recording, struct error *err)
{
	bool ok = true;

	while (recording_is_seeking(recording))
		ok &= recording_advance_seek(recording, slice_begin(), err);
	return ok;
}

bool
recording_seek(struct recording *recording, int64_t id, struct error *err)
{
	bool has_begun = recording_begin_seek(recording, id, err);

	return recording_finish_seek(recording, err) && has_begun;
}
