/* The events that tell of no link's fall or return. */
#pragma once

#include "diagnose/incidents/grouping.h"

/* Fills the gaps in `of_event`: with the incident that caused the event, or one of its own. */
void other_events_group(struct grouping *grouping, struct incidents *found);
