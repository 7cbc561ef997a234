#include "store/recording/live_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "mad/bits.h"

#define HEADER_CHANGE_COUNTER 192, 32

/* New readers are kept out for as long as we wait for an old one. */
enum { READER_PATIENCE_MS = 100 };
enum side_file { SIDE_LOG, SIDE_INDEX };

struct side_path {
	char text[PATH_MAX];
};

/* SQLite keeps them beside the file itself, and not beside a link to it. */
static struct side_path
side_path(const struct database *db, enum side_file side)
{
	struct side_path path;

	snprintf(path.text, sizeof path.text, "%s-%s", sqlite3_db_filename(db->handle, "main"),
		 side == SIDE_LOG ? "wal" : "shm");
	return path;
}

/* 0 if it is missing. */
static ino_t
side_inode(const struct database *db, enum side_file side)
{
	struct stat about;

	return stat(side_path(db, side).text, &about) ? 0 : about.st_ino;
}

static bool
is_in_log_mode(struct database *db)
{
	database_number(db, "PRAGMA schema_version", 0); /* the mode is known after a read */

	sqlite3_stmt *row = database_query(db, "PRAGMA journal_mode", 0);
	bool is_wal =
		database_step(db, row) && !strcmp((const char *)sqlite3_column_text(row, 0), "wal");

	sqlite3_reset(row);
	return is_wal;
}

/* The mode is two bytes of the header, so changing it needs no journal on disk. */
static void
enter_log_mode(struct database *db)
{
	if (!is_in_log_mode(db))
		database_execute(db, "PRAGMA journal_mode = MEMORY; PRAGMA journal_mode = WAL");
	if (!is_in_log_mode(db) && !db->failed) {
		error_set(&db->err, ERROR_SYSTEM, "SQLite cannot keep a log beside %s", db->path);
		db->failed = true;
	}
}

static void
leave_log_mode(struct database *db)
{
	sqlite3_busy_timeout(db->handle, 0);
	sqlite3_exec(db->handle, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL);
}

static bool
read_header(const struct database *db, uint8_t *header)
{
	return pread(db->lock, header, DATABASE_HEADER_SIZE, 0) == DATABASE_HEADER_SIZE;
}

/* It changes when another connection commits. */
static int64_t
data_version(struct database *db)
{
	struct error unused;
	int64_t version = database_number(db, "PRAGMA data_version", 0);

	database_conclude(db, &unused);
	return version;
}

static int64_t
last_round_us(struct database *db)
{
	return database_number(db, "SELECT time_us FROM rounds ORDER BY id DESC LIMIT 1", 0);
}

/*
 * Whether the file has the stamp of this run, and our last round. No round rewrites the stamp's
 * page, so another file lacks it even if some of our pages have gone into that.
 */
static bool
holds_what_we_wrote(struct live_file *file)
{
	struct database *db = file->db;
	struct error why;

	sqlite3_db_release_memory(db->handle); /* or the pages would come from the cache */

	bool is_same = database_number(db, "SELECT value FROM settings WHERE name = 'run'", 0) ==
			       file->run &&
		       last_round_us(db) == file->round_us;

	if (database_conclude(db, &why))
		return is_same;
	/* A lock or a failing disk says nothing about whose file it is. */
	return why.kind != ERROR_INPUT;
}

/*
 * The header holds the size, and a count of changes. While a reader keeps a part of the log out of
 * the file, any program may copy that in later, but the count can only rise.
 */
static bool
is_foreign_header(const struct live_file *file, const uint8_t *header)
{
	if (file->is_complete)
		return memcmp(header, file->header, DATABASE_HEADER_SIZE) != 0;
	return bits_get(header, HEADER_CHANGE_COUNTER) <
	       bits_get(file->header, HEADER_CHANGE_COUNTER);
}

/* As cp and the shell's > do it. */
static bool
was_overwritten(struct live_file *file)
{
	uint8_t header[DATABASE_HEADER_SIZE];

	if (file->is_overwritten || !read_header(file->db, header))
		return true;

	bool differs = is_foreign_header(file, header) || (file->run && !holds_what_we_wrote(file));

	return differs && data_version(file->db) == file->data_version;
}

