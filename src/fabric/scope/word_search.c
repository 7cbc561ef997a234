/* Each stretch of a name is looked up by its hash, so a thousand hosts cost what a few do. */
#include "fabric/scope/word_search.h"

#include <string.h>
#include <strings.h>

void
word_search_add(struct word_search *search, char *word)
{
	size_t length = strlen(word);

	map_put(&search->words, hash_name(word, length), word);
	vec_each (known, &search->lengths)
		if (*known == length)
			return;
	vec_push(&search->lengths, length);
}

bool
word_search_finds(const struct word_search *search, const char *name)
{
	if (!name)
		return false;

	size_t whole = strlen(name);

	vec_each (length, &search->lengths) {
		for (size_t at = 0; at + *length <= whole; at++) {
			const char *word = map_get(&search->words, hash_name(name + at, *length));

			if (word && !strncasecmp(word, name + at, *length))
				return true;
		}
	}
	return false;
}

void
word_search_free(struct word_search *search)
{
	map_free(&search->words);
	vec_free(&search->lengths);
}
