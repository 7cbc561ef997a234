/* A port's traffic over many rounds, which is read from the file when it is drawn. */
#pragma once

#include "store/recording/replay.h"

/* One bar for each sweep, up to the round that is shown. */
void replay_history(struct past *past, const struct port *port, enum direction direction,
		    float *out, size_t count);
