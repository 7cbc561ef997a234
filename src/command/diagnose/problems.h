/* What the explorer and other commands take from `problems`. */
#pragma once

#include "diagnose/finding.h"
#include "job/command.h"

/* Those of the latest complete pass, valid until the job's next step; NULL before the first. */
const struct findings *problems_so_far(const struct job *job);

/* One whole pass over what has been read, for any job. It sends nothing. The caller frees them. */
struct findings problems_at_hand(struct job *job);

/* Takes the checks one step further, in the job's state. `findings` is as problems_so_far(). */
enum run problems_find(struct job *job, const struct findings **findings);
