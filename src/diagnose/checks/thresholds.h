/* A site's error_thresholds file, as ibqueryerrors reads it: lines of Counter=N. */
#pragma once

#include "fabric/counters.h"

struct thresholds { /* all zeroes is none */
	uint64_t most[COUNTER_COUNT];
	uint32_t given;		      /* a set of COUNTER_BIT */
	VEC(const char *) complaints; /* about the file, or its lines */
	struct arena arena;
};

/* A missing file sets none. */
void thresholds_load(struct thresholds *thresholds, const char *path);
void thresholds_free(struct thresholds *thresholds);
