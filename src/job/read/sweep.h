/* What the commands that read many ports' counters share. */
#pragma once

#include "job/choose.h"

/* Notes which of the ports have no current reading, and why. That makes the answer partial. */
void sweep_report_unread(struct job *job, const port_list *ports);

/* Two readings of some ports' counters, for batch use. All zeroes is before the first. */
struct readings {
	int64_t since_us, due_us;
	unsigned taken;
	/* Optional: it takes the place of counters_want(). */
	void (*want)(void *context, struct port *port, struct need *need);
	void *context;
};

/* RUN_DONE once both are taken, `gap_us` apart, or there is nothing to read. */
enum run readings_take(struct job *job, struct readings *readings, const port_list *ports,
		       int64_t gap_us);
