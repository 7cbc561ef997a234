/* Each stretch of a name is looked up among the words, so a thousand words cost what a few do. */
#include "fabric/name_match.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>

#include "base/parse.h"
#include "fabric/port.h"

#define DIGITS "0123456789"
#define HOST_ENDS " ." /* an adapter or a domain may follow the name of a host */

enum { MOST_NAMES = 4 };

struct names {
	const char *items[MOST_NAMES];
	size_t count;
};

static struct names
names_of(const struct node *node)
{
	struct names names = { { node->name }, 1 };

	if (node->brief_name != node->name)
		names.items[names.count++] = node->brief_name;
	if (node->description && node->description != node->name)
		names.items[names.count++] = node->description;
	if (is_switch(node) && node->host && node->host != node->brief_name)
		names.items[names.count++] = node->host;
	return names;
}

static void
mark_found(struct word_set *words, const char *text, size_t length)
{
	struct word *word = word_set_find(words, text, length);

	if (word)
		word->found = true;
}

void
name_match_find_whole(struct word_set *words, const struct fabric *fabric)
{
	if (!words->words.count)
		return;
	/* Lost nodes count, so that a name does not change its meaning when its node goes. */
	vec_each (node, &fabric->nodes) {
		struct names names = names_of(*node);
		const char *host = (*node)->host;

		for (size_t i = 0; i < names.count; i++)
			mark_found(words, names.items[i], strlen(names.items[i]));
		if (host) {
			mark_found(words, host, strlen(host));
			mark_found(words, host, strcspn(host, "."));
		}
	}
}

const struct word *
name_match_host(const struct word_set *hosts, const struct node *node)
{
	struct names names = names_of(node);

	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];

		for (size_t length = 0;; length++) {
			length += strcspn(name + length, HOST_ENDS);

			const struct word *word = word_set_find(hosts, name, length);

			if (word)
				return word;
			if (!name[length])
				break;
		}
	}
	return NULL;
}

/* The length without the number at the end; 0 unless there are both a stem and a number. */
static size_t
stem_length(const char *name, size_t length)
{
	size_t stem = length;

	while (stem && isdigit((unsigned char)name[stem - 1]))
		stem--;
	return stem < length ? stem : 0;
}

/* Sets `found` in each stem that some host or switch has before its number. */
static void
find_stems(struct word_set *stems, const struct fabric *fabric)
{
	if (!stems->words.count)
		return;
	vec_each (node, &fabric->nodes) {
		const char *name = (*node)->host ? (*node)->host : (*node)->brief_name;

		mark_found(stems, name, stem_length(name, strcspn(name, HOST_ENDS)));
	}
}

static void
add_part(struct name_match *match, const char *word)
{
	size_t length = strlen(word);

	word_set_add(&match->parts, word, length);
	vec_each (known, &match->part_lengths)
		if (*known == length)
			return;
	vec_push(&match->part_lengths, length);
}

void
name_match_add_words(struct name_match *match, struct word_set *words, const struct fabric *fabric)
{
	struct word_set stems = { 0 };

	name_match_find_whole(words, fabric);
	vec_each (each, &words->words) {
		const struct word *word = *each;
		size_t stem = stem_length(word->text, strlen(word->text));

		if (stem && !word->found)
			word_set_add(&stems, word->text, stem);
	}
	find_stems(&stems, fabric);
	vec_each (each, &words->words) {
		const struct word *word = *each;
		size_t length = strlen(word->text);
		const struct word *stem =
			word_set_find(&stems, word->text, stem_length(word->text, length));
		bool is_whole = word->found || (stem && stem->found);

		if (is_whole && !match->finds_any_part)
			word_set_add(&match->whole.hosts, word->text, length);
		else
			add_part(match, word->text);
	}
	word_set_free(&stems);
}

void
name_match_add_pattern(struct name_match *match, const char *pattern)
{
	word_set_add(&match->patterns, pattern, strlen(pattern));
}

