/* All that a recording keeps of one node but its counters: flags, cables and attributes. */
#pragma once

#include "fabric/fabric.h"

/* Replaces `out`. `ids` gives the recording's ID of each node, by its index. Keys are zeroed. */
void node_state_write(struct text *out, const struct fabric *fabric, const struct node *node,
		      const uint32_t *ids);
void node_state_compress(struct text *out, const struct text *state);

/*
 * Makes the node as the compressed `bytes` say; with none, it is no part of the fabric. A node's
 * index is its ID. False if they are damaged. Cables are set at this end only, so call
 * serial_join_cables() after the last node.
 */
bool node_state_read(struct fabric *fabric, struct node *node, const uint8_t *bytes, size_t size);
