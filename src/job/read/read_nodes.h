/* Reading something from each of many nodes, in slices, so that the queue stays short. */
#pragma once

#include "job/command.h"

struct node_progress {	       /* all zeroes is before the first node */
	size_t asked, arrived; /* indexes of nodes */
	struct need tally;     /* of those that have arrived */
	bool waited;	       /* the last slice had nothing more to ask for */
	bool all_at_once;      /* outside the explorer, the queue may be of any length */
};

typedef void want_fn(void *context, struct node *node, struct need *need);

/*
 * Calls `want` for each node that is not lost, until it waits for nothing. With RUN_DONE, what
 * failed is added to job->need. `what` is for the progress: "tables".
 */
enum run read_nodes(struct job *job, struct node_progress *progress, const node_list *nodes,
		    want_fn *want, void *context, const char *what);
