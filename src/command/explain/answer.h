/* Lays out the answer of `explain`. */
#pragma once

#include "command/explain/inquiry.h"
#include "command/explain/scene.h"

/* One inquiry for each of the log's errors. The scene has no session if no fabric was opened. */
void answer_add(struct job *job, const struct job_log *log, const struct inquiry *inquiries,
		const struct scene *scene);
