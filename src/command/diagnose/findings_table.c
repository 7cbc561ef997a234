#include "command/diagnose/findings_table.h"

#include <string.h>

#include "command/diagnose/finding_jobs.h"
#include "diagnose/finding_scope.h"
#include "diagnose/jams/jam.h"
#include "fabric/names.h"
#include "job/cells.h"

enum {
	JAM_COLUMN_COUNT = 7,
	MOST_OF_A_KIND = 3,
	SHOWN_BEFORE_A_FOLD = 2,
	MOST_PLACES_NAMED = 3,
	LONGEST_MESSAGE_IN_PANE = 66
};

#define UNDER_ITS_CAUSE "  - "

/* A row of the summary: one finding, or several that are alike. */
struct line {
	struct finding *const *first;
	size_t folded;	 /* how many it stands for; 0 for one that is shown in full */
	bool has_advice; /* only the first of its kind does */
};

typedef VEC(struct line) line_list;

struct listing {
	const struct findings *findings;
	struct line *summary;		/* NULL if each finding has its own row */
	bool names_every_end;		/* of a finding that stands for many */
	bool puts_fault_first;		/* for rows that are cut at the screen's edge */
	const struct named_jobs *named; /* or NULL */
};

static void
add_ends(struct row *row, const struct target *ends, size_t count)
{
	bool is_wanted = row_wants_next(row);

	row_list(row);
	for (size_t i = 0; is_wanted && i < count; i++)
		row_list_place(row, ends[i].node, ends[i].port);
}

static void
add_kinds(struct row *row, const struct finding *finding)
{
	row_list(row);
	for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
		if (finding->kinds[kind])
			row_list_string(row, finding_words[kind].name);
}

static void
add_jam(struct row *row, const struct jam *jam)
{
	static const char *const roots[] = { [JAM_SLOW_RECEIVER] = "slow-receiver",
					     [JAM_FULL_LINK] = "full-link",
					     [JAM_UNEXPLAINED] = "unexplained" };

	if (!jam) {
		for (int i = 0; i < JAM_COLUMN_COUNT; i++)
			row_absent(row);
		return;
	}
	row_string(row, roots[jam->kind]);
	row_load(row, jam->stalled);
	row_ends(row, &jam->root_hosts);
	if (jam->is_traced) {
		row_ends(row, &jam->held_hosts);
		row_ends(row, &jam->held_ports);
		row_ends(row, &jam->other_roots);
	} else {
		row_unknown(row);
		row_unknown(row);
		row_unknown(row);
	}
	row_bool(row, jam->is_traced && !jam->root_is_guessed && !jam->hosts_are_guessed);
}

static struct finding *const *
after_its_symptoms(struct finding *const *finding)
{
	return finding + 1 + (*finding)->symptoms;
}

static void
describe_fold(struct row *row, const struct line *line)
{
	const struct finding *finding = *line->first;
	const char *several = finding_words[finding->kind].several;
	struct finding *const *at = line->first;

	if (finding->cause)
		row_show(row, UNDER_ITS_CAUSE "%s %s (--all lists them)",
			 format_count(line->folded).text, several);
	else
		row_show(row, "and %s more %s (--all lists them)", format_count(line->folded).text,
			 several);
	for (size_t i = 0; i < MIN(line->folded, MOST_PLACES_NAMED);
	     i++, at = after_its_symptoms(at)) {
		text_separate(&row->detail, "; ");
		text_add(&row->detail, (*at)->place);
	}
	if (row->detail.length && line->folded > MOST_PLACES_NAMED)
		text_add(&row->detail, "; ...");
}

const char *
finding_advice(const struct finding *finding)
{
	bool is_harmless = finding->severity == SEVERITY_NOTE && finding->has_one_place;

	return is_harmless || finding->cause ? NULL : finding_words[finding->kind].advice;
}

static void
add_sentence(struct text *out, const char *sentence)
{
	if (!sentence || !*sentence)
		return;
	text_separate(out, " ");
	text_add(out, sentence);
}

static bool
is_of_a_cable(const struct finding *finding)
{
	const struct target *ends = finding->ends.items;

	return finding->subject && finding->ends.count == 2 && ends[0].port && ends[1].port &&
	       ends[0].port->peer == ends[1].port;
}

