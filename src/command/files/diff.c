/*
 * `diff`: what has changed, in sentences. A large file takes seconds to open, so that is left to
 * the background. A child's fabrics end with it, so each piece of work there calls open_sides().
 */
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/moment.h"
#include "command/files/diff_result.h"
#include "diagnose/diff/diff_scope.h"
#include "job/answer_hosts.h"
#include "job/choose.h"
#include "job/gaps.h"
#include "job/read/read_nodes.h"
#include "store/import/open.h"
#include "store/recording/recording.h"

/* The argument OLD or NEW. */
struct named_side {
	const char *word;      /* NULL if it is not given */
	bool is_time;	       /* of the open recording; else it is a file */
	struct fabric *fabric; /* NULL until this process has opened it */
};

struct diffing {
	struct named_side old, new;
	bool has_checked_arguments, must_try_old, has_listed_known;

	/* What OLD has of each node of the live fabric, as bytes of enum diff_known. */
	struct text known;
	VEC(const uint8_t *) known_by_node;
	struct node_progress progress;

	struct text comparison_bytes;
	struct diff_result comparison; /* its `sides` is NULL until they have been compared */
};

static void
free_diffing(void *state)
{
	struct diffing *diffing = state;

	fabric_free(diffing->old.fabric);
	fabric_free(diffing->new.fabric);
	text_free(&diffing->known);
	vec_free(&diffing->known_by_node);
	text_free(&diffing->comparison_bytes);
	diff_result_free(&diffing->comparison);
	free(diffing);
}

