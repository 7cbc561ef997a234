#include "command/diagnose/findings_table.h"

#include <string.h>

#include "diagnose/finding_scope.h"
#include "fabric/names.h"
#include "job/cells.h"

enum { MOST_OF_A_KIND = 3, SHOWN_BEFORE_A_FOLD = 2, MOST_PLACES_NAMED = 3, LONGEST_UNCUT = 66 };

#define UNDER_ITS_CAUSE "  - "

struct line {
	struct finding *const *first;
	size_t folded; /* how many it stands for; 0 for one that is shown in full */
	bool advises;
};

typedef VEC(struct line) line_list;

struct listing {
	const struct findings *findings;
	struct line *lines; /* NULL if each finding has its own */
	bool for_people;    /* so the long lists that only scripts see need not be made */
	bool names_all;	    /* of the ends that a finding stands for */
	bool is_for_pane;
};

static void
add_ends(struct row *row, const struct listing *listing, const struct target *ends, size_t count)
{
	row_list(row);
	for (size_t i = 0; !listing->for_people && i < count; i++)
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

static struct finding *const *
next_of_its_level(struct finding *const *finding)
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
	     i++, at = next_of_its_level(at)) {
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
	bool is_brief = listing->lines && (finding->is_known || finding->cause);

	if (listing->is_for_pane && strlen(finding->message) > LONGEST_UNCUT &&
	    is_of_a_cable(finding))
		show_port_first(row, finding);
	else if (finding->cause)
		row_show(row, UNDER_ITS_CAUSE "%s", finding->message);
	if (!is_brief || !finding->cause)
		add_sentence(&row->detail, finding->known_remark);
	if (is_brief)
		return;
	add_sentence(&row->detail, evidence);
	if (line->advises && !finding->is_known)
		add_sentence(&row->detail, finding_advice(finding));
}

static void
place_row(struct row *row, const struct finding *finding)
{
	const struct target *end = finding->ends.items;

	if (end)
		row->jump = end->port ? jump_to_port(end->port) : jump_to_node(end->node);
	for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
		row->jump.to_counters |= finding->kinds[kind] && finding_words[kind].in_counters;
	row->id = hash_string(finding->id);
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct listing *listing = table->context;
	struct line line =
		listing->lines ? listing->lines[index]
			       : (struct line){ &listing->findings->list.items[index], 0, true };
	const struct finding *finding = *line.first;
	const char *evidence = finding->evidence;
	struct text whole = { 0 };

	if (listing->names_all && evidence) {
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
	add_ends(row, listing, finding->ends.items, finding->ends.count);
	add_kinds(row, finding);
	row_string(row, finding->id);
	row_string(row, finding->cause ? finding->cause->id : NULL);
	row_bool(row, finding->is_known);
	add_ends(row, listing, finding->expected.items, finding->expected.count);
	row_string(row, finding->known_reason);
	row_known(row, finding->known_until_us ? finding->known_until_us / SECOND : -1);
	place_row(row, finding);
	text_free(&whole);
}

static bool
are_alike(const struct finding *a, const struct finding *b)
{
	return a->kind == b->kind && a->severity == b->severity && a->is_known == b->is_known;
}

static size_t
shown_of(const struct finding *first, size_t count)
{
	if (count <= MOST_OF_A_KIND)
		return count;
	if (first->cause)
		return 0;
	return first->severity == SEVERITY_NOTE || first->is_known ? 1 : SHOWN_BEFORE_A_FOLD;
}

/* Of findings that are all causes, or all symptoms of one. */
static void
fold(line_list *lines, struct finding *const *at, struct finding *const *end)
{
	while (at < end) {
		struct finding *const *after = at;
		size_t count = 0;

		for (; after < end && are_alike(*after, *at); after = next_of_its_level(after))
			count++;

		size_t shown = shown_of(*at, count);

		for (size_t i = 0; i < shown; i++, at = next_of_its_level(at)) {
			vec_push(lines, (struct line){ at, 0, !i });
			fold(lines, at + 1, next_of_its_level(at));
		}
		if (shown < count)
			vec_push(lines, (struct line){ at, count - shown, false });
		at = after;
	}
}

static size_t
fold_lines(struct report *report, struct listing *listing)
{
	struct finding *const *list = listing->findings->list.items;
	line_list lines = { 0 };

	if (list)
		fold(&lines, list, list + listing->findings->list.count);
	listing->lines = report_keep(report, &lines);
	return lines.count;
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
		if (!told)
			report_line(report, TONE_DIM, "Not run: %s. %s", checks.data,
				    skipped->reason);
	}
	text_free(&checks);
}

static void
add_skipped(struct report *report, const struct findings *findings, bool for_people)
{
	static const struct column columns[] = { { "check", NULL, 0 }, { "reason", NULL, 0 } };

	if (for_people)
		add_skipped_lines(report, findings);
	else
		report_table(report, (struct table){ .key = "not_run",
						     .is_aside = true,
						     COLUMNS(columns),
						     .row_count = findings->not_run.count,
						     .context = findings->not_run.items,
						     .fill = fill_skipped });
}

/* One line, with the verdict or the counts, what was checked, and as of when. */
static const char *
conclusion(struct report *report, const struct findings *findings, struct verdict_words words)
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

static void
add_table(struct job *job, const struct findings *findings, const char *last_line)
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
		{ "known_until", NULL, 0 },
	};
	struct report *report = &job->report;
	struct listing *listing = arena_alloc(&report->arena, sizeof *listing);

	*listing = (struct listing){ findings, NULL, is_for_people(job),
				     job_option(job, "all") && !job_option(job, "brief-notes"),
				     is_for_pane(job) };
	report_table(report, (struct table){ .key = "findings",
					     .empty = last_line,
					     COLUMNS(columns),
					     .row_count = wants_every_row(job)
								  ? findings->list.count
								  : fold_lines(report, listing),
					     .context = listing,
					     .fill = fill });
	if (findings->list.count)
		report_line(report, TONE_PLAIN, "%s", last_line);
}

void
report_findings(struct job *job, const struct findings *findings, struct verdict_words words)
{
	struct report *report = &job->report;

	report->found_error = findings->counts[SEVERITY_ERROR];
	report->found_fault = report->found_error || findings->counts[SEVERITY_WARNING];
	vec_each (skipped, &findings->not_run)
		if (skipped->for_silence && !job->on_screen)
			report_partial(report, "could not check %s. %s", skipped->check,
				       skipped->reason);
	if (!findings->list.count && coverage_is_empty(&findings->coverage) && !report->partial &&
	    !job->on_screen)
		report_partial(report, "there was no switch or cable to check");
	/* That answer is written last, once it is known whether anything makes it partial. */
	if (job_option(job, "nagios") && !job->on_screen)
		return;
	add_table(job, findings, conclusion(report, findings, words));
	add_skipped(report, findings, is_for_people(job));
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
