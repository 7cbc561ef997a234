/* Multicast groups, by the MFTs that have been read. */
#pragma once

#include "fabric/record.h"

enum { MFT_BLOCK_MASK = 0x1ff }; /* of a query's index */

struct group {
	unsigned mlid;
	port_list exits;   /* the switch ports that it is copied to, switch by switch */
	port_list members; /* the end ports behind those */
	size_t switches;
};

struct groups { /* all zeroes is empty */
	VEC(struct group *) list;
	struct map by_mlid;
	size_t blocks; /* that were at hand */
};

struct group *groups_add(struct groups *groups, unsigned mlid); /* or finds it */
void groups_add_switch(struct groups *groups, struct node *node);
void groups_sort(struct groups *groups);
void groups_free(struct groups *groups);

enum flaw { FLAW_NONE, FLAW_APART, FLAW_NO_LINK, FLAW_ONE_WAY, FLAW_LOOP };

/* One line of a tree: a port that the group leaves by, or port 0 of a switch at the top. */
struct branch {
	struct port *port;
	unsigned depth;
	enum flaw flaw;
};

typedef VEC(struct branch) branch_list;

/* Lays the group out from its middle, depth first. Returns its worst flaw. */
enum flaw group_tree(const struct group *group, branch_list *tree);
const char *flaw_words(enum flaw flaw); /* NULL for none */
