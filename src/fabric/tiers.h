/* Which switches are leaves, spines and so on, judged from the cables alone. */
#pragma once

#include "fabric/fabric.h"

enum { NO_TIER = UINT8_MAX };

struct tier {
	uint8_t level; /* 0 for a leaf; NO_TIER for all but switches */
	uint8_t hosts; /* the host ports that are cabled to it */
};

/* One for each node, by index. The caller frees them. */
struct tier *tiers_find(const struct fabric *fabric);

/* A cabled port of an adapter or a router, other than a switch's aggregation node. */
bool is_host_port(const struct port *port);
bool leads_to_switch(const struct port *port);
bool is_uplink(const struct tier *tiers, const struct port *port);
