#include "job/sweep.h"

#include "fabric/counters.h"
#include "fabric/names.h"

enum run
sweep_choose(struct job *job, const char *filter_words, port_list *ports)
{
	struct filter *filter = filter_new(job->fabric, filter_words, &job->err);
	struct node *const *sorted = fabric_sorted(job->fabric);

	if (!filter)
		return RUN_FAILED;
	for (size_t i = 0; i < job->fabric->nodes.count; i++)
		if (filter_matches(filter, sorted[i]))
			each_port (port, sorted[i])
				if (port->peer)
					vec_push(ports, port);
	filter_free(filter);
	return RUN_DONE;
}

void
sweep_report_unread(struct job *job, const port_list *ports)
{
	cause_list causes = { 0 };
	/* In the explorer this runs every interval, so a large fabric is only sampled. */
	size_t step = job->interactive ? ports->count / 2000 + 1 : 1;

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
}
