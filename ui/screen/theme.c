#include "ui/screen/theme.h"

struct theme theme;

static attr_t
new_pair(short foreground, short background)
{
	static short pairs;

	init_pair(++pairs, foreground, background);
	return COLOR_PAIR(pairs);
}

/* Mid tones where there are 256, since they must read on light and dark backgrounds alike. */
static attr_t
ink(short of_8, short of_256)
{
	return new_pair(COLORS >= 256 ? of_256 : of_8, -1);
}

static void
add_colors(void)
{
	static const short heat[HEAT_LEVELS][2] = {
		{ COLOR_BLUE, 32 },  { COLOR_CYAN, 37 },    { COLOR_GREEN, 35 },
		{ COLOR_GREEN, 70 }, { COLOR_YELLOW, 142 }, { COLOR_YELLOW, 172 },
		{ COLOR_RED, 166 },  { COLOR_RED, 160 },
	};

	theme.tones[TONE_GOOD] = ink(COLOR_GREEN, 35);
	theme.tones[TONE_WARNING] = ink(COLOR_YELLOW, 172);
	theme.tones[TONE_ERROR] = ink(COLOR_RED, 196) | A_BOLD;
	theme.tones[TONE_ACCENT] = ink(COLOR_CYAN, 32);
	theme.accent = theme.tones[TONE_ACCENT] | A_BOLD;
	theme.changed = ink(COLOR_MAGENTA, 170) | A_BOLD;
	theme.selected = theme.tones[TONE_ACCENT] | A_REVERSE;
	if (COLORS >= 256) {
		theme.tones[TONE_DIM] = ink(0, 244);
		theme.selected = new_pair(231, 25);
	}
	for (int level = 0; level < HEAT_LEVELS; level++)
		theme.heat[level] = ink(heat[level][0], heat[level][1]);
}

void
theme_start(enum charset charset, bool color)
{
	static const struct glyphs rich = { "▸", "▾", "…", "≤",
					    "·", "─", "│", { "┌", "┐", "└", "┘" } };
	static const struct glyphs plain = { "+", "-", "~", "<=",
					     ".", "-", "|", { "+", "+", "+", "+" } };

	theme = (struct theme){
		.charset = charset,
		.glyphs = charset == CHARSET_ASCII ? plain : rich,
		.tones = { [TONE_DIM] = A_DIM, [TONE_HEADING] = A_BOLD, [TONE_ERROR] = A_BOLD },
		.accent = A_BOLD,
		.selected = A_REVERSE,
		.selected_elsewhere = A_BOLD | A_UNDERLINE,
		.changed = A_BOLD,

	};
	if (color && has_colors() && start_color() == OK && use_default_colors() == OK)
		add_colors();
}

const char *
theme_heat_glyph(int level)
{
	static const char *const digits[HEAT_LEVELS] = { "1", "2", "3", "4", "5", "6", "7", "8" };

	return theme.charset == CHARSET_ASCII ? digits[level]
					      : spark_glyph(level + 1, theme.charset);
}