/* Reading much from every node, a few nodes at a time, so that the queue stays short. */
#pragma once

#include "command/command.h"

struct walk {	       /* all zeroes is at the start */
	size_t done;   /* nodes */
	size_t failed; /* as in struct need, of those nodes */
	const struct record *first_failure;
};

typedef void walk_fn(struct job *job, struct node *node, struct need *need);

/*
 * Calls `want` for each node until it waits for nothing, and shows `doing` as the job's progress.
 * Anything but RUN_DONE is for run() to return. Then job->need counts what got no reply.
 */
enum run walk_nodes(struct job *job, struct walk *walk, walk_fn *want, const char *doing);
