#include "store/import/opensm/log.h"

#include "base/parse.h"
#include "base/plain_text.h"
#include "store/import/opensm/faults.h"

/* OpenSM cuts its own messages at 4,096 bytes. */
enum { LONGEST_LINE = 8192, LOOKED_AT = 1 << 16 };

/* At its usual level OpenSM dumps only the MADs that failed, which describe no fabric. */
static bool
starts_mad_dump(const char *message)
{
	static const char error_level[] = "0x01 -> ";

	return starts_with(message, "SMP dump:") &&
	       !starts_with(message - strlen(error_level), error_level);
}

/* Cuts the next whole line out of the text, in place; NULL if there is none. */
static char *
take_line(const struct text *text, size_t *next)
{
	char *line = text->data + *next, *end = memchr(line, '\n', text->length - *next);

	if (!end)
		return NULL;
	*end = '\0';
	*next = (size_t)(end + 1 - text->data);
	/* A file that was truncated while it was written goes on after a hole. */
	while (line < end && !*line)
		line++;
	return line;
}

enum sm_log_form
sm_log_form_of(const struct text *contents)
{
	enum sm_log_form form = NO_SM_LOG;
	struct calendar calendar = { 0 };
	struct text start = { 0 };
	struct error unused; /* UTF-16 may have been cut within a character */
	size_t next = 0;
	log_stamp stamp;

	text_add_bytes(&start, contents->data, MIN(contents->length, LOOKED_AT));
	text_make_plain(&start, "", &unused);
	text_add_char(&start, '\n');
	for (const char *line; form != SM_LOG_WITH_MADS && (line = take_line(&start, &next));) {
		const char *message = calendar_read_line(&calendar, line, &stamp);

		if (message)
			form = starts_mad_dump(message) ? SM_LOG_WITH_MADS : SM_LOG;
	}
	text_free(&start);
	return form;
}

struct sm_log *
sm_log_new(const char *name)
{
	struct sm_log *log = xcalloc(1, sizeof *log);

	log->name = xstrdup(name);
	return log;
}

static void
read_line(struct sm_log *log, const char *line)
{
	const char *message = calendar_read_line(&log->calendar, line, &log->state.now);

	if (!message) {
		faults_read_more(&log->state, &log->entries, line);
		return;
	}
	log->has_mad_dumps |= starts_mad_dump(message);
	messages_read(&log->state, &log->entries, message);
}

void
sm_log_add(struct sm_log *log, const char *bytes, size_t size)
{
	struct text *pending = &log->pending;
	struct error unused; /* what is no text is passed over, like any line that tells nothing */
	size_t next = 0;

	text_add_bytes(pending, bytes, size);
	text_make_plain(pending, log->name, &unused);
	for (const char *line; (line = take_line(pending, &next));)
		read_line(log, line);

	/* Of a line that is too long, the end is kept: the log may go on there after a hole. */
	size_t left = MIN(pending->length - next, LONGEST_LINE);

	memmove(pending->data, pending->data + pending->length - left, left);
	text_truncate(pending, left);
}

void
sm_log_finish(struct sm_log *log)
{
	sm_log_add(log, "\n", 1);
	text_free(&log->pending);
}

void
sm_logs_free(sm_log_list *logs)
{
	vec_each (log, logs) {
		entries_free(&(*log)->entries);
		text_free(&(*log)->pending);
		free((*log)->name);
		free(*log);
	}
	vec_free(logs);
}
