/* `events`: the timeline. In batch use it watches for a while first. */
#include "fabric/names.h"
#include "job/cells.h"
#include "job/command.h"
#include "live/watch.h"

struct timeline {
	struct fabric *fabric;
	uint64_t newest;
};

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct timeline *timeline = table->context;
	const struct event *event = events_get(&timeline->fabric->events, timeline->newest - index);
	struct node *node;
	struct port *port;

	row->id = timeline->newest - index;
	if (!event)
		return;
	row_real(row, (double)event->at_us / SECOND);
	row_show(row, "%s", format_time_of_day(event->at_us).text);
	row_string(row, event->kind);
	row_tone(row, event->tone);
	row_list(row);
	if (fabric_locate(timeline->fabric, event->place, &node, &port))
		row_list_place(row, node, port);
	row_string(row, event->message);
	row->jump = event->place;
	text_printf(&row->help, "%s: %s", format_date(event->at_us).text, event->message);
}

static enum run
keep_watch(struct job *job)
{
	int64_t *ends_us = job_state(job, sizeof *ends_us, NULL), duration_us = 10 * SECOND;

	if (!*ends_us) {
		if (job_argument(job, 0) &&
		    !parse_interval(job_argument(job, 0), &duration_us, &job->err))
			return RUN_FAILED;
		session_start_watch(job->session);
		*ends_us = fabric_now(job->fabric) + duration_us;
	}
	if (fabric_now(job->fabric) >= *ends_us)
		return RUN_DONE;

	int64_t next_us = watch_tick(&job->session->watch);

	job->wake_at_us = MIN(next_us, *ends_us);
	snprintf(job->progress, sizeof job->progress, "watching: %zu events",
		 (size_t)job->fabric->events.total);
	return RUN_WAITING;
}

static enum run
run_events(struct job *job)
{
	static const struct column columns[] = {
		{ "time", "Time", 0 },
		{ "kind", "Event", COLUMN_EXTRA },
		{ "ends", NULL, 0 },
		{ "message", "What happened", COLUMN_SHRINK },
	};
	const struct events *events = &job->fabric->events;
	enum run result =
		job->on_screen || !fabric_can_ask(job->fabric) ? RUN_DONE : keep_watch(job);
	struct timeline timeline = { job->fabric, events->total - 1 };

	if (result != RUN_DONE)
		return result;
	if (events_oldest(events))
		report_note(&job->report, "%s older events are no longer kept.",
			    format_count(events_oldest(events)).text);
	report_table(
		&job->report,
		(struct table){
			.key = "events",
			.empty = fabric_can_ask(job->fabric)
					 ? "Nothing has changed since ibscope started watching."
					 : "A saved fabric has no events; `diff` compares two.",
			COLUMNS(columns),
			.row_count = events->total - events_oldest(events),
			.context = arena_copy(&job->report.arena, &timeline, sizeof timeline),
			.fill = fill });
	if (!job->on_screen)
		job_report_gaps(job);
	return RUN_DONE;
}

const struct command events_command = {
	.name = "events",
	.usage = "[SECONDS]",
	.summary = "what changes while we watch, newest first",
	.details = "In batch use it watches for SECONDS (default 10) and then prints. The explorer "
		   "watches all the time.",
	.most_arguments = 1,
	.needs = NEEDS_TOPOLOGY,
	.live = true,
	.run = run_events,
};
