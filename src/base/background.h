/*
 * Long work that cannot be cut into slices. In the explorer a child process does it, so it sees the
 * model as it stood, may take as long as it likes, and must send nothing to the fabric. Only what
 * it writes to `out` comes back. In batch use no key is waiting, so it is done on the spot.
 */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "base/clock.h"
#include "base/text.h"

#define BACKGROUND_POLL_US (20 * MILLISECOND) /* how often to ask whether it has ended */

typedef bool background_fn(void *context, FILE *out, struct error *err);

struct background {			  /* all zeroes has not begun */
	struct background_result *result; /* shared with the child; NULL until it has begun */
	pid_t child;			  /* 0 once it has ended */
	int output_file;
	struct text output; /* what the work wrote, once it has ended */
};

void background_use_children(void); /* from now on */

void background_start(struct background *background, background_fn *work, void *context);
bool background_has_begun(const struct background *background);
bool background_has_ended(struct background *background);
/* Waits for the end. False if the work failed. */
bool background_finish(struct background *background, struct error *err);
/* Stops work that has not ended, and leaves all zeroes. */
void background_free(struct background *background);
