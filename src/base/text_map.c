#include "base/text_map.h"

#include <string.h>

struct entry {
	void *value;
	size_t length;
	char key[];
};

static uint64_t
mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

uint64_t
text_map_hash(const void *key, size_t length)
{
	const uint8_t *next = key;
	uint64_t hash = length, word;

	for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
		memcpy(&word, next, sizeof word);
		hash = mix(hash, word);
	}
	for (word = 0; length; length--)
		word = word << 8 | *next++;
	return mix(mix(hash, word), 0);
}

/* A key's ID is its hash or, if another key has taken that, the next free number. */
static struct entry *
find(const struct text_map *map, const char *key, size_t length, uint64_t *id)
{
	for (*id = hash_bytes(0, key, length);; ++*id) {
		struct entry *entry = map_get(&map->by_id, *id);

		if (!entry)
			return NULL;
		if (entry->length == length && (!length || !memcmp(entry->key, key, length)))
			return entry;
	}
}

static struct entry *
find_or_add(struct text_map *map, const char *key, size_t length, uint64_t *id)
{
	struct entry *entry = find(map, key, length, id);

	if (entry)
		return entry;
	entry = arena_alloc(&map->arena, sizeof *entry + length);
	entry->length = length;
	if (length)
		memcpy(entry->key, key, length);
	map_put(&map->by_id, *id, entry);
	return entry;
}

void *
text_map_get(const struct text_map *map, const char *key, size_t length)
{
	uint64_t id;
	const struct entry *entry = find(map, key, length, &id);

	return entry ? entry->value : NULL;
}

void
text_map_put(struct text_map *map, const char *key, size_t length, void *value)
{
	uint64_t id;

	find_or_add(map, key, length, &id)->value = value;
}

uint64_t
text_map_id(struct text_map *map, const char *key, size_t length)
{
	uint64_t id;

	find_or_add(map, key, length, &id);
	return id;
}

void
text_map_free(struct text_map *map)
{
	map_free(&map->by_id);
	arena_free(&map->arena);
}
