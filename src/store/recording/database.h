/* The SQLite file of a recording. doc/recording.md describes its tables. */
#pragma once

#include <sqlite3.h>
#include <sys/stat.h>

#include "base/map.h"
#include "base/memory.h"

/* After the first failure, statements do nothing and give no rows, until database_end(). */
struct database {
	sqlite3 *handle;
	pid_t owner; /* the process that made the connection */
	char *path;
	int lock; /* the descriptor that keeps a second recorder out; negative for a reader */
	struct map statements;
	bool failed;
	struct error err;
	int cause;	   /* SQLite's code for the latest failure */
	bool is_over_keep; /* the user has asked for a cut, which alone may use the reserve */
	bool lent_reserve; /* and it has not been made again yet */

	struct stat opened; /* the file, as of the latest connection */
	bool is_unlocked;   /* it is read without locks, which is sound only while it stays as it is
			     */
};

/*
 * These return NULL on failure. To write, a missing file is made; a NULL `path` is in memory.
 * A file that readers may have open needs live_file_start() before it is written to.
 * `keep` is the size that the user chose for this run, or 0.
 */
struct database *database_open_to_read(const char *path, struct error *err);
struct database *database_open_to_write(const char *path, int64_t keep, struct error *err);
void database_close(struct database *db);

/* Whether the path still leads to the file that was opened. */
bool database_is_in_place(const struct database *db);
/* Whether the latest failure may have been for want of room. */
bool database_lacked_room(const struct database *db);
/* After a failure: gives up the reserve if a cut needs it. Returns whether to try again. */
bool database_lend_reserve(struct database *db);
/* For a recorder, after each round. See reserve.h. */
void database_renew_reserve(struct database *db);

bool database_execute(struct database *db, const char *sql);
/* Returns whether all has gone well. If not, it says why, and statements work again. */
bool database_conclude(struct database *db, struct error *err);

/* A transaction. database_end() commits, or else rolls back and says why. */
void database_begin(struct database *db);
bool database_end(struct database *db, struct error *err);

/* A statement with its first parameters bound to these integers. `sql` must be static. */
#define database_query(db, sql, ...) \
	database_bind((db), (sql), (const int64_t[]){ __VA_ARGS__ }, \
		      sizeof((const int64_t[]){ __VA_ARGS__ }) / sizeof(int64_t))
sqlite3_stmt *database_bind(struct database *db, const char *sql, const int64_t *values,
			    size_t count);
bool database_step(struct database *db, sqlite3_stmt *statement); /* true if it gave a row */
#define database_run(db, ...) database_step((db), database_query((db), __VA_ARGS__))
/* The first value of the first row; 0 if there is none. */
#define database_number(db, ...) database_first((db), database_query((db), __VA_ARGS__))
int64_t database_first(struct database *db, sqlite3_stmt *statement);
/* Runs a statement whose last parameter is the blob. */
void database_put_blob(struct database *db, sqlite3_stmt *statement, const struct text *blob);

/* Fails as damaged unless the condition holds. Returns whether all is well so far. */
bool database_expect(struct database *db, bool condition);
