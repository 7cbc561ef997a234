/* What stands between finding nothing and an all-clear. */
#pragma once

#include "command/explain/verdict.h"

/* Adds a sentence for each thing that could not be looked at. */
void blind_spots_add(struct text *out, const struct inquiry *inquiry,
		     const struct evidence *evidence);
