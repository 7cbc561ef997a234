/* The columns of a list of fields: the name, the value at this end, and the far end's value. */
#pragma once

#include "ui/pane/pane_state.h"

/* Where the far end's value goes, so that neither end's is cut for the other's sake. */
enum far_place { FAR_NOWHERE, FAR_BESIDE, FAR_BELOW, FAR_SAME };
#define FAR_SAME_WORD "same"

enum far_place pane_fields_far_place(const struct section *section, size_t index, int room);
int pane_fields_name_width(const struct tree *tree, int room); /* with the gap after it */
/* The room for this end's value, with the gap after it, when something stands beside it. */
int pane_fields_near_width(const struct tree *tree, size_t index, int room);
