#include "diagnose/diff/diff_want.h"

#include "live/agents.h"
#include "live/blocks.h"
#include "live/registers.h"

void
diff_want_known(struct fabric *now, struct node *node, const uint8_t *known, struct need *need)
{
	for (unsigned number = 0; number <= node->port_count; number++) {
		if (known[number] & KNOWN_COUNTERS)
			counters_want(now, &node->ports[number], need);
		if (known[number] & KNOWN_PKEYS)
			blocks_want(now, &node->ports[number], &pkey_table, need);
	}
	if (known[0] & KNOWN_ROUTES)
		blocks_want(now, &node->ports[0], &linear_forwarding_table, need);
	if (known[0] & KNOWN_FIRMWARE)
		firmware_want(now, node, need);
	each_port (port, node)
		if (known[port->number] & KNOWN_CABLE)
			cable_want(now, port, CABLE_IDENTITY, need);
}
