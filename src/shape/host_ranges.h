/* Names as a host list that any version of Slurm expands to just those names. */
#pragma once

#include "base/memory.h"

typedef VEC(const char *) name_list;

/* Adds "gpu[001-016,020],login1". Only neighbours in the list are joined, so sort it first. */
void host_ranges_add(struct text *out, const name_list *names);
