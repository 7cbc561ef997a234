/* Reading users' files, and replacing them safely. */
#pragma once

#include <signal.h>
#include <stdio.h>

#include "base/text.h"

/* From now on, pipes and terminals are refused, since they may keep a caller waiting for ever. */
void files_never_wait(void);
/* Whether writing to `path` would mix with what is printed: "-", /dev/stdout and the like. */
bool is_standard_output(const char *path);
bool is_same_file(const char *a, const char *b); /* false unless both exist */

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

/*
 * A file that takes the place of `path` only once it is complete and on disk, with the old one's
 * owner and mode. Signals that would end the program wait until then. One is open at a time.
 * A recording or a write-protected file is never replaced, and what an open descriptor such as
 * standard output leads to is added to.
 */
struct replacement {
	FILE *stream;
	char *path, *temporary; /* temporary is NULL for a device or pipe, written directly */
	sigset_t blocked_before;
};

/* False if there is nothing at `path` to lose, or if it would be added to. */
bool replacement_would_destroy(const char *path);
bool replacement_spares_database(const char *path, struct error *err); /* fails if it is one */
/* Its caller applies the rule of base/overwrite.h first. */
bool replacement_open(struct replacement *file, const char *path, struct error *err);
bool replacement_try(const char *path, struct error *err); /* fails if replacement_open() would */
void replacement_keep_private(struct replacement *file);   /* before a secret is written */
bool replacement_commit(struct replacement *file, struct error *err); /* closes, even on failure */
void replacement_abandon(struct replacement *file);
void replacement_remove_unfinished(void); /* for a program that must end at once */
