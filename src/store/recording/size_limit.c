#include "store/recording/size_limit.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "store/recording/spare_log.h"
#include "store/recording/trim.h"

/* The log must hold each page that a cut moves, so a large one is made in steps. */
#define STEP_BYTES (INT64_C(8) << 20)
#define ZFS_MAGIC 0x2fc12fc1

static int64_t
size_of(struct database *db)
{
	return database_number(db, "PRAGMA page_count", 0) *
	       database_number(db, "PRAGMA page_size", 0);
}

/* 0 if there is none. */
static int64_t
remembered(struct database *db)
{
	if (!database_number(db,
			     "SELECT count(*) FROM sqlite_master "
			     "WHERE type = 'table' AND rootpage > 0 AND name = 'settings'",
			     0))
		return 0;
	return MAX(database_number(db, "SELECT value FROM settings WHERE name = 'keep'", 0), 0);
}

static int64_t
settle_limit(struct database *db, int64_t chosen)
{
	int64_t before = remembered(db), bytes = chosen ? chosen : before;

	if (!bytes && database_number(db, "SELECT max(id) FROM rounds", 0))
		return NO_SIZE_LIMIT;
	if (!bytes)
		bytes = USUAL_SIZE_LIMIT;
	if (bytes != before) {
		database_execute(db, "CREATE TABLE IF NOT EXISTS settings "
				     "(name TEXT PRIMARY KEY, value) WITHOUT ROWID");
		database_run(db, "INSERT OR REPLACE INTO settings VALUES ('keep', ?)", bytes);
	}
	return bytes;
}

/* One transaction. It is undone if it leaves the file larger than `room`. */
static bool
cut_one_step(struct size_limit *limit, struct database *db, int64_t room, struct error *err)
{
	database_begin(db);

	int64_t before = size_of(db);

	if (!limit->size_before)
		limit->size_before = before;
	limit->bytes = settle_limit(db, limit->chosen);
	if (before > limit->bytes)
		trim_stopped_recording(db, MAX(limit->bytes, MIN(before, room) - STEP_BYTES));
	limit->size = size_of(db);
	limit->is_applied = limit->size <= limit->bytes || limit->size >= before;
	db->failed |= limit->size > room;
	return database_end(db, err);
}

/* On these, overwriting takes room too, so it could fail half way. */
static bool
copies_on_write(const struct database *db)
{
	struct statfs disk;

	return fstatfs(db->lock, &disk) || (uint32_t)disk.f_type == BTRFS_SUPER_MAGIC ||
	       disk.f_type == ZFS_MAGIC;
}

/* With the log elsewhere, a step only overwrites pages that the file has, and then shortens it. */
static bool
cut_without_room(struct size_limit *limit, struct database *db, struct error *err)
{
	struct error lesser;

	database_connect(db, SQLITE_OPEN_READWRITE, spare_log_options());
	database_execute(db, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA secure_delete = OFF");
	live_file_enter_log_mode(db);

	/* It must give something back, or the next step would be no better off. */
	bool ok = cut_one_step(limit, db, db->opened.st_size - 1, &lesser);

	if (ok) {
		database_execute(db, "PRAGMA wal_checkpoint");
		ok = database_conclude(db, err);
	}
	live_file_leave_log_mode(db);
	limit->is_applied = false;
	database_connect(db, SQLITE_OPEN_READWRITE, "");
	return database_conclude(db, err) && ok;
}

bool
size_limit_apply(struct size_limit *limit, struct live_file *file, struct error *err)
{
	struct database *db = file->db;

	db->cause = SQLITE_OK;
	if ((file->has_log || live_file_start(file, err)) &&
	    cut_one_step(limit, db, INT64_MAX, err)) {
		live_file_note_write(file);
		return true;
	}
	if (!database_lacked_room(db) || copies_on_write(db))
		return false;
	live_file_stop(file);
	return cut_without_room(limit, db, err);
}
