/* The fabric's cables as a plan that `verify` reads. */
#pragma once

#include "fabric/scope/scope.h"

void plan_write(struct fabric *fabric, const struct fabric_scope *scope, struct text *out);
