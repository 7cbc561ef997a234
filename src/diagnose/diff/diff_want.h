/* A comparison asks the live fabric only for what the older one has. */
#pragma once

#include "live/ask.h"

/* What the older fabric has of a node is one byte of these for each port, from port 0. */
enum diff_known {
	KNOWN_COUNTERS = 1 << 0,
	KNOWN_PKEYS = 1 << 1,
	KNOWN_CABLE = 1 << 2,	 /* its serial number */
	KNOWN_ROUTES = 1 << 3,	 /* at port 0 */
	KNOWN_FIRMWARE = 1 << 4, /* at port 0 */
};

void diff_want_known(struct fabric *now, struct node *node, const uint8_t *known,
		     struct need *need);
