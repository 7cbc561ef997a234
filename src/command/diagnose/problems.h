/* What the explorer takes from its standing `problems` job. */
#pragma once

#include "diagnose/finding.h"
#include "job/command.h"

/* Those of the latest complete pass, valid until the job's next step; NULL before the first. */
const struct findings *problems_so_far(const struct job *job);
