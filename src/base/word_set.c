#include "base/word_set.h"

#include <strings.h>

static uint64_t
length_bit(size_t length)
{
	return UINT64_C(1) << length % 64;
}

/* Words with equal hashes take the keys that follow. If it is absent, `key` is the first free one.
 */
static struct word *
look_up(const struct word_set *set, const char *text, size_t length, uint64_t *key)
{
	for (*key = hash_name(text, length);; ++*key) {
		struct word *word = map_get(&set->by_hash, *key);

		if (!word || (!strncasecmp(word->text, text, length) && !word->text[length]))
			return word;
	}
}

struct word *
word_set_add(struct word_set *set, const char *text, size_t length)
{
	uint64_t key;
	struct word *word = look_up(set, text, length, &key);

	if (word)
		return word;
	word = arena_alloc(&set->arena, sizeof *word + length + 1);
	memcpy(word->text, text, length);
	map_put(&set->by_hash, key, word);
	vec_push(&set->words, word);
	set->lengths |= length_bit(length);
	return word;
}

struct word *
word_set_find(const struct word_set *set, const char *text, size_t length)
{
	uint64_t key;

	return set->lengths & length_bit(length) ? look_up(set, text, length, &key) : NULL;
}

void
word_set_free(struct word_set *set)
{
	vec_free(&set->words);
	map_free(&set->by_hash);
	arena_free(&set->arena);
	set->lengths = 0;
}
