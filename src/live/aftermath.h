/*
 * What the watch reads out of turn once a link has fallen or come back, so that an outage is seen
 * whole and on time. These only take note: the watch sends, within its cap.
 */
#pragma once

#include "fabric/fabric.h"

/* `port` has told that its link to `far` is down. The other links of both nodes are looked at. */
void aftermath_link_fell(struct fabric *fabric, struct port *port, struct port *far);
/* The node at `arrival` may be starting, so its other links are awaited too. */
void aftermath_link_rose(struct fabric *fabric, struct port *from, struct port *arrival);
/* A PortInfo has changed. If the SM has yet to set the port up, it is followed until then. */
void aftermath_port_changed(struct fabric *fabric, struct port *port);

/*
 * Asks for at most `most` PortInfos that are due. No port is left for longer than `longest_us`.
 * Returns when the next is due; INT64_MAX for never.
 */
int64_t aftermath_advance(struct fabric *fabric, size_t most, int64_t longest_us);
/* Rises whenever a port that was followed has become Active. */
uint64_t aftermath_ports_set_up(struct fabric *fabric);
