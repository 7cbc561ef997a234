#include "ui/pane/pane_fields.h"

#include <string.h>

enum { WIDEST_NAME = 26, WIDEST_VALUE = 44 };

int
pane_fields_name_width(const struct tree *tree, int room)
{
	int width = 0;

	vec_each (item, &tree->items)
		if (item->kind != ITEM_GROUP)
			width = MAX(width, (int)strlen(item->name));
	return MIN(width, MIN(MAX(WIDEST_NAME, room / 3), room * 2 / 5)) + COLUMN_GAP;
}

int
pane_fields_value_width(const struct tree *tree, int room)
{
	return MIN((room - pane_fields_name_width(tree, room)) / 2, WIDEST_VALUE);
}

enum far_place
pane_fields_far_place(const struct section *section, size_t index, int room)
{
	const struct tree *tree = &section->tree, *far = &section->far_tree;

	if (index >= far->items.count)
		return FAR_NOWHERE;

	const struct item *item = &tree->items.items[index];
	int mark = item->mismatch ? 2 : 0, half = pane_fields_value_width(tree, room);
	struct text here = { 0 }, there = { 0 };
	enum far_place place = FAR_BELOW;

	item_describe(&here, tree, item);
	item_describe(&there, far, &far->items.items[index]);
	if (item->kind == ITEM_GROUP || (mark + draw_width(text_string(&here)) < half &&
					 mark + draw_width(text_string(&there)) <=
						 room - pane_fields_name_width(tree, room) - half))
		place = FAR_BESIDE;
	else if (!there.length || !strcmp(text_string(&here), there.data))
		place = FAR_NOWHERE;
	text_free(&here);
	text_free(&there);
	return place;
}
