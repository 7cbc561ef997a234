/* What `decode` takes from `explain`. */
#pragma once

#include "job/command.h"

/* Makes a job that has no state yet into `explain`, which takes over the stream and reads it. */
enum run explain_take_over(struct job *job, FILE *job_output);
