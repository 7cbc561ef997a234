/* A set of words in which case does not count, kept in the order in which they came. */
#pragma once

#include "base/map.h"
#include "base/memory.h"

struct word {
	bool found; /* for the set's owner to use; false at first */
	char text[];
};

struct word_set { /* all zeroes is empty */
	VEC(struct word *) words;
	struct map by_hash;
	uint64_t lengths; /* a bit for each word's, so that most searches end before hashing */
	struct arena arena;
};

/* Each takes the first `length` bytes of `text`, which must have that many. */
struct word *word_set_add(struct word_set *set, const char *text, size_t length);
struct word *word_set_find(const struct word_set *set, const char *text, size_t length);
void word_set_free(struct word_set *set);
