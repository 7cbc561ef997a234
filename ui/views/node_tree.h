/*
 * The tree of switches and hosts, grouped by pod and tier. A host holds its adapters, an XDR switch
 * its planes, and a switch its aggregation node.
 */
#pragma once

#include "ui/views/node_tree_state.h"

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
