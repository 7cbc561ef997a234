/* The numbers of the snapshot format. Files that are out there depend on every one of them. */
#pragma once

#include "fabric/record.h"
#include "mad/pma.h"

#define SNAPSHOT_MAGIC "\211ibscope\r\n\032\n"

enum {
	SNAPSHOT_VERSION = 1,
	MAGIC_SIZE = sizeof SNAPSHOT_MAGIC - 1,
	CHECKED_HEADER_SIZE = MAGIC_SIZE + 4 + 8, /* with the version and the body's size */
	SNAPSHOT_HEADER_SIZE = CHECKED_HEADER_SIZE + 4,
};

enum { SAVED_FROM_DEMO = 1, SAVED_WITHOUT_MELLANOX = 2, SAVED_PARTIAL = 4 };
enum { SAVED_MUTE = 1, SAVED_LOST = 2, SAVED_PARTLY_LISTED = 4 };
enum { SAVED_WAS_DOWN = 1 };
enum { SAVED_BYTES = 1, SAVED_MASK = 2, SAVED_READ_TIME = 4, SAVED_SECOND_LAYOUT = 8 };

/*
 * How far a port's counters rose between a file's two readings. No attribute has this class and ID,
 * so earlier versions pass over it.
 */
enum { SAVED_RISES = 0xff0001 };

_Static_assert(COUNTER_XMIT_WAIT == 8 && COUNTER_QP1_DROPPED == 21, "snapshots hold this order");
_Static_assert(GAP_PROBING == 1 && GAP_MUTE == 2 && GAP_TOO_FAR == 3 && GAP_NONSENSE == 4,
	       "snapshots hold these numbers");
_Static_assert(OUTCOME_ANSWERED == 0 && OUTCOME_REFUSED == 1 && OUTCOME_TIMED_OUT == 2 &&
		       OUTCOME_GARBLED == 3 && OUTCOME_UNSENT == 4,
	       "snapshots hold these numbers");

/* A key is class << 56 | ID << 40 | port << 32 | index. NULL if this version does not know it. */
const struct attribute *saved_attribute(uint64_t key, bool second_layout);
/* Whether the node can have such a record. */
bool saved_is_possible(struct query query);
