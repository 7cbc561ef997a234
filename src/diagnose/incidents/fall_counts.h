/* How often each link fell by itself over a stretch of time, however long. */
#pragma once

#include "diagnose/incidents/history.h"

/* All zeroes is empty. */
struct fall_counts {
	struct map by_port;
	struct arena arena;
};

/* Counts those after `since_us` and until the moment shown. Only a recording can fail. */
bool fall_counts_take(struct fall_counts *counts, struct fabric *fabric, int64_t since_us,
		      struct error *err);
/* The same at both ends. A fall that came with the restart of a device is left out. */
unsigned fall_counts_at(const struct fall_counts *counts, const struct port *port);
void fall_counts_free(struct fall_counts *counts);
