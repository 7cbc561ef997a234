/* Reading something from each of many nodes, in slices, so that the queue stays short. */
#pragma once

#include "job/command.h"

struct gathering {	       /* all zeroes is before the first node */
	size_t asked, arrived; /* indexes of nodes */
	struct need tally;     /* of those that have arrived */
	bool waited;	       /* the last slice had nothing more to ask for */
};

typedef void want_fn(void *context, struct node *node, struct need *need);

/*
 * Calls `want` for each node that is not lost, until it waits for nothing. With RUN_DONE, what
 * failed is added to job->need. `what` is for the progress: "tables".
 */
enum run gather(struct job *job, struct gathering *gathering, const node_list *nodes, want_fn *want,
		void *context, const char *what);
