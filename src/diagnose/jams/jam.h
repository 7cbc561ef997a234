/* A jam: the port at which congestion starts, and what waits behind it. */
#pragma once

#include "fabric/fabric.h"

enum jam_root {
	JAM_SLOW_RECEIVER, /* the port faces a host, and waits */
	JAM_FULL_LINK,	   /* it sends all the time, and so need not wait at all */
	JAM_UNEXPLAINED,   /* it waits, and no root lies beyond it */
};

/* The lists are in the order of the names, and lie in the arena of the findings. */
struct jam {
	enum jam_root kind;
	struct port *root;
	double stalled; /* the worst share of time of any of its ports; negative if none is known */
	double ticks;	/* the most PortXmitWait a second of any of its ports */

	/* Hosts are given by their adapters' ports. One may be in both lists, and in several jams.
	 */
	port_list
		root_hosts; /* the receiver; between switches, those that use the link from them */
	port_list held_hosts; /* those whose own ports wait because of it */
	port_list held_ports; /* every port that does, of switches and hosts, but for the root */
	/* Full links at which a second jam may start, which only routes could tell from this. */
	port_list other_roots;

	bool root_is_guessed;	/* each port that waits before this full link has other ways on */
	bool held_is_guessed;	/* some switch port that it lists may be waiting for another root */
	bool hosts_are_guessed; /* for that reason, or since a host may be sending another way */
	bool is_traced;		/* else there were too many jams to list what this one holds up */
	bool lacks_routes;	/* some switch ports were joined to it by the cabling alone */
};
