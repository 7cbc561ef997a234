/* Changes, narrowed to a scope. */
#pragma once

#include "diagnose/diff/diff.h"

/*
 * Keeps those with an end in the scope that the FILTER `words` has in either fabric, and adds to
 * `missing` the hosts that neither has. change_at_port() and the like find nothing afterwards.
 * NULL `words` change nothing.
 */
bool changes_keep_in_scope(struct changes *changes, struct fabric *old, struct fabric *now,
			   const char *words, struct text *missing, struct error *err);
