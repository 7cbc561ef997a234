/* The falls that no outage explains. */
#pragma once

#include "diagnose/incidents/grouping.h"

/* Afterwards every fall has an incident. */
void cables_group_the_rest(struct grouping *grouping);
