#include "ui/screen/trouble_count.h"

#include "base/units.h"

void
trouble_count_add(struct trouble_count *counts, enum tone worst)
{
	if (worst == TONE_ERROR)
		counts->errors++;
	else if (worst == TONE_WARNING)
		counts->warnings++;
}

static int
count_width(size_t count)
{
	return count ? (int)strlen(" X") + (int)strlen(format_count(count).text) : 0;
}

int
trouble_count_width(struct trouble_count counts)
{
	return count_width(counts.errors) + count_width(counts.warnings);
}

static void
draw_count(struct pen *pen, size_t count, enum tone tone, attr_t selection)
{
	if (count)
		draw_printf(pen, (selection ? selection : theme.tones[tone]) | A_BOLD, " %s%s",
			    fault_mark(tone), format_count(count).text);
}

void
trouble_count_draw(struct pen *pen, struct trouble_count counts, attr_t selection)
{
	draw_count(pen, counts.errors, TONE_ERROR, selection);
	draw_count(pen, counts.warnings, TONE_WARNING, selection);
}
