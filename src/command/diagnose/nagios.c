#include "command/diagnose/nagios.h"

#include "diagnose/finding.h"
#include "print/escape.h"

/* Nagios keeps 4 kB of a plugin's output. */
enum { LONGEST_SENTENCE = 240, LONGEST_OUTPUT = 3600 };

static const char *const status_words[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

enum nagios_status
nagios_status(const struct report *report)
{
	if (report->found_error)
		return NAGIOS_CRITICAL;
	if (report->found_fault)
		return NAGIOS_WARNING;
	return report->partial ? NAGIOS_UNKNOWN : NAGIOS_OK;
}

/* A bar would start the performance data. */
static void
add_words(struct text *out, const char *untrusted)
{
	struct text escaped = { 0 };

	escape_text(&escaped, untrusted, CHARSET_FILE);

	size_t length = escaped_prefix(text_string(&escaped), LONGEST_SENTENCE);

	for (size_t i = 0; i < length; i++)
		if (escaped.data[i] == '|')
			text_add(out, "\\x7c");
		else
			text_add_char(out, escaped.data[i]);
	text_add(out, length < escaped.length ? "..." : "");
	text_free(&escaped);
}

void
nagios_add_failure(struct text *out, const char *reason)
{
	text_printf(out, "IBSCOPE %s - ", status_words[NAGIOS_UNKNOWN]);
	add_words(out, reason);
	text_add_char(out, '\n');
}

static void
add_first_line(struct text *out, const struct report *report, const struct findings *findings)
{
	enum nagios_status status = nagios_status(report);
	struct text why = { 0 };

	text_printf(out, "IBSCOPE %s - ", status_words[status]);
	findings_add_counts(out, findings);
	if (status == NAGIOS_WARNING || status == NAGIOS_CRITICAL) {
		text_add(out, ": ");
		add_words(out, findings->list.items[0]->message);
	}
	if (status == NAGIOS_OK) {
		text_add(out, ". ");
		coverage_add_sentence(out, &findings->coverage);
	}
	/* Nagios drops standard error, where the notes go. */
	vec_each (note, &report->notes)
		text_printf(&why, "%s %s", why.length ? ";" : ":", *note);
	if (status == NAGIOS_UNKNOWN)
		add_words(out, text_string(&why));
	text_free(&why);
	text_printf(out, " | errors=%zu;;0;0 warnings=%zu;0;;0 known=%zu;;;0\n",
		    findings->counts[SEVERITY_ERROR], findings->counts[SEVERITY_WARNING],
		    findings->known_count);
}

void
nagios_report(struct report *report, const struct findings *findings)
{
	struct text *out = report_verbatim(report);
	size_t left_out = 0;

	add_first_line(out, report, findings);
	vec_each (each, &findings->list) {
		const struct finding *finding = *each;

		if (finding->is_known || finding->cause || finding->severity == SEVERITY_NOTE)
			continue;
		if (out->length > LONGEST_OUTPUT) {
			left_out++;
			continue;
		}
		text_printf(out, "%s %s: ", severity_word(finding->severity), finding->id);
		add_words(out, finding->message);
		text_add_char(out, '\n');
	}
	if (left_out)
		text_printf(out, "and %zu more, which `ibscope problems --all` lists\n", left_out);
	vec_each (skipped, &findings->not_run) {
		if (out->length > LONGEST_OUTPUT)
			break;
		text_printf(out, "not run: %s. ", skipped->check);
		add_words(out, skipped->reason);
		text_add_char(out, '\n');
	}
}
