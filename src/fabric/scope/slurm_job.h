/* The hosts of a running Slurm job, from squeue. */
#pragma once

#include "fabric/fabric.h"

/* A host list, which lives as long as the fabric: squeue is run once for an ID. NULL on failure. */
const char *slurm_job_hosts(struct fabric *fabric, const char *id, struct error *err);
