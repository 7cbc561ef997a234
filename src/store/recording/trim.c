#include "store/recording/trim.h"

#include "store/recording/tally.h"

/*
 * Thinned traffic, and old topology, may each take this part of the file. Else they would in time
 * leave no room for last night's traffic. Events may take half.
 */
enum { OLD_SHARE = 4, EVENT_SHARE = 2, ROW_OVERHEAD = 40, SMALLEST_CUT = 8 };

static int64_t
used_bytes(struct database *db)
{
	return (database_number(db, "PRAGMA page_count", 0) -
		database_number(db, "PRAGMA freelist_count", 0)) *
	       database_number(db, "PRAGMA page_size", 0);
}

/* Leaves only the key round of the oldest block that has more, short of `current`. */
static bool
thin_traffic(struct database *db, int64_t current)
{
	int64_t first = database_number(
		db, "SELECT min(first) FROM blocks WHERE last > first AND first < ?", current);
	int64_t last = database_number(db, "SELECT last FROM blocks WHERE first = ?", first);

	if (!first)
		return false;
	database_run(db, "DELETE FROM steps WHERE id < ?", (last + 1) << PART_BITS);
	database_run(db, "UPDATE blocks SET last = first, step_bytes = 0 WHERE first = ?", first);
	return true;
}

/* Drops the oldest key round, if those that stand alone take more than `allowed`. */
static bool
drop_traffic(struct database *db, int64_t current, int64_t allowed)
{
	if (database_number(db,
			    "SELECT sum(total_bytes) FROM blocks WHERE last = first AND first < ?",
			    current) <= allowed)
		return false;

	int64_t first = database_number(db, "SELECT min(first) FROM blocks", 0);
	int64_t last = database_number(db, "SELECT last FROM blocks WHERE first = ?", first);

	database_run(db, "DELETE FROM steps WHERE id < ?", (last + 1) << PART_BITS);
	database_run(db, "DELETE FROM totals WHERE id < ?", (first + 1) << PART_BITS);
	database_run(db, "DELETE FROM blocks WHERE first = ?", first);
	return true;
}

/* Moves the start of the recording on by an eighth, if its rounds take more than `allowed`. */
static bool
drop_rounds(struct database *db, int64_t current, int64_t allowed)
{
	int64_t oldest = database_number(db, "SELECT min(id) FROM rounds", 0);
	int64_t start = oldest + (current - oldest + SMALLEST_CUT - 1) / SMALLEST_CUT;
	int64_t bytes = database_number(
		db, "SELECT sum(ifnull(length(data), 0) + ?) FROM states WHERE round > ?",
		ROW_OVERHEAD, oldest);

	if (oldest >= current || bytes + (current - oldest) * ROW_OVERHEAD <= allowed)
		return false;
	database_run(db, "DELETE FROM rounds WHERE id < ?", start);
	database_run(
		db,
		"DELETE FROM states WHERE round < ?1 AND EXISTS (SELECT 1 FROM states AS later "
		"WHERE later.node = states.node AND later.round > states.round "
		"AND later.round <= ?1)",
		start);
	/* Falls count for a day. */
	database_run(db,
		     "DELETE FROM falls WHERE time_us < "
		     "(SELECT time_us - 86400000000 FROM rounds WHERE id = ?)",
		     start);
	return true;
}

static bool
drop_events(struct database *db, int64_t allowed)
{
	if (database_number(db,
			    "SELECT sum(length(message) + ifnull(length(name), 0) + ?) FROM events",
			    2 * (int64_t)ROW_OVERHEAD) <= allowed)
		return false;
	database_run(db,
		     "DELETE FROM events WHERE id <= (SELECT min(id) + (max(id) - min(id)) / ? "
		     "FROM events)",
		     SMALLEST_CUT);
	database_run(
		db,
		"DELETE FROM falls WHERE round < (SELECT round FROM events ORDER BY id LIMIT 1)",
		0);
	return true;
}

enum trim_result
trim_recording(struct database *db, int64_t most_bytes)
{
	int64_t current = database_number(db, "SELECT max(first) FROM blocks", 0);
	bool has_steps =
		database_number(db, "SELECT last > first FROM blocks WHERE first = ?", current);
	enum trim_result result = TRIM_FITS;

	while (result == TRIM_FITS && used_bytes(db) > most_bytes) {
		if (drop_traffic(db, current, most_bytes / OLD_SHARE) ||
		    drop_rounds(db, current, most_bytes / OLD_SHARE) || thin_traffic(db, current))
			continue;
		if (has_steps)
			result = TRIM_NEEDS_KEY;
		else if (!drop_traffic(db, current, 0) && !drop_rounds(db, current, 0) &&
			 !drop_events(db, most_bytes / EVENT_SHARE))
			result = TRIM_OVER;
	}
	/* Free pages are used again, so the file need only shrink when it has passed the limit. */
	int64_t excess = database_number(db, "PRAGMA page_count", 0) -
			 most_bytes / MAX(database_number(db, "PRAGMA page_size", 0), 1);
	sqlite3_stmt *vacuum = database_query(db, "PRAGMA incremental_vacuum", 0);

	while (excess-- > 0 && database_step(db, vacuum))
		continue;
	return result;
}

void
trim_stopped_recording(struct database *db, int64_t most_bytes)
{
	if (trim_recording(db, most_bytes) == TRIM_NEEDS_KEY && thin_traffic(db, INT64_MAX))
		trim_recording(db, most_bytes);
}
