/* The reader of recordings. */
#include <unistd.h>
#include <zlib.h>

#include "fabric/names.h"
#include "mad/bits.h"
#include "store/recording/node_state.h"
#include "store/recording/recording.h"
#include "tests/fuzz/fuzzer.h"

enum { CRC_SIZE = 4, MOST_MOVES = 12 };

static void
with_checksum(sqlite3_context *call, int count, sqlite3_value **values)
{
	struct text blob = { 0 };
	const void *bytes = sqlite3_value_blob(values[0]);
	size_t size = (size_t)sqlite3_value_bytes(values[0]);

	(void)count;
	if (size < CRC_SIZE)
		return;
	memcpy(text_extend(&blob, size), bytes, size);
	bits_set((uint8_t *)blob.data, 0, 32,
		 crc32(0, (Bytef *)blob.data + CRC_SIZE, (uInt)(blob.length - CRC_SIZE)));
	sqlite3_result_blob(call, blob.data, (int)blob.length, free);
}

static void
compressed(sqlite3_context *call, int count, sqlite3_value **values)
{
	struct text state = { 0 }, blob = { 0 };
	const void *bytes = sqlite3_value_blob(values[0]);

	(void)count;
	if (!bytes)
		return;
	text_add_bytes(&state, bytes, (size_t)sqlite3_value_bytes(values[0]));
	node_state_compress(&blob, &state);
	sqlite3_result_blob(call, blob.data, (int)blob.length, free);
	text_free(&state);
}

/* Few mutations would get past the checksums. So states come unpacked, and CRCs are put right. */
static void
seal(const char *path)
{
	sqlite3 *db;

	sqlite3_open(path, &db);
	sqlite3_create_function(db, "with_checksum", 1, SQLITE_UTF8, NULL, with_checksum, NULL,
				NULL);
	sqlite3_create_function(db, "compressed", 1, SQLITE_UTF8, NULL, compressed, NULL, NULL);
	sqlite3_exec(db,
		     "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
		     "UPDATE states SET data = compressed(data);"
		     "UPDATE totals SET data = with_checksum(data);"
		     "UPDATE steps SET data = with_checksum(data);"
		     "UPDATE origins SET data = with_checksum(data); COMMIT",
		     NULL, NULL, NULL);
	sqlite3_close(db);
}

/* Back and forth, by short steps and long ones. */
static void
move_about(struct session *session, size_t variety)
{
	static const char *const lines[] = { "problems", "top",	   "events",
					     "links",	 "routes", "export prometheus" };
	struct recording *recording = recording_of(session->fabric);
	struct error err = { 0 };

	for (int move = 0; move < MOST_MOVES; move++) {
		int64_t id = recording_shown(recording)->id + (move % 4 < 3 ? -move : 5);

		if (!recording_seek(recording, id, &err)) {
			require(err.message[0], "a failed seek has no reason");
			return;
		}
		if (move % 2)
			run_line(session, lines[(variety + (size_t)move / 2) % COUNT(lines)], NULL);
	}
	each_node (node, session->fabric)
		if (node->port_count)
			recording_chart(recording, &node->ports[1]);
}

void
fuzz_recording(const uint8_t *data, size_t size)
{
	/* SQLite follows links, so it cannot open a file in memory by its path. */
	char path[] = "recording-XXXXXX";
	int fd = mkstemp(path);
	size_t variety = crc32(0, data, (uInt)size);
	struct session session = session_for(variety);
	struct error err = { 0 };

	require(fd >= 0 && write(fd, data, size) == (ssize_t)size, "no temporary file");
	close(fd);
	seal(path);
	session.fabric = recording_open(path, NULL, &session.names, &err);
	require(session.fabric || err.message[0], "a refusal has no reason");
	if (session.fabric) {
		session.namer = fabric_namer(session.fabric);
		move_about(&session, variety);
	}
	session_close(&session);
	unlink(path);
}
