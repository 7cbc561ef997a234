/* How far a search without discovery has come. Each is repeated until it no longer waits. */
#pragma once

#include "live/ask.h"

/* Searches that run side by side have together come as far as the later of these. */
enum search {
	SEARCH_DONE,
	SEARCH_WAITING,
	SEARCH_FAILED, /* only a discovery can tell */
};

static inline enum search
search_both(enum search a, enum search b)
{
	return MAX(a, b);
}

/* An answer of any age will do, and someone is waiting for it. */
#define SEARCH_NEED ((struct need){ .priority = PRIORITY_URGENT })
