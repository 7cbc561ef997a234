/* Finding the fabric by directed route, and following it as it changes. */
#pragma once

#include "fabric/record.h"
#include "fabric/target.h"

/* Starts from the local port; the scheduler's pump does the rest. Harmless to repeat. */
void discover_start(struct fabric *fabric);
/* Whether the first discovery has ended. A file always has. */
bool discover_is_done(struct fabric *fabric);

/*
 * Visits only the nodes along `route`. Call it again while need->waiting is set. Otherwise it has
 * found the port where the route arrives, or fails and names the hop.
 */
bool discover_route(struct fabric *fabric, const struct directed_route *route, struct need *need,
		    struct port **arrival, struct error *err);

/* Asks again what lies behind a port that is up without a peer. */
void discover_probe(struct fabric *fabric, struct port *port);

/* For ask.c: a request has ended. `old` holds the bytes from before, or is NULL. */
void discover_record_ended(struct fabric *fabric, struct record *record, const uint8_t *old);
