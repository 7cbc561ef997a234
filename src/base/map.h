/* A hash map from 64-bit keys to pointers that it does not own. All zeroes is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map {
	struct map_slot *slots;
	size_t count, capacity;
};

void *map_get(const struct map *map, uint64_t key);	  /* NULL if absent */
void map_put(struct map *map, uint64_t key, void *value); /* value must not be NULL */
void map_free(struct map *map);

/* For keys made from longer data. Chain calls through `seed`; start with 0. */
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);
uint64_t hash_string(const char *string);
/* Of at most `length` bytes, whatever their case. */
uint64_t hash_name(const char *name, size_t length);
