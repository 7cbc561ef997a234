/* Folding the groups of a MAD's tree. All of its headers fold as one, and start folded. */
#pragma once

#include "ui/pane/pane_state.h"

bool pane_folds_suit(const struct pane *pane, const struct block *block); /* it may be NULL */
bool pane_folds_has(const struct pane *pane, const struct tree *tree, const struct item *group);
void pane_folds_set(struct pane *pane, const struct item *group, bool folds);

/* Leaves out of a block of items those that are folded away. */
void pane_folds_apply(const struct pane *pane, struct block *block);
/* Adds a group's name, with its sign if it can fold. */
void pane_folds_name(const struct pane *pane, struct line line, struct text *out);
