#include "ui/pane/pane_bytes.h"

#include "mad/bits.h"
#include "ui/pane/pane_cursor.h"
#include "ui/pane/pane_fold_keys.h"
#include "ui/pane/pane_lines.h"

enum {
	OFFSET_WIDTH = 6, /* "0x100" and a space */
	BYTE_WIDTH = 3,	  /* two digits and a space */
	SHORT_LINE = 8,	  /* bytes */
	LONG_LINE = 16,
	ROOM_FOR_BESIDE = 76,
	ROOM_FOR_WIDE = 130,
	MOST_LINES_BELOW = 4,
	NEARBY_ROWS = 64
};

struct source {
	const uint8_t *bytes, *known;
	size_t size;
	size_t bit, bits;
};

static struct source
source_of(struct pane *pane, size_t number)
{
	struct line line = pane_lines_at(pane, number);

	if (line.block && line.block->kind == BLOCK_ROWS) {
		pane_lines_id(pane, line);
		return (struct source){ pane->row.bytes, NULL, pane->row.bytes ? pane->row.size : 0,
					pane->row.bit, pane->row.bits };
	}
	if (!line.block || !line.block->section || line.block->section->kind != SECTION_TREE)
		return (struct source){ 0 };

	const struct tree *tree = &line.block->section->tree;
	const struct item *item =
		line.block->kind == BLOCK_ITEMS ? &tree->items.items[line.index] : NULL;

	return (struct source){ tree->bytes, tree->known, tree->size, item ? item->bit : 0,
				item ? item->bits : 0 };
}

static bool
covers(struct source source, size_t byte)
{
	return source.bits && byte * 8 + 8 > source.bit && byte * 8 < source.bit + source.bits;
}

static int
width_for(int bytes_a_line)
{
	return OFFSET_WIDTH + BYTE_WIDTH * bytes_a_line;
}

struct box
pane_bytes_place(struct pane *pane, struct box *box)
{
	if (!pane->shows_bytes)
		return (struct box){ 0 };
	if (box->width < ROOM_FOR_BESIDE) {
		pane->bytes_a_line =
			box->width >= width_for(LONG_LINE) - 1 ? LONG_LINE : SHORT_LINE;

		struct box below = box_take_bottom(box, MIN(MOST_LINES_BELOW + 1, box->height / 2));
		struct pen rule = pen_in(below, 0);

		draw_repeat(&rule, theme.tones[TONE_DIM], theme.glyphs.across, below.width);
		return (struct box){ below.y + 1, below.x, MAX(below.height - 1, 0), below.width };
	}
	pane->bytes_a_line = box->width >= ROOM_FOR_WIDE ? LONG_LINE : SHORT_LINE;

	int width = width_for(pane->bytes_a_line);

	if (pane->bytes_a_line == LONG_LINE)
		width += 1 + LONG_LINE; /* the same bytes as text */

	box->width -= width + 1;
	for (int line = 0; line < box->height; line++) {
		struct pen rule = { box->y + line, box->x + box->width, box->x + box->width + 1 };

		draw_repeat(&rule, theme.tones[TONE_DIM], theme.glyphs.down, 1);
	}
	return (struct box){ box->y, box->x + box->width + 1, box->height, width };
}

static attr_t
look_of_byte(const struct pane *pane, struct source source, size_t byte)
{
	if (pane->bytes_have_focus && byte == pane->byte)
		return theme.selected | A_BOLD;
	if (covers(source, byte))
		return pane->bytes_have_focus ? theme.selected_elsewhere : theme.selected;
	return theme.tones[source.bytes[byte] ? TONE_PLAIN : TONE_DIM];
}

static void
draw_bytes_line(const struct pane *pane, struct source source, size_t first, struct pen pen)
{
	size_t end = MIN(first + (size_t)pane->bytes_a_line, source.size);
	int text_x = pen.x + width_for(pane->bytes_a_line);

	draw_printf(&pen, theme.tones[TONE_DIM], first > UINT8_MAX ? "0x%zx" : " 0x%02zx", first);
	for (size_t byte = first; byte < end; byte++) {
		pen_take(&pen, 1);
		if (source.known && !source.known[byte])
			draw_text(&pen, theme.tones[TONE_DIM], "??");
		else
			draw_printf(&pen, look_of_byte(pane, source, byte), "%02x",
				    source.bytes[byte]);
	}
	pen.x = text_x;
	for (size_t byte = first; byte < end && pen.end - text_x >= pane->bytes_a_line; byte++)
		draw_printf(&pen, look_of_byte(pane, source, byte), "%c",
			    source.bytes[byte] >= ' ' && source.bytes[byte] < 0x7f
				    ? source.bytes[byte]
				    : '.');
}

