/* `record`: watch until stopped, and keep it all in a file. */
#include <math.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/file.h"
#include "command/watch/event_rows.h"
#include "job/recorder.h"
#include "store/export/prometheus.h"

#define USUAL_INTERVAL_US (60 * SECOND)
#define SLOW_INTERVAL_US (10 * SECOND)
#define USUAL_SIZE (INT64_C(2) << 30)
#define LEAST_SIZE (INT64_C(64) << 10)

struct record_state {
	struct database *db;
	struct recorder recorder;
	int64_t most_bytes, duration_us, ends_us;
	uint64_t printed, sweeps_exported;
	int64_t swept_us; /* the time of day of the last whole round */
	bool told_of_size, export_fails, exported_without_adapter;
};

static void
free_state(void *context)
{
	struct record_state *state = context;

	recorder_free(&state->recorder);
	database_close(state->db);
	free(state);
}

static bool
parse_size(const char *word, int64_t *bytes, struct error *err)
{
	static const char units[] = "kmgt";
	char *end;
	double size = strtod(word, &end);
	const char *unit = *end ? strchr(units, *end | 0x20) : NULL;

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

/* All that can be refused is, before anything is sent. */
static bool
prepare(struct job *job, struct record_state *state)
{
	struct settings *settings = &job->session->settings;
	const char *keep = job_option(job, "keep"), *duration = job_option(job, "for");
	const char *path = job_argument(job, 0), *textfile = job_option(job, "prometheus");
	struct replacement trial;
	struct stat about;

	if (job->on_screen)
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
	state->most_bytes = USUAL_SIZE;
	if ((keep && !parse_size(keep, &state->most_bytes, &job->err)) ||
	    (duration && !parse_duration(duration, &state->duration_us, &job->err)) ||
	    (textfile && !replacement_open(&trial, textfile, &job->err)))
		return false;
	if (textfile)
		replacement_abandon(&trial);
	if (!settings->has_interval_option)
		settings->watching.interval_us = USUAL_INTERVAL_US;
	settings->watching.is_thorough = settings->watching.interval_us >= SLOW_INTERVAL_US;
	return session_open(job->session, &job->err) &&
	       (state->db = database_open_to_write(path, &job->err));
}

static void
warn(struct job *job, const char *message)
{
	vec_push(&job->session->notes, arena_string(&job->session->settings.arena, message));
}

/* The recording matters more, so it goes on if this fails. */
static void
export_metrics(struct job *job, struct record_state *state, const char *path)
{
	struct replacement file;
	struct error err;
	bool ok = replacement_open(&file, path, &err);

	if (ok) {
		prometheus_write(job->fabric, session_scope(job->session), state->swept_us,
				 file.stream);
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
	export_metrics(job, state, path);
	state->sweeps_exported = recorder->sweeps;
	state->exported_without_adapter = lacks_adapter;
}

static void
tell_news(struct job *job, struct record_state *state)
{
	const struct recorder *recorder = &state->recorder;
	const char *textfile = job_option(job, "prometheus");
	past_event_list list = { 0 };

	events_list_live(job, &state->printed, recorder->shift_us, &list);
	events_add_lines(job, &list);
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

	if (!state->db && !prepare(job, state))
		return RUN_FAILED;

	enum run result = job_await_topology(job);

	if (result == RUN_WAITING && job->must_stop)
		return job_fail(
			job, ERROR_NO_REPLY,
			"stopped before the fabric had been discovered, so nothing was recorded");
	if (result != RUN_DONE)
		return result;
	if (!recorder->writer) {
		session_start_watch(job->session);
		if (!recorder_start(recorder, &job->session->watch, state->db, state->most_bytes,
				    &job->err))
			return RUN_FAILED;
		state->ends_us =
			state->duration_us ? system_clock() + state->duration_us : INT64_MAX;
		recorder->keeps_routes = job_option(job, "routes");
		job->outlives_adapter = true;
	}

	bool ends = job->must_stop || system_clock() >= state->ends_us;
	bool ok = ends ? recorder_finish(recorder, &job->err)
		       : recorder_tick(recorder, &job->wake_at_us, &job->err);

	job->wake_at_us = MIN(job->wake_at_us, state->ends_us);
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
			{ "for", 0, "SECONDS", "stop after this long", { 0 } },
			{ "keep", 0, "SIZE", "the most that FILE may take (default 2G)", { 0 } },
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
			{ 0 },
		},
	.needs = NEEDS_NOTHING,
	.writes_file = true,
	.stops_on_signal = true,
	.run = run_record,
};
