#include "base/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

static const char *unfinished; /* the temporary file */

void
replacement_remove_unfinished(void)
{
	if (unfinished)
		unlink(unfinished);
	unfinished = NULL;
}

/* Returns the descriptor, or -1. */
static int
open_temporary(struct replacement *file, const struct stat *old)
{
	static const int stops[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU };
	struct text name = { 0 };
	mode_t mask = umask(0);
	sigset_t blocked;

	umask(mask);
	sigemptyset(&blocked);
	for (size_t i = 0; i < COUNT(stops); i++)
		sigaddset(&blocked, stops[i]);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	text_printf(&name, "%s.XXXXXX", file->path);

	int fd = mkostemp(name.data, O_CLOEXEC);

	if (fd < 0) {
		text_free(&name);
		return -1;
	}
	unfinished = file->temporary = name.data;
	/* Only root may give a file away; anyone else can at most keep its group. */
	if (old && fchown(fd, old->st_uid, old->st_gid) && fchown(fd, (uid_t)-1, old->st_gid))
		errno = 0;
	fchmod(fd, old ? old->st_mode & 0777 : 0666 & ~mask);
	return fd;
}

static bool
is_descriptor_path(const char *path)
{
	return !strncmp(path, "/dev/fd/", strlen("/dev/fd/"));
}

bool
replacement_would_destroy(const char *path)
{
	struct stat about;

	return !stat(path, &about) && S_ISREG(about.st_mode) && about.st_size &&
	       !file_names_descriptor(path, STDOUT_FILENO) &&
	       !file_names_descriptor(path, STDERR_FILENO) && !is_descriptor_path(path);
}

/* SQLite keeps a database's latest changes in files that are named after it. */
static bool
belongs_to_database(const char *path)
{
	const char *suffix = strrchr(path, '-');

	if (!suffix ||
	    (strcmp(suffix, "-wal") && strcmp(suffix, "-shm") && strcmp(suffix, "-journal")))
		return false;

	char *database = must_have(strndup(path, (size_t)(suffix - path)));
	bool belongs = is_database_file(database);

	free(database);
	return belongs;
}

bool
replacement_spares_database(const char *path, struct error *err)
{
	if (belongs_to_database(path))
		return fail(err, ERROR_INPUT,
			    "%s is the name of a database's log; choose another file", path);
	return !is_database_file(path) ||
	       fail(err, ERROR_INPUT,
		    "%s is a recording or another database, and was left as it is", path);
}

/* Returns the descriptor, or -1. */
static int
open_replacement(struct replacement *file, const char *path, struct error *err)
{
	struct stat old;
	bool exists = !stat(path, &old);

	if (exists && !S_ISREG(old.st_mode))
		return file_open_for("write", path, O_WRONLY, err);
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (file_names_descriptor(path, fd))
			return dup(fd);
	/* The shell has emptied it already, unless it was meant to be added to. */
	if (is_descriptor_path(path))
		return file_open_for("write", path, O_WRONLY | O_APPEND, err);

	/* realpath() alone would follow links that the kernel refuses, as in /tmp. */
	char *behind_links = exists ? realpath(path, NULL) : NULL;

	if (behind_links) {
		free(file->path);
		file->path = behind_links;
	}

	/* Renaming would ask only for the folder's permission. */
	bool is_protected = exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS);
	int fd = -1;

	if (!is_protected)
		fd = open_temporary(file, exists ? &old : NULL);
	if (fd < 0)
		error_set(err, ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
	return fd;
}

bool
replacement_open(struct replacement *file, const char *path, struct error *err)
{
	*file = (struct replacement){ 0 };
	if (!replacement_spares_database(path, err))
		return false;
	file->path = xstrdup(path);
	sigprocmask(SIG_BLOCK, NULL, &file->blocked_before);

	int fd = open_replacement(file, path, err);

	if (fd < 0)
		replacement_abandon(file);
	else
		file->stream = must_have(fdopen(fd, "wb"));
	return fd >= 0;
}

bool
replacement_try(const char *path, struct error *err)
{
	struct replacement trial;

	if (file_would_suffer_from_trial(path))
		return true;
	if (!replacement_open(&trial, path, err))
		return false;
	replacement_abandon(&trial);
	return true;
}

void
replacement_keep_private(struct replacement *file)
{
	if (file->temporary)
		fchmod(fileno(file->stream), 0600);
}

bool
replacement_commit(struct replacement *file, struct error *err)
{
	bool ok = !fflush(file->stream) && !ferror(file->stream) &&
		  (!file->temporary ||
		   (!fsync(fileno(file->stream)) && !rename(file->temporary, file->path)));

	if (ok)
		unfinished = NULL;
	else
		error_set(err, ERROR_SYSTEM, "cannot write %s: %s", file->path, strerror(errno));
	replacement_abandon(file);
	return ok;
}

void
replacement_abandon(struct replacement *file)
{
	if (file->stream)
		fclose(file->stream);
	if (file->temporary)
		replacement_remove_unfinished();
	if (file->path)
		sigprocmask(SIG_SETMASK, &file->blocked_before, NULL);
	free(file->temporary);
	free(file->path);
	*file = (struct replacement){ 0 };
}
