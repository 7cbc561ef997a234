/* `diff`: what has changed, in sentences. */
#include "diagnose/diff/diff.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/background.h"
#include "base/file.h"
#include "base/moment.h"
#include "diagnose/diff/diff_scope.h"
#include "job/choose.h"
#include "job/read_nodes.h"
#include "store/import/open.h"
#include "store/recording/recording.h"

enum { ROOM_FOR_CHANGES = 256 << 20 };

/* What is shown. In the explorer a child process makes it, in memory that both share. */
struct outcome_of_diff {
	const struct change *changes;
	size_t count;
	const char *missing; /* hosts that neither fabric has */
};

struct diffing {
	const char *paths[2];	 /* of the arguments that are still to be opened */
	struct fabric *files[2]; /* those that the arguments name, or NULL */
	const struct name_map *names;
	struct thread_work worker; /* opens and frees the files */
	struct error opening_error;
	struct arena arena; /* for the paths, since the worker may outlast the job */
	bool has_begun, has_two_files;
	_Atomic bool is_abandoned; /* so the worker need open no more */

	struct fabric *old, *now;
	struct node_progress progress;
	struct changes changes;
	struct text missing;
	struct child_work comparer;

	struct outcome_of_diff outcome;
	const char *sides; /* NULL until they have been compared */
	VEC(const char *) notes;
	const char *partial[2];
};

static void *
free_files(void *state)
{
	struct diffing *diffing = state;

	for (size_t i = 0; i < COUNT(diffing->files); i++) {
		fabric_free(diffing->files[i]);
		diffing->files[i] = NULL;
	}
	return NULL;
}

static void
free_rest(void *state)
{
	struct diffing *diffing = state;

	free_files(diffing);
	arena_free(&diffing->arena);
	free(diffing);
}

static void
free_diffing(void *state)
{
	struct diffing *diffing = state;

	child_work_free(&diffing->comparer);
	changes_free(&diffing->changes);
	text_free(&diffing->missing);
	vec_free(&diffing->notes);
	diffing->is_abandoned = true;
	if (diffing->worker.is_running)
		thread_work_abandon(&diffing->worker, free_rest, diffing);
	else
		free_rest(diffing);
}

static void
fill_change(const struct table *table, size_t index, struct row *row)
{
	const struct change *change = &((const struct change *)table->context)[index];

	row_string(row, change->kind);
	row_tone(row, change->tone);
	row_list(row);
	for (size_t i = 0; i < change->end_count; i++) {
		row_list_end(row, change->ends[i].guid, change->ends[i].port, change->ends[i].name);
		row_list_label(row, change->ends[i].label);
	}
	row_string(row, change->message);
	text_add(&row->help, change->message);
	row->jump = change->jump;
}

/* With a recording open, what names no file is a TIME in it. A file is left for open_files(). */
static bool
take_side(struct job *job, struct diffing *diffing, size_t side, bool has_filter)
{
	struct session *session = job->session;
	const char *word = job_argument(job, side);
	struct input trial;
	struct error not_a_time;
	int64_t time_us;

	if (session->owns_terminal && !strcmp(word, "-"))
		return fail(&job->err, ERROR_INPUT, "the explorer needs the name of a file");
	if (strchr("-@0123456789", *word) && word[0] && word[1] && access(word, F_OK) &&
	    (session->settings.files.count || session->settings.demo || session->fabric)) {
		session->wants_past = true;
		if (!session_open(session, &job->err))
			return false;
		if (recording_of(session->fabric))
			return (diffing->files[side] = recording_again(
					recording_of(session->fabric), word, &job->err));
	}
	if (access(word, F_OK) && parse_past_time(word, system_clock(), &time_us, &not_a_time))
		return fail(&job->err, ERROR_INPUT, "%.40s is a time, and %s", word,
			    session->settings.demo
				    ? "this is the live demo: press , to enter its recording first"
				    : "only a recording has a past: give one with -f. `record "
				      "FILE` makes one");
	if (side && !has_filter && access(word, F_OK) && !strpbrk(word, "/.") && strcmp(word, "-"))
		return fail(&job->err, ERROR_INPUT,
			    "there is no file %.60s; for a host, write '%s'", word,
			    as_host_list(word).text);
	diffing->paths[side] = arena_string(&diffing->arena, word);
	if (!job->on_screen)
		return true;
	/* So that a mistyped name leaves the screen as it was. */
	if (!input_open(&trial, word, &job->err))
		return false;
	gzclose(trial.stream);
	return true;
}

static void *
open_files(void *state)
{
	static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
	struct diffing *diffing = state;

	pthread_mutex_lock(&one_at_a_time);
	for (size_t i = 0; i < COUNT(diffing->paths) && !diffing->is_abandoned; i++) {
		if (diffing->paths[i] &&
		    !(diffing->files[i] = fabric_open(&diffing->paths[i], 1, diffing->names,
						      &diffing->opening_error)))
			break;
		diffing->paths[i] = NULL;
	}
	pthread_mutex_unlock(&one_at_a_time);
	return NULL;
}

