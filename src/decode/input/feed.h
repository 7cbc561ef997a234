/* The MADs of a file or a paste, one at a time. */
#pragma once

#include "decode/input/capture.h"
#include "decode/input/long_log.h"

struct feed {
	struct paste paste;	 /* empty for a capture or a long log */
	struct capture *capture; /* or NULL */
	struct long_log *log;	 /* or NULL */
	FILE *job_output;	 /* it has lines of NCCL or UCX, and no MADs are read; or NULL */
	size_t taken;		 /* of the paste's MADs */
};

/* `path` is "-" for standard input. Only a paste is held whole. They return NULL if they fail. */
struct feed *feed_open(const char *path, const struct paste_options *options, struct error *err);
/* The bytes must outlive the feed. */
struct feed *feed_open_memory(const void *bytes, size_t size, const char *name,
			      const struct paste_options *options, struct error *err);
enum capture_step feed_next(struct feed *feed, struct found *found, struct error *err);
void feed_close(struct feed *feed);

/* The bytes of a file, unpacked. If it is damaged or cut short, they end with ferror(). */
FILE *feed_open_stream(const char *path, struct error *err);
