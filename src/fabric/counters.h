/* A port's counters as they were last read, each from the widest attribute that has it. */
#pragma once

#include "fabric/record.h"
#include "mad/pma.h"

#define COUNTER_BIT(counter) (UINT32_C(1) << (counter))
#define ALL_COUNTERS (COUNTER_BIT(COUNTER_COUNT) - 1)

/* Those of a set of COUNTER_BIT, in order. */
#define each_counter(counter, set) \
	for (unsigned left_ = (set), (counter); left_ && ((counter) = __builtin_ctz(left_), true); \
	     left_ &= left_ - 1)

/* Errors that point at the cable, its connectors or the ports at its ends. */
#define PHYSICAL_ERRORS \
	(COUNTER_BIT(COUNTER_SYMBOL_ERRORS) | COUNTER_BIT(COUNTER_LINK_RECOVERIES) | \
	 COUNTER_BIT(COUNTER_RCV_ERRORS) | COUNTER_BIT(COUNTER_LINK_INTEGRITY_ERRORS) | \
	 COUNTER_BIT(COUNTER_BUFFER_OVERRUNS))

/* Packets dropped for reasons that no restart of a host explains. */
#define UNUSUAL_DROPS \
	(COUNTER_BIT(COUNTER_XMIT_CONSTRAINT_ERRORS) | \
	 COUNTER_BIT(COUNTER_RCV_CONSTRAINT_ERRORS) | COUNTER_BIT(COUNTER_VL15_DROPPED) | \
	 COUNTER_BIT(COUNTER_QP1_DROPPED))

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

/* A reading older than this is shown with its age. Out of view, errors are read every third round.
 */
static inline int64_t
stale_after_us(int64_t interval_us)
{
	return MAX(interval_us * 9 / 2, 2 * SECOND);
}

/* What a watch or a recorder has not renewed for this long is unknown. */
static inline int64_t
out_of_date_after_us(const struct fabric *fabric)
{
	return 3 * fabric->round_us + 60 * SECOND;
}

/* False if there is none. Sends nothing. */
bool port_reading(const struct port *port, struct reading *reading);
/* It has a reading, which the watch or the recorder has long ceased to renew. */
bool port_reading_is_out_of_date(const struct fabric *fabric, const struct port *port);
/* The latest request for its counters got no usable reply, so any reading is an earlier one. */
bool port_agent_is_silent(const struct port *port);

#define MOST_BELIEVABLE_ERRORS 1e18 /* one for each byte of a fast link, for a year */

/* "saturated" or "overflowed" if the counter's value is no count; else NULL. */
const char *reading_flaw(const struct reading *reading, enum counter counter);

/* A partial file may have the counters of a port whose cable it does not know. */
bool port_has_only_counters(const struct fabric *fabric, const struct port *port);

/* The agent's ClassPortInfo, which a switch has once and an adapter once for each port. */
struct query agent_query(const struct port *port);
