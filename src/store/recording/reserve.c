#include "store/recording/reserve.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/memory.h"

/* A quarter of the recording, in whole units. So one under a megabyte stays a single file. */
enum { SHARE = 4, UNIT = 256 << 10, LARGEST = 8 << 20, PIECE = 4096 };

static const char first_line[] =
	"ibscope keeps this room to cut a recording on a full disk. It holds no data.\n";

struct reserve {
	char path[PATH_MAX];
	int fd;
	off_t size;
};

/* Fails if someone else's file has that name, so that it is left alone. */
static bool
open_reserve(struct reserve *reserve, const char *recording, int flags, mode_t mode)
{
	char start[sizeof first_line - 1];
	struct stat about;

	if (snprintf(reserve->path, PATH_MAX, "%s-reserve", recording) >= PATH_MAX)
		return false;
	reserve->fd = open(reserve->path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
	if (reserve->fd < 0)
		return false;
	if (!fstat(reserve->fd, &about) && S_ISREG(about.st_mode)) {
		ssize_t size = pread(reserve->fd, start, sizeof start, 0);

		reserve->size = about.st_size;
		if (size >= 0 && !memcmp(start, first_line, (size_t)size))
			return true;
	}
	close(reserve->fd);
	return false;
}

/* With noise, since zeroes take no room on a file system that compresses. */
static void
grow(struct reserve *reserve, off_t wanted)
{
	uint32_t piece[PIECE / sizeof(uint32_t)];
	unsigned short seed[3] = { (unsigned short)(reserve->size / PIECE) };

	while (reserve->size < wanted) {
		for (size_t i = 0; i < COUNT(piece); i++)
			piece[i] = (uint32_t)jrand48(seed);
		if (!reserve->size)
			memcpy(piece, first_line, sizeof first_line - 1);
		if (pwrite(reserve->fd, piece, sizeof piece, reserve->size) != sizeof piece)
			return;
		reserve->size += PIECE;
	}
}

static bool
is_roomy(const struct reserve *reserve, off_t wanted)
{
	struct statvfs disk;

	return !fstatvfs(reserve->fd, &disk) &&
	       disk.f_bavail >= (uint64_t)(2 * wanted - reserve->size) / MAX(disk.f_frsize, 1);
}

off_t
reserve_size_for(off_t recording_size)
{
	return MIN(recording_size / SHARE, LARGEST) / UNIT * UNIT;
}

void
reserve_renew(const char *recording, enum reserve_claim claim)
{
	struct reserve reserve;
	struct stat about;

	if (stat(recording, &about))
		return;

	off_t wanted = reserve_size_for(about.st_size);

	if (!wanted) {
		reserve_give_up(recording);
		return;
	}
	if (!open_reserve(&reserve, recording, O_RDWR | O_CREAT, about.st_mode & 0666))
		return;
	if (reserve.size > wanted && !ftruncate(reserve.fd, wanted))
		reserve.size = wanted;
	if (claim == RESERVE_AT_ONCE || is_roomy(&reserve, wanted))
		grow(&reserve, wanted);
	close(reserve.fd);
	if (!reserve.size)
		unlink(reserve.path);
}

bool
reserve_is_held(const char *recording)
{
	struct reserve reserve;

	if (!open_reserve(&reserve, recording, O_RDONLY, 0))
		return false;
	close(reserve.fd);
	return reserve.size > 0;
}

bool
reserve_give_up(const char *recording)
{
	struct reserve reserve;

	if (!open_reserve(&reserve, recording, O_RDONLY, 0))
		return false;
	close(reserve.fd);
	return !unlink(reserve.path) && reserve.size > 0;
}
