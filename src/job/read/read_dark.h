/* Reading the counters of switch ports without a link, which tell whether they have had one. */
#pragma once

#include "fabric/scope/scope.h"
#include "job/read/read_nodes.h"

struct dark_reading { /* all zeroes is before the first port */
	struct node_progress in_scope, elsewhere;
	bool found_used;
};

/*
 * Reads each such port of the switches that the scope needs, unless that has been done. If one has
 * had a link, the other switches' are read too, since its far end may be among them.
 */
enum run read_dark_ports(struct job *job, struct dark_reading *reading,
			 const struct fabric_scope *scope);
