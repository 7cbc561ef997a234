/*
 * Whether routes that have a credit loop on one VL still have one on the VLs that they really use.
 * That takes the SL of each path, which only the SA knows, so it is asked as little as will do.
 */
#pragma once

#include "diagnose/routing/credit_loop.h"

enum vl_verdict {
	VL_UNDECIDED,
	VL_LOOP,
	VL_NO_LOOP,
	VL_NO_SLS,	   /* the SA did not give them, or the file does not hold them */
	VL_NO_TABLES,	   /* some SL-to-VL table is unknown */
	VL_TOO_MANY_PATHS, /* to ask the SA for */
};

/* A host's port, with one of its LIDs. */
struct endpoint {
	struct port *port;
	const struct channel *channel; /* that leads to it */
	uint16_t lid;
};

struct flow {
	const struct endpoint *from, *to;
};

struct vl_search { /* all zeroes, and then set the first two */
	struct forwarding *forwarding;
	const struct credit_loop *suspect; /* the loop on one VL */

	enum vl_verdict verdict;
	struct credit_loop loop; /* with VL_LOOP */
	uint16_t sls;		 /* a bit for each that the SA gave */
	bool goes_by_switches;	 /* two pairs of hosts stood for all between two switches */

	enum {
		VL_LISTING,
		VL_FINDING_WITNESSES,
		VL_ASKING_WITNESSES,
		VL_COMPARING_PAIRS,
		VL_FOLLOWING_FLOWS,
		VL_SEARCHING
	} stage;
	VEC(struct endpoint) endpoints; /* those of one switch lie together */
	struct host_span *spans;	/* by switch */
	VEC(const struct endpoint *) senders;
	VEC(struct flow) witnesses; /* each goes from a cable of the suspect to the next */
	size_t asked, settled;	    /* of the stage's items */
	struct dependencies *dependencies;
};

/* Call it until there is a verdict. It only adds to need->waiting. */
void vl_search_advance(struct vl_search *search, struct time_slice slice, struct need *need);
void vl_search_free(struct vl_search *search);
