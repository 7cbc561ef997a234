/* How many members of a group have a problem: " 4 faulty", in the colour of the worst. */
#pragma once

#include "ui/screen/draw.h"

struct trouble_count {
	size_t members;
	enum tone worst;
};

void trouble_count_add(struct trouble_count *count, enum tone worst); /* TONE_PLAIN adds none */
int trouble_count_width(struct trouble_count count);
/* It has its own colour, unless there is a `selection`. */
void trouble_count_draw(struct pen *pen, struct trouble_count count, attr_t selection);
