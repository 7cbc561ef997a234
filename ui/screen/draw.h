/* Text and frames on the screen. Everything is clipped, and untrusted text is escaped here. */
#pragma once

#include "ui/screen/theme.h"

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

/* These two return false if the text had to be cut. */
bool draw_escaped(struct pen *pen, attr_t look, const char *escaped);
bool draw_text(struct pen *pen, attr_t look, const char *untrusted);
/* For names that differ at their ends: what is cut is the middle. */
void draw_both_ends(struct pen *pen, attr_t look, const char *untrusted);
void draw_printf(struct pen *pen, attr_t look, const char *format, ...) PRINTF_LIKE(3);
void draw_repeat(struct pen *pen, attr_t look, const char *glyph, int times);
/* Splits off the next `columns` of the pen's line. */
struct pen pen_take(struct pen *pen, int columns);
int text_columns(const char *untrusted);

/* Returns the lines that the text needs; it draws those that fit. */
int draw_paragraph(struct box box, attr_t look, const char *untrusted);
/* `corner` goes at the lower right. It and `title` may be NULL. */
void draw_frame(struct box box, const char *title, const char *corner, bool focused);
struct box frame_inside(struct box box);
void draw_clear(struct box box);
/* Takes the bottom lines off `box`. */
struct box box_take_bottom(struct box *box, int lines);

/* A row of tabs, scrolled to show the chosen one. `boxes` receives where each one is. */
void draw_tabs(struct pen pen, const char *const *titles, size_t count, size_t chosen,
	       struct box *boxes);
