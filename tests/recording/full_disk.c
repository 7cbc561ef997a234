/*
 * Preloaded, this makes a folder act as a small disk, which only root could mount.
 *
 *   DISK_FOLDER    the folder
 *   DISK_BYTES     how much its files may hold together
 *   DISK_CRASH_AT  if not 0, the program is killed at that write to a *.db file
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const char *
setting(const char *name)
{
	const char *value = getenv(name);

	if (!value)
		abort();
	return value;
}

static long
number(const char *name)
{
	return strtol(setting(name), NULL, 10);
}

static bool
is_on_disk(int fd, const char *names)
{
	char link[64], path[PATH_MAX] = "", pattern[PATH_MAX];

	snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
	snprintf(pattern, sizeof pattern, "%s/%s", setting("DISK_FOLDER"), names);
	return readlink(link, path, sizeof path - 1) > 0 && !fnmatch(pattern, path, 0);
}

static long
free_bytes(void)
{
	long bytes = number("DISK_BYTES");
	DIR *folder = opendir(setting("DISK_FOLDER"));
	struct stat about;

	for (struct dirent *each; folder && (each = readdir(folder));)
		if (!fstatat(dirfd(folder), each->d_name, &about, AT_SYMLINK_NOFOLLOW) &&
		    S_ISREG(about.st_mode))
			bytes -= about.st_size;
	if (folder)
		closedir(folder);
	return bytes;
}

ssize_t
pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
	static long writes;
	ssize_t (*real)(int, const void *, size_t, off64_t) = dlsym(RTLD_NEXT, "pwrite64");
	struct stat about;

	if (is_on_disk(fd, "*.db") && ++writes == number("DISK_CRASH_AT"))
		raise(SIGKILL);
	if (is_on_disk(fd, "*") && !fstat(fd, &about) &&
	    offset + (off64_t)n - about.st_size > free_bytes()) {
		errno = ENOSPC;
		return -1;
	}
	return real(fd, buf, n, offset);
}

ssize_t
pwrite(int fd, const void *buf, size_t n, off_t offset)
{
	return pwrite64(fd, buf, n, offset);
}

int
fstatvfs(int fildes, struct statvfs *buf)
{
	int (*real)(int, struct statvfs *) = dlsym(RTLD_NEXT, "fstatvfs");
	int result = real(fildes, buf);

	if (!result && is_on_disk(fildes, "*"))
		buf->f_bavail = (fsblkcnt_t)free_bytes() / buf->f_frsize;
	return result;
}
