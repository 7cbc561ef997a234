/* Links of one device that fall together are one incident of that device. */
#pragma once

#include "diagnose/incidents/grouping.h"

/* Gives an incident to each fall that a device explains, and leaves the others without. */
void outages_find(struct grouping *grouping);
