/* Long work stops after a few milliseconds, so that keys are answered meanwhile. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"

struct time_slice {
	int64_t ends_us;
};

/* This measures our own work, so it is the real clock even where a test replaces the fabric's. */
static inline struct time_slice
slice_begin(void)
{
	return (struct time_slice){ system_clock() + 4 * MILLISECOND };
}

static inline bool
slice_is_over(struct time_slice slice)
{
	return system_clock() >= slice.ends_us;
}
