#include "decode/input/feed.h"

#include <zlib.h>

#include "base/file.h"
#include "base/memory.h"
#include "decode/paste/guess.h"

/* A file whose first bytes have been looked at already. */
struct unzipping {
	gzFile stream;
	struct text head;
	size_t taken;	    /* of the head */
	char buffer[32768]; /* so large that zlib reads a plain file straight into it */
};

static ssize_t
read_unzipped(void *cookie, char *bytes, size_t size)
{
	struct unzipping *file = cookie;

	if (file->taken < file->head.length) {
		size = MIN(size, file->head.length - file->taken);
		memcpy(bytes, file->head.data + file->taken, size);
		file->taken += size;
		return (ssize_t)size;
	}

	int got = gzread(file->stream, bytes, (unsigned)MIN(size, INT32_MAX)), code;

	/* zlib takes a file that is cut short for one that is still growing. */
	gzerror(file->stream, &code);
	return !got && code != Z_OK ? -1 : got;
}

static int
close_unzipped(void *cookie)
{
	struct unzipping *file = cookie;
	int result = gzclose(file->stream);

	text_free(&file->head);
	free(file);
	return result;
}

/* Takes over both. */
static FILE *
stream_of(gzFile stream, struct text head)
{
	struct unzipping *file = xcalloc(1, sizeof *file);

	file->stream = stream;
	file->head = head;

	FILE *unzipped = must_have(fopencookie(
		file, "rb", (cookie_io_functions_t){ read_unzipped, .close = close_unzipped }));

	setvbuf(unzipped, file->buffer, _IOFBF, sizeof file->buffer);
	return unzipped;
}

FILE *
feed_open_stream(const char *path, struct error *err)
{
	struct input input;

	return input_open(&input, path, err) ? stream_of(input.stream, (struct text){ 0 }) : NULL;
}

static void
read_up_to(gzFile stream, struct text *head, size_t size)
{
	size_t length = head->length;
	int got = gzread(stream, text_extend(head, size - length), (unsigned)(size - length));

	text_truncate(head, length + (size_t)MAX(got, 0));
}

static struct feed *
feed_of_log(FILE *stream, const char *name, const struct paste_options *options)
{
	struct feed *feed = xcalloc(1, sizeof *feed);

	feed->log = long_log_open(stream, name, options);
	return feed;
}

static struct feed *
feed_of_job_output(FILE *stream)
{
	struct feed *feed = xcalloc(1, sizeof *feed);

	feed->job_output = stream;
	return feed;
}

static struct feed *
feed_of_capture(struct capture *capture, const struct paste_options *options, struct error *err)
{
	if (!capture)
		return NULL;
	if (options->has_offset) {
		error_set(err, ERROR_INPUT,
			  "-o is for a paste; a capture says where its MADs start");
		capture_close(capture);
		return NULL;
	}

	struct feed *feed = xcalloc(1, sizeof *feed);

	feed->capture = capture;
	return feed;
}

struct feed *
feed_open_memory(const void *bytes, size_t size, const char *name,
		 const struct paste_options *options, struct error *err)
{
	if (is_capture(bytes, size))
		return feed_of_capture(capture_open_memory(bytes, size, name, err), options, err);
	if (is_long_log(bytes, size))
		return feed_of_log(must_have(fmemopen((void *)bytes, size, "rb")), name, options);
	if (looks_like_job_output(bytes, size))
		return feed_of_job_output(must_have(fmemopen((void *)bytes, size, "rb")));

	struct feed *feed = xcalloc(1, sizeof *feed);

	if (paste_read(&feed->paste, bytes, size, options, err))
		return feed;
	feed_close(feed);
	return NULL;
}

struct feed *
feed_open(const char *path, const struct paste_options *options, struct error *err)
{
	struct input input;
	struct text text = { 0 };
	struct feed *feed = NULL;

	if (!input_open(&input, path, err))
		return NULL;
	read_up_to(input.stream, &text, CAPTURE_MAGIC_SIZE);
	if (is_capture((const uint8_t *)text.data, text.length))
		return feed_of_capture(capture_open(stream_of(input.stream, text), input.name, err),
				       options, err);
	read_up_to(input.stream, &text, LONG_LOG_SIZE);
	if (is_long_log(text.data, text.length))
		return feed_of_log(stream_of(input.stream, text), input.name, options);
	if (looks_like_job_output(text.data, text.length))
		return feed_of_job_output(stream_of(input.stream, text));

	bool is_read = input_read(&input, PASTE_LIMIT, &text, err);

	/* A job may print much of its own first. */
	if (is_read && looks_like_job_output(text.data, text.length))
		return feed_of_job_output(stream_of(input.stream, text));
	if (is_read)
		feed = feed_open_memory(text.data, text.length, input.name, options, err);
	gzclose(input.stream);
	text_free(&text);
	return feed;
}

enum capture_step
feed_next(struct feed *feed, struct found *found, struct error *err)
{
	if (feed->capture)
		return capture_next(feed->capture, found, err);
	if (feed->log)
		return long_log_next(feed->log, found, err);
	if (feed->taken == feed->paste.mads.count)
		return CAPTURE_END;
	*found = feed->paste.mads.items[feed->taken++];
	return CAPTURE_MAD;
}

void
feed_close(struct feed *feed)
{
	if (!feed)
		return;
	capture_close(feed->capture);
	long_log_close(feed->log);
	if (feed->job_output)
		fclose(feed->job_output);
	paste_free(&feed->paste);
	free(feed);
}
