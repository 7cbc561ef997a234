#include "ui/pane/pane_folds.h"

/* The values in pane->folds, which knows a group by its name, so that a fold outlasts its MAD. */
static char folded, opened;

static uint64_t
key_of(const struct item *group)
{
	return hash_string(group->is_header ? "" : group->name);
}

static bool
has_payload(const struct tree *tree)
{
	vec_each (item, &tree->items)
		if (item->kind == ITEM_GROUP && !item->is_header)
			return true;
	return false;
}

bool
pane_folds_has(const struct pane *pane, const struct tree *tree, const struct item *group)
{
	const char *choice = map_get(&pane->folds, key_of(group));

	if (choice)
		return choice == &folded;
	return group->is_header && has_payload(tree);
}

/* A search looks at every field. */
bool
pane_folds_suit(const struct pane *pane, const struct block *block)
{
	return block && block->kind == BLOCK_ITEMS && block->section->tree.is_mad &&
	       !pane->query.words;
}

void
pane_folds_apply(const struct pane *pane, struct block *block)
{
	const struct tree *tree = &block->section->tree;
	bool hides = false;

	if (!pane_folds_suit(pane, block))
		return;
	block->filtered = true;
	for (uint32_t index = 0; index < tree->items.count; index++) {
		const struct item *item = &tree->items.items[index];
		bool starts_fold = item->kind == ITEM_GROUP && !(hides && item->is_header);

		if (starts_fold)
			hides = pane_folds_has(pane, tree, item);
		if (starts_fold || !hides)
			vec_push(&block->kept, index);
	}
}

void
pane_folds_name(const struct pane *pane, struct line line, struct text *out)
{
	const struct tree *tree = &line.block->section->tree;
	const struct item *group = &tree->items.items[line.index];

	if (!pane_folds_suit(pane, line.block))
		text_add(out, group->name);
	else if (pane_folds_has(pane, tree, group))
		text_printf(out, "%s %s", theme.glyphs.closed,
			    group->is_header ? "Headers" : group->name);
	else
		text_printf(out, "%s %s", theme.glyphs.open, group->name);
}

void
pane_folds_set(struct pane *pane, const struct item *group, bool folds)
{
	map_put(&pane->folds, key_of(group), folds ? &folded : &opened);
}
