#include "ui/pane/pane_draw.h"

#include <ctype.h>
#include <string.h>

#include "print/render.h"
#include "ui/pane/pane_bytes.h"
#include "ui/pane/pane_columns.h"
#include "ui/pane/pane_cursor.h"
#include "ui/pane/pane_fields.h"
#include "ui/pane/pane_folds.h"
#include "ui/pane/pane_lines.h"
#include "ui/pane/pane_marks.h"
#include "ui/pane/pane_query.h"
#include "ui/screen/name.h"

/* How one line is drawn. A selected line has one look throughout. */
struct line_style {
	struct pen pen;
	attr_t selection; /* 0 if it is not selected */
	bool changed;
};

static attr_t
look_of(const struct line_style *style, enum tone tone)
{
	if (style->selection == theme.selected)
		return theme.selected | (tone == TONE_ERROR || tone == TONE_HEADING ? A_BOLD : 0);
	return (style->changed ? theme.changed : theme.tones[tone]) | style->selection;
}

/* The selection and the mark of a change keep their own colours. */
static attr_t
with_heat(const struct line_style *style, attr_t look, int level)
{
	if (style->selection == theme.selected || style->changed)
		return look;
	return (look & ~A_COLOR) | theme.heat[level];
}

/* It keeps its newest end. */
static void
draw_load_spark(struct pen pen, const struct line_style *style, attr_t look, const char *digits)
{
	digits += MAX((int)strlen(digits) - (pen.end - pen.x), 0);
	for (; *digits; digits++)
		draw_repeat(&pen, with_heat(style, look, load_spark_heat(*digits)),
			    spark_glyph(*digits - '0', theme.charset), 1);
}

static bool
draw_cell(struct pen pen, attr_t look, const struct column *column, const char *escaped)
{
	if (column->flags & COLUMN_RIGHT)
		pen.x = MAX(pen.x, pen.end - escaped_width(escaped));
	return draw_escaped(&pen, look, escaped);
}

/* The mark goes in the gap before the title, so that sorting moves no column. */
static void
mark_sorted_title(struct pen title, const struct column *column)
{
	if (column->flags & COLUMN_RIGHT)
		title.x = MAX(title.x, title.end - escaped_width(column->title));

	struct pen gap = { title.y, title.x - 1, title.x };

	draw_text(&gap, theme.accent, "*");
}

static void
draw_titles(struct pane *pane, const struct block *block, struct pen pen)
{
	const struct table *table = &block->section->table;
	const struct widths *widths = &pane->widths.items[block->number];
	struct pen blank = pen;

	draw_repeat(&blank, A_NORMAL, " ", pen.end - pen.x);
	pen_take(&pen, MARGIN);
	for (size_t c = 0; c < widths->count; c++) {
		if (!widths->fitted[c])
			continue;

		struct pen title = pen_take(&pen, widths->fitted[c]);

		draw_cell(title, theme.tones[TONE_HEADING], &table->columns[c],
			  table->columns[c].title);
		if ((int)c == pane_query_sort_column(pane, block))
			mark_sorted_title(title, &table->columns[c]);
		pen_take(&pen, pane_columns_gap(widths, c));
	}
}

static void
add_help(struct pane *pane, const char *words)
{
	if (!words || !*words || strstr(text_string(&pane->help), words))
		return;
	if (pane->help.length)
		text_add(&pane->help, pane->help.data[pane->help.length - 1] == '.' ? " " : ". ");
	text_add(&pane->help, words);
}

static enum tone
rate_trouble(const struct pane *pane, struct jump end)
{
	return pane->rate_trouble ? pane->rate_trouble(pane->context, end) : TONE_PLAIN;
}

/* Returns false if it had to be cut. */
static bool
draw_row_cell(struct pane *pane, const struct line_style *style, struct pen pen,
	      const struct column *column, size_t c)
{
	const struct row *row = &pane->row;
	const struct cell *cell = &row->cells[c];
	enum tone fault = cell->is_rate
				  ? rate_trouble(pane, row->subject.kind ? row->subject : row->jump)
				  : TONE_PLAIN;
	attr_t look = look_of(style, cell->tone ? cell->tone : row->tone);
	struct text escaped = { 0 };

	if (fault) {
		struct pen gap = { pen.y, pen.x - 1, pen.x };

		look = look_of(style, fault);
		draw_text(&gap, look, "!");
	}
	if (cell->heat && cell->type == CELL_SPARK) {
		draw_load_spark(pen, style, look, cell_shown(row, c));
		return true;
	}
	if (cell->heat)
		look = with_heat(style, look, cell->heat - 1);
	if (cell->is_name)
		return name_draw(&pen, look, cell_shown(row, c), pane->names.items,
				 pane->names.count);

	int excess = render_cell(&escaped, row, c, theme.charset) - (pen.end - pen.x);
	const char *shown = text_string(&escaped);

	if (excess > 0 && column->flags & COLUMN_GLOSSED && pane_columns_has_gloss(row, c))
		shown = cell_value(row, c);
	/* A chart keeps its newest end. */
	if (cell->type == CELL_SPARK && excess > 0)
		shown += escaped_prefix(shown, excess);

	bool is_whole = draw_cell(pen, look, column, shown);

	text_free(&escaped);
	return is_whole;
}

