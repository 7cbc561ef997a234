/*
 * Nodes as someone else tells of them: the SA, or an earlier discovery. They are kept in a fabric
 * of their own, so that names follow the usual rules, and never enter the one that is asked.
 */
#pragma once

#include "fabric/fabric.h"

struct roster { /* all zeroes is empty */
	struct fabric *fabric;
	struct map by_lid, lids; /* of end ports; the second by the port's address */
};

/* Takes a NodeRecord, and returns the port that its NodeInfo entered by. NULL if it is nonsense. */
struct port *roster_add(struct roster *roster, const struct name_map *names, const uint8_t *record);
/* These give NULL or 0 if there is none. Only the first of a port's LIDs counts. */
struct node *roster_node(const struct roster *roster, uint64_t guid);
struct port *roster_port_by_lid(const struct roster *roster, unsigned lid);
unsigned roster_lid_of(const struct roster *roster, const struct port *port);
void roster_free(struct roster *roster);

/* Whether the two have one GUID and one description. */
bool is_same_node(const struct node *a, const struct node *b);
