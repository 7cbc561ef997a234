#include "command/diagnose/finding_metrics.h"

#include "command/diagnose/problems.h"
#include "store/export/prometheus.h"

/* Each is a series of its own, and an alert; a broken fabric can have thousands. */
enum { MOST_FINDINGS_NAMED = 100 };

/* As in the last line of `problems`. */
static bool
counts(const struct finding *finding)
{
	return !finding->is_known && !finding->cause;
}

/* Zeroes are written too, so that an absent series can only mean that nothing was checked. */
static void
write_counts(const struct findings *findings, FILE *out)
{
	size_t tally[SEVERITY_COUNT][FINDING_KIND_COUNT] = { { 0 } };

	vec_each (finding, &findings->list)
		if (counts(*finding))
			tally[(*finding)->severity][(*finding)->kind]++;
	prometheus_add_header(out, "findings", "gauge",
			      "What `problems` finds, without symptoms and known findings.");
	for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++)
		for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
			fprintf(out, "ibscope_findings{severity=\"%s\",kind=\"%s\"} %zu\n",
				severity_word(severity), finding_words[kind].name,
				tally[severity][kind]);
}

static void
write_places(const struct findings *findings, FILE *out)
{
	struct text place = { 0 };
	size_t named = 0;

	prometheus_add_header(out, "finding_info", "gauge", "1 for each of the worst findings.");
	vec_each (each, &findings->list) {
		const struct finding *finding = *each;

		if (!counts(finding) || finding->severity == SEVERITY_NOTE)
			continue;
		if (named++ == MOST_FINDINGS_NAMED)
			break;
		text_clear(&place);
		prometheus_add_label(&place, finding->place);
		fprintf(out,
			"ibscope_finding_info{id=\"%s\",severity=\"%s\",kind=\"%s\",place=\"%s\"} "
			"1\n",
			finding->id, severity_word(finding->severity),
			finding_words[finding->kind].name, text_string(&place));
	}
	text_free(&place);
}

void
finding_metrics_write(struct job *job, FILE *out)
{
	struct findings findings = problems_at_hand(job);

	write_counts(&findings, out);
	write_places(&findings, out);
	findings_free(&findings);
}
