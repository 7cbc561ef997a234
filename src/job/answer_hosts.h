/* --hostlist: the hosts of any answer, as one list for Slurm. */
#pragma once

#include "job/command.h"

/*
 * Notes the hosts in the rows of the job's report that --where and the like leave, and hides those
 * rows. Once the answer `is_whole`, the list takes their place. Fails if it can have no hosts.
 */
bool answer_hosts_replace(struct job *job, bool is_whole);
/* The answer is also about a device that the fabric lacks, so a list of its hosts is partial. */
void answer_hosts_note_absence(struct job *job);
