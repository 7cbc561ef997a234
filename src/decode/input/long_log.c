#include "decode/input/long_log.h"

#include "base/parse.h"
#include "decode/paste/logged.h"

enum { LONGEST_LINE = 4096 }; /* a longer one is read in parts */

struct long_log {
	FILE *stream;
	char *name;
	struct paste_options options;
	char line[LONGEST_LINE]; /* the first of the next message; empty after the last */
	unsigned lines;		 /* that lie before it */
	struct text message;
	struct paste paste; /* of that message */
	size_t taken;	    /* of its MADs */
	struct log_clock clock;
	uint64_t mads;
	unsigned damaged, first_damaged_line;
};

/* A message starts as in "Jan 01 22:06:47 074117 [6EAE06C0] 0x20 -> ". */
static bool
has_message_start(const char *text, size_t size)
{
	const char *end = text + size, *arrow = " -> ";
	const size_t level_size = strlen("] 0x20");

	for (const char *at = text; (at = memmem(at, (size_t)(end - at), arrow, strlen(arrow)));
	     at++)
		if ((size_t)(at - text) >= level_size && starts_with(at - level_size, "] 0x"))
			return true;
	return false;
}

bool
is_long_log(const char *start, size_t size)
{
	return size >= LONG_LOG_SIZE && has_message_start(start, LONG_LOG_SIZE);
}

/* After a carriage return, which ends a line alone or with a line feed. */
static int
take_line_end(FILE *stream)
{
	int next = getc_unlocked(stream);

	if (next != '\n')
		ungetc(next, stream);
	return '\n';
}

/* A crash leaves zeroes in a log, and the next start writes on after them. */
static void
read_line(struct long_log *log)
{
	size_t length = 0;
	int c;

	while (length < sizeof log->line - 1 && (c = getc_unlocked(log->stream)) != EOF) {
		if (c == '\r')
			c = take_line_end(log->stream);
		if (c)
			log->line[length++] = (char)c;
		if (c == '\n')
			break;
	}
	log->line[length] = '\0';
}

struct long_log *
long_log_open(FILE *stream, const char *name, const struct paste_options *options)
{
	struct long_log *log = xcalloc(1, sizeof *log);

	log->stream = stream;
	log->name = xstrdup(name);
	log->options = *options;
	read_line(log);
	return log;
}

static void
read_message(struct long_log *log)
{
	text_clear(&log->message);
	log->options.lines_before = log->lines;
	do {
		if (log->message.length <= PASTE_LIMIT)
			text_add(&log->message, log->line);
		if (strchr(log->line, '\n'))
			log->lines++;
		read_line(log);
	} while (log->line[0] && !has_message_start(log->line, strlen(log->line)));
}

static void
count_damage(struct long_log *log, unsigned line)
{
	if (!log->damaged)
		log->first_damaged_line = line;
	log->damaged++;
}

/* A row that is lost would put the later ones in its place. */
static bool
lacks_rows(const struct paste *paste)
{
	vec_each (found, &paste->mads)
		if (found->logged_at && found->known && found->size == MAD_SIZE &&
		    memchr(found->known + SMP_DATA_AT, 0, SMP_DATA_SIZE))
			return true;
	return false;
}

static void
decode_message(struct long_log *log)
{
	char *message = log->message.data;
	struct error unused;

	paste_free(&log->paste);
	log->taken = 0;
	/* Most messages are one line of words. */
	if (log->lines - log->options.lines_before <= 1 && !logged_mad_starts(message))
		return;
	if (!paste_read(&log->paste, message, log->message.length, &log->options, &unused) ||
	    lacks_rows(&log->paste)) {
		log->paste.mads.count = 0;
		if (logged_mad_starts(message))
			count_damage(log, log->options.lines_before + 1);
		return;
	}

	/* The paste's own clock has started at this message. */
	*strchrnul(message, '\n') = '\0';
	log_clock_take(&log->clock, message, &log->paste.dump.arena);
	vec_each (found, &log->paste.mads)
		found->at_us += log->clock.latest.at_us;
}

static enum capture_step
conclude(struct long_log *log, struct error *err)
{
	if (ferror(log->stream))
		count_damage(log, log->lines + 1);
	if (log->damaged)
		capture_describe_damage(err, log->name, "at line", log->first_damaged_line,
					log->damaged, "dump");
	else if (!log->mads)
		error_set(err, ERROR_INPUT,
			  "%s is a log without MADs; OpenSM dumps them with -D 0x23", log->name);
	return log->damaged || !log->mads ? CAPTURE_FAILED : CAPTURE_END;
}

enum capture_step
long_log_next(struct long_log *log, struct found *found, struct error *err)
{
	if (log->taken == log->paste.mads.count) {
		if (!log->line[0])
			return conclude(log, err);
		read_message(log);
		decode_message(log);
	}
	if (!log->paste.mads.count)
		return CAPTURE_OTHER;
	*found = log->paste.mads.items[log->taken++];
	log->mads++;
	return CAPTURE_MAD;
}

void
long_log_close(struct long_log *log)
{
	if (!log)
		return;
	fclose(log->stream);
	paste_free(&log->paste);
	text_free(&log->message);
	free(log->name);
	free(log);
}
