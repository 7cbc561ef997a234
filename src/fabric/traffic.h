/* The measures by which ports are ranked and summed: rates, or amounts. */
#pragma once

#include "fabric/meter.h"

enum measure {
	MEASURE_OUT, /* bits a second, or bytes */
	MEASURE_IN,
	MEASURE_LOAD, /* the busier direction's share of the data rate, always as of now */
	MEASURE_PACKETS,
	MEASURE_WAIT,
	MEASURE_STALLED, /* the share of time, as of now too; of several ports, the worst */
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

/* Shares of the time. Any busy port waits a little; from the second on, jobs feel it. */
#define NOTABLE_STALL 0.01
#define HEAVY_STALL 0.1

/* For colours: from 0 to 7, one more for each doubling. HEAVY_STALL is 5, and 40% is 7. */
int stall_level(double share);

/* The ticks a second of a port that never gets to send; 0 if its chip's rule is unknown. */
double port_ticks_when_blocked(const struct port *port);

/*
 * The share of time stalled, from 0 to 1, of a port that waited and sent at these rates. It is
 * negative if the ticks or the rule are unknown, or if the rule cannot be right for this port.
 */
double stalled_share(const struct port *port, double ticks_a_second, double sent_bits_a_second);
/* The same, between the port's last two readings. */
double port_stalled(const struct port *port);

/* Several ports as one. Start with traffic_none(). */
struct traffic {
	struct amount amounts[MEASURE_COUNT];
	double carried[2], capacity; /* bits a second, of the ports that have a rate */
	double worst_stalled; /* of the ports whose share is known; negative if there is none */
	double known_ticks;   /* the most a second of any of those */
	double unknown_ticks; /* and of any other */
	int64_t oldest_us;    /* 0 if no port has a reading */
	unsigned ports;
};

struct traffic traffic_none(void);
void traffic_add(struct traffic *traffic, const struct port *port, enum span span);
/* Adds to one measure, which is neither the load nor the stall. */
void traffic_add_amount(struct traffic *traffic, enum measure measure, struct amount amount);

/* How far a port's counters rose over some stretch of time. */
struct rise {
	struct reading amounts;
	double data_s, wait_s; /* how long it was, for these counters; 0 if they were not read */
};

/* Load and stalls are then the means over that stretch. */
void traffic_add_rise(struct traffic *traffic, const struct port *port, const struct rise *rise);

/* Adds only the port's stall: over that stretch, or as of now if `rise` is NULL. */
void traffic_add_stall(struct traffic *traffic, const struct port *port, const struct rise *rise);
