#include "store/recording/memory_log.h"

#include <sqlite3.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

#define VFS_NAME "memory-log"

enum { SECTOR_SIZE = 4096 };

struct memory_log {
	sqlite3_file file;
	struct text bytes;
};

static sqlite3_vfs *usual;

static struct text *
bytes_of(sqlite3_file *file)
{
	return &((struct memory_log *)file)->bytes;
}

static int
close_log(sqlite3_file *file)
{
	text_free(bytes_of(file));
	return SQLITE_OK;
}

static int
read_log(sqlite3_file *file, void *out, int size, sqlite3_int64 offset)
{
	const struct text *bytes = bytes_of(file);
	sqlite3_int64 available = MIN(size, (sqlite3_int64)bytes->length - offset);

	memset(out, 0, (size_t)size);
	if (available > 0)
		memcpy(out, bytes->data + offset, (size_t)available);
	return available == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int
write_log(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset)
{
	struct text *bytes = bytes_of(file);

	while (bytes->length < (size_t)(offset + size))
		text_add_char(bytes, '\0');
	memcpy(bytes->data + offset, data, (size_t)size);
	return SQLITE_OK;
}

static int
truncate_log(sqlite3_file *file, sqlite3_int64 size)
{
	bytes_of(file)->length = MIN(bytes_of(file)->length, (size_t)size);
	return SQLITE_OK;
}

static int
sync_log(sqlite3_file *file, int flags)
{
	(void)file, (void)flags;
	return SQLITE_OK;
}

static int
measure_log(sqlite3_file *file, sqlite3_int64 *size)
{
	*size = (sqlite3_int64)bytes_of(file)->length;
	return SQLITE_OK;
}

static int
control_log(sqlite3_file *file, int operation, void *argument)
{
	(void)file, (void)operation, (void)argument;
	return SQLITE_NOTFOUND;
}

static int
sector_size(sqlite3_file *file)
{
	(void)file;
	return SECTOR_SIZE;
}

static int
characteristics(sqlite3_file *file)
{
	(void)file;
	return 0;
}

static int
open_file(sqlite3_vfs *vfs, const char *path, sqlite3_file *file, int flags, int *granted)
{
	/* A log is never locked or mapped. */
	static const sqlite3_io_methods methods = {
		.iVersion = 1,
		.xClose = close_log,
		.xRead = read_log,
		.xWrite = write_log,
		.xTruncate = truncate_log,
		.xSync = sync_log,
		.xFileSize = measure_log,
		.xFileControl = control_log,
		.xSectorSize = sector_size,
		.xDeviceCharacteristics = characteristics,
	};
	struct error unused;

	(void)vfs;
	if (!(flags & SQLITE_OPEN_WAL))
		return usual->xOpen(usual, path, file, flags, granted);
	*(struct memory_log *)file = (struct memory_log){ .file.pMethods = &methods };
	if (granted)
		*granted = flags;
	if (access(path, F_OK) || file_read(path, SIZE_MAX / 2, bytes_of(file), &unused))
		return SQLITE_OK;
	return SQLITE_CANTOPEN;
}

const char *
memory_log_options(void)
{
	static sqlite3_vfs vfs;

	if (!usual) {
		usual = sqlite3_vfs_find(NULL);
		vfs = *usual;
		vfs.zName = VFS_NAME;
		vfs.szOsFile = MAX(vfs.szOsFile, (int)sizeof(struct memory_log));
		vfs.xOpen = open_file;
		sqlite3_vfs_register(&vfs, false);
	}
	return "?vfs=" VFS_NAME;
}
