/* Finding the roots of congestion. A port waits when the next switch cannot pass its packets on. */
#pragma once

#include "diagnose/jams/jam.h"
#include "diagnose/jams/queues.h"

struct jams {
	VEC(struct jam *) list; /* worst first */
	/* Full links that stalled ports may feed, where another root explains those ports better.
	 */
	port_list suspects;
};

/* The jams themselves go into the arena. */
struct jams jams_find(struct queues *queues, const struct shape *shape, struct arena *arena);
void jams_free(struct jams *jams);
