#include "ui/screen/trouble_count.h"

#include "base/units.h"

#define FORMAT " %s faulty"

void
trouble_count_add(struct trouble_count *count, enum tone worst)
{
	if (worst < TONE_WARNING)
		return;
	count->members++;
	count->worst = MAX(count->worst, worst);
}

int
trouble_count_width(struct trouble_count count)
{
	return count.members ? snprintf(NULL, 0, FORMAT, format_count(count.members).text) : 0;
}

void
trouble_count_draw(struct pen *pen, struct trouble_count count, attr_t selection)
{
	if (count.members)
		draw_printf(pen, selection ? selection : theme.tones[count.worst], FORMAT,
			    format_count(count.members).text);
}
