#include "job/read_nodes.h"

#include <stdio.h>

#include "base/slice.h"

enum { LONGEST_BACKLOG = 2048, LEAST_NODES = 16 };

/*
 * Only two requests go to a node at a time, so it takes several nodes to fill the window. The
 * explorer does without, so that leaving the view ends the asking.
 */
static bool
has_asked_enough(const struct job *job, const struct gathering *gathering)
{
	return scheduler_status(job->fabric->scheduler)->queued > LONGEST_BACKLOG &&
	       (job->interactive || gathering->asked - gathering->arrived >= LEAST_NODES);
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
gather(struct job *job, struct gathering *gathering, const node_list *nodes, want_fn *want,
       void *context, const char *what)
{
	struct time_slice slice = slice_begin();
	bool blocked = false; /* the first node that is missing still waits */

	/* In the explorer, what an earlier view read may be hours old. */
	if (!gathering->asked && job->interactive && !job->session->paused)
		job->need.since_us = job->fabric->clock();
	gathering->tally.since_us = job->need.since_us;
	gathering->tally.priority = job->need.priority;
	/* A reply can tell what else its node has, so a queue that ran dry is filled again. */
	if (gathering->waited && !scheduler_status(job->fabric->scheduler)->queued)
		gathering->asked = gathering->arrived + 1;
	gathering->waited = false;
	while (gathering->arrived < nodes->count) {
		struct need need = gathering->tally;

		gathering->waited = blocked && (gathering->asked >= nodes->count ||
						has_asked_enough(job, gathering));
		if (gathering->waited)
			break;

		size_t at = blocked ? gathering->asked : gathering->arrived;

		if (!nodes->items[at]->lost)
			want(context, nodes->items[at], &need);
		gathering->asked = MAX(gathering->asked, at + 1);
		job->need.waiting += need.waiting;
		blocked |= need.waiting > 0;
		if (!blocked) {
			gathering->tally = need;
			gathering->arrived++;
		}
		if (slice_is_over(slice))
			break;
	}
	if (gathering->arrived >= nodes->count)
		return finish(job, &gathering->tally);
	snprintf(job->progress, sizeof job->progress, "reading %s, %s of %s", what,
		 format_count(gathering->arrived).text, format_count(nodes->count).text);
	return gathering->waited ? RUN_WAITING : RUN_BUSY;
}
