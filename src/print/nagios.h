/* The conventions of a Nagios plugin, which Icinga, Checkmk and others read too. */
#pragma once

#include "print/report.h"

enum nagios_status { NAGIOS_OK, NAGIOS_WARNING, NAGIOS_CRITICAL, NAGIOS_UNKNOWN };

enum nagios_status nagios_status(const struct report *report);
const char *nagios_heading(enum nagios_status status); /* how the first line begins */
void nagios_add_words(struct text *out, const char *untrusted);
/* The one line for a check that could not run. The reason is untrusted. */
void nagios_write_failure(FILE *out, const char *reason);
