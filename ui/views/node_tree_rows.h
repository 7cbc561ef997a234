/* Making the rows of the tree. */
#pragma once

#include "ui/views/node_tree_state.h"

/* Opens whatever holds the selection. Also counts switches, hosts and cables for the header. */
void node_tree_rows_make(struct node_tree *tree);
void node_tree_rows_set_open(struct node_tree *tree, struct tree_group group, bool open);
uint64_t node_tree_rows_group_key(struct tree_group group);
/* Whether two nodes are adapters of one host, or planes of one switch. */
bool node_tree_rows_share(const struct node_tree *tree, const struct node *a, const struct node *b);
