/* `record`: watch until stopped, and keep it all in a file. */
#include <ctype.h>
#include <math.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/replacement.h"
#include "command/diagnose/finding_metrics.h"
#include "command/watch/event_rows.h"
#include "command/watch/record_start.h"
#include "job/may_write.h"
#include "job/record/recorder.h"
#include "store/export/prometheus.h"

#define USUAL_INTERVAL_US (60 * SECOND)
#define SLOW_INTERVAL_US (10 * SECOND)
#define CHECK_FILE_US SECOND
#define LEAST_SIZE (INT64_C(64) << 10)

struct record_state {
	struct live_file file;
	struct record_start start;
	struct recorder recorder;
	int64_t duration_us, ends_us;
	uint64_t printed, sweeps_exported;
	int64_t swept_us; /* the time of day of the last whole round */
	bool told_of_size, export_fails, exported_without_adapter;
};

static void
free_state(void *context)
{
	struct record_state *state = context;

	recorder_free(&state->recorder);
	port_search_free(&state->start.search);
	live_file_stop(&state->file);
	database_close(state->file.db);
	free(state);
}

static bool
parse_size(const char *word, int64_t *bytes, struct error *err)
{
	static const char units[] = "kmgt";
	char *end;
	double size = strtod(word, &end);
	const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;

	if (unit) {
		size = ldexp(size, 10 * (int)(unit - units + 1));
		end += end[1] == 'i' ? 2 : 1;
	}
	if ((*end && strcasecmp(end, "b")) || !(size >= (double)LEAST_SIZE && size <= 1e18))
		return fail(err, ERROR_INPUT,
			    "--keep takes a size from 64K up, such as 500M or 20G, not \"%.40s\"",
			    word);
	*bytes = (int64_t)size;
	return true;
}

static bool
parse_duration(const char *word, int64_t *duration_us, struct error *err)
{
	char *end;
	double seconds = strtod(word, &end);

	if ((*end && strcmp(end, "s")) || !(seconds > 0 && seconds <= 1e9))
		return fail(err, ERROR_INPUT, "--for takes a number of seconds, not \"%.40s\"",
			    word);
	*duration_us = llround(seconds * SECOND);
	return true;
}

static int64_t
end_of_duration(const struct record_state *state)
{
	return state->duration_us ? system_clock() + state->duration_us : INT64_MAX;
}

static bool
starts_as_database(struct text *start)
{
	return is_database(start->data, start->length);
}

static bool
starts_as_textfile(struct text *start)
{
	return !strncmp(start->data, "# HELP ibscope_", strlen("# HELP ibscope_"));
}

/* Any SQLite file passes here. Opening it tells whether it is a recording. */
static const struct file_kind recording_kind = { "recording", starts_as_database, true };
static const struct file_kind textfile_kind = { "textfile of ibscope", starts_as_textfile, false };

static bool
open_recording(struct job *job, struct record_state *state, const char *path, const char *textfile)
{
	if ((textfile && !job_may_write(job, textfile, &textfile_kind)) ||
	    !job_make_way(job, path, &recording_kind) ||
	    !(state->file.db = database_open_to_write(path, state->start.limit.chosen, &job->err)))
		return false;
	/* A new recording could not be found under another name until now. */
	if (textfile && is_same_file(textfile, path))
		return fail(&job->err, ERROR_INPUT, "a recording needs a file of its own");
	return true;
}

/* Checks the options and the files before anything is sent. */
static bool
prepare(struct job *job, struct record_state *state)
{
	struct settings *settings = &job->session->settings;
	const char *keep = job_option(job, "keep"), *duration = job_option(job, "for");
	const char *path = job_argument(job, 0), *textfile = job_option(job, "prometheus");
	struct replacement trial;
	struct stat about;

	if (job_is_watched(job))
		return fail(
			&job->err, ERROR_INPUT,
			"start `ibscope record FILE` outside the explorer, so that it outlasts it; "
			"`ibscope -f FILE` then follows it");
	if (settings->files.count || settings->at)
		return fail(&job->err, ERROR_INPUT,
			    "record watches a live fabric, so it takes neither -f nor --at");
	if (!strcmp(path, "-") || (textfile && !strcmp(textfile, path)))
		return fail(&job->err, ERROR_INPUT, "a recording needs a file of its own");
	if (textfile && !stat(textfile, &about) && S_ISFIFO(about.st_mode))
		return fail(&job->err, ERROR_INPUT,
			    "%s is a pipe, which could keep the recorder waiting; name a file",
			    textfile);
	if ((keep && !parse_size(keep, &state->start.limit.chosen, &job->err)) ||
	    (duration && !parse_duration(duration, &state->duration_us, &job->err)) ||
	    (textfile && !replacement_open(&trial, textfile, &job->err)))
		return false;
	if (textfile)
		replacement_abandon(&trial);
	if (!settings->has_interval_option)
		settings->watching.interval_us = USUAL_INTERVAL_US;
	settings->watching.is_thorough = settings->watching.interval_us >= SLOW_INTERVAL_US;
	state->start.give_up_us = end_of_duration(state);
	return session_open(job->session, &job->err) &&
	       open_recording(job, state, path, textfile) &&
	       port_search_start(&state->start.search, job->session, path, &job->err);
}

static void
warn(struct job *job, const char *message)
{
	vec_push(&job->session->notes, arena_string(&job->session->settings.arena, message));
}

