/* Time, in microseconds since 1970. It is passed in, so that tests can replace it. */
#pragma once

#include <stdint.h>

#define MILLISECOND INT64_C(1000)
#define SECOND INT64_C(1000000)

typedef int64_t clock_fn(void);

/* Starts at the time of day and never steps, so differences are true durations. */
int64_t system_clock(void);
/* The clock on the wall, which can be set. */
int64_t time_of_day_us(void);
