#include "ui/pane/sort_menu.h"

#include "ui/pane/pane_query.h"

enum { MENU_WIDTH = 30 };

/* The first entry has no column, and stands for the table's usual order. */
struct entries {
	const struct column *columns[MOST_COLUMNS + 1];
	size_t count, sorted;
};

/* A live table is made again while the menu is open, so its columns are looked up each time. */
static struct entries
entries_of(const struct pane *pane)
{
	const struct block *block = pane_query_table(pane);
	struct entries entries = { .count = 1 };

	for (size_t c = 0; block && c < block->section->table.column_count; c++) {
		const struct column *column = &block->section->table.columns[c];

		if (!column_can_sort(column) || block->left_out & COLUMN_BIT(c))
			continue;
		if ((int)c == pane_query_sort_column(pane, block))
			entries.sorted = entries.count;
		entries.columns[entries.count++] = column;
	}
	return entries;
}

bool
sort_menu_open(struct sort_menu *menu, const struct pane *pane)
{
	struct entries entries = entries_of(pane);

	*menu = (struct sort_menu){ .is_open = entries.count > 1, .cursor = entries.sorted };
	return menu->is_open;
}

static void
choose(struct sort_menu *menu, struct pane *pane, const struct entries *entries)
{
	if (menu->cursor < entries->count)
		pane_query_sort(pane, entries->columns[menu->cursor]);
	menu->is_open = false;
}

void
sort_menu_take(struct sort_menu *menu, struct pane *pane, const struct input_event *event)
{
	struct entries entries = entries_of(pane);
	enum action action = ACTION_NONE;

	if (event->kind == INPUT_KEY) {
		action = keys_action(event->key);
	} else if (event->kind == INPUT_WHEEL) {
		action = event->wheel < 0 ? ACTION_UP : ACTION_DOWN;
	} else if (event->kind == INPUT_CLICK && box_holds(menu->box, event->y, event->x)) {
		menu->cursor = menu->top + (size_t)(event->y - menu->box.y);
		action = ACTION_FOLLOW;
	}

	if (action == ACTION_FOLLOW)
		choose(menu, pane, &entries);
	else if (action == ACTION_SORT)
		menu->cursor = (menu->cursor + 1) % entries.count;
	else if (!scroll_move(action, entries.count, menu->box.height, &menu->cursor))
		menu->is_open = false;
}

/* Both ends of a cable have a "Port", so the key tells such entries apart. */
static bool
shares_title(const struct entries *entries, const struct column *column)
{
	for (size_t entry = 0; entry < entries->count; entry++) {
		const struct column *other = entries->columns[entry];

		if (other && other != column && !strcmp(other->title, column->title))
			return true;
	}
	return false;
}

static void
draw_entry(struct pen pen, attr_t look, const struct entries *entries, size_t entry)
{
	const struct column *column = entries->columns[entry];

	draw_text(&pen, look, entry == entries->sorted ? "*" : " ");
	draw_text(&pen, look, column ? column->title : "The usual order");
	if (column && column->key && shares_title(entries, column))
		draw_printf(&pen, look, " (%s)", column->key);
	if (column && entry == entries->sorted)
		draw_text(&pen, look, ", the other way");
	draw_repeat(&pen, look, " ", pen.end - pen.x);
}

void
sort_menu_draw(struct sort_menu *menu, const struct pane *pane, struct box room)
{
	struct entries entries = entries_of(pane);
	int width = MIN(MENU_WIDTH, room.width);
	struct box frame = { room.y, room.x + room.width - width,
			     MIN((int)entries.count + 2, room.height), width };

	menu->box = box_inside_frame(frame);
	menu->cursor = MIN(menu->cursor, entries.count - 1);
	menu->top = scroll_to_show(menu->top, menu->cursor, entries.count, menu->box.height, 0);
	draw_clear(frame);
	draw_frame(frame, "Sort by", "Enter sorts", true);
	for (int line = 0; line < menu->box.height; line++) {
		size_t entry = menu->top + (size_t)line;

		draw_entry(pen_in(menu->box, line),
			   entry == menu->cursor ? theme.selected : A_NORMAL, &entries, entry);
	}
}
