/* How many members of a group have an error, and how many only a warning: " X1 !3". */
#pragma once

#include "ui/screen/draw.h"

struct trouble_count {
	size_t errors, warnings;
};

void trouble_count_add(struct trouble_count *counts, enum tone worst);
int trouble_count_width(struct trouble_count counts);
/* Each count has its own colour, unless there is a `selection`. */
void trouble_count_draw(struct pen *pen, struct trouble_count counts, attr_t selection);
