#include "store/recording/size_limit.h"

#include "store/recording/trim.h"

/*
 * The log must hold each page that a cut moves, so a large one is made in steps. On a disk that is
 * nearly full they start small, and each makes room for a larger one. The log never goes to another
 * disk, since without it a file that a power cut left half changed would be lost.
 */
#define LARGEST_STEP (INT64_C(8) << 20)
#define SMALLEST_STEP (INT64_C(16) << 10)

static int64_t
size_of(struct database *db)
{
	return database_number(db, "PRAGMA page_count", 0) *
	       database_number(db, "PRAGMA page_size", 0);
}

static int64_t
settle_limit(struct database *db, int64_t chosen)
{
	int64_t before =
		MAX(database_number(db, "SELECT value FROM settings WHERE name = 'keep'", 0), 0);
	int64_t bytes = chosen ? chosen : before;

	if (!bytes && database_number(db, "SELECT max(id) FROM rounds", 0))
		return NO_SIZE_LIMIT;
	if (!bytes)
		bytes = USUAL_SIZE_LIMIT;
	if (bytes != before)
		database_run(db, "INSERT OR REPLACE INTO settings VALUES ('keep', ?)", bytes);
	return bytes;
}

static bool
cut_one_step(struct size_limit *limit, struct database *db, struct error *err)
{
	database_begin(db);

	int64_t before = size_of(db);

	if (!limit->size_before)
		limit->size_before = before;
	limit->bytes = settle_limit(db, limit->chosen);
	if (before > limit->bytes)
		trim_stopped_recording(db, MAX(limit->bytes, before - limit->step));
	limit->size = size_of(db);
	limit->is_applied = limit->size <= limit->bytes || limit->size >= before;
	return database_end(db, err);
}

bool
size_limit_apply(struct size_limit *limit, struct live_file *file, struct error *err)
{
	struct database *db = file->db;
	struct error why;

	db->cause = SQLITE_OK;
	if (!file->run && !live_file_start(file, err))
		return database_lend_reserve(db);
	if (!limit->step)
		limit->step = LARGEST_STEP;
	if (cut_one_step(limit, db, &why)) {
		limit->step = MIN(2 * limit->step, LARGEST_STEP);
		return true;
	}
	limit->is_applied = false;
	if (database_lend_reserve(db))
		return true;
	limit->step /= 4;
	if (database_lacked_room(db) && limit->step >= SMALLEST_STEP)
		return true;
	*err = why;
	return false;
}
