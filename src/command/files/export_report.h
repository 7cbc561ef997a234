/* `export report`: a page for someone who does not run ibscope. */
#pragma once

#include "job/command.h"

struct export_checks {	      /* all zeroes at first */
	struct job *problems; /* the caller frees it */
	bool have_ended;
	const char *incidents; /* their section, in the job's arena; NULL if there are no events */
};

enum run export_report_check(struct job *job, struct export_checks *checks);
/* Once the checks have ended. The notes of the job's own report are listed as not checked. */
void export_report_write(const struct job *job, const struct export_checks *checks,
			 struct text *out);
