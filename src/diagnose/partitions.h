/* Who belongs to which partition, and who can talk, by the P_Key tables that have been read. */
#pragma once

#include "fabric/meter.h"
#include "fabric/record.h"
#include "live/ask.h"

typedef VEC(uint16_t) pkey_list;

/* What decides whom an adapter's port can talk to. */
struct port_keys {
	struct port *port;
	pkey_list own; /* one for each partition, in order, with PKEY_FULL set for a full member */
	pkey_list allowed; /* by the switch port at the far end, if it enforces partitions */
	bool is_known, is_enforced;
};

typedef VEC(struct port_keys) port_keys_list;

/* Asks for the tables that are not yet read, and adds what is known so far. */
void port_keys_add(port_keys_list *list, struct fabric *fabric, struct port *port,
		   struct need *need);
void port_keys_free(port_keys_list *list);

/* Whether any port of one host can talk to any port of another. */
struct reachability {
	pkey_list usable;	    /* the partitions in which they can; the caller frees it */
	bool is_known;		    /* every table has been read */
	bool share_any;		    /* a partition, even if it is not usable */
	const struct port *blocker; /* a switch port that lacks a key which would do, or NULL */
};

struct reachability partitions_reachability(const port_keys_list *from, const port_keys_list *to);
/* The same for two ports, whose tables it wants. */
struct reachability partitions_between(struct fabric *fabric, struct port *a, struct port *b,
				       struct need *need);
/* Whether two ports can talk in that partition. */
bool partitions_allow(const struct port_keys *a, const struct port_keys *b, unsigned base);
/* Whether a switch's port discards the partition's packets that go this way. Wants its table. */
bool partitions_stop_at(struct fabric *fabric, struct port *port, enum direction direction,
			unsigned base, struct need *need);

struct partition {
	uint16_t base;
	port_list full, limited;
};

struct partitions { /* all zeroes is empty */
	VEC(struct partition *) list;
	struct map by_base;
	size_t read, unread; /* ports */
};

void partitions_add(struct partitions *partitions, struct fabric *fabric, struct port *port);
void partitions_sort(struct partitions *partitions);
void partitions_free(struct partitions *partitions);
