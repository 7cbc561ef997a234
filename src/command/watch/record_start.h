/*
 * What comes before a recorder's first round: finding its fabric, waiting for the file's readers,
 * and cutting the file to its limit. The file is not changed until the fabric is known to be its
 * own.
 */
#pragma once

#include "command/watch/port_search.h"
#include "store/recording/size_limit.h"

struct record_start {
	struct port_search search;
	struct size_limit limit;
	int64_t give_up_us; /* if it still has to wait then */

	bool has_fabric;
	struct error told; /* the latest reason for waiting that the user has heard */
};

/* Call it until it gives RUN_DONE. Anything else is for run() to return. */
enum run record_start_step(struct record_start *start, struct live_file *file, struct job *job);
