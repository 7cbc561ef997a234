#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/map.h"
#include "base/memory.h"

/* Beyond KEPT_ON_TRUST bytes, a gzipped file is measured before more of it is kept. */
enum { KEPT_ON_TRUST = 16 << 20, COPIED_AT_ONCE = 1 << 20, READ_AT_ONCE = 1 << 16 };

static bool never_waits;
/* The set of files that were read, by file_identity(). */
static struct map inputs;

void
files_never_wait(void)
{
	never_waits = true;
}

bool
file_names_descriptor(const char *path, int fd)
{
	struct stat named, held;

	return !stat(path, &named) && !fstat(fd, &held) && named.st_dev == held.st_dev &&
	       named.st_ino == held.st_ino && (!S_ISCHR(held.st_mode) || isatty(fd));
}

bool
is_standard_output(const char *path)
{
	return !strcmp(path, "-") || file_names_descriptor(path, STDOUT_FILENO);
}

bool
is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

bool
is_database(const void *bytes, size_t size)
{
	return size >= sizeof SQLITE_MAGIC && !memcmp(bytes, SQLITE_MAGIC, sizeof SQLITE_MAGIC);
}

bool
is_database_file(const char *path)
{
	char start[sizeof SQLITE_MAGIC];
	struct stat about;

	/* What is read from a pipe would be lost to its real reader. */
	if (stat(path, &about) || !S_ISREG(about.st_mode))
		return false;

	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	ssize_t size = read(fd, start, sizeof start);

	close(fd);
	return size > 0 && is_database(start, (size_t)size);
}

static int
refuse_waiting(const char *path, const char *kind, struct error *err)
{
	error_set(err, ERROR_INPUT,
		  "%s is a %s, which could keep the explorer waiting; name a file", path, kind);
	return -1;
}

int
file_open_for(const char *verb, const char *path, int flags, struct error *err)
{
	struct stat about;

	if (never_waits && !stat(path, &about) && S_ISFIFO(about.st_mode))
		return refuse_waiting(path, "pipe", err);

	int fd = open(path, flags | O_CLOEXEC | O_NOCTTY | (never_waits ? O_NONBLOCK : 0));

	if (fd < 0) {
		error_set(err, ERROR_SYSTEM, "cannot %s %s: %s", verb, path, strerror(errno));
	} else if (never_waits && isatty(fd)) {
		close(fd);
		return refuse_waiting(path, "terminal", err);
	}
	return fd;
}

static bool
too_large(const char *name, size_t limit, struct error *err)
{
	return fail(err, ERROR_INPUT, "%s holds more than the limit of %zu MiB", name, limit >> 20);
}

/* With the time, since a new file may get the inode of one that was deleted. */
static uint64_t
file_identity(const struct stat *about)
{
	const uint64_t parts[] = { about->st_dev, about->st_ino, (uint64_t)about->st_mtim.tv_sec,
				   (uint64_t)about->st_mtim.tv_nsec };

	return hash_bytes(0, parts, sizeof parts);
}

bool
file_was_read(const char *path)
{
	struct stat about;

	return !stat(path, &about) && map_get(&inputs, file_identity(&about));
}

static int
open_input(struct input *input, const char *path, struct error *err)
{
	bool is_stdin = !strcmp(path, "-");
	int fd = is_stdin ? dup(STDIN_FILENO) : file_open_for("open", path, O_RDONLY, err);

	*input = (struct input){ .name = is_stdin ? "standard input" : path };
	if (fd < 0 && is_stdin)
		error_set(err, ERROR_SYSTEM, "standard input is closed");
	return fd;
}

static bool
start_stream(struct input *input, int fd)
{
	struct stat about;

	if (fd < 0)
		return false;
	if (!fstat(fd, &about) && S_ISREG(about.st_mode)) {
		input->stored_size = (size_t)about.st_size;
		map_put(&inputs, file_identity(&about), &inputs);
	}
	input->stream = must_have(gzdopen(fd, "rb"));
	return true;
}

bool
input_open(struct input *input, const char *path, struct error *err)
{
	return start_stream(input, open_input(input, path, err));
}

static bool
is_pipe_or_device(const char *path)
{
	struct stat about;

	return !stat(path, &about) && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode);
}

/* A refusal does no harm. */
bool
file_would_suffer_from_trial(const char *path)
{
	return !never_waits && is_pipe_or_device(path);
}

bool
input_try(const char *path, struct error *err)
{
	struct input trial;

	if (never_waits && !strcmp(path, "-"))
		return fail(err, ERROR_INPUT, "the explorer needs the name of a file");
	if (file_would_suffer_from_trial(path))
		return true;
	if (!input_open(&trial, path, err))
		return false;
	gzclose(trial.stream);
	return true;
}

/* Unpacks the rest of a gzipped file without keeping it, and goes back. */
static bool
rest_fits(gzFile stream, size_t room)
{
	z_off_t here = gztell(stream);

	gzseek(stream, (z_off_t)room, SEEK_CUR);

	bool fits = gzgetc(stream) < 0;

	gzrewind(stream);
	gzseek(stream, here, SEEK_SET);
	return fits;
}

