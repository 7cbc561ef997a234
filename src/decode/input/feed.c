#include "decode/input/feed.h"

#include <zlib.h>

#include "base/file.h"
#include "base/map.h"
#include "base/memory.h"
#include "mad/bits.h"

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
	feed->override = options->payload;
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

/* CM sends everything with one method, so its attribute tells. */
static enum role
role_in_cm(uint64_t attribute)
{
	enum { REQ = 0x10, RTU = 0x14, DREQ = 0x15, SIDR_REQ = 0x17, LAP = 0x19 };

	if (attribute == REQ || attribute == DREQ || attribute == SIDR_REQ || attribute == LAP)
		return ROLE_REQUEST;
	return attribute == RTU ? ROLE_OTHER : ROLE_REPLY;
}

enum role
role_of(const struct found *found)
{
	const uint8_t *mad = found->bytes;

	if (found->bare || found->size < MAD_HEADER_SIZE)
		return ROLE_OTHER;
	if (mad[3] == METHOD_SEND)
		return mad[1] == CLASS_CM ? role_in_cm(bits_get(mad, MAD_ATTRIBUTE)) : ROLE_OTHER;
	if (found->size >= SA_DATA_AT && class_of_mad(mad, found->size)->has_rmpp &&
	    bits_get(mad, RMPP_FLAGS) & RMPP_ACTIVE && bits_get(mad, RMPP_TYPE) > RMPP_DATA)
		return ROLE_OTHER;
	if (mad[3] & METHOD_RESPONSE || mad[3] == METHOD_TRAP_REPRESS)
		return ROLE_REPLY;
	return ROLE_REQUEST;
}

static struct request_seen *
slot_of(struct feed *feed, uint8_t class, uint64_t tid)
{
	/* Consecutive IDs of one sender never share a slot. */
	uint32_t sender = (uint32_t)(tid >> 32);

	return &feed->requests[(hash_bytes(class, &sender, sizeof sender) + tid) %
			       REQUESTS_REMEMBERED];
}

static const struct request_seen *
find_request(struct feed *feed, uint8_t class, uint64_t tid)
{
	const struct request_seen *slot = slot_of(feed, class, tid);

	return slot->index && slot->class == class && slot->tid == tid ? slot : NULL;
}

static void
pair(struct feed *feed, struct found *found)
{
	enum role role = role_of(found);

	feed->answered = 0;
	if (role == ROLE_OTHER)
		return;

	uint8_t class = found->bytes[1];
	uint64_t tid = bits_get(found->bytes, MAD_TID);

	if (role == ROLE_REQUEST) {
		*slot_of(feed, class, tid) =
			(struct request_seen){ tid,	     found->packet, feed->count,
					       found->at_us, found->line,   class };
		return;
	}

	const struct request_seen *request = find_request(feed, class, tid);

	/* A program sees its request before Linux fills in the upper half of the ID. */
	if (!request)
		request = find_request(feed, class, (uint32_t)tid);
	if (!request)
		return;
	feed->answered = request->index;
	found->request_packet = request->packet;
	found->request_line = request->line;
	found->round_trip_us = found->at_us - request->at_us;
}

enum capture_step
feed_next(struct feed *feed, struct found *found, struct error *err)
{
	if (feed->capture) {
		enum capture_step step = capture_next(feed->capture, found, err);

		if (step != CAPTURE_MAD)
			return step;
		if (feed->override)
			found->payload =
				payload_if_named(found->bytes, found->size, feed->override);
	} else if (feed->count < feed->paste.mads.count) {
		*found = feed->paste.mads.items[feed->count];
	} else {
		return CAPTURE_END;
	}
	feed->count++;
	pair(feed, found);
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
