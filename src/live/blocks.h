/* Asking for the blocks that make up an attribute or a table on a given port. */
#pragma once

#include "fabric/readable.h"
#include "fabric/tables.h"
#include "live/ask.h"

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