/* A pane cuts the line, and a cable's two long names would leave no room for the fault. */
static void
show_port_first(struct row *row, const struct finding *finding)
{
	const struct target *ends = finding->ends.items;

	row_show(row, "%s%s port %u: %s; its cable leads to %s",
		 finding->cause ? UNDER_ITS_CAUSE : "", ends[0].node->brief_name,
		 ends[0].port->number, finding->what, port_phrase(ends[1].port).text);
}

static void
describe(struct row *row, const struct listing *listing, const struct line *line,
	 const char *evidence)
{
	const struct finding *finding = *line->first;
	bool is_brief = listing->summary && (finding->is_known || finding->cause);

	if (listing->puts_fault_first && strlen(finding->message) > LONGEST_MESSAGE_IN_PANE &&
	    is_of_a_cable(finding))
		show_port_first(row, finding);
	else if (finding->cause)
		row_show(row, UNDER_ITS_CAUSE "%s", finding->message);
	if (!is_brief || !finding->cause)
		add_sentence(&row->detail, finding->known_remark);
	if (is_brief)
		return;
	add_sentence(&row->detail, evidence);
	if (line->has_advice && !finding->is_known)
		add_sentence(&row->detail, finding_advice(finding));
}

/* A host is not to be drained for what the subnet manager on it does. */
static bool
blames_its_hosts(const struct finding *finding)
{
	return finding->severity != SEVERITY_NOTE && !finding->is_known &&
	       finding->kind != FINDING_NO_MASTER && finding->kind != FINDING_SEVERAL_MASTERS &&
	       finding->kind != FINDING_MUTE_MANAGER;
}

/* Says where Enter leads, and how the selection finds the row again. */
static void
link_row(struct row *row, const struct finding *finding)
{
	const struct target *end = finding->ends.items;

	if (end && end->port)
		row->jump = jump_to_port(end->port);
	else if (end)
		row->jump = jump_to_node(end->node);
	for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
		if (finding->kinds[kind] && finding_words[kind].in_counters)
			row->jump.to_counters = true;
	row->id = hash_string(finding->id);
	row->spares_hosts = !blames_its_hosts(finding);
	if (finding->kind == FINDING_MISSING_HOST)
		vec_push(&row->absent_hosts, finding->is_of_a_host ? finding->place : NULL);
}

static struct line
line_at(const struct listing *listing, size_t index)
{
	if (listing->summary)
		return listing->summary[index];
	return (struct line){ &listing->findings->list.items[index], .has_advice = true };
}

static void
add_jobs(struct row *row, const struct listing *listing, const struct line *line)
{
	const struct finding *finding = *line->first;
	bool is_brief = line->folded || (listing->summary && (finding->is_known || finding->cause));

	row_finding_jobs(row, listing->named, finding);
	if (!is_brief && !row->is_data)
		finding_tell_jobs(&row->detail, listing->named, finding,
				  listing->names_every_end ? SIZE_MAX : MOST_JOBS_NAMED);
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct listing *listing = table->context;
	struct line line = line_at(listing, index);
	const struct finding *finding = *line.first;
	const char *evidence = finding->evidence;
	struct text whole = { 0 };

	if (listing->names_every_end && evidence) {
		finding_add_evidence(&whole, finding, SIZE_MAX);
		evidence = text_string(&whole);
	}
	row->tone = finding->is_known ? TONE_DIM : TONE_PLAIN;
	row_string(row, severity_word(finding->severity));
	if (finding->is_known)
		row_show(row, "known");
	else
		row_tone(row, finding->cause ? TONE_DIM : severity_tone(finding->severity));
	row_string(row, line.folded ? "" : finding->id);
	row_string(row, finding_words[finding->kind].name);
	row_string(row, finding->message);
	if (line.folded)
		describe_fold(row, &line);
	else
		describe(row, listing, &line, evidence);
	row_string(row, evidence);
	row_string(row, finding_words[finding->kind].advice);
	add_ends(row, finding->ends.items, finding->ends.count);
	add_kinds(row, finding);
	row_string(row, finding->id);
	row_string(row, finding->cause ? finding->cause->id : NULL);
	row_bool(row, finding->is_known);
	add_ends(row, finding->expected.items, finding->expected.count);
	row_string(row, finding->known_reason);
	row_known(row, finding->known_until_us ? finding->known_until_us / SECOND : -1);
	add_jam(row, finding->jam);
	if (listing->named)
		add_jobs(row, listing, &line);
	link_row(row, finding);
	text_free(&whole);
}

