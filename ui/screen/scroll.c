#include "ui/screen/scroll.h"

bool
scroll_move(enum action action, size_t count, int page_height, size_t *position)
{
	size_t last = count ? count - 1 : 0;
	size_t step =
		action == ACTION_UP || action == ACTION_DOWN ? 1 : (size_t)MAX(page_height - 1, 1);

	if (action == ACTION_UP || action == ACTION_PAGE_UP)
		*position -= MIN(step, *position);
	else if (action == ACTION_DOWN || action == ACTION_PAGE_DOWN)
		*position = MIN(*position + step, last);
	else if (action == ACTION_FIRST || action == ACTION_LAST)
		*position = action == ACTION_FIRST ? 0 : last;
	else
		return false;
	return true;
}

size_t
scroll_to_show(size_t top, size_t cursor, size_t count, int height, size_t margin)
{
	size_t lines = (size_t)MAX(height, 1);

	top = MIN(top, count - MIN(count, lines));
	top = MIN(top, cursor - MIN(cursor, MIN(margin, lines - 1)));
	return cursor >= top + lines ? cursor - lines + 1 : top;
}

bool
scroll_move_sideways(enum action action, size_t count, size_t *position)
{
	if (action != ACTION_LEFT && action != ACTION_RIGHT)
		return false;
	return scroll_move(action == ACTION_LEFT ? ACTION_UP : ACTION_DOWN, count, 1, position);
}
