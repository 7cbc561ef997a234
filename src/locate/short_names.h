/* A short name has a tail if another node shares it, and that node may not have been visited. */
#pragma once

#include "locate/locator.h"

/* Gives the node the short name that a discovery would: by the SA's word, or else by the hints. */
enum search short_name_settle(struct locator *locator, struct node *node);
/* The same for every node whose description has been read. */
enum search short_names_settle(struct locator *locator);
/* Takes those tails off again, since a discovery finds out for itself. */
void short_names_unsettle(struct locator *locator);
