/* When a port last had UNUSUAL_DROPS. A recording does not store that, but its steps tell. */
#pragma once

#include "store/recording/recording.h"

/* Looks `span_us` back from the moment shown, which must always be as far. 0 if none rose then. */
int64_t recording_drops_rose_us(struct recording *recording, const struct port *port,
				int64_t span_us);
