/* The Fabric view: the tree, and beside it a page about the selected node or port. */
#pragma once

#include "ui/common/explorer.h"

struct view *fabric_view_new(struct explorer *explorer);
struct place fabric_view_place(struct view *view);
void fabric_view_go(struct view *view, struct place place);
const char *fabric_view_host(struct view *view); /* if a host of several adapters is selected */
/* Has the page that compares with the pinned one come up for any node or port. */
void fabric_view_choose_comparison(struct view *view);
/* Keeps the tree current while other views are shown. Returns when to call it again. */
int64_t fabric_view_keep_tree(struct view *view);
