/*
 * What an OpenSM log tells, before a fabric gives it names. An entry holds numbers, and a word or a
 * name at most. No other text of a line is kept, since a line can hold a key.
 */
#pragma once

#include "base/memory.h"
#include "decode/paste/log_stamps.h"

enum entry_kind {
	ENTRY_PORT_LOST,
	ENTRY_PORT_FOUND,
	ENTRY_LINK_DOWN, /* these four are from NVIDIA's lines */
	ENTRY_LINK_UP,
	ENTRY_LINK_FLAPPED,
	ENTRY_LINK_INACTIVE,
	ENTRY_SM_STARTED,
	ENTRY_SM_STOPPED,
	ENTRY_SM_MASTER,
	ENTRY_SM_STANDBY,
	ENTRY_SM_TOOK_OVER,
	ENTRY_SM_HANDED_OVER,
	ENTRY_SM_PORT_DOWN,
	ENTRY_SM_PORT_UP,
	ENTRY_ROUTING_FELL_BACK,
	ENTRY_ROUTING_RESTORED,
	ENTRY_PARTITIONS_FAILED,
	ENTRY_PARTITIONS_RESTORED,

	/* The rest can come in storms, so they are kept apart and never push those above out. */
	ENTRY_FIRST_NOISY,
	ENTRY_TRAP = ENTRY_FIRST_NOISY,
	ENTRY_SILENT_PATH, /* a directed-route SMP got no answer */
	ENTRY_SILENT_PEER, /* a link is up, and its far end unknown */
	ENTRY_SILENT_LID,
	ENTRY_SWEEP_FAILED,
	ENTRY_SM_SEEN,
	ENTRY_SM_KEY,
	ENTRY_DUPLICATE_GUID,
	ENTRY_ERRORS_ROSE,
};

enum trap_number {
	TRAP_LINK_CHANGED = 128,
	TRAP_LINK_INTEGRITY = 129,
	TRAP_BUFFER_OVERRUN = 130,
	TRAP_FLOW_CONTROL = 131,
	TRAP_BAD_M_KEY = 256,
	TRAP_BAD_P_KEY = 257,
	TRAP_BAD_Q_KEY = 258,
	TRAP_SWITCH_BAD_P_KEY = 259,
};

enum { LONGEST_ENTRY_TEXT = 64, ENTRIES_KEPT = 25000 };

struct entry {
	enum entry_kind kind;
	unsigned number; /* of the trap, of the hops in a path, or of the partition file's line */
	unsigned lid, port;
	uint64_t guid; /* of a port or a node; 0 if unknown */
	/* A node's description, a version, a counter, engines, or the ports of a path. */
	char text[LONGEST_ENTRY_TEXT + 1];

	uint64_t sm_guid; /* the port of the SM that wrote it; 0 if unknown */
	uint64_t serial;  /* from 1, in the order of the log */
	uint64_t sweep;	  /* how many heavy sweeps had ended */
	uint64_t key;	  /* the same for its repeats */
	uint64_t times;
	log_stamp first, last;
};

/* The latest ENTRIES_KEPT of those that were added. */
struct entry_ring {
	VEC(struct entry) list;
	uint64_t total;
};

struct entries { /* all zeroes is empty */
	struct entry_ring quiet, noisy;
	struct entry_mark *latest; /* by a hash of the key */
	uint64_t serial;
};

/* Returns the copy. It is good until the next is added. */
struct entry *entries_add(struct entries *entries, const struct entry *entry);
/* The latest with that key; NULL if it is no longer at hand. */
struct entry *entries_find(struct entries *entries, uint64_t key);
/* Oldest first, for `index` below ring->list.count. */
const struct entry *entry_ring_at(const struct entry_ring *ring, size_t index);
void entries_free(struct entries *entries);

static inline bool
entry_is_link_line(const struct entry *entry)
{
	return entry->kind >= ENTRY_LINK_DOWN && entry->kind <= ENTRY_LINK_INACTIVE;
}

/* Whether its subject is the SM that wrote the log. */
static inline bool
entry_is_about_sm(const struct entry *entry)
{
	return (entry->kind >= ENTRY_SM_STARTED && entry->kind <= ENTRY_SM_PORT_UP) ||
	       entry->kind == ENTRY_SWEEP_FAILED || entry->kind == ENTRY_SM_KEY;
}
