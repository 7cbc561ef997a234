/* Naming the LIDs of a forwarding table. A visit to each would be a discovery, so the SA tells. */
#pragma once

#include "locate/locator.h"

/* Fills locator->listed with the owners of the LIDs that the switch has a route for. */
enum search destinations_find(struct locator *locator, struct node *node);
