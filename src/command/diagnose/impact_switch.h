/* `impact SWITCH`: whom to drain before it is rebooted. */
#pragma once

#include "job/command.h"
#include "shape/shape.h"

/* The director or XDR switch of that name, whose chips would make it ambiguous as a TARGET. */
const struct switch_box *impact_box_named(const struct shape *shape, const char *name);
/* Makes the whole answer, for the box that `chip` is part of. */
enum run impact_of_switch(struct job *job, const struct node *chip);
