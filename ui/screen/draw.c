#include "ui/screen/draw.h"

#include <string.h>

#include "print/render.h"

static void
put(struct pen *pen, attr_t look, const char *bytes, size_t size)
{
	attrset(look);
	mvaddnstr(pen->y, pen->x, bytes, (int)size);
}

bool
draw_escaped(struct pen *pen, attr_t look, const char *escaped)
{
	int room = pen->end - pen->x, width = escaped_width(escaped);

	if (room <= 0)
		return !width;
	if (width <= room) {
		put(pen, look, escaped, strlen(escaped));
		pen->x += width;
		return true;
	}
	put(pen, look, escaped, room > 1 ? escaped_prefix(escaped, room - 1) : 0);
	pen->x = pen->end - 1;
	put(pen, look, theme.glyphs.ellipsis, strlen(theme.glyphs.ellipsis));
	pen->x = pen->end;
	return false;
}

bool
draw_text(struct pen *pen, attr_t look, const char *untrusted)
{
	struct text escaped = { 0 };

	escape_text(&escaped, untrusted, theme.charset);

	bool whole = draw_escaped(pen, look, text_string(&escaped));

	text_free(&escaped);
	return whole;
}

void
draw_both_ends(struct pen *pen, attr_t look, const char *untrusted)
{
	struct text escaped = { 0 };
	int room = pen->end - pen->x,
	    excess = escape_text(&escaped, untrusted, theme.charset) - room;
	const char *rest = text_string(&escaped);

	if (excess > 0 && room > 0) {
		struct pen head = pen_take(pen, room / 3 + 1);

		draw_escaped(&head, look, rest);
		rest += escaped_prefix(rest, room / 3 + 1 + excess);
	}
	draw_escaped(pen, look, rest);
	text_free(&escaped);
}

void
draw_printf(struct pen *pen, attr_t look, const char *format, ...)
{
	struct text text = { 0 };

	text_add_arguments(&text, format);
	draw_text(pen, look, text_string(&text));
	text_free(&text);
}

void
draw_repeat(struct pen *pen, attr_t look, const char *glyph, int times)
{
	for (; times > 0 && pen->x < pen->end; times--, pen->x++)
		put(pen, look, glyph, strlen(glyph));
}

int
draw_width(const char *untrusted)
{
	struct text escaped = { 0 };
	int columns = escape_text(&escaped, untrusted, theme.charset);

	text_free(&escaped);
	return columns;
}

int
draw_paragraph(struct box box, attr_t look, const char *untrusted)
{
	struct text escaped = { 0 };
	int lines = 0;

	escape_text(&escaped, untrusted, theme.charset);
	for (char *rest = escaped.data; rest && *rest; lines++) {
		size_t length = MAX(wrap_point(rest, box.width), 1);
		struct pen pen = pen_in(box, lines);
		char *line = lines == box.height - 1 ? xstrdup(rest) : xstrndup(rest, length);

		draw_escaped(&pen, look, line);
		free(line);
		rest += length + strspn(rest + length, " ");
	}
	text_free(&escaped);
	return lines;
}

static void
draw_edge(struct pen pen, attr_t look, const char *const corners[2])
{
	draw_repeat(&pen, look, corners[0], 1);
	draw_repeat(&pen, look, theme.glyphs.across, pen.end - pen.x - 1);
	draw_repeat(&pen, look, corners[1], 1);
}

void
draw_clear(struct box box)
{
	for (int line = 0; line < box.height; line++) {
		struct pen pen = pen_in(box, line);

		draw_repeat(&pen, A_NORMAL, " ", box.width);
	}
}

void
draw_frame(struct box box, const char *title, const char *corner, bool focused)
{
	attr_t look = focused ? theme.accent & ~A_BOLD : theme.tones[TONE_DIM];
	struct box within = { box.y, box.x + 1, box.height, MAX(box.width - 2, 0) };
	struct pen pen = pen_in(within, 0);

	draw_edge(pen_in(box, 0), look, &theme.glyphs.corners[0]);
	draw_edge(pen_in(box, box.height - 1), look, &theme.glyphs.corners[2]);
	for (int line = 1; line < box.height - 1; line++) {
		struct pen side = pen_in(box, line);

		draw_repeat(&side, look, theme.glyphs.down, 1);
		side.x = side.end - 1;
		draw_repeat(&side, look, theme.glyphs.down, 1);
	}
	if (title && *title)
		draw_printf(&pen, focused ? theme.accent : A_NORMAL, " %s ", title);
	if (corner && *corner) {
		pen = pen_in(within, box.height - 1);
		pen.x = MAX(pen.x, pen.end - draw_width(corner) - 3);
		draw_printf(&pen, theme.tones[TONE_DIM], " %s ", corner);
	}
}

static int
tab_width(const char *title)
{
	return (int)(strlen(title) + strlen("[]"));
}

void
draw_tabs(struct pen pen, const char *const *titles, size_t count, size_t chosen, struct box *boxes)
{
	size_t first = 0;
	int needed = (int)strlen("<>"); /* the signs for tabs that are out of view */

	/* Scroll until the chosen tab and the one after it fit. */
	for (size_t i = 0; chosen < count && i < MIN(chosen + 2, count); i++)
		needed += tab_width(titles[i]);
	for (; first < chosen && needed > pen.end - pen.x; first++)
		needed -= tab_width(titles[first]);
	if (first)
		draw_text(&pen, theme.tones[TONE_DIM], "<");
	for (size_t i = 0; i < count; i++) {
		int width = tab_width(titles[i]);
		bool is_last = i + 1 == count;
		bool fits = is_last ? pen.x + width <= pen.end : pen.x + width < pen.end;

		boxes[i] = (struct box){ pen.y, pen.x, 1, i >= first && fits ? width : 0 };
		if (i < first)
			continue;
		if (fits && i == chosen) {
			draw_printf(&pen, theme.accent, "[%s]", titles[i]);
		} else if (fits) {
			draw_printf(&pen, A_NORMAL, " %s ", titles[i]);
		} else if (pen.x < pen.end) {
			draw_text(&pen, theme.tones[TONE_DIM], ">");
			pen.x = pen.end;
		}
	}
}
