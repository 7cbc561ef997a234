#include "store/recording/database.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "store/recording/reserve.h"

#define APPLICATION_ID 0x69627363 /* "ibsc" */
#define RECORDING_VERSION 1
#define RECORDER_LOCK_AT (INT64_C(1) << 40) /* far from the bytes that SQLite locks */
#define IN_MEMORY "?mode=memory"

enum { PATIENCE_MS = 5000, TABLE_COUNT = 9 };

/* A recorder that starts takes a moment to set up its log. */
enum { LOG_TRIES = 200, LOG_PAUSE_US = 10000 };

static const char schema[] =
	"BEGIN;"
	"CREATE TABLE rounds (id INTEGER PRIMARY KEY, time_us INTEGER NOT NULL,"
	" interval_us INTEGER NOT NULL, tick INTEGER NOT NULL, flags INTEGER NOT NULL);"
	"CREATE TABLE events (id INTEGER PRIMARY KEY, round INTEGER NOT NULL, time REAL NOT NULL,"
	" port INTEGER, kind TEXT NOT NULL, severity TEXT NOT NULL, guid TEXT, name TEXT,"
	" message TEXT NOT NULL, far_guid TEXT, far_port INTEGER);"
	"CREATE TABLE nodes (id INTEGER PRIMARY KEY, round INTEGER NOT NULL, type INTEGER NOT NULL,"
	" ports INTEGER NOT NULL, guid TEXT NOT NULL);"
	"CREATE TABLE states (node INTEGER NOT NULL, round INTEGER NOT NULL, data BLOB,"
	" UNIQUE (node, round));"
	"CREATE INDEX states_by_round ON states (round, node);"
	"CREATE TABLE falls (round INTEGER NOT NULL, time_us INTEGER NOT NULL,"
	" node INTEGER NOT NULL, port INTEGER NOT NULL, times INTEGER NOT NULL);"
	"CREATE INDEX falls_by_time ON falls (time_us);"
	"CREATE TABLE blocks (first INTEGER PRIMARY KEY, last INTEGER NOT NULL,"
	" total_bytes INTEGER NOT NULL, step_bytes INTEGER NOT NULL);"
	"CREATE TABLE totals (id INTEGER PRIMARY KEY, data BLOB NOT NULL);"
	"CREATE TABLE steps (id INTEGER PRIMARY KEY, data BLOB NOT NULL);"
	"CREATE TABLE origins (id INTEGER PRIMARY KEY, data BLOB NOT NULL);"
	"PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT";

/* A view under a table's name could run for ever. */
static const char count_tables[] =
	"SELECT count(*) FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name IN "
	"('rounds', 'events', 'nodes', 'states', 'falls', 'blocks', 'totals', 'steps', 'origins')";

bool
database_expect(struct database *db, bool condition)
{
	if (!condition && !db->failed)
		error_set(&db->err, ERROR_INPUT, "the recording %s is damaged or cut short",
			  db->path);
	db->failed |= !condition;
	return !db->failed;
}

/* SQLite calls it an I/O error when there is no room for its index of the log. */
static bool
disk_is_full(const struct database *db)
{
	struct statvfs disk;

	return db->lock >= 0 && !fstatvfs(db->lock, &disk) && !disk.f_bavail;
}

/* With links resolved, since that is where the disk is. */
static const char *
real_path(const struct database *db)
{
	return sqlite3_db_filename(db->handle, "main");
}

/* With a --keep that can be typed as it stands, since its M is not that of a size in MB. */
static void
add_way_to_make_room(struct text *out, const struct database *db, int64_t size)
{
	enum { KIB = 1 << 10, MIB = 1 << 20, KEPT_PERCENT = 90 };
	int64_t keep = size * KEPT_PERCENT / 100;

	if (real_path(db) && reserve_is_held(real_path(db)))
		text_add(out, ". Start again");
	else
		text_printf(out, ". Free %d MiB on that disk, and start again",
			    (int)MAX((reserve_size_for(size) + MIB - 1) / MIB, 1));
	/* To cut so small a file would gain nothing. */
	if (size < MIB)
		return;
	if (keep >= 10 * (int64_t)MIB)
		text_printf(out, " with --keep %" PRId64 "M or less", keep / MIB);
	else
		text_printf(out, " with --keep %" PRId64 "K or less", keep / KIB);
	text_add(out, ", which drops the oldest traffic to make room");
}

