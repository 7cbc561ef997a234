/* The fabric as Slurm's topology/tree plugin reads it. */
#pragma once

#include "fabric/fabric.h"

void slurm_write_conf(struct fabric *fabric, struct text *out);
void slurm_write_yaml(struct fabric *fabric, struct text *out);
