/* Keeping a recording within its size: old traffic is thinned first, and events go last. */
#pragma once

#include "store/recording/database.h"

enum trim_result {
	TRIM_FITS,
	TRIM_NEEDS_KEY, /* the block that is being written must end before more can go */
	TRIM_OVER,	/* the present alone is too large */
};

/* Within the transaction of a round. */
enum trim_result trim_recording(struct database *db, int64_t most_bytes);
/* The same between two runs, when no block is being written. */
void trim_stopped_recording(struct database *db, int64_t most_bytes);