/* Leading zeroes make no number longer: 07 is in gpu007, but not in gpu107. */
static bool
cuts_a_number(const char *name, size_t start, size_t length)
{
	size_t end = start + length;

	if (isdigit((unsigned char)name[end - 1]) && isdigit((unsigned char)name[end]))
		return true;
	if (strspn(name + start, DIGITS) < length)
		return false;
	while (start && name[start - 1] == '0')
		start--;
	return start && isdigit((unsigned char)name[start - 1]);
}

/* One node against all the words. It goes on after a match, as each word must learn its fate. */
struct trial {
	const struct name_match *match;
	const struct node *node;
	bool matches;
};

static void
accept_word(struct trial *trial, struct word *word)
{
	trial->matches = true;
	if (!trial->node->lost)
		word->found = true;
}

static void
try_whole(struct trial *trial, const char *name)
{
	const struct host_list *list = &trial->match->whole;

	if (!list->hosts.words.count && !list->wide.count)
		return;
	for (size_t length = 0;; length++) {
		length += strcspn(name + length, HOST_ENDS);

		struct word *word = word_set_find(&list->hosts, name, length);

		if (word)
			accept_word(trial, word);
		else if (host_list_has_wide(list, name, length))
			trial->matches = true;
		if (!name[length])
			return;
	}
}

static void
try_parts(struct trial *trial, const char *name)
{
	const struct name_match *match = trial->match;

	vec_each (length, &match->part_lengths) {
		for (size_t start = 0, whole = strlen(name); start + *length <= whole; start++) {
			struct word *word = word_set_find(&match->parts, name + start, *length);

			if (word && (match->finds_any_part || !cuts_a_number(name, start, *length)))
				accept_word(trial, word);
		}
	}
}

static void
try_patterns(struct trial *trial, const char *name)
{
	vec_each (pattern, &trial->match->patterns.words)
		if (!fnmatch((*pattern)->text, name, FNM_CASEFOLD))
			accept_word(trial, *pattern);
}

bool
name_match_node(const struct name_match *match, const struct node *node)
{
	struct trial trial = { match, node, false };
	struct names names = names_of(node);

	for (size_t i = 0; i < names.count; i++) {
		try_whole(&trial, names.items[i]);
		try_parts(&trial, names.items[i]);
		try_patterns(&trial, names.items[i]);
	}
	/* An adapter's host starts its name, so only a pattern can miss it there. */
	if (node->host)
		try_patterns(&trial, node->host);
	return trial.matches;
}

void
name_match_add_missing(const struct name_match *match, struct text *out)
{
	const struct word_set *sets[] = { &match->parts, &match->patterns };
	host_names missing = { 0 };

	for (size_t i = 0; i < COUNT(sets); i++)
		vec_each (word, &sets[i]->words)
			if (!(*word)->found)
				vec_push(&missing, (*word)->text);
	host_list_add_missing(&match->whole, &missing, out);
	vec_free(&missing);
}

void
name_match_list_missing(const struct name_match *match, struct word_set *out)
{
	const struct word_set *sets[] = { &match->parts, &match->patterns, &match->whole.hosts };

	for (size_t i = 0; i < COUNT(sets); i++)
		vec_each (word, &sets[i]->words)
			if (!(*word)->found)
				word_set_add(out, (*word)->text, strlen((*word)->text));
	host_list_name_wide(&match->whole, out);
}

size_t
count_unnamed_adapters(const struct fabric *fabric)
{
	size_t count = 0;

	each_node (node, fabric)
		if (node->type == NODE_CA && !node->host && !is_aggregation_node(node))
			count++;
	return count;
}

void
name_match_free(struct name_match *match)
{
	host_list_free(&match->whole);
	word_set_free(&match->parts);
	word_set_free(&match->patterns);
	vec_free(&match->part_lengths);
}

const char *
name_match_nearest(const struct fabric *fabric, const char *word)
{
	const char *nearest = NULL;
	unsigned least = UINT_MAX;

	each_node (node, fabric) {
		const char *forms[] = { node->brief_name, node->name, node->host };

		for (size_t i = 0; i < COUNT(forms) && forms[i]; i++) {
			unsigned distance = edit_distance_below(word, forms[i], least);

			if (distance < least) {
				least = distance;
				nearest = forms[i];
			}
		}
	}
	return nearest;
}
