/* --hostlist: the hosts of any answer, as one list for Slurm. */
#pragma once

#include "job/command.h"

/*
 * Notes the hosts in the rows of the job's report that --where and the like leave, and hides those
 * rows. Once the answer `is_whole`, the list takes their place. Fails if it can have no hosts.
 */
bool answer_hosts_replace(struct job *job, bool is_whole);
/* This step's rows compare two fabrics, so hosts are looked up in both. Either may be NULL. */
void answer_hosts_compare(struct job *job, const struct fabric *old, const struct fabric *now);
void answer_hosts_free(struct job *job);
