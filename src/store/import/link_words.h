/* How the tools write a link's width, speed and state. */
#pragma once

#include "mad/link.h"
#include "store/import/scan.h"

/* "4xHDR", "4x QDR" or "4x ???". False if there is no width, or a speed that we do not know. */
bool scan_rate(const char **at, struct rate *rate);
bool scan_width(const char **at, uint8_t *lanes); /* "4X" */
/* One lane's Gb/s, exact or rounded: "25", "25.78125 Gbps", "10.0 Gbps (FDR10)" or "FDR10". */
bool scan_lane_speed(const char **at, enum speed *speed);

/* The number of the port that has this front-panel label; 0 where no known rule gives it. */
unsigned adapter_port_of_label(struct slice label);
unsigned switch_port_of_label(struct slice label);

/* The values of PortInfo's fields for "Active" or "ACT", and for "LinkUp" or "LINK UP"; or -1. */
int port_state_named(struct slice word);
int physical_state_named(struct slice word);
