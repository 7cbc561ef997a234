/* What a source that remembers adds to the model. store/recording provides it. */
#pragma once

#include "fabric/meter.h"

/* So far back, a link's falls count as flapping. */
#define FALLS_REMEMBERED_US (86400 * SECOND)

struct fall {
	struct port *port;
	int64_t at_us;
	unsigned times;
};

struct past {
	/* Those behind each port's `flaps`, oldest first. */
	VEC(struct fall) falls;

	/* As port_history(). */
	void (*history)(struct past *past, const struct port *port, enum direction direction,
			float *out, size_t count);
	void (*set_baseline)(struct past *past);
	void (*close)(struct past *past);
};