/* A third argument is one, and an earlier one only if it has that form and is no file. */
static const char *
filter_argument(const struct job *job)
{
	size_t count = job->call.arguments.count;
	const char *last = count ? job_argument(job, count - 1) : NULL;

	if (count > 2 || (last && looks_like_filter(last) && access(last, F_OK)))
		return last;
	return NULL;
}

static bool
begin_opening(struct job *job, struct diffing *diffing)
{
	size_t sides = job->call.arguments.count - (filter_argument(job) ? 1 : 0);

	if (!session_load_names(job->session, &job->err))
		return false;
	for (size_t side = 0; side < sides; side++)
		if (!take_side(job, diffing, side, filter_argument(job)))
			return false;
	diffing->names = &job->session->names;
	diffing->has_begun = true;
	diffing->has_two_files = sides == 2;
	if (job->on_screen && (diffing->paths[0] || diffing->paths[1]))
		thread_work_start(&diffing->worker, open_files, diffing);
	else
		open_files(diffing);
	return true;
}

static enum run
open_arguments(struct job *job, struct diffing *diffing)
{
	struct session *session = job->session;

	if (!diffing->has_begun && !begin_opening(job, diffing))
		return RUN_FAILED;
	if (!thread_work_has_ended(&diffing->worker))
		return job_await_background(job, "opening");
	if (diffing->paths[0] || diffing->paths[1]) {
		job->err = diffing->opening_error;
		return RUN_FAILED;
	}
	if (!diffing->files[0] && !session_load_baseline(session, &job->err))
		return RUN_FAILED;
	diffing->old = diffing->files[0] ? diffing->files[0] : session->baseline;
	diffing->now = diffing->files[1];
	if (!diffing->old)
		return job_fail(job, ERROR_INPUT,
				"name the file to compare with, or give --baseline; usage: diff "
				"OLD [NEW]");
	return RUN_DONE;
}

static void
want_compared(void *context, struct node *node, struct need *need)
{
	struct job *job = context;

	diff_want(((struct diffing *)job->state)->old, job->fabric, node, need);
	diff_want_hardware(((struct diffing *)job->state)->old, job->fabric, node, need);
}

static enum run
read_open_fabric(struct job *job, struct diffing *diffing)
{
	enum run result = job_await_topology(job);

	diffing->now = job->fabric;
	if (result != RUN_DONE || !fabric_can_ask(job->fabric))
		return result;
	return read_nodes(job, &diffing->progress, &job->fabric->nodes, want_compared, job,
			  "what to compare");
}

static void
describe_side(struct text *out, const struct fabric *fabric)
{
	text_add(out, fabric_can_ask(fabric) ? "the fabric now" : fabric->origin);
	if (fabric->taken_us)
		text_printf(out, " (%s)", format_date(fabric->taken_us).text);
}

/* Copies what the answer says of the two sides, since a large file is not worth keeping. */
static void
sum_up_sides(struct job *job, struct diffing *diffing)
{
	const char *partial[] = { diffing->old->partial,
				  diffing->has_two_files ? diffing->now->partial : NULL };
	struct text sides = { 0 };

	describe_side(&sides, diffing->old);
	text_add(&sides, " to ");
	describe_side(&sides, diffing->now);
	diffing->sides = arena_take(&job->arena, &sides);
	for (size_t i = 0; i < COUNT(diffing->files); i++) {
		diffing->partial[i] = partial[i] ? arena_string(&job->arena, partial[i]) : NULL;
		if (diffing->files[i])
			vec_each (note, &diffing->files[i]->notes)
				vec_push(&diffing->notes, arena_string(&job->arena, *note));
	}
	if (job->on_screen)
		thread_work_start(&diffing->worker, free_files, diffing);
}

static void
add_answer(struct job *job, const struct diffing *diffing)
{
	static const struct column columns[] = {
		{ "kind", "Kind", 0 },
		{ "ends", NULL, 0 },
		{ "message", "Change", COLUMN_SHRINK },
	};
	struct report *report = &job->report;
	size_t count = diffing->outcome.count;

	if (*diffing->outcome.missing)
		report_missing_hosts(job, diffing->outcome.missing);
	report->title = "Changes";
	report->found_fault = count > 0;
	report_line(report, count ? TONE_HEADING : TONE_GOOD, "%s change%s from %s",
		    count ? format_count(count).text : "No", plural(count), diffing->sides);
	report_table(report, (struct table){ .key = "changes",
					     COLUMNS(columns),
					     .row_count = count,
					     .context = (void *)diffing->outcome.changes,
					     .fill = fill_change });
	vec_each (note, &diffing->notes)
		report_note(report, "%s", *note);
	for (size_t i = 0; i < COUNT(diffing->partial); i++)
		if (diffing->partial[i])
			report_partial(report, "%s", diffing->partial[i]);
}

