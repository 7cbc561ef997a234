#include "store/import/opensm/intake.h"

#include <endian.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/plain_text.h"
#include "decode/input/capture.h"
#include "store/import/opensm/years.h"
#include "store/limits.h"

/* A smaller file may be a mail that has a topology too. Gzipped, it unpacks to well below the
 * limit. */
enum { SMALLEST_STREAMED = 256 << 10, ADDED_AT_ONCE = 1 << 16 };

struct pouring {
	const char *name;
	bool is_alone, can_be_read_again;
	struct sm_log *log; /* NULL unless the file is streamed */
	uint64_t size;
};

static bool
wants_stream(void *context, const struct text *start)
{
	struct pouring *pouring = context;
	enum sm_log_form form = sm_log_form_of(start);

	if (form == NO_SM_LOG || has_utf16_mark(start->data, start->length))
		return false;
	if (fabric_text_has_form(start))
		return false;
	if (form == SM_LOG_WITH_MADS && pouring->is_alone && !pouring->can_be_read_again)
		return false;
	pouring->log = sm_log_new(pouring->name);
	return true;
}

static void
pour(void *context, const char *bytes, size_t size)
{
	struct pouring *pouring = context;

	sm_log_add(pouring->log, bytes, size);
	pouring->size += size;
}

static struct sm_log *
read_from_memory(const struct fabric_file *file)
{
	const struct text *contents = &file->contents;
	struct sm_log *log = sm_log_new(file->name);

	for (size_t at = 0; at < contents->length; at += ADDED_AT_ONCE)
		sm_log_add(log, contents->data + at, MIN(contents->length - at, ADDED_AT_ONCE));
	return log;
}

/* RFC 1952, 2.3.1. It outlasts copying and mailing. 0 if the file has none. */
static int64_t
time_in_gzip(const char *path)
{
	struct {
		uint8_t id[2], method, flags;
		uint32_t seconds;
	} header;
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return 0;

	bool is_gzip = pread(fd, &header, sizeof header, 0) == sizeof header &&
		       header.id[0] == 0x1f && header.id[1] == 0x8b;

	close(fd);
	return is_gzip ? le32toh(header.seconds) * SECOND : 0;
}

enum intake
sm_log_intake(const char *path, bool is_alone, struct fabric_file *file, sm_log_list *logs,
	      struct error *err)
{
	bool is_stdin = !strcmp(path, "-");
	struct stat about;
	bool is_regular = !(is_stdin ? fstat(STDIN_FILENO, &about) : stat(path, &about)) &&
			  S_ISREG(about.st_mode);
	bool is_small = is_regular && about.st_size < SMALLEST_STREAMED;
	struct pouring pouring = { file->name, is_alone,
				   .can_be_read_again = is_regular && !is_stdin };
	struct file_sink sink = { wants_stream, pour, &pouring };
	bool ok = file_read_or_pour(path, LARGEST_FABRIC_FILE, &file->contents,
				    is_small ? NULL : &sink, err);
	struct sm_log *log = pouring.log;

	if (!ok && err->kind == ERROR_CUT_SHORT &&
	    is_capture((const uint8_t *)file->contents.data, file->contents.length))
		ok = file->is_cut_short = true;
	if (ok && !log && sm_log_form_of(&file->contents) != NO_SM_LOG) {
		ok = text_make_plain(&file->contents, file->name, err);
		log = read_from_memory(file);
	}
	if (log)
		vec_push(logs, log);
	if (!ok)
		return INTAKE_FAILED;
	if (!log)
		return INTAKE_KEPT;

	struct file_dates dates = { system_clock(), 0 };

	if (is_regular)
		dates = (struct file_dates){ about.st_mtime * SECOND,
					     time_in_gzip(is_stdin ? "/dev/stdin" : path) };
	sm_log_finish(log);
	years_from_file(log, dates);

	bool gives_mads = log->has_mad_dumps && is_alone;

	if (!pouring.log)
		return gives_mads || fabric_text_has_form(&file->contents) ? INTAKE_KEPT
									   : INTAKE_TAKEN;
	if (!gives_mads || !pouring.can_be_read_again || pouring.size > LARGEST_FABRIC_FILE)
		return INTAKE_TAKEN;
	return file_read(path, LARGEST_FABRIC_FILE, &file->contents, err) ? INTAKE_KEPT
									  : INTAKE_FAILED;
}
