/*
 * A packet holds its buffer on one channel while it waits for the next. If those waits form a
 * cycle, the fabric can deadlock.
 */
#pragma once

#include "base/slice.h"
#include "diagnose/routing/forwarding.h"

struct credit_loop {
	port_list ports; /* that its packets leave by, in order; none if there is no loop */
	uint16_t vls;	 /* a bit for each that it runs on */
};

struct dependencies;

/* Each channel has a buffer for each of `vl_count` VLs. */
struct dependencies *dependencies_new(const struct forwarding *forwarding, unsigned vl_count);
void dependencies_free(struct dependencies *dependencies);
/* Some packets go from the channel of that index on to this port of the switch at its far end. */
void dependencies_add_by_vl(struct dependencies *dependencies, size_t channel, unsigned vl,
			    size_t next_port, unsigned next_vl);
/* With a `vl_count` of 1: those of a switch's current block, for the entries that have a bit. */
void dependencies_add_block(struct dependencies *dependencies, uint32_t at, uint64_t entries);
/* True once the search has ended. `loop` is then a short one, if there is any. */
bool dependencies_find_cycle(struct dependencies *dependencies, struct time_slice slice,
			     struct credit_loop *loop);
