#include "print/plain_items.h"

#include "print/escape.h"

enum { SLOT_BITS = 10, LONGEST_CACHED = 64, VALUE_AT = ITEM_INDENT + ITEM_NAME_WIDTH + 1 };

/* All that the line of a number depends on. The pointers are to static data. */
struct line_key {
	const char *name, *meaning;
	const struct field *field;
	uint64_t value;
};

struct cached_line {
	struct line_key key;
	size_t length;
	char text[LONGEST_CACHED];
};

struct line_cache {
	struct cached_line slots[1 << SLOT_BITS];
};

struct line_cache *
line_cache_new(void)
{
	return xcalloc(1, sizeof(struct line_cache));
}

/* Whether its line says only what its field and its value do. */
static bool
is_bare_value(const struct item *item)
{
	return item->field && !item->text && !item->was && item->jump.kind == JUMP_NONE &&
	       item->bits <= 64;
}

/* Else a part of the key lies in the arena, where the next tree may put another. */
static bool
has_static_key(const struct item *item)
{
	enum show show = item->field->show;

	return !item->has_own_words && show != SHOW_STRING && show != SHOW_BYTES &&
	       show != SHOW_PATH;
}

static struct cached_line *
slot_for(struct line_cache *cache, struct line_key key)
{
	uint64_t hash = (((uintptr_t)key.name << 32) + key.value) * UINT64_C(0x9e3779b97f4a7c15);

	return &cache->slots[hash >> (64 - SLOT_BITS)];
}

static bool
holds(const struct cached_line *line, struct line_key key)
{
	return line->key.value == key.value && line->key.name == key.name &&
	       line->key.field == key.field && line->key.meaning == key.meaning;
}

/* False, with nothing added, if the line needs an escape or its name is too long. */
static bool
add_line(struct text *out, const struct tree *tree, const struct item *item)
{
	size_t start = out->length, length = strlen(item->name);

	if (item->kind == ITEM_GROUP) {
		text_add_bytes(out, item->name, length);
		text_repeat(out, ' ', HEADING_GAP);
	} else if (length <= ITEM_NAME_WIDTH) {
		char *line = memset(text_extend(out, VALUE_AT), ' ', VALUE_AT);

		memcpy(line + ITEM_INDENT, item->name, length);
	} else {
		return false;
	}
	item_describe(out, tree, item);

	/* A field's name is the program's own. */
	const char *doubted = out->data + start + (item->field ? VALUE_AT : 0);
	const char *end = out->data + out->length;

	if (doubted + count_printable(doubted, end) < end) {
		text_truncate(out, start);
		return false;
	}
	while (end > out->data + start && end[-1] == ' ')
		end--;
	text_truncate(out, (size_t)(end - out->data));
	text_add_char(out, '\n');
	return true;
}

static bool
add_number_line(struct text *out, struct line_cache *cache, const struct tree *tree,
		const struct item *item)
{
	struct line_key key = { item->name, item->meaning, item->field, item_value(tree, item) };
	struct cached_line *line = slot_for(cache, key);
	size_t start = out->length;

	if (holds(line, key)) {
		/* A copy of a fixed size is a few instructions. */
		memcpy(text_extend(out, LONGEST_CACHED), line->text, LONGEST_CACHED);
		text_truncate(out, start + line->length);
		return true;
	}
	if (!add_line(out, tree, item))
		return false;
	if (out->length - start < LONGEST_CACHED && has_static_key(item)) {
		line->key = key;
		line->length = out->length - start;
		memcpy(line->text, out->data + start, line->length);
	}
	return true;
}

size_t
plain_items_add(struct text *out, struct line_cache *cache, const struct tree *tree, size_t first)
{
	size_t at = first, count = tree->items.count;
	/* A mask, or -K, changes what a value says. */
	bool uses_cache = !tree->known && !tree->show_keys;

	for (; at < count; at++) {
		const struct item *item = &tree->items.items[at];
		bool was_added = uses_cache && is_bare_value(item)
					 ? add_number_line(out, cache, tree, item)
					 : add_line(out, tree, item);

		if (!was_added)
			break;
	}
	return at;
}
