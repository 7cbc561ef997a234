#include "command/diagnose/findings_table.h"

#include <string.h>

enum { MOST_OF_A_KIND = 3, SHOWN_BEFORE_A_FOLD = 2, MOST_PLACES_NAMED = 3 };

struct line {
	struct finding *const *first;
	size_t folded; /* how many it stands for; 0 for one that is shown in full */
	bool advises;
};

struct listing {
	const struct findings *findings;
	struct line *lines; /* NULL if each finding has its own */
	bool for_people;    /* so the long lists that only scripts see need not be made */
};

static void
add_lists(struct row *row, const struct listing *listing, const struct finding *finding)
{
	row_list(row);
	for (size_t i = 0; !listing->for_people && i < finding->ends.count; i++) {
		const struct target *end = &finding->ends.items[i];

		row_list_end(row, end->node->guid, end->port ? end->port->number : -1,
			     end->node->name);
	}
	row_list(row);
	for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
		if (finding->kinds[kind])
			row_list_string(row, finding_words[kind].name);
}

static void
describe_fold(struct row *row, const struct line *line)
{
	const struct finding *finding = *line->first;

	row_show(row, "and %s more %s (--all lists them)", format_count(line->folded).text,
		 finding_words[finding->kind].several);
	for (size_t i = 0; i < MIN(line->folded, MOST_PLACES_NAMED) && line->first[i]->place; i++) {
		text_separate(&row->detail, "; ");
		text_add(&row->detail, line->first[i]->place);
	}
	if (row->detail.length && line->folded > MOST_PLACES_NAMED)
		text_add(&row->detail, "; ...");
}

/* A fault that was judged harmless needs no cure. */
static bool
is_only_remark(const struct finding *finding)
{
	return finding->severity == SEVERITY_NOTE && finding->place;
}

static void
place_row(struct row *row, const struct finding *finding)
{
	const struct target *end = finding->ends.items;

	if (end)
		row->jump = end->port ? jump_to_port(end->port) : jump_to_node(end->node);
	for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
		row->jump.to_counters |= finding->kinds[kind] && finding_words[kind].in_counters;
	row->id = hash_bytes(finding->kind, &row->jump.id, sizeof row->jump.id) + row->jump.port;
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct listing *listing = table->context;
	struct line line =
		listing->lines ? listing->lines[index]
			       : (struct line){ &listing->findings->list.items[index], 0, true };
	const struct finding *finding = *line.first;
	const char *advice = finding_words[finding->kind].advice;

	row_string(row, severity_word(finding->severity));
	row_tone(row, severity_tone(finding->severity));
	row_string(row, finding_words[finding->kind].name);
	row_string(row, finding->message);
	if (line.folded)
		describe_fold(row, &line);
	else if (finding->evidence)
		text_add(&row->detail, finding->evidence);
	if (line.advises && advice && !is_only_remark(finding)) {
		text_separate(&row->detail, " ");
		text_add(&row->detail, advice);
	}
	row_string(row, finding->evidence);
	row_string(row, advice);
	add_lists(row, listing, finding);
	place_row(row, finding);
}

static size_t
fold_lines(struct report *report, struct listing *listing)
{
	struct finding *const *list = listing->findings->list.items;
	size_t total = listing->findings->list.count;
	VEC(struct line) lines = { 0 };

	for (size_t start = 0, end = 0; start < total; start = end) {
		while (end < total && list[end]->kind == list[start]->kind &&
		       list[end]->severity == list[start]->severity)
			end++;

		size_t count = end - start, shown = count;

		if (count > MOST_OF_A_KIND)
			shown = list[start]->severity == SEVERITY_NOTE ? 1 : SHOWN_BEFORE_A_FOLD;
		for (size_t i = 0; i < shown; i++)
			vec_push(&lines, (struct line){ &list[start + i], 0, !i });
		if (shown < count)
			vec_push(&lines,
				 (struct line){ &list[start + shown], count - shown, false });
	}
	listing->lines = report_keep(report, &lines);
	return lines.count;
}

static void
add_counts(struct report *report, const struct findings *findings)
{
	struct text counts = { 0 };

	for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++) {
		text_separate(&counts, ", ");
		text_printf(&counts, "%s %s%s", format_count(findings->counts[severity]).text,
			    severity_word(severity), plural(findings->counts[severity]));
	}
	report_line(report, TONE_PLAIN, "%s.", counts.data);
	text_free(&counts);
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
add_skipped(struct job *job, const struct findings *findings, bool for_people)
{
	static const struct column columns[] = { { "check", NULL, 0 }, { "reason", NULL, 0 } };

	if (for_people)
		add_skipped_lines(&job->report, findings);
	else
		report_table(&job->report, (struct table){ .key = "not_run",
							   COLUMNS(columns),
							   .row_count = findings->not_run.count,
							   .context = findings->not_run.items,
							   .fill = fill_skipped });
	vec_each (skipped, &findings->not_run)
		if (skipped->for_silence && !job->on_screen)
			report_partial(&job->report, "could not check %s. %s", skipped->check,
				       skipped->reason);
}

void
report_findings(struct job *job, const struct findings *findings, const char *if_none)
{
	static const struct column columns[] = {
		{ "severity", "Severity", 0 },
		{ "kind", NULL, 0 },
		{ "message", "Finding", COLUMN_SHRINK },
		{ "evidence", NULL, 0 },
		{ "advice", NULL, 0 },
		{ "ends", NULL, 0 },
		{ "kinds", NULL, 0 },
	};
	struct report *report = &job->report;
	struct listing *listing = arena_alloc(&report->arena, sizeof *listing);

	*listing = (struct listing){ findings, NULL, is_for_people(job) };
	report_table(report, (struct table){ .key = "findings",
					     .empty = if_none,
					     COLUMNS(columns),
					     .row_count = wants_every_row(job)
								  ? findings->list.count
								  : fold_lines(report, listing),
					     .context = listing,
					     .fill = fill });
	if (findings->list.count)
		add_counts(report, findings);
	add_skipped(job, findings, listing->for_people);
	report->found_fault =
		findings->counts[SEVERITY_ERROR] || findings->counts[SEVERITY_WARNING];
}
