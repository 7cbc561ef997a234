/* The MADs of a file or a paste, one at a time, with each reply paired to its request. */
#pragma once

#include "decode/input/capture.h"
#include "decode/paste/paste.h"

enum { REQUESTS_REMEMBERED = 1 << 14 };

struct request_seen {
	uint64_t tid, packet, index; /* the index counts MADs from 1; 0 if the slot is free */
	int64_t at_us;
	unsigned line;
	uint8_t class;
};

struct feed {
	struct paste paste;		/* empty for a capture */
	struct capture *capture;	/* or NULL */
	const struct payload *override; /* for those of a capture's MADs that have its ID */
	uint64_t count;			/* of MADs so far */
	uint64_t answered; /* the index of the request that the last one answers, or 0 */
	struct request_seen requests[REQUESTS_REMEMBERED];
};

/* `path` is "-" for standard input. A capture is streamed. They return NULL if they fail. */
struct feed *feed_open(const char *path, const struct paste_options *options, struct error *err);
/* The bytes must outlive the feed. */
struct feed *feed_open_memory(const void *bytes, size_t size, const struct paste_options *options,
			      struct error *err);
enum capture_step feed_next(struct feed *feed, struct found *found, struct error *err);
void feed_close(struct feed *feed);

enum role { ROLE_OTHER, ROLE_REQUEST, ROLE_REPLY };

enum role role_of(const struct found *found);
