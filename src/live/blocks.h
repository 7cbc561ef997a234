/* Which blocks make up an SMP attribute or table on a given port, and reading entries from them. */
#pragma once

#include "fabric/record.h"

typedef VEC(struct query) query_list;

/*
 * Adds the queries for all of `attribute` at `port`; any port of a switch serves for the switch's
 * own tables. First it wants whatever tells the extent, and adds nothing while that is missing.
 * Returns NULL, or a sentence on why the port has no such attribute. Of a switch port's SL2VL
 * tables it lists those of every input port.
 */
const char *blocks_list(struct fabric *fabric, struct port *port, const struct attribute *attribute,
			struct need *need, query_list *out);

/* The same, and wants each block. */
const char *blocks_want(struct fabric *fabric, struct port *port, const struct attribute *attribute,
			struct need *need);

enum { LIDS_PER_BLOCK = 64, MLIDS_PER_BLOCK = 32, PORTS_PER_POSITION = 16, PKEYS_PER_BLOCK = 32 };

/* The highest LID that the switch forwards, within its capacity; -1 if unknown. */
int lft_top(const struct node *node);
/* Where the switch sends `lid`: a port, NO_ROUTE, or -1 if that block has not been read. */
int lft_port(struct node *node, unsigned lid);
/* Whether the switch copies `mlid` to `port`: 1, 0, or -1 if that block has not been read. */
int mft_has_port(struct node *node, unsigned mlid, unsigned port);
/* The entries of the port's P_Key table; -1 if unknown. */
int pkey_capacity(const struct port *port);
