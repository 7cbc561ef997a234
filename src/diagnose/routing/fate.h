/* What becomes of a packet at one node, and the words for it. */
#pragma once

#include "base/text.h"
#include "fabric/fabric.h"

enum fate {
	FATE_FORWARDED,
	FATE_DELIVERED,
	FATE_UNREAD, /* these two are not known to be faults */
	FATE_UNSEEN,
	FATE_NO_LID,
	FATE_NO_ENTRY,
	FATE_NO_SUCH_PORT,
	FATE_DOWN,
	FATE_INACTIVE,
	FATE_WRONG_NODE,
	FATE_LOOP,
};

static inline bool
is_fault(enum fate fate)
{
	return fate > FATE_UNSEEN;
}

/* Of a packet that leaves by this port: FATE_FORWARDED if it reaches the far end. */
enum fate cable_fate(const struct port *port);
/* Of an entry that names no port with a cable: `out` is as lft_port() gives it. */
enum fate entry_fate(const struct node *node, int out, const struct port *to);
/* Says why packets end at this node: "leaf01 sends them to port 33, which is down". */
void fate_describe(struct text *text, enum fate fate, const struct node *at, int out);
/* The same with another word for the node, such as "it" where it has just been named. */
void fate_describe_at(struct text *text, enum fate fate, const struct node *at, int out,
		      const char *name);
