/* What has changed in a pane since it was last read. */
#pragma once

#include "ui/pane/pane_state.h"

/* Remembers what the lines say, unless a table has more than `most` rows. */
void pane_marks_remember(struct pane *pane, size_t most);
/* Marks the lines that differ from those remembered. Returns how many changed, came or went. */
size_t pane_marks_update(struct pane *pane);
bool pane_marks_has(const struct pane *pane, const struct block *block, uint64_t id);
