#include "job/job_span.h"

#include <inttypes.h>

#include "fabric/past.h"
#include "job/slurm/demo_jobs.h"
#include "job/slurm/job_hosts.h"
#include "store/recording/recording.h"

enum { MOST_RUNS_TOLD = 3 };

/* By default OpenSM sweeps every 10 s, and Slurm drops the fraction of a second. */
#define LOG_DELAY_US (11 * SECOND)

static bool
list_runs(struct session *session, const char *scope, const char *filter, run_list *all,
	  struct error *err)
{
	struct word_set ids = { 0 };
	bool ok = true;

	/* A FILTER chooses within the scope, so its jobs come first. */
	filter_list_jobs(filter, &ids);
	if (!ids.words.count)
		filter_list_jobs(scope, &ids);
	vec_each (id, &ids.words) {
		run_list runs = { 0 };

		ok = ok &&
		     slurm_job_runs(&session->slurm, session->fabric, (*id)->text, &runs, err);
		vec_each (run, &runs)
			vec_push(all, *run);
		vec_free(&runs);
	}
	word_set_free(&ids);
	return ok;
}

static struct period
period_of(const run_list *runs)
{
	struct period period = runs->items[0]->period;

	vec_each (run, runs) {
		period.from_us = MIN(period.from_us, (*run)->period.from_us);
		period.until_us = MAX(period.until_us, (*run)->period.until_us);
	}
	return period;
}

static void
tell_run(struct text *out, const struct slurm_run *run, const struct slurm_run *before)
{
	bool is_running = run->period.until_us == STILL_RUNS;

	text_separate(out, " ");
	if (before && before->job == run->job)
		text_add(out, "Then it");
	else
		text_printf(out, "Job %.40s (%.40s)", run->job->id, run->job->user);
	text_printf(out, " %s on %.80s%s %s %s", is_running ? "has run" : "ran", run->hosts,
		    strlen(run->hosts) > 80 ? "..." : "", is_running ? "since" : "from",
		    format_date(run->period.from_us).text);
	if (!is_running)
		text_printf(out, " to %s: %.20s", format_date(run->period.until_us).text,
			    run->state);
	text_add(out, ".");
}

static void
tell_runs(struct text *out, const run_list *runs)
{
	for (size_t i = 0; i < MIN(runs->count, MOST_RUNS_TOLD); i++)
		tell_run(out, runs->items[i], i ? runs->items[i - 1] : NULL);
	if (runs->count > MOST_RUNS_TOLD)
		text_printf(out, " With %s more, the span is from %s to %s.",
			    format_count(runs->count - MOST_RUNS_TOLD).text,
			    format_date(period_of(runs).from_us).text,
			    period_of(runs).until_us == STILL_RUNS
				    ? "now"
				    : format_date(period_of(runs).until_us).text);
}

const struct round *
job_span_round_before(const round_list *rounds, int64_t time_us)
{
	const struct round *round = vec_last(rounds);

	while (round > rounds->items && round->time_us > time_us)
		round--;
	return round;
}

/* What ended the job may be noticed only by the next whole sweep, unless a gap comes first. */
const struct round *
job_span_round_after(const round_list *rounds, int64_t time_us)
{
	/* Slurm drops the fraction of a second. */
	const struct round *round =
		job_span_round_before(rounds, MIN(time_us, INT64_MAX - SECOND) + SECOND);
	int64_t sweep = round->tick;

	while (round < vec_last(rounds) && !(round[1].flags & ROUND_AFTER_GAP) &&
	       round[1].tick <= sweep + 1)
		round++;
	return round;
}

static void
warn_of_gaps(const struct recording *recording, const struct round *first, const struct round *last,
	     struct period period, struct text *out)
{
	int64_t slack_us = recording_period_us(recording, last);

	if (first->time_us - period.from_us > slack_us)
		text_printf(out, "The recording begins only at %s, when the job was under way.",
			    format_date(first->time_us).text);
	for (const struct round *round = first + 1; round <= last && !out->length; round++)
		if (round->flags & ROUND_AFTER_GAP)
			text_printf(out, "Nothing was recorded from %s to %s, while the job ran.",
				    format_date(round[-1].time_us).text,
				    format_date(round->time_us).text);
	if (period.until_us != STILL_RUNS && period.until_us - last->time_us > slack_us) {
		text_separate(out, " ");
		text_printf(out,
			    "The job's end was not recorded: the last round before it is of %s.",
			    format_date(last->time_us).text);
	}
}

static bool
enter(struct session *session, struct period period, bool keeps_moment, struct job_span *span,
      struct error *err)
{
	struct recording *recording = recording_of(session->fabric);
	const round_list *rounds = recording_rounds(recording);
	const struct round *first = job_span_round_before(rounds, period.from_us);
	const struct round *last = job_span_round_after(rounds, period.until_us);
	int64_t goal = span->has_ended && !keeps_moment ? last->id : recording_shown(recording)->id;
	int64_t end_us = vec_last(rounds)->time_us;
	bool is_outside = period.until_us < rounds->items[0].time_us || period.from_us > end_us;

