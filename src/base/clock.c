#include "base/clock.h"

#include <time.h>

static int64_t
read_us(clockid_t id)
{
	struct timespec now;

	clock_gettime(id, &now);
	return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

int64_t
system_clock(void)
{
	static int64_t offset_us;

	if (!offset_us)
		offset_us = read_us(CLOCK_REALTIME) - read_us(CLOCK_MONOTONIC);
	return read_us(CLOCK_MONOTONIC) + offset_us;
}

int64_t
time_of_day_us(void)
{
	return read_us(CLOCK_REALTIME);
}
