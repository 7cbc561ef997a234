#include "base/map.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

#define FNV_BASIS UINT64_C(0xcbf29ce484222325) /* FNV-1a */
#define FNV_PRIME UINT64_C(0x100000001b3)

enum { FIRST_CAPACITY = 16 }; /* a power of two, as every later one is */
#define MOST_LOAD_THIRDS 2    /* it grows when this many thirds of its slots are taken */

struct map_slot {
	uint64_t key;
	void *value;
};

static struct map_slot *
find_slot(const struct map *map, uint64_t key)
{
	/* GUIDs differ in a few middle bits, so mix well before masking. */
	uint64_t mixed = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	size_t at = (size_t)(mixed >> 32) & (map->capacity - 1);

	while (map->slots[at].value && map->slots[at].key != key)
		at = (at + 1) & (map->capacity - 1);
	return &map->slots[at];
}

void *
map_get(const struct map *map, uint64_t key)
{
	return map->count ? find_slot(map, key)->value : NULL;
}

static void
grow(struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
	/* A page from calloc() would fault twice: when a slot is read, and when it is written. */
	map->slots = xrealloc(NULL, map->capacity * sizeof *map->slots);
	memset(map->slots, 0, map->capacity * sizeof *map->slots);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].value)
			*find_slot(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

void
map_put(struct map *map, uint64_t key, void *value)
{
	if (map->count * 3 >= map->capacity * MOST_LOAD_THIRDS)
		grow(map);

	struct map_slot *slot = find_slot(map, key);

	if (!slot->value)
		map->count++;
	*slot = (struct map_slot){ key, value };
}

void
map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){ 0 };
}

uint64_t
hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
	uint64_t hash = seed ^ FNV_BASIS;

	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const uint8_t *)bytes)[i]) * FNV_PRIME;
	return hash;
}

uint64_t
hash_string(const char *string)
{
	return hash_bytes(0, string, strlen(string));
}

uint64_t
hash_name(const char *name, size_t length)
{
	uint64_t hash = FNV_BASIS;

	for (size_t i = 0; i < length && name[i]; i++)
		hash = (hash ^ (uint8_t)tolower((unsigned char)name[i])) * FNV_PRIME;
	return hash;
}
