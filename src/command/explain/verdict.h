/* Whether the fabric caused a job's error. doc/jobs.md gives the rules. */
#pragma once

#include "command/explain/inquiry.h"
#include "command/explain/scene.h"

struct evidence {
	const struct scene *scene;
	const struct job_log *log;
	const struct findings *findings; /* NULL if none of the hosts is on the fabric */
	struct incidents incidents;
	struct arena *arena; /* of the incidents */
};

/* Sets the inquiry's findings, incidents, verdict and reason. Its parties must be settled. */
void verdict_reach(struct inquiry *inquiry, const struct evidence *evidence);
