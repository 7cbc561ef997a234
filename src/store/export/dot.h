/* The topology for Graphviz's dot, with the switches in tiers above the hosts. */
#pragma once

#include "fabric/scope/scope.h"

void dot_write(struct fabric *fabric, const struct fabric_scope *scope, struct text *out);
