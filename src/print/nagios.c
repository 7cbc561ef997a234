#include "print/nagios.h"

#include "print/escape.h"

enum { LONGEST_SENTENCE = 240 };

enum nagios_status
nagios_status(const struct report *report)
{
	if (report->found_error)
		return NAGIOS_CRITICAL;
	if (report->found_fault)
		return NAGIOS_WARNING;
	return report->partial ? NAGIOS_UNKNOWN : NAGIOS_OK;
}

const char *
nagios_heading(enum nagios_status status)
{
	static const char *const headings[] = { "IBSCOPE OK - ", "IBSCOPE WARNING - ",
						"IBSCOPE CRITICAL - ", "IBSCOPE UNKNOWN - " };

	return headings[status];
}

void
nagios_add_words(struct text *out, const char *untrusted)
{
	struct text escaped = { 0 };

	escape_text(&escaped, untrusted, CHARSET_FILE);

	size_t length = escaped_prefix(text_string(&escaped), LONGEST_SENTENCE);

	/* A bar would start the performance data. */
	for (size_t i = 0; i < length; i++)
		if (escaped.data[i] == '|')
			text_add(out, "\\x7c");
		else
			text_add_char(out, escaped.data[i]);
	if (length < escaped.length)
		text_add(out, "...");
	text_free(&escaped);
}

void
nagios_write_failure(FILE *out, const char *reason)
{
	struct text words = { 0 };

	nagios_add_words(&words, reason);
	fprintf(out, "%s%s\n", nagios_heading(NAGIOS_UNKNOWN), text_string(&words));
	text_free(&words);
}