const struct finding *
findings_table_finding(const struct table *table, size_t index)
{
	if (table->fill != fill)
		return NULL;

	struct line line = line_at(table->context, index);

	return line.folded ? NULL : *line.first;
}

static bool
are_alike(const struct finding *a, const struct finding *b)
{
	return a->kind == b->kind && a->severity == b->severity && a->is_known == b->is_known;
}

/* Of `count` findings that are alike, the summary shows this many, and one row for the rest. */
static size_t
count_to_show(const struct finding *first, size_t count)
{
	if (count <= MOST_OF_A_KIND)
		return count;
	if (first->cause)
		return 0;
	if (first->severity == SEVERITY_NOTE || first->is_known)
		return 1;
	return SHOWN_BEFORE_A_FOLD;
}

/* Adds the summary's rows for a run of causes, or for the symptoms of one cause. */
static void
summarise(line_list *lines, struct finding *const *at, struct finding *const *end)
{
	while (at < end) {
		struct finding *const *after = at;
		size_t count = 0;

		for (; after < end && are_alike(*after, *at); after = after_its_symptoms(after))
			count++;

		size_t shown = count_to_show(*at, count);

		for (size_t i = 0; i < shown; i++, at = after_its_symptoms(at)) {
			vec_push(lines, (struct line){ at, .has_advice = i == 0 });
			summarise(lines, at + 1, after_its_symptoms(at));
		}
		if (shown < count)
			vec_push(lines, (struct line){ at, .folded = count - shown });
		at = after;
	}
}

static void
fill_skipped(const struct table *table, size_t index, struct row *row)
{
	const struct skipped_check *skipped = (struct skipped_check *)table->context + index;

	row_string(row, skipped->check);
	row_string(row, skipped->reason);
}

/* People get one line for all the checks that share a reason. */
static void
add_skipped_lines(struct report *report, const struct findings *findings)
{
	struct text checks = { 0 };

	vec_each (skipped, &findings->not_run) {
		bool told = false;

		text_clear(&checks);
		vec_each (other, &findings->not_run) {
			if (strcmp(other->reason, skipped->reason))
				continue;
			told |= other < skipped;
			text_separate(&checks, "; ");
			text_add(&checks, other->check);
		}
		if (told)
			continue;
		report_line(report, TONE_DIM, "Not run: %s. %s", checks.data, skipped->reason);
		report_not_for(report, FOR_MARKDOWN); /* which has a section for them */
	}
	text_free(&checks);
}

static void
add_skipped(struct report *report, const struct findings *findings)
{
	static const struct column columns[] = { { "check", NULL, 0 }, { "reason", NULL, 0 } };

	add_skipped_lines(report, findings);
	report_table(report, (struct table){ .key = "not_run",
					     .is_aside = true,
					     COLUMNS(columns),
					     .row_count = findings->not_run.count,
					     .context = findings->not_run.items,
					     .fill = fill_skipped });
}

/* One line, with the all-clear or the counts, what was checked, and as of when. */
static const char *
conclusion(struct report *report, const struct findings *findings, struct all_clear_words words)
{
	struct text line = { 0 };

	if (findings->list.count) {
		findings_add_counts(&line, findings);
		text_add(&line, ".");
		/* Only an all-clear needs its grounds, and a pane has few lines to spare. */
		if (report->found_fault && !findings->coverage.is_of_routes)
			return arena_take(&report->arena, &line);
		text_add(&line, " ");
	} else if (coverage_is_empty(&findings->coverage)) {
		return "Nothing was checked: no switch or cable matches.";
	} else if (report->partial || findings_are_incomplete(findings)) {
		text_printf(&line, "%s ", words.if_unknown);
	} else if (findings->not_run.count && !findings->coverage.is_of_routes) {
		text_printf(&line, "%s in what was read. ", words.if_clear);
	} else {
		text_printf(&line, "%s. ", words.if_clear);
	}
	coverage_add_sentence(&line, &findings->coverage);
	return arena_take(&report->arena, &line);
}

static const struct named_jobs *
jobs_for(struct job *job, const struct findings *findings)
{
	return findings->list.count ? named_jobs_if_wanted(job, named_jobs_present(job))
				    : named_jobs_none(job);
}

