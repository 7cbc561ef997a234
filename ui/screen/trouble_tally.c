#include "ui/screen/trouble_tally.h"

#include "base/units.h"

void
trouble_tally_add(struct trouble_tally *tally, enum tone worst)
{
	tally->errors += worst == TONE_ERROR;
	tally->warnings += worst == TONE_WARNING;
}

static int
count_width(size_t count)
{
	return count ? 2 + (int)strlen(format_count(count).text) : 0;
}

int
trouble_tally_width(struct trouble_tally tally)
{
	return count_width(tally.errors) + count_width(tally.warnings);
}

static void
draw_count(struct pen *pen, size_t count, enum tone tone, attr_t selection)
{
	if (count)
		draw_printf(pen, (selection ? selection : theme.tones[tone]) | A_BOLD, " %s%s",
			    fault_mark(tone), format_count(count).text);
}

void
trouble_tally_draw(struct pen *pen, struct trouble_tally tally, attr_t selection)
{
	draw_count(pen, tally.errors, TONE_ERROR, selection);
	draw_count(pen, tally.warnings, TONE_WARNING, selection);
}
