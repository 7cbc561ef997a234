#include "command/diagnosing.h"

#include "diagnose/slice.h"
#include "fabric/counters.h"

/* The explorer asks for little at a time, so that leaving the view ends the asking. */
enum { LONGEST_BACKLOG = 2048 };

const struct command_group diagnosing_commands = {
	"Diagnose",
	(const struct command *const[]){ &problems_command, NULL },
};

const struct command_option all_option[] = {
	{ "all", 0, NULL, "print every row, where plain text would fold them", { 0 } },
	{ 0 },
};

bool
is_for_people(const struct job *job)
{
	return job->interactive || job->session->settings.format == FORMAT_TEXT;
}

bool
wants_every_row(const struct job *job)
{
	return job->interactive || !is_for_people(job) || job_option(job, "all");
}

void *
job_state(struct job *job, size_t size, void (*free_state)(void *state))
{
	if (!job->state) {
		job->state = xcalloc(1, size);
		job->free_state = free_state;
	}
	return job->state;
}

static bool
has_any_reading(const port_list *ports)
{
	struct reading reading;

	vec_each (port, ports)
		if (port_reading(*port, &reading))
			return true;
	return false;
}

enum run
readings_take(struct job *job, struct readings *readings, const port_list *ports, int64_t gap_us)
{
	while (job->fabric->scheduler && readings->taken < 2) {
		int64_t now_us = job->fabric->clock();

		if (now_us < readings->due_us) {
			job->wake_at_us = readings->due_us;
			snprintf(job->progress, sizeof job->progress, "measuring");
			return RUN_WAITING;
		}
		readings->since_us = readings->since_us ? readings->since_us : now_us;

		struct need need = { readings->since_us, .priority = job->need.priority };

		/* An agent that was silent the first time would only cost its timeout again. */
		vec_each (port, ports)
			if (!readings->taken || !counters_trouble(job->fabric, *port))
				counters_want(job->fabric, *port, &need);
		job->need.waiting += need.waiting;
		if (need.waiting)
			return RUN_WAITING;
		*readings = (struct readings){ .due_us = now_us + gap_us,
					       .taken = has_any_reading(ports) ? readings->taken + 1
									       : 2 };
	}
	return RUN_DONE;
}

static bool
has_arrived(struct job *job, struct gathering *gathering, struct node *node, want_fn *want,
	    void *context)
{
	struct need need = gathering->tally;

	want(context, node, &need);
	job->need.waiting += need.waiting;
	if (!need.waiting)
		gathering->tally = need;
	return !need.waiting;
}

enum run
gather(struct job *job, struct gathering *gathering, const node_list *nodes, want_fn *want,
       void *context, const char *what)
{
	struct scheduler *scheduler = job->fabric->scheduler;
	struct time_slice slice = slice_begin();
	bool blocked = false;

	gathering->tally.since_us = job->need.since_us;
	gathering->tally.priority = job->need.priority;
	while (gathering->arrived < nodes->count) {
		struct need need = gathering->tally;

		if (!blocked && gathering->arrived < gathering->asked) {
			blocked = !has_arrived(job, gathering, nodes->items[gathering->arrived],
					       want, context);
			gathering->arrived += !blocked;
		} else if (blocked && (gathering->asked == nodes->count ||
				       (job->interactive &&
					scheduler_status(scheduler)->queued > LONGEST_BACKLOG))) {
			break;
		} else {
			want(context, nodes->items[gathering->asked++], &need);
		}
		if (slice_is_over(slice))
			break;
	}
	if (gathering->arrived == nodes->count) {
		job->need = gathering->tally;
		return RUN_DONE;
	}
	snprintf(job->progress, sizeof job->progress, "reading %s, %s of %s", what,
		 format_count(gathering->arrived).text, format_count(nodes->count).text);
	return slice_is_over(slice) ? RUN_BUSY : RUN_WAITING;
}
