/* What depends on one cable. It sends nothing. */
#pragma once

#include "base/slice.h"
#include "diagnose/routing/forwarding.h"

/* The traffic between hosts that leaves by one end of the cable. */
struct crossing {
	struct port *from;
	port_list sources, destinations; /* host ports, in order, once it has ended */
	uint64_t routes;		 /* pairs of a source port and a destination LID */
	bool *is_source;		 /* by switch: its hosts are */
};

/* A set of links that this cable is one of. */
struct bundle {
	unsigned links;
	double bits_a_second; /* negative if the rate of any is unknown */
};

struct impact {
	struct forwarding forwarding;
	struct crossing crossings[2];
	bool incomplete; /* some packets could not be followed */

	struct port *lower;	/* the end that is nearer to the hosts */
	struct bundle parallel; /* between the same two nodes */
	struct bundle upward;	/* from the lower end's switch or host; empty if they are level */

	port_list cut_off; /* host ports that only this cable joins to the rest, in order */
	size_t switches_cut_off;
	bool cuts_us_off, cuts_sm_off;
};

/* Works out all that needs no tables. `port` must have a cable. */
void impact_init(struct impact *impact, struct fabric *fabric, struct port *port);
/* Follows the tables. True once it has ended. */
bool impact_advance(struct impact *impact, struct time_slice slice);
void impact_free(struct impact *impact);