static void
draw_row(struct pane *pane, struct line line, struct line_style *style)
{
	const struct table *table = &line.block->section->table;
	const struct widths *widths = &pane->widths.items[line.block->number];
	const struct row *row = &pane->row;

	for (size_t c = 0; c < widths->count; c++) {
		if (!widths->fitted[c])
			continue;
		if (!draw_row_cell(pane, style, pen_take(&style->pen, widths->fitted[c]),
				   &table->columns[c], c) &&
		    style->selection && !strstr(text_string(&row->help), cell_shown(row, c)))
			add_help(pane, cell_shown(row, c));
		pen_take(&style->pen, pane_columns_gap(widths, c));
	}
	if (style->selection) {
		add_help(pane, text_string(&row->help));
		add_help(pane, text_string(&row->detail));
	}
	if (row->subject.kind)
		vec_push(&pane->subjects, row->subject);
}

static void
draw_fact(struct pane *pane, struct line line, struct line_style *style)
{
	const struct table *table = &line.block->section->table;
	int width = 0;

	vec_each (c, &line.block->kept)
		width = MAX(width, (int)strlen(table->columns[*c].title));

	struct pen name = pen_take(&style->pen, width + COLUMN_GAP);

	draw_text(&name, look_of(style, TONE_PLAIN), table->columns[line.index].title);
	if (!draw_text(&style->pen, look_of(style, pane->row.cells[line.index].tone),
		       cell_shown(&pane->row, line.index)) &&
	    style->selection)
		add_help(pane, cell_shown(&pane->row, line.index));
}

static void
draw_value(struct pane *pane, struct pen pen, const struct line_style *style,
	   const struct tree *tree, size_t index)
{
	const struct item *item = &tree->items.items[index];
	enum tone fault = item->is_rate ? rate_trouble(pane, item->jump) : TONE_PLAIN;
	struct pen gap = { pen.y, pen.x - 1, pen.x };
	struct text value = { 0 };

	if (item->mismatch)
		fault = TONE_ERROR;
	else if (fault)
		draw_text(&gap, look_of(style, fault), "!");
	if (item->mismatch)
		text_add(&value, "! ");
	item_describe(&value, tree, item);
	if (!draw_text(&pen, look_of(style, fault ? fault : item->tone), text_string(&value)) &&
	    style->selection && !strstr(text_string(&pane->help), value.data))
		text_printf(&pane->help, "%s%s.", pane->help.length ? "  " : "", value.data);
	text_free(&value);
}

static enum tone
trouble_of_row(const struct pane *pane)
{
	struct jump subject = pane->row.subject;
	enum tone trouble = TONE_PLAIN;

	for (unsigned i = 0; pane->trouble && !trouble && i <= pane->row.later_ports;
	     i++, subject.port++)
		trouble = pane->trouble(pane->context, subject);
	return trouble;
}

/* LinkSpeedExtSupported2 must not be cut to what LinkSpeedExtSupported is cut to. */
static void
draw_field_name(struct pen *pen, attr_t look, const char *name)
{
	if (*name && isdigit((unsigned char)name[strlen(name) - 1]))
		draw_both_ends(pen, look, name);
	else
		draw_text(pen, look, name);
}

