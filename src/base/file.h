/* Opening and reading users' files. */
#pragma once

#include <stdio.h>

#include "base/text.h"

/* From now on, pipes and terminals are refused, since they may keep a caller waiting for ever. */
void files_never_wait(void);
/* Whether writing to `path` would mix with what is printed: "-", /dev/stdout and the like. */
bool is_standard_output(const char *path);
bool is_same_file(const char *a, const char *b); /* false unless both exist */
bool file_names_descriptor(const char *path, int fd);
/* Opening and closing a pipe would end the program at its other end. */
bool file_would_suffer_from_trial(const char *path);
/* Returns the descriptor, or -1 with the error "cannot VERB PATH". */
int file_open_for(const char *verb, const char *path, int flags, struct error *err);

/* Those that are missing, for their owner alone. A failure shows when the file is opened. */
void make_folders_for(char *path);

/* How a database, such as a recording, starts. */
#define SQLITE_MAGIC "SQLite format 3"

bool is_database(const void *bytes, size_t size);
bool is_database_file(const char *path);

/* Reads all of `path` ("-" is standard input), gzipped or not. Refuses more than `limit` bytes. */
bool file_read(const char *path, size_t limit, struct text *contents, struct error *err);

/* Where a file goes that need not be held whole. */
struct file_sink {
	bool (*wants)(void *context, const struct text *start); /* by its first bytes, unpacked */
	void (*pour)(void *context, const char *bytes, size_t size);
	void *context;
};

/* As file_read(), but a file that the sink wants goes there instead, without limit. It may be NULL.
 */
bool file_read_or_pour(const char *path, size_t limit, struct text *contents,
		       const struct file_sink *sink, struct error *err);

/* Whether this process has opened the file as an input, by any name, and it is unchanged since. */
bool file_was_read(const char *path);

/* The two halves of file_read(), for a reader that looks at the first bytes before it decides. */
struct input {
	struct gzFile_s *stream; /* the caller closes it with gzclose() */
	const char *name;	 /* for messages */
	size_t stored_size;	 /* 0 unless it is a regular file */
};

bool input_open(struct input *input, const char *path, struct error *err);
bool input_try(const char *path, struct error *err); /* fails if input_open() would */
bool input_read(struct input *input, size_t limit, struct text *contents, struct error *err);