static bool
compare(struct job *job, struct diffing *diffing, struct error *err)
{
	struct changes *changes = &diffing->changes;
	struct fabric *old = diffing->old, *now = diffing->now;
	struct text *missing = &diffing->missing;

	diff_fabrics(old, now, changes);
	if (!changes_keep_in_scope(changes, old, now, job->session->settings.scope, missing, err) ||
	    !changes_keep_in_scope(changes, old, now, filter_argument(job), missing, err))
		return false;
	diffing->outcome = (struct outcome_of_diff){ changes->list.items, changes->list.count,
						     text_string(missing) };
	return true;
}

static void
share_string(const char **string, const char *shared, FILE *out)
{
	const char *copy = shared + ftell(out);

	if (*string) {
		fwrite(*string, 1, strlen(*string) + 1, out);
		*string = copy;
	}
}

/* Writes the strings, then the changes, and last the outcome. */
static bool
compare_in_child(void *context, FILE *out, struct error *err)
{
	struct job *job = context;
	struct diffing *diffing = job->state;
	struct outcome_of_diff *outcome = &diffing->outcome;
	const char *shared = child_work_bytes(&diffing->comparer);

	if (!compare(job, diffing, err))
		return false;
	share_string(&outcome->missing, shared, out);
	vec_each (change, &diffing->changes.list) {
		share_string(&change->message, shared, out);
		for (size_t i = 0; i < change->end_count; i++) {
			share_string(&change->ends[i].name, shared, out);
			share_string(&change->ends[i].label, shared, out);
			share_string(&change->ends[i].was, shared, out);
		}
	}
	fwrite(&(uint64_t){ 0 }, 1, (size_t)-ftell(out) % sizeof(uint64_t), out);
	outcome->changes = (const void *)(shared + ftell(out));
	vec_each (change, &diffing->changes.list)
		fwrite(change, sizeof *change, 1, out);
	fwrite(outcome, sizeof *outcome, 1, out);
	return (!fflush(out) && !ferror(out)) ||
	       fail(err, ERROR_INPUT, "there are too many changes to show; run `ibscope diff`");
}

static enum run
await_comparison(struct job *job, struct diffing *diffing)
{
	struct child_work *comparer = &diffing->comparer;

	if (!job->on_screen)
		return compare(job, diffing, &job->err) ? RUN_DONE : RUN_FAILED;
	if (!comparer->result &&
	    !child_work_start(comparer, compare_in_child, job, ROOM_FOR_CHANGES, &job->err))
		return RUN_FAILED;
	if (!child_work_has_ended(comparer))
		return job_await_background(job, "comparing");
	if (!child_work_finish(comparer, &job->err))
		return RUN_FAILED;
	memcpy(&diffing->outcome,
	       child_work_bytes(comparer) + child_work_length(comparer) - sizeof diffing->outcome,
	       sizeof diffing->outcome);
	return RUN_DONE;
}

static enum run
run_diff(struct job *job)
{
	struct diffing *diffing = job_state(job, sizeof *diffing, free_diffing);
	enum run result = diffing->sides ? RUN_DONE : open_arguments(job, diffing);

	job->follows_scope = true;
	job->is_timeless = diffing->has_two_files;
	if (result == RUN_DONE && !diffing->has_two_files)
		result = read_open_fabric(job, diffing);
	if (result == RUN_DONE && !diffing->sides &&
	    (result = await_comparison(job, diffing)) == RUN_DONE)
		sum_up_sides(job, diffing);
	if (result != RUN_DONE)
		return result;
	add_answer(job, diffing);
	if (!diffing->has_two_files)
		job_report_gaps(job);
	return job_conclude(job);
}

const struct command diff_command = {
	.name = "diff",
	.usage = "OLD [NEW] [FILTER]",
	.summary = "what has changed since a saved fabric or a TIME",
	.details =
		"OLD and NEW are any files that -f opens. Without NEW, it compares with the live "
		"fabric, or the one given with -f. Without OLD too, it takes the --baseline "
		"file. With -f RECORDING, each may be a TIME in it. Only what both sides know is "
		"compared. FILTER works as --scope does; without NEW, write it as a list: gpu[01].",
	.diags_command = "ibnetdiscover --diff CACHE",
	.most_arguments = 3,
	.arguments = { { COMPLETE_FILE, NULL },
		       { COMPLETE_FILE, NULL },
		       { COMPLETE_TARGET, NULL } },
	.needs = NEEDS_NOTHING,
	.view = VIEW_CHANGES,
	.run = run_diff,
};