static void
add_table(struct job *job, struct listing listing, size_t row_count, const char *if_empty)
{
	static const struct column columns[] = {
		{ "severity", "Severity", COLUMN_SEVERITY },
		{ NULL, "ID", COLUMN_EXTRA },
		{ "kind", NULL, 0 },
		{ "message", "Finding", COLUMN_SHRINK },
		{ "evidence", NULL, 0 },
		{ "advice", NULL, 0 },
		{ "ends", NULL, COLUMN_ENDS },
		{ "kinds", NULL, 0 },
		{ "id", NULL, 0 },
		{ "cause", NULL, 0 },
		{ "known", NULL, 0 },
		{ "expected", NULL, COLUMN_ENDS },
		{ "known_reason", NULL, 0 },
		{ "known_until", NULL, COLUMN_TIME },
		{ "jam.root", NULL, 0 },
		{ "jam.stalled", NULL, COLUMN_SHARE },
		{ "jam.hosts", NULL, COLUMN_ENDS },
		{ "jam.held_hosts", NULL, COLUMN_ENDS },
		{ "jam.held_ports", NULL, COLUMN_ENDS },
		{ "jam.other_roots", NULL, COLUMN_ENDS },
		{ "jam.certain", NULL, 0 },
		FINDING_JOB_COLUMNS, /* only if they are asked for */
	};
	struct report *report = &job->report;

	listing.named = jobs_for(job, listing.findings);
	report_table(
		report,
		(struct table){ .key = "findings",
				.empty = if_empty,
				.columns = columns,
				.column_count = COUNT(columns) -
						(listing.named ? 0 : FINDING_JOB_COLUMN_COUNT),
				.row_count = row_count,
				.context = arena_copy(&report->arena, &listing, sizeof listing),
				.fill = fill });
}

/* A summary groups findings by kind. It cannot just stop after some rows: the next kind may matter.
 */
static void
add_tables(struct job *job, const struct findings *findings, const char *if_empty)
{
	struct report *report = &job->report;
	struct finding *const *list = findings->list.items;
	size_t count = findings->list.count;
	bool names_every_end = job_option(job, "all");
	line_list lines = { 0 };

	if (count)
		summarise(&lines, list, list + count);
	add_table(job, (struct listing){ findings, .summary = report_keep(report, &lines) },
		  lines.count, if_empty);
	report_only_for(report, FOR_SUMMARY);
	add_table(job,
		  (struct listing){ findings, NULL, names_every_end, .puts_fault_first = true },
		  count, if_empty);
	report_only_for(report, FOR_PANE);
	add_table(job, (struct listing){ findings, .names_every_end = names_every_end }, count,
		  if_empty);
	report_only_for(report, FOR_UNFOLDED | FOR_DATA);
	/* In Markdown the hundreds of ports of one note would fill pages, in one cell. */
	add_table(job, (struct listing){ .findings = findings }, count, if_empty);
	report_only_for(report, FOR_MARKDOWN);
}

void
report_findings(struct job *job, const struct findings *findings, struct all_clear_words words)
{
	struct report *report = &job->report;

	report->found_error = findings->counts[SEVERITY_ERROR];
	report->found_fault = report->found_error || findings->counts[SEVERITY_WARNING];
	vec_each (skipped, &findings->not_run)
		if (skipped->for_silence)
			report_quiet_partial(report, "could not check %s. %s", skipped->check,
					     skipped->reason);
	if (!findings->list.count && coverage_is_empty(&findings->coverage) && !report->partial)
		report_quiet_partial(report, "there was no switch or cable to check");

	const char *last_line = conclusion(report, findings, words);

	if (jobs_for(job, findings))
		report_jobs_in_jams(report, jobs_for(job, findings), findings);
	add_tables(job, findings, last_line);
	if (findings->list.count)
		report_line(report, TONE_PLAIN, "%s", last_line);
	add_skipped(report, findings);
}

void
findings_mark_known(struct job *job, struct findings *findings)
{
	const struct known *known = session_known(job->session);
	const struct fabric_scope *scope = session_scope(job->session);

	if (scope && !findings->known_revision)
		findings_keep_in_scope(findings, scope);
	if (findings->known_revision != known->revision)
		known_apply(known, findings, system_clock());
	if (job->session->settings.known && !known->as_read.st_mode &&
	    !job->call.command->writes_file)
		report_note(&job->report, "%s does not exist, so no finding is acknowledged.",
			    known->path);
	vec_each (complaint, &known->complaints.list)
		report_note(&job->report, "%s", *complaint);
}
