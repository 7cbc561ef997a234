/* `diff`: what has changed, in sentences. */
#include "diagnose/diff/diff.h"

#include <string.h>
#include <unistd.h>

#include "diagnose/diff/diff_scope.h"
#include "job/choose.h"
#include "job/read_nodes.h"
#include "store/import/open.h"
#include "store/recording/recording.h"

struct diffing {
	struct fabric *files[2]; /* those that the arguments name, or NULL */
	struct fabric *old, *now;
	struct node_progress progress;
	struct changes changes;
	struct text missing; /* hosts that neither fabric has */
	bool compared;
};

static void
free_diffing(void *state)
{
	struct diffing *diffing = state;

	for (size_t i = 0; i < COUNT(diffing->files); i++)
		fabric_free(diffing->files[i]);
	changes_free(&diffing->changes);
	text_free(&diffing->missing);
	free(diffing);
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

/* With a recording open, what names no file is a TIME in it. */
static struct fabric *
open_side(struct job *job, const char *word)
{
	struct session *session = job->session;

	if (!strchr("-@0123456789", *word) || !word[0] || !word[1] || !access(word, F_OK) ||
	    (!session->settings.files.count && !session->settings.demo && !session->fabric))
		return fabric_open(&word, 1, &session->names, &job->err);
	session->wants_past = true;
	if (!session_open(session, &job->err))
		return NULL;
	if (!recording_of(session->fabric))
		return fabric_open(&word, 1, &session->names, &job->err);
	return recording_again(recording_of(session->fabric), word, &job->err);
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
open_arguments(struct job *job, struct diffing *diffing)
{
	struct session *session = job->session;

	if (!session_load_names(session, &job->err))
		return false;
	for (size_t i = 0; i < job->call.arguments.count - (filter_argument(job) ? 1 : 0); i++) {
		const char *path = job_argument(job, i);

		if (job->session->owns_terminal && !strcmp(path, "-"))
			return fail(&job->err, ERROR_INPUT,
				    "the explorer needs the name of a file");
		if (!diffing->files[i] && !(diffing->files[i] = open_side(job, path)))
			return false;
	}
	if (!diffing->files[0] && !session_load_baseline(session, &job->err))
		return false;
	diffing->old = diffing->files[0] ? diffing->files[0] : session->baseline;
	diffing->now = diffing->files[1];
	return diffing->old ||
	       fail(&job->err, ERROR_INPUT,
		    "name the file to compare with, or give --baseline; usage: diff "
		    "OLD [NEW]");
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

static void
add_answer(struct job *job, const struct diffing *diffing)
{
	static const struct column columns[] = {
		{ "kind", "Kind", 0 },
		{ "ends", NULL, 0 },
		{ "message", "Change", COLUMN_SHRINK },
	};
	struct report *report = &job->report;
	size_t count = diffing->changes.list.count;
	struct text sides = { 0 };

	describe_side(&sides, diffing->old);
	text_add(&sides, " to ");
	describe_side(&sides, diffing->now);
	report->title = "Changes";
	report->found_fault = count > 0;
	report_line(report, count ? TONE_HEADING : TONE_GOOD, "%s change%s from %s",
		    count ? format_count(count).text : "No", plural(count), sides.data);
	report_table(report, (struct table){ .key = "changes",
					     COLUMNS(columns),
					     .row_count = count,
					     .context = diffing->changes.list.items,
					     .fill = fill_change });
	for (size_t i = 0; i < COUNT(diffing->files) && diffing->files[i]; i++)
		vec_each (note, &diffing->files[i]->notes)
			report_note(report, "%s", *note);
	if (diffing->old->partial)
		report_partial(report, "%s", diffing->old->partial);
	if (diffing->files[1] && diffing->now->partial)
		report_partial(report, "%s", diffing->now->partial);
	text_free(&sides);
}

static bool
compare(struct job *job, struct diffing *diffing)
{
	const char *filters[] = { job->session->settings.scope, filter_argument(job) };

	job->follows_scope = true;
	diff_fabrics(diffing->old, diffing->now, &diffing->changes);
	for (size_t i = 0; i < COUNT(filters); i++)
		if (filters[i] &&
		    !changes_keep_in_scope(&diffing->changes, diffing->old, diffing->now,
					   filters[i], &diffing->missing, &job->err))
			return false;
	return diffing->compared = true;
}

static enum run
run_diff(struct job *job)
{
	struct diffing *diffing = job_state(job, sizeof *diffing, free_diffing);

	if (!open_arguments(job, diffing))
		return RUN_FAILED;

	enum run result = diffing->files[1] ? RUN_DONE : read_open_fabric(job, diffing);

	if (result != RUN_DONE)
		return result;
	if (!diffing->compared && !compare(job, diffing))
		return RUN_FAILED;
	if (diffing->missing.length)
		report_missing_hosts(job, diffing->missing.data);
	add_answer(job, diffing);
	if (!diffing->files[1])
		job_report_gaps(job);
	return job_conclude(job);
}

const struct command diff_command = {
	.name = "diff",
	.usage = "OLD [NEW] [FILTER]",
	.summary = "what has changed between two saved fabrics, or since one",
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
