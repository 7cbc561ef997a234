#include "print/tree.h"

#include <string.h>

#include "mad/bits.h"
#include "mad/header.h"

void
tree_start(struct tree *tree, const uint8_t *bytes, size_t size)
{
	struct arena old = tree->arena; /* the bytes may lie in it */

	tree->items.count = tree->notes.count = 0;
	tree->arena = tree->spare;
	tree->bytes = arena_copy(&tree->arena, bytes, size);
	tree->size = size;
	tree->known = NULL;
	tree->is_mad = false;
	tree->attribute = 0;
	tree->summary = NULL;
	tree->group = "";
	arena_clear(&old);
	tree->spare = old;
}

void
tree_free(struct tree *tree)
{
	vec_free(&tree->items);
	vec_free(&tree->notes);
	arena_free(&tree->arena);
	arena_free(&tree->spare);
	text_free(&tree->scratch);
	*tree = (struct tree){ 0 };
}

static struct item *
add_item(struct tree *tree, enum item_kind kind, const char *name)
{
	/* vec_push() and a fresh initialiser take a tenth of the time of a long capture. */
	static struct item blank;

	if (tree->items.count == tree->items.capacity)
		tree->items.items = vec_room(tree->items.items, tree->items.count,
					     &tree->items.capacity, sizeof(struct item));

	struct item *item = &tree->items.items[tree->items.count++];

	*item = blank;
	item->kind = kind;
	item->name = name;
	item->group = tree->group;
	return item;
}

struct item *
tree_add_group(struct tree *tree, const char *name, unsigned bit, unsigned bits)
{
	size_t all_bits = tree->size * 8;

	tree->group = name;

	struct item *item = add_item(tree, ITEM_GROUP, name);

	item->bit = (uint32_t)MIN(bit, all_bits);
	item->bits = (uint32_t)MIN(bits, all_bits - item->bit);
	item->tone = TONE_HEADING;
	return item;
}

struct item *
tree_add_text(struct tree *tree, const char *name, const char *text)
{
	struct item *item = add_item(tree, ITEM_REMARK, name);

	item->text = text;
	return item;
}

struct item *
tree_add_remark(struct tree *tree, const char *name, const char *format, ...)
{
	struct item *item = add_item(tree, ITEM_REMARK, name);

	item->text = arena_arguments(&tree->arena, format);
	return item;
}

void
tree_add_note(struct tree *tree, const char *format, ...)
{
	vec_push(&tree->notes, arena_arguments(&tree->arena, format));
}

/* The jump is set in place: to copy one for every field takes a twentieth of a capture's time. */
static void
set_jump(const struct tree *tree, struct item *item)
{
	enum show show = item->field->show;

	/* Every directed SMP holds the permissive LID, which leads nowhere. */
	if (show == SHOW_LID && bits_get(tree->bytes, item->bit, item->bits) != PERMISSIVE_LID) {
		item->jump.kind = JUMP_LID;
		item->jump.id = bits_get(tree->bytes, item->bit, item->bits);
	} else if ((show == SHOW_GUID || show == SHOW_GID) && item->bits >= 64) {
		item->jump.kind = JUMP_GUID;
		item->jump.id = bits_get(tree->bytes, item->bit + item->bits - 64, 64);
	}
}

struct item *
tree_add_field(struct tree *tree, const struct field *field, unsigned base_bit)
{
	size_t bit = (size_t)base_bit + field->bit, all_bits = tree->size * 8;

	/* Part of a key is still a secret, so this comes before the check of the length. */
	if (field->secret && !tree->show_keys && bit < all_bits)
		bits_set(tree->bytes, (unsigned)bit, (unsigned)MIN(field->bits, all_bits - bit), 0);
	if (bit + field->bits > all_bits)
		return NULL;

	struct item *item = add_item(tree, ITEM_FIELD, field->name);

	item->field = field;
	item->help = field->help;
	item->bit = (uint32_t)bit;
	item->bits = field->bits;
	if ((tree->known && !item_is_known(tree, item)) || item_is_hidden(tree, item))
		item->tone = TONE_DIM;
	else if (tree->namer)
		set_jump(tree, item);
	return item;
}

bool
tree_add_layout(struct tree *tree, const struct layout *layout, unsigned base_bit)
{
	bool whole = true;

	for (size_t i = 0; i < layout->count; i++)
		whole &= tree_add_field(tree, &layout->fields[i], base_bit) != NULL;
	return whole;
}

bool
item_is_known(const struct tree *tree, const struct item *item)
{
	if (!tree->known || item->kind != ITEM_FIELD)
		return true;
	for (unsigned done = 0; done < item->bits; done += 64) {
		unsigned width = MIN(item->bits - done, 64);

		if (bits_get(tree->known, item->bit + done, width) != all_ones(width))
			return false;
	}
	return true;
}

bool
item_is_hidden(const struct tree *tree, const struct item *item)
{
	return item->field && item->field->secret && !tree->show_keys;
}

void
item_format(struct text *out, const struct tree *tree, const struct item *item)
{
	if (item_is_hidden(tree, item))
		text_add(out, "hidden (-K shows it)");
	else if (tree->known && !item_is_known(tree, item))
		text_add(out, "unknown");
	else if (item->text)
		text_add(out, item->text);
	else if (item->field)
		field_format(out, item->field, tree->bytes, item->bit);
}

static bool
may_name_place(const struct tree *tree, const struct item *item)
{
	return tree->namer && item->jump.kind != JUMP_NONE && !item->names_itself;
}

const char *
item_place(const struct tree *tree, const struct item *item)
{
	return may_name_place(tree, item) ? tree->namer->name(tree->namer->context, item->jump)
					  : NULL;
}

const char *
item_short_place(const struct tree *tree, const struct item *item)
{
	if (!may_name_place(tree, item))
		return NULL;
	return tree->namer->short_name(tree->namer->context, item->jump);
}

static void
add_place(struct text *out, const struct tree *tree, const struct item *item)
{
	const char *place = item_short_place(tree, item);

	if (!place)
		return;
	text_add(out, "  (");
	text_add(out, place);
	text_add_char(out, ')');
}

void
item_describe(struct text *out, const struct tree *tree, const struct item *item)
{
	/* A plain number, as most are. */
	if (!item_quotes_input(item) && !item->field->secret && !tree->known && item->bits <= 64) {
		field_format_value(out, item->field, bits_get(tree->bytes, item->bit, item->bits));
		return;
	}

	item_format(out, tree, item);
	add_place(out, tree, item);
	if (item->was)
		text_printf(out, "  (was %s)", item->was);
}

void
tree_keep_names(struct tree *tree)
{
	vec_each (item, &tree->items) {
		struct text named = { 0 };

		if (!item_place(tree, item))
			continue;
		item_format(&named, tree, item);
		add_place(&named, tree, item);
		item->text = arena_take(&tree->arena, &named);
		item->names_itself = true;
	}
}
