#include "command/walk.h"

#include <stdio.h>

#include "diagnose/slice.h"

enum { MOST_WAITING = 4096, LEAST_NODES = 16 };

enum run
walk_nodes(struct job *job, struct walk *walk, walk_fn *want, const char *doing)
{
	struct fabric *fabric = job->fabric;
	struct time_slice slice = slice_begin();
	size_t waiting = 0, busy_nodes = 0;

	/* Only two requests go to a node at a time, so it takes several nodes to fill the window.
	 */
	for (size_t at = walk->done;
	     at < fabric->nodes.count && (waiting < MOST_WAITING || busy_nodes < LEAST_NODES);
	     at++) {
		struct need need = { .since_us = job->need.since_us, .priority = PRIORITY_NORMAL };

		if (!fabric->nodes.items[at]->lost)
			want(job, fabric->nodes.items[at], &need);
		waiting += need.waiting;
		busy_nodes += need.waiting > 0;
		if (waiting)
			continue;
		walk->done++;
		walk->failed += need.failed;
		walk->first_failure =
			walk->first_failure ? walk->first_failure : need.first_failure;
		if (slice_is_over(slice))
			break;
	}
	job->need.waiting += waiting;
	if (walk->done < fabric->nodes.count) {
		snprintf(job->progress, sizeof job->progress, "%s: %s of %s nodes", doing,
			 format_count(walk->done).text, format_count(fabric->nodes.count).text);
		return waiting ? RUN_WAITING : RUN_BUSY;
	}
	job->need.failed += walk->failed;
	if (!job->need.first_failure)
		job->need.first_failure = walk->first_failure;
	return RUN_DONE;
}
