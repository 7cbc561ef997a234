/* `export report`: a page for someone who does not run ibscope. */
#pragma once

#include "job/command.h"

struct report_checks {	      /* all zeroes at first */
	struct job *problems; /* the caller frees it */
	bool have_ended;
};

enum run report_check(struct job *job, struct report_checks *checks);
/* Once the checks have ended. The notes of the job's own report are listed as not checked. */
void report_write(const struct job *job, const struct report_checks *checks, struct text *out);
