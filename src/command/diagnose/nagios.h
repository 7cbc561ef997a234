/* Findings in the form of a Nagios plugin, which Icinga, Checkmk and others read too. */
#pragma once

#include "diagnose/finding.h"
#include "print/report.h"

enum nagios_status { NAGIOS_OK, NAGIOS_WARNING, NAGIOS_CRITICAL, NAGIOS_UNKNOWN };

enum nagios_status nagios_status(const struct report *report);
/* Adds the plugin's output. The report must already say what was found, and if it is partial. */
void nagios_report(struct report *report, const struct findings *findings);
/* The one line for a check that could not run. The reason is untrusted. */
void nagios_add_failure(struct text *out, const char *reason);
