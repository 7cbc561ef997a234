/* Reading a port's counters, and what follows from one reading to the next. */
#pragma once

#include "fabric/record.h"
#include "mad/pma.h"

#define COUNTER_BIT(counter) (UINT32_C(1) << (counter))

/* Errors that point at the cable, its connectors or the ports at its ends. */
#define PHYSICAL_ERRORS \
	(COUNTER_BIT(COUNTER_SYMBOL_ERRORS) | COUNTER_BIT(COUNTER_LINK_RECOVERIES) | \
	 COUNTER_BIT(COUNTER_RCV_ERRORS) | COUNTER_BIT(COUNTER_LINK_INTEGRITY_ERRORS) | \
	 COUNTER_BIT(COUNTER_BUFFER_OVERRUNS))

/* The latest values, each from the widest counter that the agent has. */
struct reading {
	uint64_t values[COUNTER_COUNT];
	uint32_t present, saturated; /* sets of COUNTER_BIT */
	int64_t at_us;		     /* of the older part; 0 if a file does not say */
};

/* Which counters come from PortCountersExtended and which from PortCounters, as COUNTER_BITs. */
struct counter_sources {
	uint32_t wide, narrow;
};

struct counter_sources counter_sources(const struct port *port);

/* A reading older than this is shown with its age. */
static inline int64_t
stale_after_us(int64_t interval_us)
{
	return MAX(interval_us * 5 / 2, 2 * SECOND);
}

/* False if there is none. Sends nothing. */
bool port_reading(const struct port *port, struct reading *reading);

/* Asks what the agent supports, and then for the counters. Does nothing if there is an obstacle. */
void counters_want(struct fabric *fabric, struct port *port, struct need *need);

/* A sentence on why the port's counters cannot be asked for, such as a missing SM; or NULL. */
const char *counters_obstacle(const struct fabric *fabric, const struct port *port);
/* The same, or else why the latest try failed; or NULL. */
const char *counters_trouble(const struct fabric *fabric, const struct port *port);

/* Many ports' troubles, counted by reason. */
struct cause {
	const char *reason; /* static, so its address tells causes apart */
	const struct port *first;
	size_t count;
};

typedef VEC(struct cause) cause_list;

void causes_add(cause_list *causes, const struct port *port, const char *reason);

/* The agent's ClassPortInfo, which a switch has once and an adapter once for each port. */
struct query agent_query(const struct port *port);

enum { HISTORY_LENGTH = 64 };
enum direction { OUTBOUND, INBOUND };

struct meter {
	float rates[COUNTER_COUNT];    /* a second, between the last two readings; data in units */
	uint64_t grown[COUNTER_COUNT]; /* since the baseline, which starts as the first reading */
	uint32_t rated;		       /* those that have a rate: not saturated, nor just cleared */
	uint32_t risen;		       /* those that have risen since the first reading */
	int64_t errors_rose_us;	       /* when PHYSICAL_ERRORS last rose; 0 if never */
	int64_t cleared_us;	       /* when someone last cleared a counter; 0 if never */
	uint32_t samples;	       /* ever added to the history */
	float history[2][HISTORY_LENGTH]; /* rings of bits a second; negative for a gap */
};

/* Per second; negative if there is no true rate. */
double port_counter_rate(const struct port *port, enum counter counter);
double port_bit_rate(const struct port *port, enum direction direction);
/* From 0 to 1, of the link's data rate; negative if unknown. */
double port_load(const struct port *port, enum direction direction);
/* The latest `count` samples, oldest first; negative where there is none. */
void port_history(const struct port *port, enum direction direction, float *out, size_t count);
/* Starts `grown` again from zero everywhere. Nothing on a device changes. */
void fabric_set_baseline(struct fabric *fabric);

/* For record.c: the bytes of a counter attribute are about to be replaced by `fresh`. */
void counters_advance(struct fabric *fabric, const struct record *old, const uint8_t *fresh,
		      int64_t at_us);
/* For ask.c: the agent has said what it supports, so what waited on that can go. */
void counters_agent_known(struct fabric *fabric, const struct record *agent);
