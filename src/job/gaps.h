/* What discovery could not reach, which makes an answer about the whole fabric partial. */
#pragma once

#include "job/command.h"

/* As job_report_gaps(), but with no banner in a pane, which needs its room for rows. */
void job_report_gaps_quietly(struct job *job);
