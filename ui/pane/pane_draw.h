/* Drawing the lines of a pane that are in view. */
#pragma once

#include "ui/pane/pane_state.h"

void pane_draw(struct pane *pane, struct box box, bool focused);
