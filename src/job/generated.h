/* An answer in another program's format, which may be too large to hold. */
#pragma once

#include "job/command.h"

/*
 * Adds a section that `write` makes, with the job as its context, only as it is printed. A pane
 * gets its beginning, made in the background. Anything but RUN_DONE is for run() to return.
 */
enum run job_add_generated(struct job *job, void (*write)(void *job, FILE *out), const char *doing);
