#include "store/recording/spare_log.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

#define VFS_NAME "spare-log"
#define NAME_PREFIX "ibscope_log."
#define ROOM_WANTED (UINT64_C(32) << 20)

static sqlite3_vfs *usual;
static char spare_path[PATH_MAX]; /* SQLite keeps a pointer to it while the log is open */

/* Those that outlast a power cut come first. */
static const char *
folder_with_room(void)
{
	const char *folders[] = { getenv("TMPDIR"), "/var/tmp", "/tmp", "/dev/shm" };
	struct statvfs disk;

	for (size_t i = 0; i < COUNT(folders); i++)
		if (folders[i] && folders[i][0] == '/' && !access(folders[i], W_OK) &&
		    !statvfs(folders[i], &disk) &&
		    (uint64_t)disk.f_bavail * disk.f_frsize >= ROOM_WANTED)
			return folders[i];
	return NULL;
}

/* Once a spare log is lost, any user can make a file of its name. That one is no log of ours. */
static bool
is_log(const char *path)
{
	struct stat name, target;

	return !lstat(path, &name) && !stat(path, &target) && name.st_uid == target.st_uid;
}

/* Makes the file at spare_path, with what the log holds so far. */
static bool
copy_log(const char *path, const char *folder)
{
	struct text bytes = { 0 };
	struct error unused;

	snprintf(spare_path, sizeof spare_path, "%s/" NAME_PREFIX "XXXXXX", folder);

	int fd = mkostemp(spare_path, O_CLOEXEC);

	if (fd < 0)
		return false;

	bool ok = (!is_log(path) || file_read(path, SIZE_MAX / 2, &bytes, &unused)) &&
		  write(fd, text_string(&bytes), bytes.length) == (ssize_t)bytes.length &&
		  !fsync(fd);

	close(fd);
	text_free(&bytes);
	if (!ok)
		unlink(spare_path);
	return ok;
}

/* A short link takes no block on the disk. A spare log that it replaces is removed. */
static bool
link_to_spare(const char *path)
{
	char fresh[PATH_MAX], old[PATH_MAX] = "";
	bool had_spare = readlink(path, old, sizeof old - 1) > 0 && is_log(path) &&
			 strstr(old, "/" NAME_PREFIX);

	snprintf(fresh, sizeof fresh, "%s.link", path);
	unlink(fresh);
	if (symlink(spare_path, fresh) || rename(fresh, path)) {
		unlink(spare_path);
		return false;
	}
	if (had_spare)
		unlink(old);
	return true;
}

/* The log must be found after a power cut, so its names are on disk before the file changes. */
static void
sync_folder_of(const char *path)
{
	char *copy = xstrdup(path);
	int fd = open(dirname(copy), O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	free(copy);
}

static int
open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *granted)
{
	(void)vfs;
	if (!(flags & SQLITE_OPEN_WAL))
		return usual->xOpen(usual, path, file, flags, granted);

	const char *folder = folder_with_room();

	file->pMethods = NULL;
	if (!folder || !copy_log(path, folder) || !link_to_spare(path))
		return SQLITE_CANTOPEN;
	sync_folder_of(path);
	sync_folder_of(spare_path);
	return usual->xOpen(usual, spare_path, file, flags, granted);
}

static int
delete_file(sqlite3_vfs *vfs, const char *path, int syncs_folder)
{
	bool is_spare = is_same_file(path, spare_path);
	int code = usual->xDelete(usual, path, syncs_folder);

	(void)vfs;
	if (is_spare && code == SQLITE_OK)
		unlink(spare_path);
	return code;
}

const char *
spare_log_options(void)
{
	static sqlite3_vfs vfs;

	if (!usual) {
		usual = sqlite3_vfs_find(NULL);
		vfs = *usual;
		vfs.zName = VFS_NAME;
		vfs.xOpen = open_file;
		vfs.xDelete = delete_file;
		sqlite3_vfs_register(&vfs, false);
	}
	return "?vfs=" VFS_NAME;
}

bool
spare_log_exists(sqlite3 *handle)
{
	const char *file = sqlite3_db_filename(handle, "main");
	char path[PATH_MAX];
	struct stat about;

	if (!file)
		return false;
	snprintf(path, sizeof path, "%s-wal", file);
	return !lstat(path, &about) && S_ISLNK(about.st_mode);
}
