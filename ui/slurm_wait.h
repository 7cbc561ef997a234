/* A scope or a search that names a Slurm job is set once Slurm has answered. Keys go on working. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct explorer;
struct view;

typedef void resume_fn(struct explorer *explorer, const char *words);

struct slurm_wait {
	char *words; /* NULL unless something waits */
	resume_fn *resume;
	const struct view *view; /* where a search was typed; NULL for the scope */
};

/*
 * True if the FILTER `words` needs an answer that has not come. `resume` is then called when it
 * has, unless `view` is given and has been left. It replaces an earlier wait.
 */
bool slurm_wait_start(struct explorer *explorer, const char *words, const struct view *view,
		      resume_fn *resume);
/* The same for a command with that FILTER in it; `resume` is given its whole `line`. */
bool slurm_wait_for_line(struct explorer *explorer, const char *words, const char *line,
			 resume_fn *resume);
int64_t slurm_wait_tick(struct explorer *explorer); /* returns when to call it again */
