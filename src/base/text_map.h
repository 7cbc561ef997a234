/*
 * A hash map from text to pointers that it does not own. Keys are copied, and are compared in full:
 * two names may have one hash. Case counts; where it does not, see word_set.h. All zeroes is empty.
 */
#pragma once

#include "base/map.h"
#include "base/memory.h"

struct text_map {
	struct map by_id;
	struct arena arena;
};

void *text_map_get(const struct text_map *map, const char *key, size_t length); /* NULL if absent */
void text_map_put(struct text_map *map, const char *key, size_t length, void *value);
/* A number that no other key of this map has, for use in a longer key. Adds the key if need be. */
uint64_t text_map_id(struct text_map *map, const char *key, size_t length);
void text_map_free(struct text_map *map);

/* Quicker than hash_bytes(), but not the same on every machine, so it is never stored. */
uint64_t text_map_hash(const void *key, size_t length);