static bool
check(struct database *db, int code)
{
	int cause = errno;

	if (db->failed || code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
		return !db->failed;
	db->cause = code;
	/* Our statements are sound, so a plain error means that a table has been changed. */
	if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR ||
	    code == SQLITE_CONSTRAINT)
		return database_expect(db, false);
	db->failed = true;

	const char *reason = sqlite3_errstr(code);
	bool lacks_room = code == SQLITE_FULL || disk_is_full(db) ||
			  (code == SQLITE_IOERR && (cause == ENOSPC || cause == EDQUOT));

	if (code == SQLITE_BUSY)
		reason = "another program keeps it locked";
	else if (lacks_room)
		reason = "the disk is full";
	else if (code == SQLITE_IOERR && cause)
		reason = strerror(cause);
	if (db->lock < 0)
		return fail(&db->err, ERROR_SYSTEM, "cannot read the recording %s: %s", db->path,
			    reason);

	off_t size = lseek(db->lock, 0, SEEK_END);
	struct text advice = { 0 };

	if (size <= 0)
		return fail(&db->err, ERROR_SYSTEM, "cannot write to %s: %s", db->path, reason);
	if (lacks_room)
		add_way_to_make_room(&advice, db, size);
	error_set(&db->err, ERROR_SYSTEM,
		  "cannot write to %s: %s. What was recorded before is whole%s", db->path, reason,
		  text_string(&advice));
	text_free(&advice);
	return false;
}

bool
database_lacked_room(const struct database *db)
{
	return db->cause == SQLITE_FULL || db->cause == SQLITE_IOERR ||
	       (db->cause == SQLITE_CANTOPEN && disk_is_full(db));
}

bool
database_lend_reserve(struct database *db)
{
	if (!db->is_over_keep || !database_lacked_room(db) || !reserve_give_up(real_path(db)))
		return false;
	db->lent_reserve = true;
	db->failed = false;
	return true;
}

void
database_renew_reserve(struct database *db)
{
	reserve_renew(real_path(db), db->lent_reserve ? RESERVE_AT_ONCE : RESERVE_IF_ROOMY);
	db->lent_reserve = false;
}

bool
database_execute(struct database *db, const char *sql)
{
	return !db->failed && check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

bool
database_conclude(struct database *db, struct error *err)
{
	bool ok = !db->failed;

	if (!ok)
		*err = db->err;
	db->failed = false;
	return ok;
}

sqlite3_stmt *
database_bind(struct database *db, const char *sql, const int64_t *values, size_t count)
{
	sqlite3_stmt *statement = map_get(&db->statements, (uintptr_t)sql);

	if (db->failed ||
	    (!statement && !check(db, sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL))))
		return NULL;
	map_put(&db->statements, (uintptr_t)sql, statement);
	sqlite3_reset(statement);
	for (int i = 0; i < (int)count && i < sqlite3_bind_parameter_count(statement); i++)
		sqlite3_bind_int64(statement, i + 1, values[i]);
	return statement;
}

bool
database_step(struct database *db, sqlite3_stmt *statement)
{
	int code = db->failed ? SQLITE_DONE : sqlite3_step(statement);

	return check(db, code) && code == SQLITE_ROW;
}

int64_t
database_first(struct database *db, sqlite3_stmt *statement)
{
	int64_t number = database_step(db, statement) ? sqlite3_column_int64(statement, 0) : 0;

	sqlite3_reset(statement);
	return number;
}

void
database_put_blob(struct database *db, sqlite3_stmt *statement, const struct text *blob)
{
	if (db->failed)
		return;
	sqlite3_bind_blob(statement, sqlite3_bind_parameter_count(statement),
			  blob->length ? blob->data : NULL, (int)blob->length, SQLITE_STATIC);
	database_step(db, statement);
}

static struct database *
new_database(const char *path)
{
	struct database *db = xcalloc(1, sizeof *db);

	db->path = xstrdup(path);
	db->lock = -1;
	return db;
}

static void
disconnect(struct database *db)
{
	for (sqlite3_stmt *each; db->handle && (each = sqlite3_next_stmt(db->handle, NULL));)
		sqlite3_finalize(each);
	sqlite3_close(db->handle);
	map_free(&db->statements);
	db->handle = NULL;
}

