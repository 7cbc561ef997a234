/* `events`: what has changed, from a recording or from watching for a while. */
#include "command/watch/events.h"

#include "base/moment.h"
#include "command/watch/event_rows.h"
#include "command/watch/incident_rows.h"
#include "fabric/past.h"
#include "job/gaps.h"
#include "job/job_span.h"

#define USUAL_DURATION_US (10 * SECOND)
#define LOOK_AT_RECORDING_US (250 * MILLISECOND)

struct events_state {
	bool has_started, has_set_scope;
	int64_t ends_us;
	uint64_t next; /* the first that --follow has not yet printed */
};

/* The time in which the job of job:ID ran, or else all time. */
static struct period
period_asked(const struct job *job)
{
	if (fabric_has_span(job->fabric))
		return (struct period){ job->fabric->past->span_from_us,
					job->fabric->past->span_until_us };
	if (job->span && job->span->in_log.from_us)
		return job->span->in_log;
	return (struct period){ 0, INT64_MAX };
}

static bool
read_since(struct job *job, int64_t *since_us)
{
	const struct recording *recording = recording_of(job->fabric);
	const char *word = job_option(job, "since");

	*since_us = period_asked(job).from_us;
	if (!word)
		return true;
	if (recording)
		return recording_parse_time(recording, word, since_us, &job->err);
	if (!fabric_can_ask(job->fabric) && job->fabric->events.logged.until_us)
		return parse_past_time(word, job->fabric->events.logged.until_us, since_us,
				       &job->err);
	return parse_past_time(word, fabric_now(job->fabric), since_us, &job->err);
}

/* From the event at `*next` in the recording's list. */
static bool
list_recorded(struct job *job, uint64_t *next, past_event_list *list)
{
	const past_event_list *all = recording_events(recording_of(job->fabric), &job->err);

	for (; all && *next < all->count; ++*next)
		if (session_has_place(job->session, all->items[*next].event.place))
			vec_push(list, all->items[*next]);
	return all;
}

static bool
names_a_job(const struct job *job)
{
	return job_argument(job, 0) && filter_names_a_job(job_argument(job, 0));
}

static const char *
seconds_word(const struct job *job)
{
	return names_a_job(job) ? NULL : job_argument(job, 0);
}

/* Events go by the session's scope, so that is what job:ID is short for. */
static bool
take_job_as_scope(struct job *job, struct events_state *state)
{
	/* The explorer has set it already. */
	if (!names_a_job(job) || state->has_set_scope || job->session->owns_terminal)
		return true;
	if (job->session->settings.scope)
		return fail(&job->err, ERROR_INPUT,
			    "job:ID sets the scope, so it takes no --scope");
	state->has_set_scope = true;
	return session_set_scope(job->session, job_argument(job, 0), &job->err);
}

static bool
start_watching(struct job *job, struct events_state *state)
{
	int64_t duration_us = USUAL_DURATION_US;

	if (seconds_word(job) && !parse_interval(seconds_word(job), &duration_us, &job->err))
		return false;
	if (fabric_can_ask(job->fabric))
		session_start_watch(job->session);
	state->ends_us = system_clock() + duration_us;
	if (job_option(job, "follow") && !seconds_word(job))
		state->ends_us = INT64_MAX;
	state->has_started = true;
	return true;
}

static enum run
wait_until(struct job *job, const struct events_state *state, int64_t due_us)
{
	job->wake_at_us = MIN(due_us, state->ends_us);
	job->report.is_outline = true;
	return job->must_stop || system_clock() >= state->ends_us ? RUN_DONE : RUN_WAITING;
}

/* What is already in the file is printed only with --since. */
static enum run
follow_recording(struct job *job, struct events_state *state, int64_t since_us)
{
	struct recording *recording = recording_of(job->fabric);
	bool is_first = !state->has_started;
	past_event_list list = { 0 };

	if ((is_first && !start_watching(job, state)) || !recording_refresh(recording, &job->err) ||
	    !list_recorded(job, &state->next, &list))
		return RUN_FAILED;
	if (is_first)
		vec_keep(past, &list, job_option(job, "since") && past->event.at_us >= since_us);
	events_add_log(job, &list);
	return wait_until(job, state, system_clock() + LOOK_AT_RECORDING_US);
}

static enum run
watch_fabric(struct job *job, struct events_state *state)
{
	past_event_list list = { 0 };

	if (!state->has_started && !start_watching(job, state))
		return RUN_FAILED;

	int64_t due_us = watch_tick(&job->session->watch);

	if (job_option(job, "follow")) {
		events_list_live(job, &state->next, 0, &list);
		events_add_log(job, &list);
	} else if (ask_status(job->fabric)->broken) {
		job->err = *ask_status(job->fabric)->broken;
		return RUN_FAILED;
	}
	snprintf(job->progress, sizeof job->progress, "watching: %zu events",
		 (size_t)job->fabric->events.total);
	return wait_until(job, state, due_us);
}

static const char *
why_empty(const struct fabric *fabric)
{
	if (fabric_has_span(fabric))
		return "Nothing happened to the job's hosts, or between them, while it ran.";
	if (recording_of(fabric))
		return "The recording has no such event.";
	if (fabric->events.logged.until_us)
		return "The log has no such event.";
	if (fabric_can_ask(fabric))
		return "Nothing has changed since ibscope started watching.";
	return "A saved fabric has no events; `diff` compares two.";
}

