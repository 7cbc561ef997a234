#include "print/tree.h"

#include <string.h>

#include "mad/header.h"

void
tree_start(struct tree *tree, const uint8_t *bytes, size_t size)
{
	struct arena old = tree->arena; /* the bytes may lie in it */

	tree->items.count = tree->notes.count = 0;
	tree->arena = tree->spare;
	tree->bytes = arena_room(&tree->arena, size + sizeof(uint64_t));
	if (size)
		memcpy(tree->bytes, bytes, size);
	memset(tree->bytes + size, 0, sizeof(uint64_t));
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

/* vec_push() for each item would take a tenth of the time of a long capture. */
static inline struct item *
make_room(struct tree *tree, size_t count)
{
	size_t first = tree->items.count;

	tree->items.count += count;
	if (tree->items.count >= tree->items.capacity)
		tree->items.items = vec_room(tree->items.items, tree->items.count,
					     &tree->items.capacity, sizeof(struct item));
	return &tree->items.items[first];
}

static struct item *
add_item(struct tree *tree, enum item_kind kind, const char *name)
{
	static struct item blank; /* a copy of it is quicker than an initialiser */
	struct item *item = make_room(tree, 1);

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

static void
set_jump(const struct tree *tree, struct item *item)
{
	/* Every directed SMP holds the permissive LID, which leads nowhere. */
	if (item->field->show == SHOW_LID && item_value(tree, item) != PERMISSIVE_LID) {
		item->jump.kind = JUMP_LID;
		item->jump.id = item_value(tree, item);
	} else if (item->field->show != SHOW_LID && item->bits >= 64) {
		item->jump.kind = JUMP_GUID;
		item->jump.id = bits_get(tree->bytes, item->bit + item->bits - 64, 64);
	}
}

static bool
is_address(const struct field *field)
{
	return field->show == SHOW_LID || field->show == SHOW_GUID || field->show == SHOW_GID;
}

/* Part of a key is still a secret, so the field need not be whole. */
static void
blank_if_hidden(struct tree *tree, const struct field *field, size_t bit)
{
	size_t all_bits = tree->size * 8;

	if (field->secret && !tree->show_keys && bit < all_bits)
		bits_set(tree->bytes, (unsigned)bit, (unsigned)MIN(field->bits, all_bits - bit), 0);
}

/* What only a few fields need. */
static void
finish_field(struct tree *tree, struct item *item)
{
	blank_if_hidden(tree, item->field, item->bit);
	if (item_is_hidden(tree, item) || !item_is_known(tree, item))
		item->tone = TONE_DIM;
	else if (is_address(item->field) && tree->namer)
		set_jump(tree, item);
}

struct item *
tree_add_entries(struct tree *tree, const struct layout *entry, unsigned base_bit, unsigned step,
		 size_t count)
{
	struct item *first = make_room(tree, count * entry->count), *item = first;
	const struct field *fields = entry->fields, *end = fields + entry->count;
	const char *group = tree->group;
	bool has_mask = tree->known;

	memset(first, 0, count * entry->count * sizeof *first);
	for (; count; count--, base_bit += step) {
		for (const struct field *field = fields; field < end; field++, item++) {
			item->kind = ITEM_FIELD;
			item->name = field->name;
			item->group = group;
			item->field = field;
			item->help = field->help;
			item->bit = base_bit + field->bit;
			item->bits = field->bits;
			if (has_mask || field->secret || is_address(field))
				finish_field(tree, item);
		}
	}
	return first;
}

struct item *
tree_add_field(struct tree *tree, const struct field *field, unsigned base_bit)
{
	size_t bit = (size_t)base_bit + field->bit;

	if (bit + field->bits <= tree->size * 8)
		return tree_add_entries(tree, &(struct layout){ field, 1 }, base_bit, 0, 1);
	blank_if_hidden(tree, field, bit);
	return NULL;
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

static void
format_field(struct text *out, const struct tree *tree, const struct item *item)
{
	field_format(out, item->field, tree->bytes, item->bit);
	if (!item->meaning)
		return;
	text_add(out, " (");
	text_add(out, item->meaning);
	text_add_char(out, ')');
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
		format_field(out, tree, item);
}

const char *
item_place(const struct tree *tree, const struct item *item)
{
	return item_may_name_place(tree, item) ? tree->namer->name(tree->namer->context, item->jump)
					       : NULL;
}

const char *
item_short_place(const struct tree *tree, const struct item *item)
{
	if (!item_may_name_place(tree, item))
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
	item_format(out, tree, item);
	if (item_may_name_place(tree, item))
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
