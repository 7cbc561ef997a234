/* Looks for many words at once, anywhere in a name and whatever the case. */
#pragma once

#include "base/map.h"
#include "base/memory.h"

struct word_search {
	struct map words;    /* by hash */
	VEC(size_t) lengths; /* each once */
};

/* The word is not empty, and must outlive the search. */
void word_search_add(struct word_search *search, char *word);
/* Whether the name, which may be NULL, contains one of the words. */
bool word_search_finds(const struct word_search *search, const char *name);
void word_search_free(struct word_search *search);
