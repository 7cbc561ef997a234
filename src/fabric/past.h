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

	/* While a job:ID sets the span: what befell the fabric in it counts as present. Else 0. */
	int64_t span_from_us, span_until_us;

	/* As port_history(). */
	void (*history)(struct past *past, const struct port *port, enum direction direction,
			float *out, size_t count);
	void (*set_baseline)(struct past *past);
	void (*close)(struct past *past);
};

static inline bool
fabric_has_span(const struct fabric *fabric)
{
	return fabric->past && fabric->past->span_from_us;
}

static inline bool
fabric_span_has(const struct fabric *fabric, int64_t time_us)
{
	return fabric_has_span(fabric) && time_us >= fabric->past->span_from_us &&
	       time_us <= fabric->past->span_until_us;
}
