/* The topology for Graphviz's dot, with the switches in tiers above the hosts. */
#pragma once

#include "fabric/fabric.h"

void dot_write(struct fabric *fabric, struct text *out);
