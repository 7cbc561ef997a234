/* What the files of the node tree share. */
#pragma once

#include "shape/shape.h"
#include "ui/common/explorer.h"

enum row_kind { ROW_GROUP, ROW_NODE, ROW_PORT, ROW_PLANE };

struct tree_row {
	enum row_kind kind;
	uint8_t depth;
	bool is_open;
	struct tree_group group; /* its own, or the one that it is in */
	struct node *node;	 /* of a host or an XDR switch, the first; NULL for a group */
	struct port *port;	 /* of a cable of several planes, the first */
	uint32_t first, members; /* of a group, a switch or a host: its nodes, in `members` */
	uint32_t count;		 /* of a group: its switches or hosts */
};

struct node_tree { /* set `explorer`, and zero the rest */
	struct explorer *explorer;
	struct shape *shape; /* held, as of the latest build */
	bool is_flat;	     /* discovery had not ended, so the shape was not to be trusted */
	VEC(struct tree_row) rows;
	node_list members;
	VEC(bool) open;		  /* by the index of the row's node */
	struct map chosen_groups; /* those that were opened or closed: a bool in `choices` */
	struct arena choices;
	const struct port *open_cable; /* the one whose planes are listed, or NULL */
	struct filter *filter;	       /* or NULL */

	/* The selection, which outlives the rows. */
	struct tree_group group; /* if `node` is NULL */
	struct node *node;
	struct port *port;
	bool on_plane;

	size_t cursor, top;
	uint64_t revision;
	unsigned changes_version; /* since the baseline */
	const char *scope;	  /* the session's words, as of the latest build */
	int64_t built_us, cost_us;
	int64_t began_us; /* of a build that waits for the shape; else 0 */
	struct box box;
};
