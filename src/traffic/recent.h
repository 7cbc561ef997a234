/* A map that forgets its oldest keys, so that its memory stays level however long a capture is. */
#pragma once

#include "base/text_map.h"

struct recent { /* set the first two members, and leave the rest zero */
	size_t value_size;
	size_t generation_size; /* a key lasts until at least this many others have been put */
	struct text_map newer, older;
};

/* What these return lasts until the next put. */
void *recent_get(const struct recent *recent, const void *key, size_t key_size); /* or NULL */
/* Returns the key's value, to be written. It is zeroed if the key is new. */
void *recent_put(struct recent *recent, const void *key, size_t key_size);
void recent_free(struct recent *recent);
