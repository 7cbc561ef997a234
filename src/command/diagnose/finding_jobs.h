/* The Slurm jobs that findings concern, and which of them a jam sets against which. */
#pragma once

#include "diagnose/finding.h"
#include "job/named_jobs.h"

/* clang-format off */
#define FINDING_JOB_COLUMNS { "jam.jobs", NULL, 0 }, { "jam.held_jobs", NULL, 0 }, { "jobs", NULL, 0 }
/* clang-format on */
enum { FINDING_JOB_COLUMN_COUNT = 3 };

void row_finding_jobs(struct row *row, const struct named_jobs *named,
		      const struct finding *finding);
/* Adds sentences that name up to `most` jobs each. A note harms no job, unless it is a jam. */
void finding_tell_jobs(struct text *out, const struct named_jobs *named,
		       const struct finding *finding, size_t most);
/* A line for each of the worst jams that hold up a job. */
void report_jobs_in_jams(struct report *report, const struct named_jobs *named,
			 const struct findings *findings);
