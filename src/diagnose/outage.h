/* What would be lost while one switch is off. It goes by the cables alone, and sends nothing. */
#pragma once

#include "shape/shape.h"

struct hit_port {
	struct port *port;   /* a host's */
	bool loses_link;     /* else it hangs on a switch that is cut off */
	bool is_down;	     /* it has no link now, and the port may be the baseline's */
	unsigned links_left; /* of its host, that still reach the rest */
};

/* The cables that a neighbour has in the direction of the switch: up, down, or within its tier. */
struct neighbour {
	const struct switch_box *box;
	int direction; /* positive for its uplinks, and negative for its downlinks */
	unsigned links, links_left;
	double bits_a_second, bits_left; /* negative if the rate of any is unknown */
};

struct outage {
	const struct shape *shape;
	const struct switch_box *box;
	VEC(struct hit_port) ports; /* in the order of names; those that are down come last */
	VEC(struct neighbour) neighbours;
	size_t switches_cut_off;
	size_t parts; /* that have hosts, and into which the fabric falls */
	bool cuts_us_off, cuts_sm_off;
};

/* `baseline` may be NULL. It tells where the hosts that are down were cabled. */
void outage_find(struct outage *outage, struct fabric *fabric, const struct fabric *baseline,
		 const struct shape *shape, const struct switch_box *box);
void outage_free(struct outage *outage);
