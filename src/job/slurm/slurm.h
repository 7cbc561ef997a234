/* What Slurm has been asked, and has answered. It is asked in the background. */
#pragma once

#include "base/background.h"
#include "base/memory.h"

enum { SLURM_TIMEOUT_S = 10 }; /* for each of its programs */

struct slurm { /* all zeroes has asked nothing */
	VEC(struct slurm_question *) questions;
	/* How often an answer was wanted that had not come. The runner then repeats the command. */
	unsigned misses;
};

/*
 * Gives what `ask` wrote, which has `subject` as its context and runs a program of Slurm's. It is
 * called once for each subject, and its answer lasts until slurm_free(). NULL on failure, and
 * until the answer has come; a command may treat the two alike.
 */
const char *slurm_ask(struct slurm *slurm, background_fn *ask, const char *subject,
		      struct error *err);
bool slurm_is_being_asked(struct slurm *slurm);
void slurm_free(struct slurm *slurm);
