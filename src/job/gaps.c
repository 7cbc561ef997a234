#include "job/gaps.h"

void
job_report_gaps_quietly(struct job *job)
{
	size_t shown = job->report.banner.count;

	job_report_gaps(job);
	job->report.banner.count = shown;
}