void
pane_bytes_draw(struct pane *pane, struct box box)
{
	struct source source = source_of(pane, pane->cursor);
	size_t across = (size_t)pane->bytes_a_line, lines = (source.size + across - 1) / across;

	pane->bytes_box = box;
	if (!source.size) {
		draw_paragraph(box, theme.tones[TONE_DIM], "This line has no bytes of its own.");
		return;
	}
	if (!pane->bytes_have_focus && source.bits)
		pane->byte = source.bit / 8;
	pane->byte = MIN(pane->byte, source.size - 1);

	size_t top = scroll_to_show(pane->first_byte / across, pane->byte / across, lines,
				    box.height, 0);

	pane->first_byte = top * across;
	for (int line = 0; line < box.height && top + (size_t)line < lines; line++)
		draw_bytes_line(pane, source, (top + (size_t)line) * across, pen_in(box, line));
	if (pane->bytes_have_focus && !covers(source, pane->byte)) {
		text_clear(&pane->help);
		text_printf(&pane->help, "Byte 0x%02zx belongs to no field that is listed.",
			    pane->byte);
	} else if (source.bits && pane->help.length) {
		text_printf(&pane->help, "  (byte 0x%02zx", source.bit / 8);
		if (source.bit % 8)
			text_printf(&pane->help, ", bit %zu", source.bit % 8);
		text_printf(&pane->help, ", %zu bit%s)", source.bits, plural(source.bits));
	}
}

/* Selects the narrowest field of the same bytes that covers the byte under the cursor. */
static void
select_field(struct pane *pane)
{
	pane_fold_keys_reveal(pane, pane->byte);

	const struct block *block = pane_lines_at(pane, pane->cursor).block;
	const uint8_t *bytes = source_of(pane, pane->cursor).bytes;
	size_t reach = block->kind == BLOCK_ROWS ? NEARBY_ROWS : pane->line_count;
	size_t best = pane->cursor, narrowest = SIZE_MAX;

	for (size_t number = pane->cursor - MIN(pane->cursor, reach);
	     number < MIN(pane->cursor + reach, pane->line_count); number++) {
		struct source source = source_of(pane, number);

		if (source.bytes == bytes && covers(source, pane->byte) &&
		    MAX(source.bits, 8) < narrowest) {
			best = number;
			narrowest = MAX(source.bits, 8);
		}
	}
	pane_cursor_select(pane, best);
}

bool
pane_bytes_exist(struct pane *pane)
{
	return source_of(pane, pane->cursor).size;
}

bool
pane_bytes_are_shown(struct pane *pane)
{
	return pane->shows_bytes && pane_bytes_exist(pane);
}

bool
pane_bytes_move(struct pane *pane, enum action action)
{
	size_t size = source_of(pane, pane->cursor).size,
	       across = (size_t)MAX(pane->bytes_a_line, 1);
	size_t line = pane->byte / across;

	if (!size) {
		pane->bytes_have_focus = false;
		return false;
	}
	if (scroll_move(action, (size + across - 1) / across, pane->bytes_box.height, &line))
		pane->byte = MIN(line * across + pane->byte % across, size - 1);
	else if (!scroll_move_sideways(action, size, &pane->byte))
		return false;
	select_field(pane);
	return true;
}

void
pane_bytes_click(struct pane *pane, int y, int x)
{
	int across = x - pane->bytes_box.x, text_at = width_for(pane->bytes_a_line);
	int column =
		across >= text_at ? across - text_at : MAX(across - OFFSET_WIDTH, 0) / BYTE_WIDTH;
	size_t byte =
		pane->first_byte + (size_t)((y - pane->bytes_box.y) * pane->bytes_a_line + column);

	if (column < pane->bytes_a_line && byte < source_of(pane, pane->cursor).size) {
		pane->byte = byte;
		select_field(pane);
	}
}
