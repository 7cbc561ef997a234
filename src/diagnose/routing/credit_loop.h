/*
 * A packet holds its buffer on one channel while it waits for the next. If those waits form a
 * cycle, the fabric can deadlock.
 */
#pragma once

#include "base/slice.h"
#include "diagnose/routing/forwarding.h"

struct dependencies;

struct dependencies *dependencies_new(const struct forwarding *forwarding);
void dependencies_free(struct dependencies *dependencies);
/* Some packets go from the channel of that index on to this port of the switch at its far end. */
void dependencies_add(struct dependencies *dependencies, size_t channel, size_t next_port);
/* True once the search has ended. `cycle` then holds the ports of a short one, if there is any. */
bool dependencies_find_cycle(struct dependencies *dependencies, struct time_slice slice,
			     port_list *cycle);
