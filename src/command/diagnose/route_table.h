/* Lays out the answer of `route`. */
#pragma once

#include "diagnose/routing/forwarding.h"
#include "job/command.h"
#include "live/sa.h"

enum { FORWARD, BACK, WAY_COUNT };

struct round_trip {
	struct path ways[WAY_COUNT];
};

/* The data rate of its slowest link, in bits a second; 0 if none is known. */
double path_capacity(const struct path *path);
/* `record` is the SA's answer, or NULL if there was none to ask. */
void route_add_way(struct job *job, const struct round_trip *trip, unsigned way,
		   const struct sa_query *record);
void route_add_trips(struct report *report, const struct round_trip *trips, size_t count);
