/* What `decode` takes from `explain`. */
#pragma once

#include "job/command.h"

/* Makes a job that has no state yet into `explain`, whose next step reads the stream. */
void explain_take_over(struct job *job, FILE *job_output);
