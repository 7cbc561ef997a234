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

static bool
is_printable(const char *string, size_t length)
{
	return count_printable(string, string + length) == length;
}

/* False, with nothing added, if it needs an escape or is too long for its column. */
static bool
add_name(struct text *out, const struct item *item)
{
	size_t length = strlen(item->name);

	/* A field's name is the program's own. */
	if (!item->field && !is_printable(item->name, length))
		return false;
	if (item->kind == ITEM_GROUP) {
		text_add_bytes(out, item->name, length);
		text_repeat(out, ' ', HEADING_GAP);
		return true;
	}
	if (length > ITEM_NAME_WIDTH)
		return false;

	char *line = memset(text_extend(out, VALUE_AT), ' ', VALUE_AT);

	memcpy(line + ITEM_INDENT, item->name, length);
	return true;
}

/* False if it needs an escape. */
static bool
add_value(struct text *out, const struct tree *tree, const struct item *item)
{
	size_t start = out->length;

	/* It is much quicker to check a text where it lies than in a copy that was just made. */
	if (item->kind == ITEM_REMARK && item->text && !item->was &&
	    !item_may_name_place(tree, item)) {
		size_t length = strlen(item->text);

		text_add_bytes(out, item->text, length);
		return is_printable(item->text, length);
	}
	item_describe(out, tree, item);
	if (is_bare_value(item) && item->field->show != SHOW_STRING)
		return true;
	return is_printable(out->data + start, out->length - start);
}

/* False, with nothing added, if the line takes more. */
static bool
add_line(struct text *out, const struct tree *tree, const struct item *item)
{
	size_t start = out->length;

	if (!add_name(out, item) || !add_value(out, tree, item)) {
		text_truncate(out, start);
		return false;
	}

	size_t end = out->length;

	while (end > start && out->data[end - 1] == ' ')
		end--;
	text_truncate(out, end);
	text_add_char(out, '\n');
	return true;
}

static struct line_key
key_of(const struct tree *tree, const struct item *item)
{
	return (struct line_key){ item->name, item->meaning, item->field, item_value(tree, item) };
}

/* Adds lines for as long as the cache has them, and returns the first item that it lacks. */
static const struct item *
add_cached_lines(struct text *out, struct line_cache *cache, const struct tree *tree,
		 const struct item *item, const struct item *end)
{
	char *next = text_extend(out, (size_t)(end - item) * LONGEST_CACHED);

	for (; item < end && is_bare_value(item); item++) {
		struct line_key key = key_of(tree, item);
		const struct cached_line *line = slot_for(cache, key);

		if (!holds(line, key))
			break;
		/* A copy of a fixed size is a few instructions. */
		memcpy(next, line->text, LONGEST_CACHED);
		next += line->length;
	}
	text_truncate(out, (size_t)(next - out->data));
	return item;
}

static void
remember(struct line_cache *cache, struct line_key key, const char *text, size_t length)
{
	struct cached_line *line = slot_for(cache, key);

	if (length >= LONGEST_CACHED)
		return;
	line->key = key;
	line->length = length;
	memcpy(line->text, text, length);
}

size_t
plain_items_add(struct text *out, struct line_cache *cache, const struct tree *tree, size_t first)
{
	enum { MOST_AT_ONCE = 256 }; /* room is made for so many, and a tree may have millions */
	const struct item *item = tree->items.items + first;
	const struct item *end = tree->items.items + tree->items.count;
	/* A mask, or -K, changes what a value says. */
	bool uses_cache = !tree->known && !tree->show_keys;

	for (; item < end; item++) {
		if (uses_cache && is_bare_value(item))
			item = add_cached_lines(out, cache, tree, item,
						item + MIN(end - item, MOST_AT_ONCE));

		size_t start = out->length;

		if (item == end || !add_line(out, tree, item))
			break;
		if (uses_cache && is_bare_value(item) && has_static_key(item))
			remember(cache, key_of(tree, item), out->data + start, out->length - start);
	}
	return (size_t)(item - tree->items.items);
}
