/* Lays out the answer of `route`. */
#pragma once

#include "diagnose/routing/path_qos.h"
#include "job/command.h"

enum { FORWARD, BACK, WAY_COUNT };

struct round_trip {
	struct path ways[WAY_COUNT];
	struct path_qos qos[WAY_COUNT];
};

static inline bool
way_is_broken(const struct round_trip *trip, unsigned way)
{
	return is_fault(trip->ways[way].fate) || trip->qos[way].blocker;
}

/* The data rate of its slowest link, in bits a second; 0 if none is known. */
double path_capacity(const struct path *path);
/* Adds those that they pass, each once. */
void round_trips_list_switches(const struct round_trip *trips, size_t count, node_list *switches);
void route_add_way(struct job *job, const struct round_trip *trip, unsigned way);
void route_add_trips(struct report *report, const struct round_trip *trips, size_t count);
