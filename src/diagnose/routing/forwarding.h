/*
 * What every switch does with one LID at a time. That answers for all sources at once, so nothing
 * works per pair of hosts. The cables are those of the moment when it was made.
 */
#pragma once

#include "diagnose/routing/fate.h"
#include "live/blocks.h"
#include "shape/cables.h"

enum { UNICAST_BLOCKS = FIRST_MULTICAST_LID / LIDS_PER_BLOCK };

/* One direction of a cable, out of a switch. */
struct channel {
	struct port *port, *far;
	struct switch_table *next; /* NULL unless it leads to a switch */
	enum fate fate;		   /* of a packet that enters it */
};

struct switch_table {
	struct node *node;
	struct channel *channels; /* by port number */
	uint8_t port_count;	  /* the node's, which is seldom in the cache */
	unsigned hosts;
	int top; /* lft_top(), when the walk began */
};

/* What one switch does with one LID, in full. */
struct decision {
	const struct switch_table *table;
	int out;		       /* as lft_port() gives it */
	const struct channel *channel; /* NULL unless `out` is an external port */
	enum fate fate;
};

/* What the walk needs of one block of one switch, near that of the next switch in memory. */
struct block_copy {
	uint32_t port0;		       /* the switch's first channel */
	uint8_t exits[LIDS_PER_BLOCK]; /* the external port that each entry names, or 0 */
	uint8_t outs[LIDS_PER_BLOCK];  /* the entries as they are */
	uint64_t unread;	       /* a bit for each entry */
};

#define NOWHERE UINT32_MAX

struct forwarding {
	struct fabric *fabric;
	struct shape *shape;
	uint64_t revision; /* of the fabric, when it was made */

	node_list switches; /* in the order of their names */
	struct switch_table *tables, **by_node;
	struct channel *channels;
	size_t channel_count;
	VEC(uint32_t) with_hosts;    /* switches */
	bool wanted[UNICAST_BLOCKS]; /* the blocks that hold some port's LID */

	/* From here on, a switch is known by its place in `tables`, and none is NOWHERE. */
	uint32_t *next_by_channel;
	struct block_copy *copies; /* of a few blocks from the current one on, each by switch */
	unsigned first_copied;	   /* block */
	uint32_t *nexts_ahead;	   /* `nexts` for each of a few LIDs */

	unsigned lid;	    /* 0 before the first */
	struct port *owner; /* of the LID; NULL if no port has it */
	bool to_host;
	const struct block_copy *blocks; /* by switch: the one that holds the LID */
	const uint32_t *nexts;		 /* by switch: the one that it forwards to */
	uint32_t *ends; /* by switch: where its packets end up; in a loop, its first switch */
	VEC(uint32_t) last_stops; /* the switches that are their own ends, in order */
};

#define each_table(table_, forwarding) \
	for (struct switch_table * (table_) = (forwarding)->tables; \
	     (table_) < (forwarding)->tables + (forwarding)->switches.count; (table_)++)

void forwarding_init(struct forwarding *forwarding, struct fabric *fabric);
/* Makes it anew if the fabric has changed. It may be all zeroes. */
void forwarding_renew(struct forwarding *forwarding, struct fabric *fabric);
void forwarding_free(struct forwarding *forwarding);
/* Wants the blocks of one switch that matter. `forwarding` is a struct forwarding. */
void forwarding_want(void *forwarding, struct node *node, struct need *need);
/* Whether any switch's table is at hand. */
bool forwarding_has_tables(const struct forwarding *forwarding);
/* Goes on to the next LID of a wanted block. False after the last. */
bool forwarding_next(struct forwarding *forwarding);
/* What a switch, by its place in `tables`, does with the current LID. */
struct decision forwarding_decision(const struct forwarding *forwarding, uint32_t at);

struct path {
	struct port *from, *to; /* end ports */
	int lid;		/* one of `to`'s */
	port_list hops;		/* the ports that it leaves by */
	enum fate fate;
	struct node *at; /* where it ends */
	int out;	 /* the port that `at` chose, or -1 */
};

/*
 * Follows one packet. Set the path's first three, and zero the rest. Wants only the blocks on the
 * way; `need` may be NULL.
 */
void forwarding_trace(struct forwarding *forwarding, struct path *path, struct need *need);

/* How far it has come, from 0 to 100. */
unsigned forwarding_per_cent(const struct forwarding *forwarding);
bool is_working_uplink(const struct forwarding *forwarding, const struct channel *channel);

static inline size_t
channel_index(const struct forwarding *forwarding, const struct channel *channel)
{
	return (size_t)(channel - forwarding->channels);
}
