/* What discovery could not reach, which makes an answer about the whole fabric partial. */
#pragma once

#include "job/command.h"

/* Whether a node that discovery did not find, or could not name, may be there all the same. */
bool gaps_may_hide_a_name(const struct fabric *fabric);
/* Notes the mute nodes and the like that discovery met, which make the answer partial. */
void job_report_gaps(struct job *job);
/* The same, but with no banner in a pane, which needs its room for rows. */
void job_report_gaps_quietly(struct job *job);
/*
 * For an answer that vouches for what is not there: a sentence on why it cannot, if the fabric's
 * file may be cut short. Else NULL. `fabric` may be NULL.
 */
const char *gaps_doubt_of_file(const struct fabric *fabric, struct arena *arena);
/* Makes the answer partial with that sentence, if there is one. */
void job_report_doubt_of_file(struct job *job, const struct fabric *fabric);
