/* The rule for a file that is to be written, and exists: a slip of the hand must not destroy it. */
#pragma once

#include "base/text.h"

struct file_kind {
	const char *name; /* "snapshot of ibscope" */
	/* Judges by the first mebibyte, which is not empty, and which it may change. */
	bool (*recognizes)(struct text *start);
	bool is_added_to; /* its writer reads it first, and keeps what it holds */
};

/* Whether writing to `path` would lose nothing but an older file of that kind. */
bool overwrite_is_of_kind(const char *path, const struct file_kind *kind);

/*
 * Fails if `path` is an input, by any name, or holds anything but that kind; with a NULL kind, if
 * it holds anything. The message ends by saying that `how_to_force` replaces it.
 */
bool overwrite_check(const char *path, const struct file_kind *kind, const char *how_to_force,
		     struct error *err);
