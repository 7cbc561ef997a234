/* Finding the fabric by directed route, and following it as it changes. */
#pragma once

#include "fabric/target.h"
#include "live/ask.h"

/* Starts from the local port; the scheduler's pump does the rest. Harmless to repeat. */
void discover_start(struct fabric *fabric);
/* Fails with the reason why fabric->local is unknown. */
bool discover_explain_no_start(const struct fabric *fabric, struct error *err);

/*
 * Visits only the nodes along `route`. Call it again while need->waiting is set. Otherwise it has
 * found the port where the route arrives, or fails and names the hop.
 */
bool discover_route(struct fabric *fabric, const struct directed_route *route, struct need *need,
		    struct port **arrival, struct error *err);

/* Without discovery, wants the names and PortInfo of this port and of whatever lies behind it. */
void discover_cable(struct fabric *fabric, struct port *port, struct need *need);

/* Asks what lies behind the port, if SMPs can leave by it; a known cable counts as unconfirmed
 * meanwhile. NULL stands for the local node. */
void discover_probe(struct fabric *fabric, struct port *port);
/* Reads what discovery needs of a node that has just been met at this port. */
void discover_explore(struct fabric *fabric, struct port *arrival);
/* Reads the node again, with all of its ports, and asks again behind those without a peer. */
void discover_revisit(struct fabric *fabric, struct node *node);
/* Gives one more try to each node that has never answered. */
void discover_retry_mute(struct fabric *fabric);

/* Asks for an attribute as part of discovery, which ends when no such request is left. */
void discover_read(struct fabric *fabric, struct query query);
void discover_count_ended(struct fabric *fabric);
