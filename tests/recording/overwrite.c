/*
 * Preloaded, this overwrites a recording as cp would, in the middle of the recorder's own write.
 *
 *   OVERWRITE_FILE  the recording
 *   OVERWRITE_WITH  a file. Once it exists it is copied, and then removed.
 *   OVERWRITE_AT    "commit"; "flush", while a commit goes to the disk; or "before" or "after" the
 *                   log is copied into the recording
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

/* The latest write has not been flushed, and is more than the header of a new log. */
static bool has_unflushed_pages;

static const char *
setting(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		abort();
	return value;
}

static void
overwrite_if_due(const char *moment, int fd, const char *suffix)
{
	char link[64], path[PATH_MAX] = "", wanted[PATH_MAX];

	snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
	snprintf(wanted, sizeof wanted, "%s%s", setting("OVERWRITE_FILE"), suffix);
	if (strcmp(moment, setting("OVERWRITE_AT")) || readlink(link, path, sizeof path - 1) < 0 ||
	    strcmp(path, wanted))
		return;

	int from = open(setting("OVERWRITE_WITH"), O_RDONLY);

	if (from < 0)
		return;

	/* It stays open, since closing it would drop SQLite's locks. */
	int to = open(setting("OVERWRITE_FILE"), O_WRONLY | O_TRUNC);

	if (to < 0 || sendfile(to, from, NULL, INT_MAX) < 0)
		abort();
	close(from);
	unlink(setting("OVERWRITE_WITH"));
}

ssize_t
pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
	ssize_t (*real)(int, const void *, size_t, off64_t) = dlsym(RTLD_NEXT, "pwrite64");

	overwrite_if_due("commit", fd, "-wal");
	overwrite_if_due("before", fd, "");
	has_unflushed_pages = offset > 0;
	return real(fd, buf, n, offset);
}

ssize_t
pwrite(int fd, const void *buf, size_t n, off_t offset)
{
	return pwrite64(fd, buf, n, offset);
}

int
fsync(int fd)
{
	int (*real)(int) = dlsym(RTLD_NEXT, "fsync");

	if (has_unflushed_pages)
		overwrite_if_due("flush", fd, "-wal");
	has_unflushed_pages = false;
	overwrite_if_due("after", fd, "");
	return real(fd);
}

int
fdatasync(int fildes)
{
	return fsync(fildes);
}
