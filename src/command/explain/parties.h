/* Finds the two ends of a job's error on the fabric, and the paths between them. */
#pragma once

#include "command/explain/inquiry.h"

/* Finds those that are not found yet. */
void parties_find(struct inquiry *inquiry, struct fabric *fabric);
/* Adds their hosts' adapters to a FILTER. */
void parties_add_to_filter(const struct inquiry *inquiry, struct text *filter);
/* Follows the paths anew. */
void parties_trace(struct inquiry *inquiry, struct forwarding *forwarding, struct need *need);
/* Remembers the hops of the latest trace, for when the model has moved on. */
void parties_remember_hops(struct inquiry *inquiry);
/* Once the paths are traced: works out what lies between the two. */
void parties_settle(struct inquiry *inquiry, struct fabric *fabric);

bool party_has_node(const struct party *party, const struct node *node);
/* Of the port's cable. */
enum nearness nearness_of_port(const struct inquiry *inquiry, const struct port *port);
void inquiry_free(struct inquiry *inquiry);
