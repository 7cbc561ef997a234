/* Colours named by meaning, and the glyphs that the terminal can show. */
#pragma once

#include <curses.h>

#include "print/escape.h"
#include "print/table.h"

struct glyphs {
	const char *closed, *open, *ellipsis, *at_most, *idle;
	const char *across, *down, *corners[4];
};

struct theme {
	enum charset charset;
	struct glyphs glyphs;
	attr_t tones[TONE_COUNT];
	attr_t accent, selected, selected_elsewhere, changed;
	attr_t heat[HEAT_LEVELS];
};

extern struct theme theme;

void theme_start(enum charset charset, bool color);
const char *theme_heat_glyph(int level); /* a bar of that height, or in ASCII a digit */

/* What stands for an error or a warning, on every screen and without colour. */
static inline const char *
fault_mark(enum tone tone)
{
	return tone == TONE_ERROR ? "X" : "!";
}
