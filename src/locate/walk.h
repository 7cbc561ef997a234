/* Reaching a port by directed route, along the way that the switches' tables give for its LID. */
#pragma once

#include "fabric/address.h"
#include "locate/search.h"

/* Reads our own port, where every walk starts. */
enum search walk_start(struct fabric *fabric);
/* From an end port. `found` is NULL if the tables lead nowhere, or to a port with another LID. */
enum search walk_to_lid(struct fabric *fabric, struct port *from, unsigned lid,
			struct port **found);
/* `found` is NULL if the route breaks off. */
enum search walk_route(struct fabric *fabric, const struct directed_route *route,
		       struct port **found);
/* Reads both ends of the port's cable as a discovery would. Silence is an answer here. */
enum search walk_cable(struct fabric *fabric, struct port *port);
/* The same for each cable that a packet takes from an end port to the LID, as far as it gets. */
enum search walk_path(struct fabric *fabric, struct port *from, unsigned lid);