static void
fill_change(const struct table *table, size_t index, struct row *row)
{
	const struct change *change = &((const struct change *)table->context)[index];

	row_string(row, change_kind_name(change->kind));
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

static bool
exists(const char *path)
{
	return !access(path, F_OK);
}

/* A third argument is a FILTER. An earlier one is, only if it has that form and is no file. */
static const char *
filter_argument(const struct job *job)
{
	size_t count = job->call.arguments.count;
	const char *last = count ? job_argument(job, count - 1) : NULL;

	if (count > 2 || (last && looks_like_filter(last) && !exists(last)))
		return last;
	return NULL;
}

static bool
may_be_time(const char *word)
{
	return strlen(word) > 1 && strchr("-@0123456789", word[0]) && !exists(word);
}

static bool
check_time(struct job *job, const char *word)
{
	struct text remark = { 0 };
	bool is_recorded =
		recording_find(recording_of(job->session->fabric), word, &remark, &job->err);

	text_free(&remark);
	return is_recorded;
}

/* Says what was probably meant by a word that names no file. */
static bool
check_not_mistaken(struct job *job, const char *word, bool may_be_host)
{
	struct error not_a_time;
	int64_t time_us;

	if (exists(word) || !strcmp(word, "-"))
		return true;
	if (parse_past_time(word, system_clock(), &time_us, &not_a_time))
		return fail(&job->err, ERROR_INPUT, "%.40s is a time, and %s", word,
			    job->session->settings.demo
				    ? "this is the live demo: press , to enter its recording first"
				    : "only a recording has a past: give one with -f. `record "
				      "FILE` makes one");
	if (may_be_host && !strpbrk(word, "/."))
		return fail(&job->err, ERROR_INPUT,
			    "there is no file %.60s; for a host, write '%s'", word,
			    as_host_list(word).text);
	return true;
}

/* With a recording open, what names no file is a TIME in it. */
static bool
take_side(struct job *job, struct named_side *side, const char *word, bool may_be_host)
{
	struct session *session = job->session;
	bool has_source =
		session->settings.files.count || session->settings.demo || session->fabric;

	side->word = word;
	if (may_be_time(word) && has_source) {
		session->wants_past = true;
		if (!session_open(session, &job->err))
			return false;
		side->is_time = recording_of(session->fabric);
	}
	if (side->is_time)
		return check_time(job, word);
	/* A name is tried at once, so that a mistyped one leaves the explorer's screen as it was.
	 */
	return check_not_mistaken(job, word, may_be_host) && input_try(word, &job->err);
}

static bool
open_side(struct session *session, struct named_side *side, struct error *err)
{
	if (!side->word || side->fabric)
		return true;
	if (side->is_time)
		side->fabric = recording_again(recording_of(session->fabric), side->word, err);
	else
		side->fabric = fabric_open(&side->word, 1, &session->names, err);
	return side->fabric;
}

/* Opens the sides that are named, and returns the older fabric. NULL on failure. */
static struct fabric *
open_sides(struct job *job, struct error *err)
{
	struct diffing *diffing = job->state;

	if (!open_side(job->session, &diffing->old, err) ||
	    !open_side(job->session, &diffing->new, err))
		return NULL;
	return diffing->old.word ? diffing->old.fabric : job->session->baseline;
}

static bool
check_arguments(struct job *job, struct diffing *diffing)
{
	struct session *session = job->session;
	bool has_filter = filter_argument(job);
	size_t sides = job->call.arguments.count - (has_filter ? 1 : 0);

	if (!session_load_names(session, &job->err))
		return false;
	if (sides > 0 && !take_side(job, &diffing->old, job_argument(job, 0), false))
		return false;
	if (sides > 1 && !take_side(job, &diffing->new, job_argument(job, 1), !has_filter))
		return false;
	if (!sides && !session_load_baseline(session, &job->err))
		return false;
	if (!sides && !session->baseline)
		return fail(&job->err, ERROR_INPUT,
			    "name the file to compare with, or give --baseline; usage: diff "
			    "OLD [NEW]");
	diffing->must_try_old = !session->fabric || !session->fabric->discovered;
	return true;
}

static bool
only_open(void *job, FILE *out, struct error *err)
{
	(void)out;
	return open_sides(job, err);
}

/* A bad file is refused before a discovery is spent on it. */
static enum run
try_old(struct job *job, struct diffing *diffing)
{
	struct text nothing = { 0 };

	if (!diffing->must_try_old)
		return RUN_DONE;

	enum run result = job_await_background(job, only_open, "opening", &nothing);

	diffing->must_try_old = result != RUN_DONE;
	return result;
}

static bool
write_known(void *context, FILE *out, struct error *err)
{
	struct job *job = context;
	struct fabric *old = open_sides(job, err);

	if (!old)
		return false;
	vec_each (node, &job->fabric->nodes) {
		uint8_t known[UINT8_MAX + 1] = { 0 };

		diff_mark_known(old, *node, known);
		diff_mark_known_hardware(old, *node, known);
		fwrite(known, (*node)->port_count + 1U, 1, out);
	}
	return true;
}

static enum run
list_known(struct job *job, struct diffing *diffing)
{
	if (diffing->has_listed_known)
		return RUN_DONE;

	enum run result = job_await_background(job, write_known, "opening", &diffing->known);

	if (result != RUN_DONE)
		return result;
	for (size_t at = 0, index = 0; at < diffing->known.length; index++) {
		vec_push(&diffing->known_by_node, (const uint8_t *)diffing->known.data + at);
		at += job->fabric->nodes.items[index]->port_count + 1U;
	}
	diffing->has_listed_known = true;
	return RUN_DONE;
}

static void
want_compared(void *context, struct node *node, struct need *need)
{
	struct job *job = context;
	const struct diffing *diffing = job->state;

	if (node->index < diffing->known_by_node.count)
		diff_want_known(job->fabric, node, diffing->known_by_node.items[node->index], need);
}

static enum run
read_open_fabric(struct job *job, struct diffing *diffing)
{
	enum run result = try_old(job, diffing);

	if (result == RUN_DONE)
		result = job_await_topology(job);
	if (result != RUN_DONE || !fabric_can_ask(job->fabric))
		return result;
	result = list_known(job, diffing);
	if (result != RUN_DONE)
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
add_notes(struct diff_result *comparison, const struct named_side *side)
{
	if (side->fabric)
		vec_each (note, &side->fabric->notes)
			vec_push(&comparison->notes, *note);
}

static const char *
why_partial(struct job *job, const struct fabric *fabric)
{
	return fabric->partial ? fabric->partial : gaps_doubt_of_file(fabric, &job->report.arena);
}

static bool
write_comparison(void *context, FILE *out, struct error *err)
{
	struct job *job = context;
	const struct diffing *diffing = job->state;
	struct fabric *old = open_sides(job, err);

	if (!old)
		return false;

	struct fabric *now = diffing->new.word ? diffing->new.fabric : job->fabric;
	struct diff_result found = { .partial[0] = why_partial(job, old) };
	struct text sides = { 0 }, missing = { 0 };

	diff_fabrics(old, now, &found.changes);

	bool ok = changes_keep_in_scope(&found.changes, old, now, job->session->settings.scope,
					&missing, err) &&
		  changes_keep_in_scope(&found.changes, old, now, filter_argument(job), &missing,
					err);

	describe_side(&sides, old);
	text_add(&sides, " to ");
	describe_side(&sides, now);
	found.sides = sides.data;
	found.missing = missing.length ? missing.data : NULL;
	/* The runner tells of the open fabric itself. */
	if (diffing->new.word)
		found.partial[1] = why_partial(job, now);
	add_notes(&found, &diffing->old);
	add_notes(&found, &diffing->new);
	diff_result_write(&found, out);
	diff_result_free(&found);
	text_free(&sides);
	text_free(&missing);
	return ok;
}

static enum run
compare(struct job *job, struct diffing *diffing)
{
	enum run result = job_await_background(job, write_comparison, "comparing",
					       &diffing->comparison_bytes);

	if (result == RUN_DONE)
		diff_result_read(&diffing->comparison, diffing->comparison_bytes.data);
	return result;
}

static void
add_answer(struct job *job, const struct diff_result *comparison)
{
	static const struct column columns[] = {
		{ "kind", "Kind", 0 },
		{ "ends", NULL, COLUMN_ENDS },
		{ "message", "Change", COLUMN_SHRINK },
	};
	struct report *report = &job->report;
	size_t count = comparison->changes.list.count;

	if (comparison->missing)
		report_missing_hosts(job, comparison->missing);
	report->title = "Changes";
	report->found_fault = count > 0;
	if (count)
		report_line(report, TONE_HEADING, "%s change%s from %s", format_count(count).text,
			    plural(count), comparison->sides);
	else
		report_line(report, TONE_GOOD, "No changes from %s", comparison->sides);
	report_table(report, (struct table){ .key = "changes",
					     COLUMNS(columns),
					     .row_count = count,
					     .context = comparison->changes.list.items,
					     .fill = fill_change });
	vec_each (note, &comparison->notes)
		report_note(report, "%s", *note);
	for (size_t i = 0; i < COUNT(comparison->partial); i++)
		if (comparison->partial[i])
			report_partial(report, "%s", comparison->partial[i]);
}

static enum run
run_diff(struct job *job)
{
	struct diffing *diffing = job_state(job, sizeof *diffing, free_diffing);

	if (!diffing->has_checked_arguments && !check_arguments(job, diffing))
		return RUN_FAILED;
	diffing->has_checked_arguments = true;

	bool uses_open_fabric = !diffing->new.word;
	enum run result = uses_open_fabric ? read_open_fabric(job, diffing) : RUN_DONE;

	job->is_timeless = !uses_open_fabric;
	if (result == RUN_DONE && !diffing->comparison.sides)
		result = compare(job, diffing);
	if (result != RUN_DONE)
		return result;
	add_answer(job, &diffing->comparison);
	answer_hosts_compare(job, diffing->old.fabric, diffing->new.fabric);
	if (uses_open_fabric) {
		job_report_gaps(job);
		job_report_doubt_of_file(job, job->fabric);
	}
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
	.follows_scope = true,
	.run = run_diff,
};
