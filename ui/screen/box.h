/* Places on the screen: rectangles, and stretches of one line. */
#pragma once

#include "base/memory.h"

struct box {
	int y, x, height, width;
};

/* A place on one line, which drawing moves to the right, up to `end`. */
struct pen {
	int y, x, end;
};

static inline struct pen
pen_in(struct box box, int line)
{
	return (struct pen){ box.y + line, box.x,
			     line >= 0 && line < box.height ? box.x + box.width : box.x };
}

static inline bool
box_holds(struct box box, int y, int x)
{
	return y >= box.y && y < box.y + box.height && x >= box.x && x < box.x + box.width;
}

/* Splits off the next `columns` of the pen's line. */
static inline struct pen
pen_take(struct pen *pen, int columns)
{
	struct pen part = { pen->y, pen->x, MIN(pen->x + MAX(columns, 0), pen->end) };

	pen->x = MAX(part.end, pen->x);
	return part;
}

static inline struct box
box_inside_frame(struct box box)
{
	return (struct box){ box.y + 1, box.x + 1, MAX(box.height - 2, 0), MAX(box.width - 2, 0) };
}

/* Takes the bottom lines off `box`. */
static inline struct box
box_take_bottom(struct box *box, int lines)
{
	lines = MAX(MIN(lines, box->height), 0);
	box->height -= lines;
	return (struct box){ box->y + box->height, box->x, lines, box->width };
}
