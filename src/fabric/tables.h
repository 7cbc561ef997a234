/* The extent and the entries of the tables that have been read. */
#pragma once

#include "fabric/record.h"

enum { LIDS_PER_BLOCK = 64, MLIDS_PER_BLOCK = 32, PORTS_PER_POSITION = 16, PKEYS_PER_BLOCK = 32 };

/* The highest LID that the switch forwards, within its capacity; -1 if unknown. */
int lft_top(const struct node *node);
/* Where the switch sends `lid`: a port, NO_ROUTE, or -1 if that block has not been read. */
int lft_port(struct node *node, unsigned lid);
int mlid_count(const struct node *node); /* that the switch forwards; -1 if unknown */
/* Whether the switch copies `mlid` to `port`: 1, 0, or -1 if that block has not been read. */
int mft_has_port(struct node *node, unsigned mlid, unsigned port);
int pkey_capacity(const struct port *port); /* -1 if unknown */

/* The `list_blocks` of each table's row. */
typedef const char *blocks_fn(const struct port *port, struct query first, query_list *out);
blocks_fn lft_blocks, rft_blocks, mft_blocks, sl_to_vl_blocks, arbitration_blocks, pkey_blocks,
	guid_blocks;

static inline struct query
lft_query(struct node *node, unsigned lid)
{
	return (struct query){ node, &linear_forwarding_table, 0, lid / LIDS_PER_BLOCK };
}

/* lft_port(), for a caller that has the top and the LID's block (or NULL) at hand. */
static inline int
lft_entry(const struct record *block, int top, unsigned lid)
{
	unsigned at = lid % LIDS_PER_BLOCK;

	if (top >= 0 && lid > (unsigned)top)
		return NO_ROUTE;
	return block && (!record_mask(block) || record_mask(block)[at] == UINT8_MAX)
		       ? block->bytes[at]
		       : -1;
}
