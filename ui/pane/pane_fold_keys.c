#include "ui/pane/pane_fold_keys.h"

#include "ui/pane/pane_cursor.h"
#include "ui/pane/pane_folds.h"
#include "ui/pane/pane_lines.h"

/* The cursor goes to the heading, since its own line may vanish. */
static void
set_folded(struct pane *pane, struct line line, const struct item *group, bool folds)
{
	const struct item *items = line.block->section->tree.items.items;

	pane_folds_set(pane, group, folds);
	pane_cursor_select(pane, pane->cursor);
	pane->held_id = group->is_header && folds ? 0 : (uint64_t)(group - items);
	pane_lines_lay_out(pane, pane->laid_out_for);
	pane_cursor_settle(pane);
}

bool
pane_fold_keys_act(struct pane *pane, enum action action)
{
	struct line line = pane_lines_at(pane, pane->cursor);

	if (!pane_folds_suit(pane, line.block))
		return false;

	const struct tree *tree = &line.block->section->tree;
	const struct item *item = &tree->items.items[line.index], *group = item;

	while (group->kind != ITEM_GROUP && group > tree->items.items)
		group--;
	if (action == ACTION_FOLLOW && item == group)
		set_folded(pane, line, group, !pane_folds_has(pane, tree, group));
	else if (action == ACTION_LEFT || (action == ACTION_RIGHT && item == group))
		set_folded(pane, line, group, action == ACTION_LEFT);
	else
		return action == ACTION_RIGHT;
	return true;
}

void
pane_fold_keys_reveal(struct pane *pane, size_t byte)
{
	struct line line = pane_lines_at(pane, pane->cursor);

	if (!pane_folds_suit(pane, line.block))
		return;

	const struct tree *tree = &line.block->section->tree;

	vec_each (item, &tree->items) {
		if (item->kind == ITEM_GROUP && byte * 8 >= item->bit &&
		    byte * 8 < item->bit + item->bits && pane_folds_has(pane, tree, item)) {
			set_folded(pane, line, item, false);
			return;
		}
	}
}
