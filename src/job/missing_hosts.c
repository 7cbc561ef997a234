#include "job/missing_hosts.h"

#include "base/units.h"
#include "fabric/name_match.h"
#include "job/gaps.h"

void
report_missing_hosts(struct job *job, const char *missing)
{
	size_t unnamed = job->fabric ? count_unnamed_adapters(job->fabric) : 0;

	if (job->fabric && gaps_may_hide_a_name(job->fabric))
		report_note(&job->report, "could not be reached, or not on the fabric: %s",
			    missing);
	else
		report_note(&job->report, "not on the fabric: %s", missing);
	if (unnamed)
		report_note(&job->report, "%s adapter%s no host's name, and may belong there",
			    format_count(unnamed).text, unnamed == 1 ? " has" : "s have");
	job->report.partial = true;
}
