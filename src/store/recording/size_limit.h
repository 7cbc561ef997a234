/* The limit that a recording remembers, and bringing the file down to it before a run. */
#pragma once

#include "store/recording/live_file.h"

#define USUAL_SIZE_LIMIT (INT64_C(2) << 30)
#define NO_SIZE_LIMIT INT64_MAX

struct size_limit {	     /* all zeroes, but for `chosen` */
	int64_t chosen;	     /* by the user for this run; 0 if none */
	int64_t bytes;	     /* in force. A file with rounds that remembers none has none. */
	int64_t size_before; /* of the file */
	int64_t size;
	int64_t step; /* the bytes that the next cut is to take */
	bool is_applied;
};

/*
 * Starts the live file, stores the limit, and cuts some megabytes if the file is over it. Call it
 * until limit->is_applied. It needs little room, and on a full disk takes that from the reserve.
 * SQLITE_BUSY is as for live_file_start().
 */
bool size_limit_apply(struct size_limit *limit, struct live_file *file, struct error *err);