/*
 * Each round goes on from the log into the file, so a copy of that alone lacks little. A commit
 * touches only the log, so a file that someone put in place of ours meanwhile is left unharmed.
 */
static int
after_commit(void *context, sqlite3 *handle, const char *name, int pages)
{
	struct live_file *file = context;
	struct error unused;
	int logged, copied;

	(void)pages;
	file->round_us = last_round_us(file->db);
	database_conclude(file->db, &unused);
	file->is_overwritten = was_overwritten(file);
	if (file->is_overwritten)
		return SQLITE_OK;
	file->data_version = data_version(file->db);

	int code = sqlite3_wal_checkpoint_v2(handle, name, SQLITE_CHECKPOINT_PASSIVE, &logged,
					     &copied);

	file->is_complete =
		read_header(file->db, file->header) && code == SQLITE_OK && logged == copied;
	return SQLITE_OK;
}

static bool
stamp_run(struct live_file *file, struct error *err)
{
	struct database *db = file->db;
	int64_t stamp = time_of_day_us();

	database_begin(db);
	database_execute(
		db,
		"CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID");
	database_run(db, "INSERT OR REPLACE INTO settings VALUES ('run', ?)", stamp);
	if (!database_end(db, err))
		return false;
	file->run = stamp;
	return true;
}

bool
live_file_start(struct live_file *file, struct error *err)
{
	struct database *db = file->db;
	struct side_path log = side_path(db, SIDE_LOG);
	/* An empty log tells a reader who cannot make one that ours is on its way. */
	bool made_log = !mknod(log.text, S_IFREG | (db->opened.st_mode & 0666), 0);
	int64_t patience_ms = database_number(db, "PRAGMA busy_timeout", 0);

	sqlite3_busy_timeout(db->handle, READER_PATIENCE_MS);
	enter_log_mode(db);
	sqlite3_busy_timeout(db->handle, (int)patience_ms);
	if (made_log && db->cause == SQLITE_BUSY)
		unlink(log.text);
	/* So the wait for the disk comes before after_commit() looks at the file, and not after. */
	file->has_log = database_execute(
		db, "PRAGMA synchronous = FULL;"
		    "PRAGMA journal_size_limit = 1048576; PRAGMA secure_delete = OFF");
	for (enum side_file side = SIDE_LOG; side <= SIDE_INDEX; side++)
		file->side_files[side] = side_inode(db, side);
	if (!database_conclude(db, err))
		return false;
	sqlite3_wal_hook(db->handle, after_commit, file);
	return stamp_run(file, err);
}

/* A log that stayed would be taken for that of the next file of this name, and damage it. */
static void
abandon(struct live_file *file)
{
	file->is_lost = true;
	sqlite3_db_config(file->db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	for (enum side_file side = SIDE_LOG; side <= SIDE_INDEX; side++)
		if (file->has_log && side_inode(file->db, side) == file->side_files[side])
			unlink(side_path(file->db, side).text);
}

static bool
has_side_files(const struct live_file *file)
{
	return !file->has_log || (side_inode(file->db, SIDE_LOG) == file->side_files[SIDE_LOG] &&
				  side_inode(file->db, SIDE_INDEX) == file->side_files[SIDE_INDEX]);
}

bool
live_file_check(struct live_file *file, struct error *err)
{
	struct database *db = file->db;
	bool is_in_place = database_is_in_place(db);

	if (was_overwritten(file)) {
		abandon(file);
		return fail(err, ERROR_SYSTEM, "%s was overwritten, so recording has stopped",
			    db->path);
	}
	if (is_in_place && has_side_files(file))
		return true;
	/* Under another name it may live on, and should be whole. */
	sqlite3_wal_checkpoint_v2(db->handle, "main", SQLITE_CHECKPOINT_FULL, NULL, NULL);
	abandon(file);
	return fail(err, ERROR_SYSTEM,
		    "%s%s was deleted, moved or replaced, so recording has stopped",
		    is_in_place ? "the -wal or -shm file of " : "", db->path);
}

void
live_file_stop(struct live_file *file)
{
	struct error unused;

	if (file->has_log && !file->is_lost && live_file_check(file, &unused))
		leave_log_mode(file->db);
	if (file->has_log)
		sqlite3_wal_hook(file->db->handle, NULL, NULL);
	file->has_log = file->is_complete = false;
}
