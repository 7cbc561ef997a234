/*
 * The tree of switches and hosts, grouped by pod and tier. A host holds its adapters, an XDR switch
 * its planes, and a switch its aggregation node.
 */
#pragma once

#include "shape/shape.h"
#include "ui/explorer.h"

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
	const char *scope; /* the session's words, as of the latest build */
	int64_t built_us, cost_us;
	int64_t began_us; /* of a build that waits for the shape; else 0 */
	struct box box;
};

/* Builds it again if the fabric has changed. Returns when it next wants to be called. */
int64_t node_tree_tick(struct node_tree *tree);
/* Without a node, it selects the group; during a search, the first match. */
void node_tree_select(struct node_tree *tree, struct tree_group group, struct node *node,
		      struct port *port);
const struct tree_row *node_tree_selected_row(const struct node_tree *tree); /* or NULL */
/* Each returns false if the selected row is that way already, or holds nothing. */
bool node_tree_open(struct node_tree *tree);
bool node_tree_close(struct node_tree *tree);
/* Closes what holds the selected port, or goes to the heading above the selected row. */
void node_tree_go_up(struct node_tree *tree);
bool node_tree_move(struct node_tree *tree, enum action action);
/* Returns whether the click was on the row that was already selected. */
bool node_tree_click(struct node_tree *tree, int y);
/* The host's word if the selection is a host of several adapters as a whole; else NULL. */
const char *node_tree_selected_host(const struct node_tree *tree);
void node_tree_free(struct node_tree *tree);
