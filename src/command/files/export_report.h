/* `export report`: a page for someone who does not run ibscope. */
#pragma once

#include "job/command.h"

enum { PART_OVERVIEW, PART_PROBLEMS, PART_COUNT };

/* The answers of other commands, so that the page never says anything else than they do. */
struct report_parts { /* all zeroes at first */
	struct job *jobs[PART_COUNT];
	size_t finished;
};

enum run report_parts_gather(struct job *job, struct report_parts *parts);
/* The notes of the job's own report are listed as not checked. */
void report_parts_write(const struct job *job, const struct report_parts *parts, struct text *out);
void report_parts_free(struct report_parts *parts);
