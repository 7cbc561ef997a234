#include "command/diagnose/nagios.h"

#include "print/nagios.h"

/* Nagios keeps 4 kB of a plugin's output. */
enum { LONGEST_OUTPUT = 3600 };

struct check {
	const struct report *report;
	const struct findings *findings;
};

static void
add_first_line(struct text *out, const struct report *report, const struct findings *findings)
{
	enum nagios_status status = nagios_status(report);
	struct text why = { 0 };

	text_add(out, nagios_heading(status));
	findings_add_counts(out, findings);
	if (status == NAGIOS_WARNING || status == NAGIOS_CRITICAL) {
		text_add(out, ": ");
		nagios_add_words(out, findings->list.items[0]->message);
	}
	if (status == NAGIOS_OK) {
		text_add(out, ". ");
		coverage_add_sentence(out, &findings->coverage);
	}
	/* Nagios drops standard error, where the notes go. */
	vec_each (note, &report->notes)
		text_printf(&why, "%s %s", why.length ? ";" : ":", *note);
	if (status == NAGIOS_UNKNOWN)
		nagios_add_words(out, text_string(&why));
	text_free(&why);
	text_printf(out, " | errors=%zu;;0;0 warnings=%zu;0;;0 known=%zu;;;0\n",
		    findings->counts[SEVERITY_ERROR], findings->counts[SEVERITY_WARNING],
		    findings->known_count);
}

static void
add_details(struct text *out, const struct findings *findings)
{
	size_t left_out = 0;

	vec_each (each, &findings->list) {
		const struct finding *finding = *each;

		if (finding->is_known || finding->cause || finding->severity == SEVERITY_NOTE)
			continue;
		if (out->length > LONGEST_OUTPUT) {
			left_out++;
			continue;
		}
		text_printf(out, "%s %s: ", severity_word(finding->severity), finding->id);
		nagios_add_words(out, finding->message);
		text_add_char(out, '\n');
	}
	if (left_out)
		text_printf(out, "and %zu more, which `ibscope problems --all` lists\n", left_out);
	vec_each (skipped, &findings->not_run) {
		if (out->length > LONGEST_OUTPUT)
			break;
		text_printf(out, "not run: %s. ", skipped->check);
		nagios_add_words(out, skipped->reason);
		text_add_char(out, '\n');
	}
}

/* It is written last, once the runner has added its own notes, which may make it partial. */
static void
write_check(void *context, FILE *out)
{
	const struct check *check = context;
	struct text lines = { 0 };

	add_first_line(&lines, check->report, check->findings);
	add_details(&lines, check->findings);
	fputs(lines.data, out);
	text_free(&lines);
}

void
nagios_add_findings(struct report *report, const struct findings *findings)
{
	struct check check = { report, findings };

	report_for_nagios(report, write_check, arena_copy(&report->arena, &check, sizeof check));
}
