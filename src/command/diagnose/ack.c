/* `ack`: adds findings to the file of known ones. */
#include <libgen.h>
#include <strings.h>

#include "base/moment.h"
#include "command/diagnose/findings_table.h"
#include "command/diagnose/problems.h"
#include "command/diagnose/routes.h"
#include "job/may_write.h"

enum { LONGEST_REASON = 500 };

static bool
read_reason(struct job *job, struct acknowledgement *ack)
{
	struct text reason = { 0 };

	for (size_t i = 1; job_argument(job, i); i++) {
		text_separate(&reason, " ");
		text_add(&reason, job_argument(job, i));
	}
	text_extend(&reason, 0);
	ack->reason = arena_take(&job->report.arena, &reason);
	ack->reason += strspn(ack->reason, " \t");
	if (!*ack->reason)
		return fail(&job->err, ERROR_INPUT, "give a reason, such as a ticket's number");
	if (strlen(ack->reason) > LONGEST_REASON)
		return fail(&job->err, ERROR_INPUT, "a reason is at most %d bytes long",
			    LONGEST_REASON);
	return true;
}

static bool
is_finding_id(const char *word)
{
	return strlen(word) == FINDING_ID_DIGITS &&
	       strspn(word, "0123456789abcdefABCDEF") == FINDING_ID_DIGITS;
}

static bool
read_request(struct job *job, struct acknowledgement *ack)
{
	const char *id = job_argument(job, 0), *until = job_option(job, "until");

	/* These choose only what is printed, so `ack all --where` would silence more than it shows.
	 */
	if (job_option(job, "where") || job_option(job, "limit"))
		return fail(&job->err, ERROR_INPUT,
			    "ack takes no --where or --limit: give an ID from `problems`, or all");
	if (strcmp(id, "all") && !is_finding_id(id))
		return fail(
			&job->err, ERROR_INPUT,
			"\"%.40s\" is no ID: give the %d hex digits that `problems` shows, or all",
			id, FINDING_ID_DIGITS);
	if (!read_reason(job, ack))
		return false;
	return !until || parse_deadline(until, system_clock(), &ack->until_us, &job->err);
}

/* A named finding takes its symptoms with it. Without one, every error and warning is meant. */
static bool
is_meant(const struct finding *finding, const struct finding *named)
{
	if (named)
		return finding == named || finding->cause == named;
	return !finding->is_known && finding->severity != SEVERITY_NOTE;
}

static bool
choose(struct job *job, const struct findings *findings, struct acknowledgement *ack)
{
	const char *id = job_argument(job, 0);
	const struct finding *named = findings_find(findings, id);

	if (!named && strcmp(id, "all"))
		return fail(&job->err, ERROR_INPUT, "no finding has the ID %s now%s", id,
			    job_option(job, "routes")
				    ? ""
				    : "; add --deep, --local or --routes if that found it");
	vec_each (finding, &findings->list)
		if (is_meant(*finding, named))
			vec_push(&ack->findings, *finding);
	return true;
}

static bool
write_file(struct job *job, const struct acknowledgement *ack)
{
	const char *path = session_known(job->session)->path;

	if (!ack->findings.count) {
		job->written = "No error or warning counts, so there is nothing to acknowledge.";
		return true;
	}
	if (!path) {
		known_add_in_memory(&job->session->known, ack);
		job->written = arena_printf(
			&job->call.arena,
			"Acknowledged %s finding%s until the demo ends; --known FILE keeps them.",
			format_count(ack->findings.count).text, plural(ack->findings.count));
		return true;
	}
	if (!job->session->settings.known)
		mkdir(dirname(arena_string(&job->report.arena, path)), 0755);
	if (!job_make_way(job, path, &known_file_kind) || !known_add(path, ack, &job->err))
		return fail(&job->err, job->err.kind, "%s; --known names another file",
			    job->err.message);
	job->written = arena_printf(&job->call.arena, "Acknowledged %s finding%s%s%s in %s.",
				    format_count(ack->findings.count).text,
				    plural(ack->findings.count), ack->until_us ? " until " : "",
				    ack->until_us ? format_date(ack->until_us).text : "", path);
	if (ack->until_us && ack->until_us <= system_clock())
		report_note(&job->report, "that time has passed, so nothing stops counting; "
					  "--until +7d means a week from now");
	return true;
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct finding *finding = ((const struct finding **)table->context)[index];

	row_string(row, finding->id);
	row_string(row, finding->message);
}

static enum run
find(struct job *job, const struct findings **findings)
{
	if (job_option(job, "routes"))
		return routes_find(job, findings);
	*findings = job->findings;
	return *findings ? RUN_DONE : problems_find(job, findings);
}

static enum run
run_ack(struct job *job)
{
	static const struct column columns[] = { { "id", NULL, 0 }, { "message", NULL, 0 } };
	struct acknowledgement ack = { 0 };
	const struct findings *findings;

	if (!job->written) {
		enum run result = read_request(job, &ack) ? RUN_DONE : RUN_FAILED;

		if (result == RUN_DONE && !job_option(job, "local"))
			result = job_await_topology(job);
		if (result == RUN_DONE)
			result = find(job, &findings);
		if (result != RUN_DONE)
			return result;
		if (!choose(job, findings, &ack) || !write_file(job, &ack)) {
			vec_free(&ack.findings);
			return RUN_FAILED;
		}
	}
	report_line(&job->report, TONE_PLAIN, "%s", job->written);

	report_table(&job->report, (struct table){ .key = "acknowledged",
						   COLUMNS(columns),
						   ROWS_KEPT(&job->report, &ack.findings),
						   .fill = fill });
	return RUN_DONE;
}

static const struct command_option options[] = {
	{ "until",
	  0,
	  "TIME",
	  "count it again from then: 2026-03-01, 2026-03-01T03:00 or +7d",
	  { 0 } },
	{ "deep", 0, NULL, "for findings of `problems --deep`", { 0 } },
	{ "local", 0, NULL, "for findings of `problems --local`", { 0 } },
	{ "routes", 0, NULL, "for findings of `routes`", { 0 } },
	FORCE_OPTION,
	{ 0 },
};

const struct command ack_command = {
	.name = "ack",
	.usage = "ID|all REASON",
	.summary = "acknowledge a finding, so that it stops counting",
	.details = "Adds the finding and its symptoms, or every error and warning, to the --known "
		   "file. They then show dimmed and leave the exit status alone, until they expire "
		   "or get worse. To take one back, delete its line.",
	.least_arguments = 2,
	.most_arguments = -1,
	.options = options,
	.needs = NEEDS_NOTHING,
	.writes_file = true,
	.view = VIEW_MESSAGE,
	.run = run_ack,
};
