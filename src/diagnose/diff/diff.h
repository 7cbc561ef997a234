/* What has changed between two fabrics. Only what both of them know is compared. */
#pragma once

#include "diagnose/diff/diff_want.h"

enum { MOST_CHANGE_ENDS = 4 };

enum change_kind {
	CHANGE_CABLE_GONE,
	CHANGE_CABLE_NEW,
	CHANGE_CABLE_MOVED,
	CHANGE_CABLES_SWAPPED,
	CHANGE_CABLE_REPLACED,
	CHANGE_NODE_GONE,
	CHANGE_NODE_NEW,
	CHANGE_NODE_SILENT,
	CHANGE_NODE_ANSWERS,
	CHANGE_SWITCH_REPLACED,
	CHANGE_ADAPTER_REPLACED,
	CHANGE_RENAMED,
	CHANGE_LID,
	CHANGE_WIDTH,
	CHANGE_SPEED,
	CHANGE_STATE,
	CHANGE_ERRORS,
	CHANGE_PARTITIONS,
	CHANGE_ROUTES,
	CHANGE_FIRMWARE,
};

/* By value, since the place may exist in only one of the fabrics. */
struct change_end {
	uint64_t guid;
	int port; /* negative for the node as a whole */
	const char *name, *label;
	const char *was; /* the node that this port's cable led to, if it now has none; or NULL */
};

struct change {
	enum change_kind kind;
	enum tone tone; /* TONE_ERROR, TONE_WARNING, or TONE_PLAIN for what does no harm */
	const char *message;
	const char *what; /* the same, to follow the name of its cable, or else of its first end */
	struct jump jump; /* to a place in the newer fabric, if it has one */
	struct change_end ends[MOST_CHANGE_ENDS];
	size_t end_count;
};

struct changes {		 /* all zeroes is empty; it needs neither fabric to stay */
	VEC(struct change) list; /* worst first */
	struct map by_place;
	struct arena arena;
};

const char *change_kind_name(enum change_kind kind); /* "cable-gone" and so on */

/* Replaces `changes`, from the records that are at hand. Sends nothing. */
void diff_fabrics(struct fabric *old, struct fabric *now, struct changes *changes);
void changes_free(struct changes *changes);

/* A large fabric takes too long for a key to wait, so the explorer compares in the background. */
void changes_pack(const struct changes *changes, FILE *out);
void changes_unpack(struct changes *changes, const char *bytes); /* its strings point into them */
void diff_fabrics_packed(struct fabric *old, struct fabric *now, FILE *out);

/* Asks the live `node` for the counters, P_Keys and routes that `old` has of it. */
void diff_want(struct fabric *old, struct fabric *now, struct node *node, struct need *need);
/* Adds the same to `known`, for a later diff_want_known(). */
void diff_mark_known(struct fabric *old, const struct node *node, uint8_t *known);
/* Adds its firmware and its cables' serial numbers, which take vendor MADs. */
void diff_mark_known_hardware(struct fabric *old, const struct node *node, uint8_t *known);

/* These are cheap. They give the worst change there, or NULL; `changes` may be NULL. */
const struct change *change_at_port(const struct changes *changes, const struct port *port);
const struct change *change_at_node(const struct changes *changes, const struct node *node);
/* The name of the node that the port's cable led to, if it has gone; else NULL. */
const char *change_lost_peer(const struct changes *changes, const struct port *port);
