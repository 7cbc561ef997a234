/* Replacing users' files safely. */
#pragma once

#include <signal.h>
#include <stdio.h>

#include "base/text.h"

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
