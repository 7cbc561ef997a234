#include "job/read/sweep.h"

#include "diagnose/managers.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/targets.h"
#include "live/agents.h"

enum { MOST_PORTS_SAMPLED = 2000, READINGS_FOR_A_RATE = 2 };

static void
note_missing_manager(struct job *job)
{
	const struct port *master = master_sm_port(job->fabric);
	port_list managers = { 0 };

	if (job_is_narrow(job) && master && manager_has_stopped(master))
		report_note(
			&job->report,
			"No subnet manager is running on %s, which was the master: the LIDs and "
			"routes are those that it left.",
			master->node->brief_name);
	if (fabric_can_ask(job->fabric) && job->fabric->discovered &&
	    has_active_link_nearby(job->fabric) && managers_find(job->fabric, &managers) &&
	    !managers.count)
		report_note(&job->report, "No subnet manager is running: the LIDs and routes are "
					  "those that the last one left.");
	vec_free(&managers);
}

void
sweep_report_unread(struct job *job, const port_list *ports)
{
	cause_list causes = { 0 };
	/* In the explorer this runs every interval, so a large fabric is only sampled. */
	size_t step = job_is_watched(job) ? ports->count / MOST_PORTS_SAMPLED + 1 : 1;

	for (size_t i = 0; i < ports->count; i += step) {
		const char *reason = counters_trouble(job->fabric, ports->items[i]);

		if (reason)
			causes_add(&causes, ports->items[i], reason);
	}
	vec_each (cause, &causes) {
		if (cause->count * step >= ports->count)
			report_partial(&job->report, "No counters. %s", cause->reason);
		else if (cause->count == 1 && step == 1)
			report_partial(&job->report, "No counters from %s. %s",
				       port_phrase(cause->first).text, cause->reason);
		else
			report_partial(&job->report, "No counters from %s and %s%s more. %s",
				       port_phrase(cause->first).text, step > 1 ? "about " : "",
				       format_count(cause->count * step - 1).text, cause->reason);
	}
	vec_free(&causes);
	if (!job_is_watched(job))
		note_missing_manager(job);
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
	while (fabric_can_ask(job->fabric) && readings->taken < READINGS_FOR_A_RATE) {
		int64_t now_us = fabric_now(job->fabric);

		if (now_us < readings->due_us) {
			job->wake_at_us = readings->due_us;
			snprintf(job->progress, sizeof job->progress, "measuring");
			return RUN_WAITING;
		}
		readings->since_us = readings->since_us ? readings->since_us : now_us;

		struct need need = { readings->since_us, .priority = job->need.priority };

		/* An agent that was silent the first time would only cost its timeout again. */
		vec_each (port, ports) {
			if (readings->taken && counters_trouble(job->fabric, *port))
				continue;
			if (readings->want)
				readings->want(readings->context, *port, &need);
			else
				counters_want(job->fabric, *port, &need);
		}
		job->need.waiting += need.waiting;
		if (need.waiting)
			return RUN_WAITING;
		readings->since_us = 0;
		readings->due_us = now_us + gap_us;
		readings->taken++;
		/* If nothing answered, a second reading would give no rate either. */
		if (!has_any_reading(ports))
			readings->taken = READINGS_FOR_A_RATE;
	}
	return RUN_DONE;
}
