/* Finding the node that a word names: a name, a LID, a GUID, a GID or a directed route. */
#pragma once

#include "fabric/address.h"
#include "fabric/fabric.h"

struct target {
	struct node *node;
	struct port *port; /* if the word singles one out, as an adapter's LID does; else NULL */
};

/* An ambiguous word fails with the candidates, and an unknown one with the nearest name. */
bool target_find(struct fabric *fabric, const char *word, struct target *target, struct error *err);

/* The same for all but names. */
bool target_find_address(struct fabric *fabric, const char *word, struct target *target);

/* Reads a port number, or a front-panel label, of `node`. */
bool target_port(struct node *node, const char *word, struct port **port, struct error *err);
/* Whether the word is the whole name of a node or host that is lost. If so, `err` says that. */
bool target_is_lost(const struct fabric *fabric, const char *word, struct error *err);
