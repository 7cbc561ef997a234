#include "command/diagnose/diagnosing.h"

#include "diagnose/hosts.h"
#include "fabric/counters.h"
#include "fabric/names.h"
#include "fabric/port.h"

const struct command_group diagnosing_commands = {
	"Diagnose",
	(const struct command *const[]){ &problems_command, &route_command, &routes_command,
					 &impact_command, &partitions_command, &multicast_command,
					 &managers_command, NULL },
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

static void
add_cabled_ports(struct node *node, port_list *ports)
{
	if (!is_switch(node))
		each_port (port, node)
			if (port->peer)
				vec_push(ports, port);
	if (!ports->count)
		vec_push(ports, node_main_port(node));
}

enum run
job_end_ports(struct job *job, const char *word, port_list *ports)
{
	struct target target;
	enum run result = job_target(job, word, NULL, &target);

	if (result == RUN_DONE && target.port)
		vec_push(ports, end_port(target.port));
	else if (result == RUN_DONE)
		add_cabled_ports(target.node, ports);
	else if (result == RUN_FAILED)
		job_host_ports(job, word, true, ports);
	return ports->count ? RUN_DONE : result;
}

void
row_ends(struct row *row, const port_list *ports, bool for_people)
{
	row_list(row);
	for (size_t i = 0; !for_people && i < ports->count; i++)
		row_list_end(row, ports->items[i]->node->guid, ports->items[i]->number,
			     ports->items[i]->node->name);
}

const char *
host_list_in(struct arena *arena, const port_list *ports, size_t most_bytes)
{
	struct text names = { 0 };

	add_host_list(&names, ports, most_bytes);

	const char *kept = arena_string(arena, text_string(&names));

	text_free(&names);
	return kept;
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
