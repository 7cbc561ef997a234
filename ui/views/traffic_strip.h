/* One live line for a port or a node: a sparkline, the rate and the share of the link, each way. */
#pragma once

#include "ui/common/explorer.h"

/* The ports are summed, and kept fresh while they are in view. */
void traffic_strip_draw(struct explorer *explorer, struct pen pen, const port_list *ports);
