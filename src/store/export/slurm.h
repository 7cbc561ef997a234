/* The fabric as Slurm's topology/tree plugin reads it. */
#pragma once

#include "fabric/scope/scope.h"

void slurm_write_conf(struct fabric *fabric, const struct fabric_scope *scope, struct text *out);
void slurm_write_yaml(struct fabric *fabric, const struct fabric_scope *scope, struct text *out);
