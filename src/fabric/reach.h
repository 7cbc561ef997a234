/* Directed routes from the local port, over the cables that are known now. */
#pragma once

#include "fabric/target.h"

/* The route that arrives at this port's node, by this port if it is not a switch. */
bool route_to(struct fabric *fabric, const struct port *port, struct directed_route *route);
/* Only a switch forwards SMPs, and only the port that we opened sends them. */
bool can_leave_by(const struct fabric *fabric, const struct port *port);
/* The port through which SMPs to this one leave the node before; NULL at the local node. */
struct port *upstream_port(const struct fabric *fabric, const struct port *port);
/* The route that leaves through this port. */
bool route_through(struct fabric *fabric, const struct port *port, struct directed_route *route);
/* Goes as far along `path` as known cables lead, and returns where it arrives; NULL with no start.
 */
struct port *route_follow(const struct fabric *fabric, const uint8_t *path, unsigned hops,
			  unsigned *followed);
void route_fill(struct question *question, const struct directed_route *route);
bool route_matches(const struct question *question, const struct directed_route *route);
void route_format(struct text *out, const struct directed_route *route); /* "0,1,7" */

/* Finds the route to each switch. A file may hold nodes that none reaches, and they stay. */
void reach_find_routes(struct fabric *fabric);
/* Finds routes again after a cable has gone, and marks the nodes that none reaches as lost. */
void reach_update(struct fabric *fabric);
