/* The numbers of the snapshot format. Files that are out there depend on every one of them. */
#pragma once

#include "mad/pma.h"

#define SNAPSHOT_MAGIC "\211ibscope\r\n\032\n"

enum {
	SNAPSHOT_VERSION = 1,
	MAGIC_SIZE = sizeof SNAPSHOT_MAGIC - 1,
	CHECKED_HEADER_SIZE = MAGIC_SIZE + 4 + 8, /* with the version and the body's size */
	SNAPSHOT_HEADER_SIZE = CHECKED_HEADER_SIZE + 4,
};

enum { SAVED_FROM_DEMO = 1, SAVED_WITHOUT_MELLANOX = 2, SAVED_PARTIAL = 4, SAVED_MAY_BE_CUT = 8 };
enum { SAVED_MUTE = 1, SAVED_LOST = 2, SAVED_PARTLY_LISTED = 4 };
enum { SAVED_WAS_DOWN = 1 };
enum { SAVED_BYTES = 1, SAVED_MASK = 2, SAVED_READ_TIME = 4, SAVED_SECOND_LAYOUT = 8 };

/*
 * How far a port's counters rose between a file's two readings. No attribute has this class and ID,
 * so earlier versions pass over it.
 */
enum { SAVED_RISES = 0xff0001 };

/* The same for what the SA said of a path: the question, any refusal, and its PathRecord. */
enum { SAVED_PATH = 0xff0002, SAVED_PATH_HEAD_SIZE = 9 };

_Static_assert(COUNTER_XMIT_WAIT == 8 && COUNTER_QP1_DROPPED == 21, "snapshots hold this order");
