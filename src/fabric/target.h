/* Finding the node that a word names: a name, a LID, a GUID, a GID or a directed route. */
#pragma once

#include "fabric/fabric.h"

struct target {
	struct node *node;
	struct port *port; /* if the word singles one out, as an adapter's LID does; else NULL */
};

struct directed_route {
	uint8_t hops, path[MOST_HOPS + 1];
};

/* Whether it is meant as one: "0", or numbers with commas after a 0. It may still be wrong. */
bool looks_like_route(const char *word);
/* Whether it has the form of a LID, a GUID, a GID or a route. */
bool looks_like_address(const char *word);
bool route_parse(const char *word, struct directed_route *route, struct error *err);

/* An ambiguous word fails with the candidates, and an unknown one with the nearest name. */
bool target_find(struct fabric *fabric, const char *word, struct target *target, struct error *err);

/* The same for all but names. */
bool target_find_address(struct fabric *fabric, const char *word, struct target *target);

/* Reads a port number, or a front-panel label, of `node`. */
bool target_port(struct node *node, const char *word, struct port **port, struct error *err);
