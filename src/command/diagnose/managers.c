/* `managers`: the subnet managers, with their state and priority. */
#include "diagnose/managers.h"

#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "job/command.h"
#include "job/gaps.h"

static int
compare_managers(const void *a, const void *b)
{
	const struct port *first = *(struct port *const *)a, *second = *(struct port *const *)b;
	int order =
		COMPARE(manager_field(second, SM_INFO_STATE), manager_field(first, SM_INFO_STATE));

	if (!order)
		order = COMPARE(manager_field(second, SM_INFO_PRIORITY),
				manager_field(first, SM_INFO_PRIORITY));
	return order ? order : compare_ports(a, b);
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	static const char *const states[] = { "inactive", "discovering", "standby", "master" };
	const struct port *port = ((struct port **)table->context)[index];
	int64_t state = manager_field(port, SM_INFO_STATE);

	row_end(row, port);
	row_known(row, port_lid(port));
	row_string(row, state >= 0 && state <= SM_MASTER ? states[state] : NULL);
	if (state == SM_MASTER)
		row_tone(row, TONE_GOOD);
	else if (state != SM_STANDBY)
		row_tone(row, TONE_WARNING);
	if (manager_failure(port))
		row_show(row, "no answer");
	row_known(row, manager_field(port, SM_INFO_PRIORITY));
	row_known(row, manager_field(port, SM_INFO_ACTIVITY));
	text_add(&row->help, "Of those that run, the one with the highest priority becomes master. "
			     "A master's activity count rises as it works.");
	row->id = port_row_id(port);
	row->jump = jump_to_port(port);
	row->moves = true;
}

/* There should be exactly one master, and it should be the one that set our port up. */
static void
check_masters(struct job *job, const port_list *managers)
{
	const struct port *our_sm = master_sm_port(job->fabric);
	size_t masters = 0, known = 0;

	vec_each (port, managers) {
		int64_t state = manager_field(*port, SM_INFO_STATE);

		if (state == SM_MASTER)
			masters++;
		if (state >= 0 || manager_failure(*port))
			known++;
	}
	/* With no answer yet, or none in the file, nothing is known of a master. */
	if (!job->need.waiting && (masters > 1 || (!masters && known == managers->count)))
		job->report.found_fault = true;
	if (masters > 1)
		report_line(&job->report, TONE_ERROR, "%zu of them claim to be master.", masters);
	else if (!masters && known)
		report_line(&job->report, TONE_ERROR, "None of them answers as master.");
	if (our_sm && (masters != 1 || our_sm != managers->items[0]))
		report_line(&job->report, TONE_WARNING, "Our port was last set up by the SM on %s.",
			    our_sm->node->brief_name);
}

static enum run
run_managers(struct job *job)
{
	static const struct column columns[] = {
		END_COLUMNS("", "Node", 0),
		{ "lid", "LID", COLUMN_RIGHT },
		{ "state", "State", 0 },
		{ "priority", "Priority", COLUMN_RIGHT },
		{ "activity", "Activity", COLUMN_RIGHT },
	};
	int64_t now_us = fabric_now(job->fabric);
	port_list managers = { 0 };

	if (!managers_find(job->fabric, &managers) && !fabric_can_ask(job->fabric))
		return job_fail(job, ERROR_NOT_IN_FILE,
				"this file does not say where subnet managers run; a snapshot from "
				"`save` does");
	if (job_is_renewed(job) &&
	    now_us - job->need.since_us >
		    stale_after_us(job->session->settings.watching.interval_us))
		job->need.since_us = now_us;
	managers_want(job->fabric, &managers, &job->need);
	vec_sort(&managers, compare_managers);
	report_table(
		&job->report,
		(struct table){ .key = "managers",
				.empty = "No subnet manager is running. Start one, such as opensm.",
				COLUMNS(columns),
				.row_count = managers.count,
				.context = arena_copy(&job->report.arena, managers.items,
						      managers.count * sizeof *managers.items),
				.fill = fill });
	check_masters(job, &managers);
	vec_free(&managers);
	job_report_gaps(job);
	return job_conclude(job);
}

const struct command managers_command = {
	.name = "managers",
	.usage = "",
	.summary = "the subnet managers, with state and priority",
	.diags_command = "saquery -s; sminfo",
	.needs = NEEDS_TOPOLOGY,
	.live = true,
	.run = run_managers,
};
