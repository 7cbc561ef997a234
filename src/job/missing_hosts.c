#include "job/missing_hosts.h"

#include "base/units.h"
#include "fabric/name_match.h"

void
report_missing_hosts(struct job *job, const char *missing)
{
	size_t unnamed = job->fabric ? count_unnamed_adapters(job->fabric) : 0;

	report_note(&job->report, "not on the fabric: %s", missing);
	if (unnamed)
		report_note(&job->report, "%s adapter%s no host's name, and may belong there",
			    format_count(unnamed).text, unnamed == 1 ? " has" : "s have");
	job->report.partial = true;
}