/* Slurm is asked about no more than the stretch in which something happened. */
static const struct named_jobs *
jobs_of_incidents(struct job *job, const struct incidents *incidents, struct period shown)
{
	struct period period = { STILL_RUNS, 0 };

	for (size_t i = 0; i < incidents->count; i++) {
		struct period own = incident_period(job->fabric, incidents->list[i]);

		if (!incident_overlaps(incidents->list[i], shown.from_us, shown.until_us))
			continue;
		period.from_us = MIN(period.from_us, own.from_us);
		period.until_us = MAX(period.until_us, own.until_us);
	}
	return period.until_us ? named_jobs_if_wanted(job, period) : named_jobs_none(job);
}

/* People get the incidents, or with --all the events. JSON has both, and CSV the events. */
static void
add_tables(struct job *job, const struct incidents *incidents, int64_t since_us)
{
	struct report *report = &job->report;
	bool lists_events = job_option(job, "all");
	size_t first = report->sections.count;
	struct period shown = { since_us, period_asked(job).until_us };
	const struct named_jobs *named = jobs_of_incidents(job, incidents, shown);

	events_add_table(job, incidents, shown, named, why_empty(job->fabric));
	report_only_for_since(report, first, lists_events ? FOR_EVERYONE : FOR_DATA);
	first = report->sections.count;
	incident_rows_add(job->session, report, incidents, shown, named, why_empty(job->fabric));
	report_only_for_since(report, first, lists_events ? FOR_JSON : FOR_PEOPLE | FOR_JSON);
}

static enum run
tell_what_happened(struct job *job, int64_t since_us)
{
	/* The explorer can move through the recording, so later events are there to go to. */
	enum history_reach reach = job_is_watched(job) ? HISTORY_TO_END : HISTORY_TO_MOMENT_SHOWN;
	struct incidents incidents;

	if (!incident_rows_find(job->session, reach, &job->report, &incidents, &job->err))
		return RUN_FAILED;
	if (events_oldest(&job->fabric->events))
		report_note(&job->report, "%s older events are no longer kept.",
			    format_count(events_oldest(&job->fabric->events)).text);
	vec_each (note, &job->fabric->events.logged.notes)
		report_note(&job->report, "%s", *note);
	add_tables(job, &incidents, since_us);
	return RUN_DONE;
}

static enum run
run_events(struct job *job)
{
	struct events_state *state = job_state(job, sizeof *state, NULL);
	/* Where a watch was running already, as in the explorer, its events are simply listed. */
	bool must_watch = state->has_started || !job_is_watched(job);
	bool follows = job_option(job, "follow") && must_watch;
	bool looks_back = job_option(job, "since") && must_watch;
	int64_t since_us;

	if (looks_back && !job->session->settings.files.count && !job->session->settings.demo)
		return job_fail(job, ERROR_INPUT,
				"--since reads a recording or OpenSM's log: give one with -f. "
				"`record FILE` makes one");
	if (follows &&
	    (job_option(job, "sort") || job_option(job, "reverse") || job_option(job, "limit")))
		return job_fail(job, ERROR_INPUT,
				"--follow prints each event as it happens, so it takes --where, "
				"but not --sort, --reverse or --limit");
	job->session->wants_past |= looks_back;

	enum run result = job_await_topology(job);

	if (result == RUN_WAITING && job->must_stop)
		return job_fail(job, ERROR_NO_REPLY,
				"stopped before the fabric had been discovered");
	if (result != RUN_DONE)
		return result;
	if (!take_job_as_scope(job, state) || !read_since(job, &since_us))
		return RUN_FAILED;
	if (!follows && recording_of(job->fabric) && seconds_word(job))
		return job_fail(job, ERROR_INPUT,
				"a recording is not watched for SECONDS: choose its events with "
				"--since TIME, --at TIME and --scope FILTER");
	if (follows && looks_back && job->fabric->events.logged.until_us)
		return job_fail(
			job, ERROR_INPUT,
			"OpenSM's log is not followed: give --since or --follow, but not both");
	/* A log has its events already. */
	if (job->fabric->events.logged.until_us && !follows && !job_argument(job, 0))
		must_watch = false;
	if (follows && recording_of(job->fabric))
		return follow_recording(job, state, since_us);
	if (follows && !fabric_can_ask(job->fabric))
		return job_fail(job, ERROR_INPUT,
				"a saved fabric has no events to follow; a recording has");
	if (must_watch && fabric_can_ask(job->fabric))
		result = watch_fabric(job, state);
	if (result == RUN_WAITING && !follows)
		add_tables(job, &(struct incidents){ 0 }, since_us);
	if (result == RUN_DONE && !follows)
		result = tell_what_happened(job, since_us);
	if (result == RUN_DONE && !recording_of(job->fabric))
		job_report_gaps_quietly(job);
	return result;
}

const struct command events_command = {
	.name = "events",
	.usage = "[SECONDS|job:ID]",
	.summary = "what changes, or did in a recording",
	.details =
		"In batch use it watches for SECONDS (default 10), or until it is interrupted, and "
		"then prints the incidents, newest first: a switch's outage is one, and so is a "
		"host's restart. --all gives each event. The explorer watches all the time. With "
		"-f RECORDING, --since -12h tells of the night, and job:ID of a Slurm job's hosts "
		"while it ran.",
	.most_arguments = 1,
	.options =
		(const struct command_option[]){
			JOBS_OPTION,
			{ "follow",
			  0,
			  NULL,
			  "print each event as it happens, until stopped",
			  { 0 } },
			{ "since", 0, "TIME", "those of a recording or log from then on", { 0 } },
			{ 0 },
		},
	.needs = NEEDS_NOTHING,
	.live = true,
	.stops_on_signal = true,
	.follows_scope = true,
	.run = run_events,
};
