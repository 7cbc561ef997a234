/* Reading users' files, and replacing them safely. */
#pragma once

#include <stdio.h>

#include "base/text.h"

/* Reads all of `path` ("-" is standard input), gzipped or not. Refuses more than `limit` bytes. */
bool file_read(const char *path, size_t limit, struct text *contents, struct error *err);

/* The two halves of file_read(), for a reader that looks at the first bytes before it decides. */
struct input {
	struct gzFile_s *stream; /* the caller closes it with gzclose() */
	const char *name;	 /* for messages */
	size_t stored_size;	 /* 0 unless it is a regular file */
};

bool input_open(struct input *input, const char *path, struct error *err);
bool input_read(struct input *input, size_t limit, struct text *contents, struct error *err);

/* A file that takes the place of `path` only once it is complete and on disk. */
struct replacement {
	FILE *stream;
	char *path, *temporary; /* temporary is NULL for a device or pipe, written directly */
};

bool replacement_open(struct replacement *file, const char *path, struct error *err);
bool replacement_commit(struct replacement *file, struct error *err); /* closes, even on failure */
void replacement_abandon(struct replacement *file);
