/* The one short name of each node: unique in its fabric, whatever the order of discovery. */
#pragma once

#include "fabric/fabric.h"

/* Sets node->brief_name from its name. Nodes that share it, or did, are renamed as well. */
void short_name_assign(struct fabric *fabric, struct node *node);
