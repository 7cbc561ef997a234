/*
 * The GUIDs that a node gets when its file gives none. The prefix has the "locally administered"
 * bit, so it is no vendor's, and it marks them in snapshots and exports as well.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MADE_UP_PREFIX = 0x02ffff, MADE_UP_BITS = 40 };

static inline uint64_t
made_up_guid(uint64_t seed)
{
	return (uint64_t)MADE_UP_PREFIX << MADE_UP_BITS |
	       (seed & ((UINT64_C(1) << MADE_UP_BITS) - 1));
}

static inline bool
is_made_up_guid(uint64_t guid)
{
	return guid >> MADE_UP_BITS == MADE_UP_PREFIX;
}
