/* Text and frames on the screen. Everything is clipped, and untrusted text is escaped here. */
#pragma once

#include "ui/screen/box.h"
#include "ui/screen/theme.h"

/* These two return false if the text had to be cut. */
bool draw_escaped(struct pen *pen, attr_t look, const char *escaped);
bool draw_text(struct pen *pen, attr_t look, const char *untrusted);
/* For names that differ at their ends: what is cut is the middle. */
void draw_both_ends(struct pen *pen, attr_t look, const char *untrusted);
void draw_printf(struct pen *pen, attr_t look, const char *format, ...) PRINTF_LIKE(3);
void draw_repeat(struct pen *pen, attr_t look, const char *glyph, int times);

int draw_width(const char *untrusted);

/* Returns the lines that the text needs; it draws those that fit. */
int draw_paragraph(struct box box, attr_t look, const char *untrusted);
/* `corner` goes at the lower right. It and `title` may be NULL. */
void draw_frame(struct box box, const char *title, const char *corner, bool focused);

void draw_clear(struct box box);

/* A row of tabs, scrolled to show the chosen one. `boxes` receives where each one is. */
void draw_tabs(struct pen pen, const char *const *titles, size_t count, size_t chosen,
	       struct box *boxes);
