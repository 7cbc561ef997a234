#include "decode/input/feed.h"

#include <zlib.h>

#include "base/file.h"
#include "base/memory.h"

static ssize_t
read_unzipped(void *stream, char *bytes, size_t size)
{
	int got = gzread(stream, bytes, (unsigned)MIN(size, INT32_MAX)), code;

	/* zlib takes a file that is cut short for one that is still growing. */
	gzerror(stream, &code);
	return !got && code != Z_OK ? -1 : got;
}

static int
close_unzipped(void *stream)
{
	return gzclose(stream);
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
feed_open_memory(const void *bytes, size_t size, const struct paste_options *options,
		 struct error *err)
{
	if (is_capture(bytes, size))
		return feed_of_capture(capture_open_memory(bytes, size, err), options, err);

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
	uint8_t magic[CAPTURE_MAGIC_SIZE];

	if (!input_open(&input, path, err))
		return NULL;

	int got = gzread(input.stream, magic, sizeof magic);

	for (int i = got; i > 0; i--)
		gzungetc(magic[i - 1], input.stream);
	if (got > 0 && is_capture(magic, (size_t)got)) {
		FILE *stream = must_have(fopencookie(
			input.stream, "rb",
			(cookie_io_functions_t){ read_unzipped, .close = close_unzipped }));

		return feed_of_capture(capture_open(stream, input.name, err), options, err);
	}

	struct text text = { 0 };
	struct feed *feed = NULL;

	if (input_read(&input, PASTE_LIMIT, &text, err))
		feed = feed_open_memory(text_string(&text), text.length, options, err);
	gzclose(input.stream);
	text_free(&text);
	return feed;
}

enum capture_step
feed_next(struct feed *feed, struct found *found, struct error *err)
{
	if (feed->capture)
		return capture_next(feed->capture, found, err);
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
	paste_free(&feed->paste);
	free(feed);
}
