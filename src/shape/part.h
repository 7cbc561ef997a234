/* The part of a shape that is in a scope. Tiers, pods and rails are still those of the whole. */
#pragma once

#include "shape/shape.h"

/*
 * As shape_hold(), with lists and counts of only what the scope has. The switches' indexes, hosts'
 * adapters and the like are as in the whole. `scope` may be NULL, and need not outlive the call.
 */
struct shape *shape_hold_part(struct fabric *fabric, const struct fabric_scope *scope);
