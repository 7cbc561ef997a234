/* For `record --routes`: reads the forwarding tables again after a change, one switch at a time. */
#pragma once

#include "live/watch.h"

struct route_watch { /* all zeroes starts a pass at once */
	bool in_pass;
	size_t node;		/* the one that the pass has come to */
	int64_t since_us;	/* when the latest pass began */
	int64_t due_us;		/* of the next switch, or the next pass */
	uint64_t revision;	/* of the fabric, when the latest pass began */
	uint64_t read_revision; /* the same, of the latest pass that has ended */
};

/* Returns when to call it again. */
int64_t route_watch_tick(struct route_watch *routes, const struct watch *watch);
