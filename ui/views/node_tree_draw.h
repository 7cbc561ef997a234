/* Drawing the rows of the tree that are in view. */
#pragma once

#include "ui/views/node_tree.h"

void node_tree_draw(struct node_tree *tree, struct box box, bool focused);
