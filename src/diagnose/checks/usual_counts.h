/* What is usual for an error counter: its median among the cables of one class. */
#pragma once

#include "fabric/counters.h"

enum cable_class { CABLE_TO_HOST, CABLE_BETWEEN_SWITCHES, CABLE_CLASS_COUNT };

struct usual_counts { /* all zeroes is empty */
	struct counts_of_class {
		size_t cables, left_out; /* those that were read, and those that a file lacks */
		VEC(uint64_t) above_zero[COUNTER_COUNT];
	} classes[CABLE_CLASS_COUNT];
	bool is_sorted;
};

enum cable_class cable_class_of(const struct port *port); /* it must have a cable */

/* Takes the higher count of the cable's two ends. Call it once for each cable. */
void usual_counts_add(struct usual_counts *usual, const struct fabric *fabric,
		      const struct port *port);
/* Negative if too few cables were read to tell. */
double usual_count(struct usual_counts *usual, enum cable_class of, enum counter counter);
void usual_counts_free(struct usual_counts *usual);
