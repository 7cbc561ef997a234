/* Findings as the output of a Nagios plugin. */
#pragma once

#include "diagnose/finding.h"
#include "print/report.h"

/* Adds the section that --nagios prints. The findings must outlive the report. */
void nagios_add_findings(struct report *report, const struct findings *findings);