	/* A running job still names its hosts, in an older recording too. */
	if (is_outside && !span->has_ended)
		return true;
	if (is_outside)
		return fail(err, ERROR_INPUT,
			    "the recording runs from %s to %s, and holds nothing of that job. %s",
			    format_date(rounds->items[0].time_us).text, format_date(end_us).text,
			    span->story.data);
	warn_of_gaps(recording, first, last, period, &span->warning);
	session->fabric->past->span_from_us = period.from_us;
	session->fabric->past->span_until_us = span->has_ended ? last->time_us : STILL_RUNS;
	if (!recording_begin_seek(recording, first->id, err))
		return false;
	fabric_set_baseline(session->fabric);
	if (!recording_begin_seek(recording, goal, err))
		return false;
	session_follow_recording(session);
	return session->owns_terminal || recording_finish_seek(recording, err);
}

static void
enter_log(const struct logged_events *logged, struct period period, struct job_span *span)
{
	span->in_log = period;
	if (!span->has_ended)
		return;
	span->in_log.until_us += LOG_DELAY_US;
	text_add(&span->story, " Only the log's events are of that time.");
	if (logged->until_us < period.until_us)
		text_printf(&span->warning, "The log ends at %s, before the job did.",
			    event_date(logged->guessed, logged->until_us).text);
	else if (!logged->count || logged->list[0].event.at_us > period.from_us)
		text_add(&span->warning, "The log may begin after the job did.");
}

bool
job_span_enter(struct session *session, const char *scope, const char *filter, bool keeps_moment,
	       struct job_span *span, struct error *err)
{
	struct past *past = session->fabric->past;
	run_list runs = { 0 };
	bool ok = list_runs(session, scope, filter, &runs, err);

	if (past)
		past->span_from_us = past->span_until_us = 0;
	if (ok && runs.count) {
		span->has_ended = period_of(&runs).until_us != STILL_RUNS;
		if (span->has_ended || recording_of(session->fabric))
			tell_runs(&span->story, &runs);
		if (recording_of(session->fabric))
			ok = enter(session, period_of(&runs), keeps_moment, span, err);
		else if (session->fabric->events.logged.until_us)
			enter_log(&session->fabric->events.logged, period_of(&runs), span);
		else if (span->has_ended)
			text_add(&span->story,
				 " This is about its hosts now; a recording tells of then.");
	}
	vec_free(&runs);
	return ok;
}

void
job_span_free(struct job_span *span)
{
	text_free(&span->story);
	text_free(&span->warning);
}

static const char *
filter_with_job(const struct job *job)
{
	vec_each (argument, &job->call.arguments)
		if (filter_names_a_job(*argument))
			return *argument;
	return NULL;
}

static bool
needs_demo_past(const char *words)
{
	struct word_set ids = { 0 };
	bool has_ended = false;

	filter_list_jobs(words, &ids);
	vec_each (id, &ids.words)
		has_ended |= demo_job_has_ended((*id)->text);
	word_set_free(&ids);
	return has_ended;
}

/* As if --at had been given, so that the answer is not judged by the age of the recording. */
static void
settle_moment(struct session *session)
{
	int64_t shown_us = fabric_now(session->fabric);

	session->settings.at = arena_printf(&session->settings.arena, "@%" PRId64 ".%06" PRId64,
					    shown_us / SECOND, shown_us % SECOND);
}

bool
job_span_prepare(struct job *job)
{
	struct session *session = job->session;
	const char *scope = session->settings.scope, *filter = filter_with_job(job);

	if (job->span || session->owns_terminal || !job->call.command->follows_scope)
		return true;
	if (!filter && !(scope && filter_names_a_job(scope)))
		return true;
	job->span = xcalloc(1, sizeof *job->span);
	session->wants_past |= needs_demo_past(scope) || needs_demo_past(filter);
	/* Without these, the command may open no fabric at all. */
	if (!session->settings.files.count && !session->settings.demo)
		return true;
	if (!session_open(session, &job->err) ||
	    !job_span_enter(session, scope, filter, session->settings.at, job->span, &job->err))
		return false;
	if (job->span->has_ended && recording_of(session->fabric) && !session->settings.at)
		settle_moment(session);
	return true;
}

void
job_span_report(struct job *job)
{
	struct job_span *span = job->span;
	struct error unused; /* the command has had the same jobs */

	if (job->session->owns_terminal && recording_of(job->fabric) && filter_with_job(job) &&
	    !fabric_has_span(job->fabric))
		report_note(&job->report,
			    "This is the moment shown. With %.40s as the scope (S), it is the time "
			    "when that ran.",
			    filter_with_job(job));
	if (!span || !job->fabric)
		return;
	if (fabric_has_adapter(job->fabric))
		job_span_enter(job->session, job->session->settings.scope, filter_with_job(job),
			       true, span, &unused);
	if (span->story.length)
		report_note(&job->report, "%s", span->story.data);
	if (!span->warning.length)
		return;
	report_note(&job->report, "%s", span->warning.data);
	job->report.partial |= span->has_ended;
}
