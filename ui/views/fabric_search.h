/* Finding a node: the tree narrows as its name is typed. */
#pragma once

#include "ui/views/fabric_panes.h"

struct reaction fabric_search(struct view *view, const char *words, enum search_stage stage);
void fabric_search_next(struct fabric_view *self);
