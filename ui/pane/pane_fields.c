#include "ui/pane/pane_fields.h"

#include <string.h>

enum { WIDEST_NAME = 26, WIDEST_VALUE = 44 };
/* A longer tree is a table, whose records repeat their names. */
enum { MOST_NAMES_MEASURED = 1000 };

int
pane_fields_name_width(const struct tree *tree, int room)
{
	int width = 0;

	for (size_t i = 0; i < MIN(tree->items.count, MOST_NAMES_MEASURED); i++)
		if (tree->items.items[i].kind != ITEM_GROUP)
			width = MAX(width, (int)strlen(tree->items.items[i].name));
	return MIN(width, MIN(MAX(WIDEST_NAME, room / 3), room * 2 / 5)) + COLUMN_GAP;
}

static int
half_width(const struct tree *tree, int room)
{
	return MIN((room - pane_fields_name_width(tree, room)) / 2, WIDEST_VALUE);
}

/* Only the word for an equal far end makes way for a long value. */
int
pane_fields_near_width(const struct tree *tree, size_t index, int room)
{
	int most = room - pane_fields_name_width(tree, room) - (int)strlen(FAR_SAME_WORD);
	struct text value = { 0 };

	item_describe(&value, tree, &tree->items.items[index]);

	int width = MIN(draw_width(text_string(&value)) + COLUMN_GAP, most);

	text_free(&value);
	return MAX(width, half_width(tree, room));
}

enum far_place
pane_fields_far_place(const struct section *section, size_t index, int room)
{
	const struct tree *tree = &section->tree, *far = &section->far_tree;

	if (index >= far->items.count)
		return FAR_NOWHERE;

	const struct item *item = &tree->items.items[index];
	int mark = item->mismatch ? 2 : 0, half = half_width(tree, room);
	struct text here = { 0 }, there = { 0 };
	enum far_place place = FAR_BELOW;

	item_describe(&here, tree, item);
	item_describe(&there, far, &far->items.items[index]);

	bool both_fit = mark + draw_width(text_string(&here)) + COLUMN_GAP <= half &&
			mark + draw_width(text_string(&there)) <=
				room - pane_fields_name_width(tree, room) - half;
	bool is_same = item->kind != ITEM_GROUP && item_is_known(tree, item) &&
		       !item_is_hidden(tree, item) &&
		       !strcmp(text_string(&here), text_string(&there));

	if (is_same)
		place = FAR_SAME;
	else if (item->kind == ITEM_GROUP || both_fit)
		place = FAR_BESIDE;
	text_free(&here);
	text_free(&there);
	return place;
}
