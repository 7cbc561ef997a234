/* What discovery, the watch and the SA's queries remember of a fabric that can be asked. */
#pragma once

#include "fabric/fabric.h"

struct live_state {
	bool is_watched;    /* so that what changes is followed up */
	enum gap local_gap; /* why fabric->local is unknown */
	struct lane local_lane;
	VEC(struct dispute *) disputes;		/* see probe.c */
	VEC(struct held_answer *) held_answers; /* see recheck.h */
	bool told_of_limited_membership;

	VEC(struct followed_port *) followed_ports; /* see aftermath.h */
	struct map followed_by_port;
	uint64_t ports_set_up;

	struct lane sa_lane;
	struct backoff sa_backoff;
	struct sa_query *sa_queries;	    /* a list, in the fabric's arena */
	struct path_sls *path_sls;	    /* in that arena too; NULL until a GMP is wanted */
	VEC(struct record *) held_requests; /* until the SA has given their SLs */
};

/* It is made at the first call, and freed with the fabric. */
struct live_state *live_state(struct fabric *fabric);
