/* A map that forgets its oldest keys, so that its memory stays level however long a capture is. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct recent { /* set the first three members, and leave the rest zero */
	size_t most_key_size, value_size;
	size_t capacity; /* a power of two: a key lasts for so many puts */

	char *entries;	   /* a ring, in the order of their putting */
	uint32_t *buckets; /* the serial number of the latest entry with each hash */
	size_t entry_size, bucket_count;
	uint64_t count; /* ever put */
};

/*
 * What these return lasts until the next put. Keys that differ only in their first byte lie side by
 * side, so they are quickest if that is the one that counts up.
 */
void *recent_get(const struct recent *recent, const void *key, size_t key_size); /* or NULL */
/* Returns the key's new value, zeroed and to be written. */
void *recent_put(struct recent *recent, const void *key, size_t key_size);
void recent_free(struct recent *recent);
