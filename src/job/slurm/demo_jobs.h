/* The demo's made-up jobs. A made-up fabric never asks Slurm. */
#pragma once

#include "job/slurm/job_list.h"
#include "job/slurm/slurm.h"

/* All of them, at once. `fabric` is the demo, or a file made from it. */
struct job_list *demo_jobs(struct slurm *slurm, const struct fabric *fabric);
/* Whether the job has ended, so that only the demo's past tells of it. */
bool demo_job_has_ended(const char *id);
