/* Builds a fabric from what a capture's MADs say, as discovery would have from the same replies. */
#pragma once

#include "store/import/import.h"
#include "traffic/mad_list.h"

struct replay { /* set the first two, and leave the rest zero */
	struct import *import;
	struct mad_list *list;
	int64_t start_us;	  /* the time of the first MAD; 0 if it is not known */
	int64_t latest_us;	  /* of the MADs so far, since the first */
	size_t met, taken;	  /* MADs that have given their nodes, and all else */
	struct text_map arrivals; /* for each directed route, the port that it ends at */
	query_list queries;
	size_t repeats; /* records that were stored again by a Set of many tables */
	bool has_lost_cable;
};

/* Takes what is new in the list, and drops from it what it has done with. */
void replay_advance(struct replay *replay);
/* After the last MAD: says how the fabric is partial, and frees all but the list. */
void replay_finish(struct replay *replay);
