/* Whether a port's totals of physical errors are too high in themselves, whatever its peers have.
 */
#pragma once

#include "fabric/counters.h"

enum { FEW_ERRORS = 10 };

enum error_verdict {
	ERRORS_TOLERABLE,
	ERRORS_SATURATED,
	ERRORS_OVERFLOWED,
	ERRORS_OVER_BIT_RATE, /* more than the specification allows for the bits received */
};

/* Of these counters, a set of COUNTER_BIT. */
enum error_verdict physical_errors_judge(const struct reading *reading, uint32_t counters);
double counts_sum(const uint64_t *values, uint32_t counters);
double bytes_received(const struct reading *reading); /* negative if unknown */
