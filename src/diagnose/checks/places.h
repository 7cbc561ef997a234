/* Switches and hosts, as the shape sees them, as the places of findings. */
#pragma once

#include "diagnose/finding.h"
#include "fabric/names.h"
#include "shape/shape.h"

struct finding *finding_at_switch(struct findings *findings, struct finding *finding,
				  const struct shape_switch *at);
struct finding *finding_at_host(struct finding *finding, const struct host *host); /* adds no end */

/* The host, if this node has its first cable; so each host is met once. */
const struct host *host_led_by(const struct shape *shape, const struct node *node);

/* As port_phrase(), but a port of an XDR switch goes by the whole switch. `at` may be NULL. */
struct phrase cable_end_phrase(const struct shape_switch *at, const struct port *port);

/* For a finding's `key`: the same on every machine. */
uint64_t finding_key(uint64_t guid, const char *word);
