/* The measures by which ports are ranked and summed: rates, or amounts. */
#pragma once

#include "fabric/meter.h"

enum measure {
	MEASURE_OUT, /* bits a second, or bytes */
	MEASURE_IN,
	MEASURE_LOAD, /* the busier direction's share of the data rate, always as of now */
	MEASURE_PACKETS,
	MEASURE_WAIT,
	MEASURE_DISCARDS,
	MEASURE_ERRORS,
	MEASURE_COUNT
};

enum span { SPAN_RATE, SPAN_BASELINE, SPAN_TOTAL, SPAN_COUNT };

struct amount {
	double value;	/* negative if unknown */
	bool saturated; /* a counter behind it is stuck, so the truth may be any higher */
	bool absent;	/* the agent has no such counter */
};

const char *measure_word(size_t measure); /* NULL past the last */
const char *span_word(size_t span);	  /* the same */

/* `reading` is the port's latest. */
struct amount port_amount(const struct port *port, const struct reading *reading,
			  enum measure measure, enum span span);
bool amount_has_overflowed(struct amount amount, enum measure measure);

/* Several ports as one. Start with traffic_none(). */
struct traffic {
	struct amount amounts[MEASURE_COUNT];
	double carried[2], capacity; /* bits a second, of the ports that have a rate */
	int64_t oldest_us;	     /* 0 if no port has a reading */
	unsigned ports;
};

struct traffic traffic_none(void);
void traffic_add(struct traffic *traffic, const struct port *port, enum span span);
