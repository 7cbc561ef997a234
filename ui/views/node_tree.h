/* The tree of switches and hosts. A host holds its adapters, and a switch its aggregation node. */
#pragma once

#include "ui/explorer.h"

struct tree_row {
	const char *heading;	 /* or NULL */
	struct node *node;	 /* of a host, the first adapter */
	struct port *port;	 /* NULL on the line of the switch or host itself */
	uint32_t first, members; /* on such a line: its nodes, in the tree's `members` */
};

struct node_tree { /* set `explorer`, and zero the rest */
	struct explorer *explorer;
	VEC(struct tree_row) rows;
	node_list members;
	VEC(bool) open;	       /* by the index of the row's node */
	struct filter *filter; /* or NULL */
	struct node *node;     /* the selection, which outlives the rows */
	struct port *port;
	bool is_chosen; /* else the selection is just the first row, as nodes arrive */
	size_t cursor, top;
	uint64_t revision;
	int64_t built_us, cost_us;
	struct box box;
};

void node_tree_build(struct node_tree *tree);
/* Builds it again if the fabric has changed. Returns when it next wants to be called. */
int64_t node_tree_tick(struct node_tree *tree);
void node_tree_select(struct node_tree *tree, struct node *node, struct port *port);
void node_tree_set_open(struct node_tree *tree, bool open); /* the selected node */
bool node_tree_is_open(const struct node_tree *tree);
bool node_tree_move(struct node_tree *tree, enum action action);
/* Returns whether the click was on the row that was already selected. */
bool node_tree_click(struct node_tree *tree, int y);
/* The host's word if the selection is a host of several adapters as a whole; else NULL. */
const char *node_tree_selected_host(const struct node_tree *tree);
void node_tree_draw(struct node_tree *tree, struct box box, bool focused);
void node_tree_free(struct node_tree *tree);
