/* What job:ID stands for: a running job from squeue, or a finished one from sacct. */
#pragma once

#include "job/slurm/job_list.h"
#include "job/slurm/slurm.h"

typedef VEC(const struct slurm_run *) run_list;

/*
 * Adds the job's runs, oldest first, with those of its tasks and parts. They last as long as
 * `slurm` and the fabric. It fails until Slurm has answered, and then raises slurm->misses.
 */
bool slurm_job_runs(struct slurm *slurm, const struct fabric *fabric, const char *id,
		    run_list *runs, struct error *err);
/* Their hosts, until the next call. The context is a struct slurm, so that it fits a name map. */
const char *slurm_job_hosts(void *context, const struct fabric *fabric, const char *id,
			    struct error *err);
