/* How many members of a group have an error, and how many only a warning: " X1 !3". */
#pragma once

#include "ui/screen/draw.h"

struct trouble_tally {
	size_t errors, warnings;
};

void trouble_tally_add(struct trouble_tally *tally, enum tone worst);
int trouble_tally_width(struct trouble_tally tally);
/* Each count has its own colour, unless there is a `selection`. */
void trouble_tally_draw(struct pen *pen, struct trouble_tally tally, attr_t selection);
