/* Making the rows of the tree. */
#pragma once

#include "ui/views/node_tree.h"

/* Opens whatever holds the selection. Also counts switches, hosts and cables for the header. */
void tree_rows_make(struct node_tree *tree);
void tree_rows_set_open(struct node_tree *tree, struct tree_group group, bool open);
uint64_t tree_rows_group_key(struct tree_group group);
/* Whether two nodes are adapters of one host, or planes of one switch. */
bool tree_rows_share_a_row(const struct node_tree *tree, const struct node *a,
			   const struct node *b);
