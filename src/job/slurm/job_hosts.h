/* The hosts of a running Slurm job, from squeue. */
#pragma once

#include "base/error.h"

/* A host list, as slurm_ask() gives it. `slurm` is a struct slurm, so that it fits a name map. */
const char *slurm_job_hosts(void *slurm, const char *id, struct error *err);