/* By URI, so that no file's name has a meaning of its own to SQLite. */
static bool
connect_anew(struct database *db, int flags, const char *options)
{
	struct text uri = { 0 };

	disconnect(db);
	db->owner = getpid();
	if (strcmp(options, IN_MEMORY))
		stat(db->path, &db->opened);
	text_add(&uri, db->path[0] == '/' ? "file://" : "file:./");
	for (const char *at = db->path; *at; at++)
		if (strchr("%?#", *at))
			text_printf(&uri, "%%%02x", *at);
		else
			text_add_char(&uri, *at);
	text_add(&uri, options);

	bool ok = check(db, sqlite3_open_v2(uri.data, &db->handle, flags | SQLITE_OPEN_URI, NULL));

	text_free(&uri);
	if (ok)
		sqlite3_busy_timeout(db->handle, PATIENCE_MS);
	return ok;
}

static bool
check_identity(struct database *db)
{
	int64_t application = database_number(db, "PRAGMA application_id", 0);
	int64_t version = database_number(db, "PRAGMA user_version", 0);

	if (db->failed)
		return false;
	if (application != APPLICATION_ID)
		return fail(&db->err, ERROR_INPUT,
			    "%s is another program's SQLite database, not a recording of ibscope",
			    db->path);
	if (version > RECORDING_VERSION)
		return fail(
			&db->err, ERROR_INPUT,
			"the recording %s has format version %" PRId64
			", from a newer ibscope; this one reads up to version %d, so upgrade it",
			db->path, version, RECORDING_VERSION);
	return database_expect(db,
			       version > 0 && database_number(db, count_tables, 0) == TABLE_COUNT);
}

bool
database_is_in_place(const struct database *db)
{
	struct stat now;

	return !db->opened.st_ino || (!stat(db->path, &now) && now.st_dev == db->opened.st_dev &&
				      now.st_ino == db->opened.st_ino);
}

static struct database *
give_up(struct database *db, struct error *err)
{
	*err = db->err;
	database_close(db);
	return NULL;
}

/* Negative if there is none. */
static off_t
log_size(const struct database *db)
{
	struct text path = { 0 };
	struct stat log;

	text_printf(&path, "%s-wal", real_path(db));

	bool exists = !stat(path.data, &log);

	text_free(&path);
	return exists ? log.st_size : -1;
}

static bool
has_changed(const struct database *db)
{
	struct stat now;

	return !stat(db->path, &now) && now.st_ino == db->opened.st_ino &&
	       (now.st_size != db->opened.st_size ||
		now.st_mtim.tv_sec != db->opened.st_mtim.tv_sec ||
		now.st_mtim.tv_nsec != db->opened.st_mtim.tv_nsec);
}

static bool
connect_reader(struct database *db, bool unlocked)
{
	db->is_unlocked = unlocked;
	return connect_anew(db, SQLITE_OPEN_READONLY, unlocked ? "?immutable=1" : "");
}

/*
 * A reader may have no right to make the log that the file asks for. If a recorder is making it,
 * we wait. If there is none, as beside a copy, the file alone is all there is, until one starts.
 */
static void
begin_reading(struct database *db)
{
	if (db->is_unlocked && database_is_in_place(db) && (has_changed(db) || log_size(db) > 0))
		connect_reader(db, false);
	for (int tries = 1; !db->failed; tries++) {
		int code =
			sqlite3_exec(db->handle, "BEGIN; PRAGMA schema_version", NULL, NULL, NULL);
		bool needs_log =
			code == SQLITE_READONLY || code == SQLITE_CANTOPEN || code == SQLITE_IOERR;

		if (!needs_log || tries > LOG_TRIES || db->is_unlocked ||
		    !database_is_in_place(db)) {
			check(db, code);
			return;
		}

		off_t size = log_size(db);

		if (size >= 0)
			usleep(LOG_PAUSE_US);
		connect_reader(db, size < 0 || (!size && tries == LOG_TRIES));
	}
}

/*
 * SQLite forbids using a connection to a file across fork(), and even closing it. A database in
 * memory is simply copied.
 */
