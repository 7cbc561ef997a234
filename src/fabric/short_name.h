/* The one short name of each node: unique in its fabric, whatever the order of discovery. */
#pragma once

#include "fabric/fabric.h"

/* Sets node->brief_name from its name. Nodes that share it, or did, are renamed as well. */
void short_name_assign(struct fabric *fabric, struct node *node);

/* Whether it has no tail, and would get one if another node had the same. */
bool short_name_is_plain(const struct node *node);
/* Whether it has less of a tail than `other`, which is the same node in another model. */
bool short_name_is_shorter(const struct node *node, const struct node *other);
/* Gives it the next longer form, as a namesake that is not in the model would. */
void short_name_lengthen(struct fabric *fabric, struct node *node);
