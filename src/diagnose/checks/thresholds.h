/* A site's error_thresholds file, as ibqueryerrors reads it: lines of Counter=N. */
#pragma once

#include "base/site_file.h"
#include "fabric/counters.h"

struct thresholds { /* all zeroes is none */
	uint64_t most[COUNTER_COUNT];
	uint32_t given;		      /* a set of COUNTER_BIT */
	struct complaints complaints; /* the caller frees them */
};

/* A missing file sets none. */
void thresholds_load(struct thresholds *thresholds, const char *path);
