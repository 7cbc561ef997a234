/* A recording while it is written: the log that lets readers in, and whether it is still ours. */
#pragma once

#include "store/recording/database.h"

enum { DATABASE_HEADER_SIZE = 100, SIDE_FILE_COUNT = 2 };

struct live_file { /* set `db`, and zero the rest */
	struct database *db;
	bool has_log, is_overwritten, is_lost;
	int64_t run; /* the stamp of this start, which the file holds too; 0 before it */
	ino_t side_files[SIDE_FILE_COUNT]; /* the log and its index */

	/* As of our latest write. */
	bool is_complete; /* the file holds all that the log does */
	uint8_t header[DATABASE_HEADER_SIZE];
	int64_t data_version;
	int64_t round_us; /* the time of the last round */
};

/*
 * Starts the log. If it fails with SQLITE_BUSY as db->cause, a reader of the file at rest is in
 * the middle of a transaction, and it can be called again. `file` must not move until it is
 * stopped.
 */
bool live_file_start(struct live_file *file, struct error *err);
/* Fails if the file or its log was deleted, moved or replaced, so that what we write is lost. */
bool live_file_check(struct live_file *file, struct error *err);
/* Leaves one file, unless a reader still has it open. The database stays open. */
void live_file_stop(struct live_file *file);