static void
connect_anew_in_child(struct database *db)
{
	bool is_file = db->opened.st_ino;

	if (db->owner == getpid() || !is_file)
		return;
	db->handle = NULL;
	map_free(&db->statements);
	if (database_is_in_place(db)) {
		connect_reader(db, db->is_unlocked);
	} else {
		error_set(&db->err, ERROR_SYSTEM,
			  "%s was deleted, moved or replaced; open it again", db->path);
		db->failed = true;
	}
}

void
database_begin(struct database *db)
{
	connect_anew_in_child(db);
	if (db->lock < 0)
		begin_reading(db);
	else
		database_execute(db, "BEGIN IMMEDIATE");
}

bool
database_end(struct database *db, struct error *err)
{
	for (sqlite3_stmt *each = NULL; db->handle && (each = sqlite3_next_stmt(db->handle, each));)
		sqlite3_reset(each);
	if (db->is_unlocked && has_changed(db)) {
		error_set(&db->err, ERROR_SYSTEM, "%s changed while it was read; try again",
			  db->path);
		db->failed = true;
	}
	if (!database_execute(db, "COMMIT"))
		sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
	return database_conclude(db, err);
}

struct database *
database_open_to_read(const char *path, struct error *err)
{
	struct database *db = new_database(path);

	if (!connect_reader(db, false))
		return give_up(db, err);
	database_begin(db);
	db->failed = !check_identity(db);
	return database_end(db, err) ? db : give_up(db, err);
}

static bool
take_lock(struct database *db)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = RECORDER_LOCK_AT, .l_len = 1 };
	char start[sizeof SQLITE_MAGIC];
	struct stat about;

	db->lock = open(db->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (db->lock < 0 || fstat(db->lock, &about))
		return fail(&db->err, ERROR_SYSTEM, "cannot write %s: %s", db->path,
			    strerror(errno));
	if (!S_ISREG(about.st_mode))
		return fail(&db->err, ERROR_INPUT, "%s is not a plain file, as a recording must be",
			    db->path);
	if (fcntl(db->lock, F_OFD_SETLK, &lock)) {
		if (errno == EAGAIN || errno == EACCES)
			return fail(&db->err, ERROR_SYSTEM,
				    "another recorder is writing to %s; -f opens it meanwhile",
				    db->path);
		return fail(&db->err, ERROR_SYSTEM, "cannot lock %s: %s", db->path,
			    strerror(errno));
	}

	ssize_t size = pread(db->lock, start, sizeof start, 0);

	return !about.st_size || (size > 0 && is_database(start, (size_t)size)) ||
	       fail(&db->err, ERROR_INPUT,
		    "%s exists, and is damaged or is not a recording; it was left as it is",
		    db->path);
}

/* Small pages, since the end of the last page of each blob is wasted. */
static bool
prepare_to_write(struct database *db)
{
	bool is_new = !database_number(db, "SELECT count(*) FROM sqlite_master", 0) &&
		      !database_number(db, "PRAGMA application_id", 0);

	if (is_new) {
		struct text sql = { 0 };

		text_printf(&sql, schema, APPLICATION_ID, RECORDING_VERSION);
		database_execute(db, "PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL");
		database_execute(db, sql.data);
		text_free(&sql);
	}
	return check_identity(db);
}

struct database *
database_open_to_write(const char *path, int64_t keep, struct error *err)
{
	struct database *db = new_database(path ? path : "demo");

	if ((path && !take_lock(db)) ||
	    !connect_anew(db, SQLITE_OPEN_READWRITE, path ? "" : IN_MEMORY))
		return give_up(db, err);
	db->is_over_keep = keep && db->opened.st_size > keep;
	/* Even reading needs room, if the file was left in log mode. */
	if (!prepare_to_write(db) && !(database_lend_reserve(db) && prepare_to_write(db)))
		return give_up(db, err);
	return db;
}

void
database_close(struct database *db)
{
	if (!db)
		return;

	/* After the log has gone, which may have taken all of the reserve's room. */
	char *lender = db->lent_reserve ? xstrdup(real_path(db)) : NULL;

	disconnect(db);
	if (lender)
		reserve_renew(lender, RESERVE_AT_ONCE);
	free(lender);
	if (db->lock >= 0)
		close(db->lock);
	free(db->path);
	free(db);
}