/* The recording matters more, so it goes on if this fails. */
static void
export_metrics(struct job *job, struct record_state *state, struct fabric *fabric, const char *path)
{
	struct replacement file;
	struct error err;
	bool ok = replacement_open(&file, path, &err);

	if (ok) {
		/* Without the adapter nothing can be checked, and zeroes would be an all-clear. */
		if (fabric == job->fabric && !ask_status(fabric)->broken)
			finding_metrics_write(job, file.stream);
		prometheus_write(fabric, session_scope(job->session), state->swept_us, file.stream);
		ok = replacement_commit(&file, &err);
	}
	if (!ok && !state->export_fails)
		warn(job, err.message);
	state->export_fails = !ok;
}

/* No round ends without the adapter, so its loss is exported at once. */
static void
renew_metrics(struct job *job, struct record_state *state, const char *path)
{
	const struct recorder *recorder = &state->recorder;
	bool has_swept = state->sweeps_exported != recorder->sweeps;
	bool lacks_adapter = ask_status(job->fabric)->broken;

	if (!has_swept && (!lacks_adapter || state->exported_without_adapter))
		return;
	if (has_swept)
		state->swept_us = recorder->written_us + recorder->shift_us;
	export_metrics(job, state, job->fabric, path);
	state->sweeps_exported = recorder->sweeps;
	state->exported_without_adapter = lacks_adapter;
}

/* While we wait for a link, the metrics of an earlier run would show a healthy fabric. */
static void
export_no_fabric(struct job *job, struct record_state *state)
{
	const char *textfile = job_option(job, "prometheus");

	if (!textfile || state->exported_without_adapter)
		return;

	struct fabric *empty = fabric_new(SOURCE_FILE, "", NULL, system_clock, NULL);

	state->swept_us = state->start.search.last_round_us;
	export_metrics(job, state, empty, textfile);
	state->exported_without_adapter = true;
	fabric_free(empty);
}

/* Metrics come from a whole round, which may take longer than --for allows. */
static bool
owes_textfile(const struct job *job, const struct record_state *state)
{
	return job_option(job, "prometheus") && !state->recorder.sweeps &&
	       !ask_status(job->fabric)->broken;
}

static void
tell_news(struct job *job, struct record_state *state)
{
	const struct recorder *recorder = &state->recorder;
	const char *textfile = job_option(job, "prometheus");
	past_event_list list = { 0 };

	events_list_live(job, &state->printed, recorder->shift_us, &list);
	events_add_log(job, &list);
	if (textfile)
		renew_metrics(job, state, textfile);
	if (writer_is_over_limit(recorder->writer) && !state->told_of_size) {
		state->told_of_size = true;
		warn(job, "--keep is too small for even one round of this fabric, so the file is "
			  "larger, and holds only the latest round and the events");
	}
	snprintf(job->progress, sizeof job->progress, "recording: %s round%s",
		 format_count(recorder->rounds).text, plural(recorder->rounds));
}

static enum run
run_record(struct job *job)
{
	struct record_state *state = job_state(job, sizeof *state, free_state);
	struct recorder *recorder = &state->recorder;

	if (!state->file.db && !prepare(job, state))
		return RUN_FAILED;
	if (!recorder->writer) {
		enum run result = record_start_step(&state->start, &state->file, job);

		if (result == RUN_WAITING && !job->fabric)
			export_no_fabric(job, state);
		if (result != RUN_DONE)
			return result;
		session_start_watch(job->session);
		if (!recorder_start(recorder, &job->session->watch, state->file.db,
				    state->start.limit.bytes, &job->err))
			return RUN_FAILED;
		state->ends_us = end_of_duration(state);
		recorder->keeps_routes = job_option(job, "routes");
	}

	if (!live_file_check(&state->file, &job->err))
		return RUN_FAILED;

	uint64_t rounds = recorder->rounds;
	bool is_over = system_clock() >= state->ends_us;
	bool ends = job->must_stop || (is_over && !owes_textfile(job, state));
	bool ok = ends ? recorder_finish(recorder, &job->err)
		       : recorder_tick(recorder, &job->wake_at_us, &job->err);

	/* No later check will come, and a file that was overwritten is why a round would fail. */
	if ((ends || !ok) && !live_file_check(&state->file, &job->err))
		return RUN_FAILED;
	if (ok && recorder->rounds != rounds)
		database_renew_reserve(state->file.db);
	if (!is_over)
		job->wake_at_us = MIN(job->wake_at_us, state->ends_us);
	job->wake_at_us = MIN(job->wake_at_us, system_clock() + CHECK_FILE_US);
	tell_news(job, state);
	if (!ok)
		return RUN_FAILED;
	return ends ? RUN_DONE : RUN_WAITING;
}

const struct command record_command = {
	.name = "record",
	.usage = "FILE",
	.summary = "watch until stopped, and keep it all in FILE",
	.details =
		"Keeps the topology, counters and events, with a round every --interval (here 60 s "
		"by default), and prints events as they happen. Started again, it goes on in the "
		"same file. Open it with -f, at any --at time, even while it is being written.",
	.least_arguments = 1,
	.most_arguments = 1,
	.arguments = { { COMPLETE_FILE, NULL } },
	.options =
		(const struct command_option[]){
			{ "for",
			  0,
			  "SECONDS",
			  "stop after this long (with --prometheus, at least one round)",
			  { 0 } },
			{ "keep",
			  0,
			  "SIZE",
			  "the most that FILE may take; it remembers this (at first 2G)",
			  { 0 } },
			{ "routes",
			  0,
			  NULL,
			  "keep the forwarding tables too, read again after each change",
			  { 0 } },
			{ "prometheus",
			  0,
			  "FILE",
			  "replace this textfile after each round",
			  { COMPLETE_FILE, NULL } },
			FORCE_OPTION,
			{ 0 },
		},
	.needs = NEEDS_NOTHING,
	.writes_file = true,
	.stops_on_signal = true,
	.run = run_record,
};
