/* Chooses nodes by part of a name, a Slurm-style host list (gpu[001-016]), or as a target does. */
#pragma once

#include "fabric/target.h"

struct filter;

/* An empty or NULL `words` matches all. NULL on failure. */
struct filter *filter_new(struct fabric *fabric, const char *words, struct error *err);
bool filter_matches(const struct filter *filter, const struct node *node);
void filter_free(struct filter *filter);
