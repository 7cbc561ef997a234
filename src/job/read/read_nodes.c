#include "job/read/read_nodes.h"

#include <stdio.h>

#include "base/slice.h"

enum { LONGEST_BACKLOG = 2048, LEAST_NODES = 16 };

/*
 * Only two requests go to a node at a time, so it takes several nodes to fill the window. The
 * explorer does without, so that leaving the view ends the asking.
 */
static bool
has_asked_enough(const struct job *job, const struct node_progress *progress)
{
	return ask_status(job->fabric)->queued > LONGEST_BACKLOG &&
	       (job_is_watched(job) ||
		(!progress->all_at_once && progress->asked - progress->arrived >= LEAST_NODES));
}

static enum run
finish(struct job *job, const struct need *tally)
{
	job->need.failed += tally->failed;
	job->need.unsaved += tally->unsaved;
	if (!job->need.first_failure)
		job->need.first_failure = tally->first_failure;
	return RUN_DONE;
}

enum run
read_nodes(struct job *job, struct node_progress *progress, const node_list *nodes, want_fn *want,
	   void *context, const char *what)
{
	struct time_slice slice = slice_begin();
	bool blocked = false; /* the first node that is missing still waits */

	/* In the explorer, what an earlier view read may be hours old. */
	if (!progress->asked && job_is_renewed(job))
		job->need.since_us = fabric_now(job->fabric);
	progress->tally.since_us = job->need.since_us;
	progress->tally.priority = job->need.priority;
	/* A reply can tell what else its node has, so a queue that ran dry is filled again. */
	if (progress->waited && !ask_status(job->fabric)->queued)
		progress->asked = progress->arrived + 1;
	progress->waited = false;
	while (progress->arrived < nodes->count) {
		struct need need = progress->tally;

		progress->waited = blocked && (progress->asked >= nodes->count ||
					       has_asked_enough(job, progress));
		if (progress->waited)
			break;

		size_t at = blocked ? progress->asked : progress->arrived;

		if (!nodes->items[at]->lost)
			want(context, nodes->items[at], &need);
		progress->asked = MAX(progress->asked, at + 1);
		job->need.waiting += need.waiting;
		blocked |= need.waiting > 0;
		if (!blocked) {
			progress->tally = need;
			progress->arrived++;
		}
		if (slice_is_over(slice))
			break;
	}
	if (progress->arrived >= nodes->count)
		return finish(job, &progress->tally);
	snprintf(job->progress, sizeof job->progress, "reading %s, %s of %s", what,
		 format_count(progress->arrived).text, format_count(nodes->count).text);
	return progress->waited ? RUN_WAITING : RUN_BUSY;
}
