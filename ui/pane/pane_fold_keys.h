/* The keys that fold and open the groups of a MAD's tree. */
#pragma once

#include "ui/pane/pane_state.h"

/* Left folds the cursor's group, Right opens it, and Enter on a heading does either. */
bool pane_fold_keys_act(struct pane *pane, enum action action);
/* Opens the group that holds this byte of the cursor's tree. */
void pane_fold_keys_reveal(struct pane *pane, size_t byte);
