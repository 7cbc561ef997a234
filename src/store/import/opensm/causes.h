/*
 * Which lines of a log tell of the same thing. Only the log knows its sweeps, and the nodes that
 * the fabric lacks, so this is worked out here. What is left without a cause is grouped like any
 * event.
 */
#pragma once

#include "store/import/opensm/sightings.h"

/* They are in the order of time. Afterwards, a `cause` has none of its own. */
void causes_find(sighting_list *sightings);