static void
draw_item(struct pane *pane, struct line line, struct line_style *style)
{
	const struct tree *tree = &line.block->section->tree, *far = &line.block->section->far_tree;
	const struct item *item = &tree->items.items[line.index];
	int room = style->pen.end - style->pen.x;
	bool is_group = item->kind == ITEM_GROUP;
	enum far_place place = pane_fields_far_place(line.block->section, line.index, room);
	bool has_far = place == FAR_BESIDE || place == FAR_SAME;
	struct text heading = { 0 };

	if (is_group)
		pane_folds_name(pane, line, &heading);

	struct pen name =
		pen_take(&style->pen, is_group && !has_far ? draw_width(heading.data) + COLUMN_GAP
							   : pane_fields_name_width(tree, room));
	struct pen here = style->pen;

	if (has_far)
		here = pen_take(&style->pen, pane_fields_near_width(tree, line.index, room));
	if (style->selection && !is_group)
		text_printf(&pane->help, "%s: %s%s", item->name,
			    item->mismatch ? "The two ends disagree. " : "",
			    item->help ? item->help : "");
	/* A gap stays after each column, and fields are indented under their group. */
	if (name.end > name.x)
		name.end--;
	if (has_far && here.end > here.x)
		here.end--;
	if (!is_group)
		pen_take(&name, 1);
	if (is_group)
		draw_text(&name, look_of(style, TONE_HEADING), heading.data);
	else
		draw_field_name(&name,
				look_of(style, item->tone == TONE_DIM ? TONE_DIM : TONE_PLAIN),
				item->name);
	text_free(&heading);
	if (is_group && has_far) {
		draw_text(&here, look_of(style, TONE_HEADING), "this end");
		draw_text(&style->pen, look_of(style, TONE_HEADING), "far end");
		return;
	}
	draw_value(pane, here, style, tree, line.index);
	if (place == FAR_SAME)
		draw_text(&style->pen, look_of(style, TONE_DIM), FAR_SAME_WORD);
	else if (place == FAR_BESIDE)
		draw_value(pane, style->pen, style, far, line.index);
}

static const char *
margin_mark(const struct line_style *style, enum tone trouble)
{
	if (style->changed)
		return "*";
	return trouble ? fault_mark(trouble) : " ";
}

static void
draw_line(struct pane *pane, size_t number, struct pen pen, bool focused)
{
	struct line line = pane_lines_at(pane, number);
	struct line_style style = { .pen = pen };

	if (line.block->kind == BLOCK_TITLES) {
		draw_titles(pane, line.block, pen);
		return;
	}
	style.changed = line.block->kind != BLOCK_TEXT &&
			pane_marks_has(pane, line.block, pane_lines_id(pane, line));
	if (number == pane->cursor && focused &&
	    (line.block->kind != BLOCK_TEXT || pane->pin == PIN_NONE))
		style.selection =
			pane->bytes_have_focus ? theme.selected_elsewhere : theme.selected;
	if (style.selection == theme.selected)
		draw_repeat(&pen, style.selection, " ", pen.end - pen.x);
	enum tone trouble = line.block->kind == BLOCK_ROWS ? trouble_of_row(pane) : TONE_PLAIN;

	draw_repeat(&style.pen, look_of(&style, trouble) & ~A_UNDERLINE,
		    margin_mark(&style, trouble), MARGIN);
	if (line.block->kind == BLOCK_TEXT)
		draw_escaped(&style.pen, look_of(&style, line.block->tone), line.block->text);
	else if (line.block->kind == BLOCK_ROWS)
		draw_row(pane, line, &style);
	else if (line.block->kind == BLOCK_FACTS)
		draw_fact(pane, line, &style);
	else
		draw_item(pane, line, &style);
}

void
pane_draw(struct pane *pane, struct box box, bool focused)
{
	struct box bytes_box = pane_bytes_place(pane, &box);
	int room = MAX(box.width - MARGIN, 1);

	pane->box = box;
	pane->subjects.count = pane->names.count = 0;
	arena_free(&pane->name_texts);
	text_clear(&pane->help);
	if (pane->laid_out_for != room) {
		pane_lines_lay_out(pane, room);
		pane_cursor_settle(pane);
	}
	pane->top = scroll_to_show(pane->top, pane->cursor, pane->line_count, box.height, 1);

	size_t end = MIN(pane->top + (size_t)box.height, pane->line_count);
	const struct block *first = pane_lines_at(pane, pane->top).block;

	vec_each (block, &pane->blocks)
		if (block->kind == BLOCK_ROWS && block->first <= end &&
		    block->first + block->count > pane->top)
			pane_columns_fit(pane, block, end, room);
	for (size_t number = pane->top; number < end; number++)
		draw_line(pane, number, pen_in(box, (int)(number - pane->top)), focused);
	/* A table's titles stay in view, over its first line. */
	if (first && first->kind == BLOCK_ROWS && first > pane->blocks.items &&
	    first[-1].kind == BLOCK_TITLES && pane->cursor != pane->top)
		draw_titles(pane, first, pen_in(box, 0));
	if (pane->shows_bytes)
		pane_bytes_draw(pane, bytes_box);
}