static bool
ended_well(const struct input *input, struct error *err)
{
	int code;

	gzerror(input->stream, &code);
	if (code == Z_ERRNO)
		return fail(err, ERROR_SYSTEM, "cannot read %s: %s", input->name, strerror(errno));
	if (code != Z_OK)
		return fail(err, code == Z_BUF_ERROR ? ERROR_CUT_SHORT : ERROR_INPUT,
			    "%s is %s; copy it again from its source", input->name,
			    code == Z_BUF_ERROR ? "cut short" : "damaged");
	return true;
}

bool
input_read(struct input *input, size_t limit, struct text *contents, struct error *err)
{
	const char *name = input->name;
	char chunk[READ_AT_ONCE];
	bool may_be_large = input->stored_size && !gzdirect(input->stream);
	int got;

	if (input->stored_size > limit)
		return too_large(name, limit, err);
	while ((got = gzread(input->stream, chunk, sizeof chunk)) > 0) {
		if (contents->length + (size_t)got > limit)
			return too_large(name, limit, err);
		text_add_bytes(contents, chunk, (size_t)got);
		if (may_be_large && contents->length > KEPT_ON_TRUST) {
			if (!rest_fits(input->stream, limit - contents->length))
				return too_large(name, limit, err);
			may_be_large = false;
		}
	}
	return ended_well(input, err);
}

/* It goes a little past the limit, so that the reader sees that there is too much. */
static bool
splice_up_to(int pipe_end, int file, size_t limit)
{
	for (loff_t size = 0; (size_t)size <= limit;) {
		ssize_t got = splice(pipe_end, NULL, file, &size, COPIED_AT_ONCE, 0);

		if (got <= 0)
			return !got;
	}
	return true;
}

/* A pipe cannot be read twice, so it is copied as it comes, still packed, up to the limit. */
static int
copy_if_pipe(int fd, const char *name, size_t limit, struct error *err)
{
	struct stat about;
	struct rlimit largest_file; /* which binds the copy too */

	if (fd < 0 || fstat(fd, &about) || !S_ISFIFO(about.st_mode) ||
	    getrlimit(RLIMIT_FSIZE, &largest_file) ||
	    largest_file.rlim_cur < limit + COPIED_AT_ONCE)
		return fd;

	int copy = memfd_create("input", MFD_CLOEXEC);

	if (copy < 0 || !splice_up_to(fd, copy, limit)) {
		error_set(err, ERROR_SYSTEM, "cannot read %s: %s", name, strerror(errno));
		close(copy);
		copy = -1;
	}
	close(fd);
	return copy;
}

/* Reads the next bytes of a file or a pipe, and leaves them to be read again. Negative on failure.
 */
static ssize_t
peek(int fd, void *bytes, size_t size)
{
	off_t here = lseek(fd, 0, SEEK_CUR);
	int ends[2];

	if (here >= 0)
		return pread(fd, bytes, size, here);
	if (pipe2(ends, O_CLOEXEC))
		return -1;

	ssize_t got = tee(fd, ends[1], size, 0);

	if (got > 0)
		got = read(ends[0], bytes, (size_t)got);
	close(ends[0]);
	close(ends[1]);
	return got;
}

static bool
sink_wants(const struct file_sink *sink, int fd)
{
	enum { GZIP_ONLY = 16 };
	uint8_t stored[READ_AT_ONCE];
	ssize_t size = peek(fd, stored, sizeof stored);
	struct text start = { 0 };

	if (size <= 0)
		return false;

	z_stream packed = { .next_in = stored,
			    .avail_in = (uInt)size,
			    .avail_out = READ_AT_ONCE,
			    .next_out = (Bytef *)text_extend(&start, READ_AT_ONCE) };

	if (inflateInit2(&packed, MAX_WBITS + GZIP_ONLY) != Z_OK)
		out_of_memory();
	inflate(&packed, Z_SYNC_FLUSH);
	text_truncate(&start, packed.total_out);
	inflateEnd(&packed);
	if (!start.length)
		text_add_bytes(&start, stored, (size_t)size);

	bool wants = sink->wants(sink->context, &start);

	text_free(&start);
	return wants;
}

static bool
pour_all(struct input *input, const struct file_sink *sink, struct error *err)
{
	char chunk[READ_AT_ONCE];

	for (int got; (got = gzread(input->stream, chunk, sizeof chunk)) > 0;)
		sink->pour(sink->context, chunk, (size_t)got);
	return ended_well(input, err);
}

bool
file_read(const char *path, size_t limit, struct text *contents, struct error *err)
{
	return file_read_or_pour(path, limit, contents, NULL, err);
}

bool
file_read_or_pour(const char *path, size_t limit, struct text *contents,
		  const struct file_sink *sink, struct error *err)
{
	struct input input;

	text_clear(contents);

	int fd = open_input(&input, path, err);

	errno = 0;

	bool pours = fd >= 0 && sink && sink_wants(sink, fd);

	/* The signal was meant to end the wait for a pipe. */
	if (errno == EINTR) {
		close(fd);
		return fail(err, ERROR_SYSTEM, "cannot read %s: %s", input.name, strerror(EINTR));
	}
	if (!start_stream(&input, pours ? fd : copy_if_pipe(fd, input.name, limit, err)))
		return false;

	bool ok = pours ? pour_all(&input, sink, err) : input_read(&input, limit, contents, err);

	gzclose(input.stream);
	return ok;
}

void
make_folders_for(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
}
