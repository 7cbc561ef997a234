#include "fabric/filter.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/parse.h"
#include "fabric/scope/host_list.h"
#include "fabric/scope/slurm_job.h"
#include "fabric/scope/word_search.h"

#define JOB_PREFIX "job:"

/* A part is looked for in every name, so in a longer list each word is taken for a host. */
enum { MOST_PARTS = 32 };

struct part {
	const char *word;
	bool found;
	bool is_host; /* so gpu1 is a host that is missing, not a part of gpu10 */
};

struct filter {
	bool matches_all;
	struct host_list *hosts;
	struct map nodes; /* by GUID: those that an address names */
	struct map whole; /* by hash: the words that are some node's whole name or host */
	VEC(struct part) parts;
	struct word_search searched; /* empty unless the filter is a search */
	struct arena arena;
};

typedef VEC(char *) term_list;

static void
split_terms(char *start, term_list *terms)
{
	bool in_brackets = false;

	for (char *at = start;; at++) {
		bool last = !*at;

		in_brackets = *at == '[' || (in_brackets && *at != ']');
		if (!last && (*at != ',' || in_brackets))
			continue;
		*at = '\0';
		if (*(start = trim(start)))
			vec_push(terms, start);
		if (last)
			return;
		start = at + 1;
	}
}

/* The next of the node's whole names that `words` holds, by hash; or NULL. `from` starts at 0. */
static void *
find_whole(const struct map *words, const struct node *node, size_t *from)
{
	const char *host = node->host;
	const struct {
		const char *text;
		size_t length;
	} names[] = {
		{ node->brief_name, SIZE_MAX },
		{ node->name != node->brief_name ? node->name : NULL, SIZE_MAX },
		{ node->description != node->name ? node->description : NULL, SIZE_MAX },
		{ host, SIZE_MAX },
		{ host && strchr(host, '.') ? host : NULL, host ? strcspn(host, ".") : 0 },
	};
	void *found = NULL;

	for (; words->count && !found && *from < COUNT(names); ++*from)
		if (names[*from].text)
			found = map_get(words, hash_name(names[*from].text, names[*from].length));
	return found;
}

/* A name may go on, after the host that a list gives, with a domain or an adapter. */
static bool
is_listed(struct host_list *hosts, const char *name)
{
	bool listed = false;

	for (size_t length = 0; name; length++) {
		length += strcspn(name + length, " .");
		listed |= host_list_find(hosts, name, length);
		if (!name[length])
			break;
	}
	return listed;
}

static bool
is_in_host_list(struct host_list *hosts, const struct node *node)
{
	if (!hosts->hosts.count && !hosts->wide.count)
		return false;

	bool listed = is_listed(hosts, node->name);

	if (node->brief_name != node->name)
		listed |= is_listed(hosts, node->brief_name);
	if (is_switch(node))
		listed |= is_listed(hosts, node->host);
	return listed;
}

static bool
has_part(const char *name, const struct part *part)
{
	size_t length = strlen(part->word);

	if (name && strchr(part->word, '*'))
		return !fnmatch(part->word, name, FNM_CASEFOLD);
	for (const char *at = name; at && (at = strcasestr(at, part->word)); at++)
		if (!part->is_host || !isdigit((unsigned char)at[length]))
			return true;
	return false;
}

static bool
matches_part(const struct node *node, const struct part *part)
{
	return has_part(node->name, part) ||
	       (node->brief_name != node->name && has_part(node->brief_name, part)) ||
	       (node->description != node->name && has_part(node->description, part));
}

static bool
matches_search(const struct word_search *search, const struct node *node)
{
	return search->words.count &&
	       (word_search_finds(search, node->name) ||
		(node->brief_name != node->name && word_search_finds(search, node->brief_name)) ||
		(node->description != node->name && word_search_finds(search, node->description)));
}

/* Whether some host differs from the word only in its number: gpu2 for gpu1, not gpu001 for gpu00.
 */
static bool
is_like_a_host(const struct fabric *fabric, const char *word)
{
	size_t length = strlen(word), stem = length;

	while (stem && isdigit((unsigned char)word[stem - 1]))
		stem--;
	if (stem == length)
		return false;
	each_node (node, fabric)
		if (node->host && !strncasecmp(node->host, word, stem) &&
		    stem + strspn(node->host + stem, "0123456789") == length)
			return true;
	return false;
}

static bool
add_job(struct filter *filter, struct fabric *fabric, const char *id, struct error *err)
{
	const char *hosts = slurm_job_hosts(fabric, id, err);
	term_list terms = { 0 };
	bool ok = hosts;

	if (ok)
		split_terms(arena_string(&filter->arena, hosts), &terms);
	vec_each (term, &terms)
		ok = ok && (host_list_add(filter->hosts, *term) ||
			    fail(err, ERROR_INPUT, "squeue gave \"%.100s\", which is no host list",
				 *term));
	vec_free(&terms);
	return ok;
}

/* Sets filter->whole to those of the words that are a whole name. */
static void
find_whole_words(struct filter *filter, const struct fabric *fabric, const term_list *words)
{
	struct map wanted = { 0 };

	vec_each (word, words)
		map_put(&wanted, hash_name(*word, SIZE_MAX), *word);
	each_node (node, fabric) {
		char *word;

		for (size_t from = 0; (word = find_whole(&wanted, node, &from));)
			map_put(&filter->whole, hash_name(word, SIZE_MAX), word);
	}
	map_free(&wanted);
}

static bool
is_whole(const struct filter *filter, const char *word)
{
	return map_get(&filter->whole, hash_name(word, SIZE_MAX));
}

static bool
add_term(struct filter *filter, struct fabric *fabric, const char *term, bool may_be_part,
	 struct error *err)
{
	struct target target;
	bool is_address = looks_like_address(term) && target_find_address(fabric, term, &target);

	if (!strncasecmp(term, JOB_PREFIX, strlen(JOB_PREFIX)))
		return add_job(filter, fabric, term + strlen(JOB_PREFIX), err);
	if (is_address)
		map_put(&filter->nodes, target.node->guid, target.node);
	else if (is_whole(filter, term))
		return true;
	else if (may_be_part && !strchr(term, '[') && !looks_like_route(term))
		vec_push(&filter->parts, (struct part){ .word = term });
	else if (!host_list_add(filter->hosts, term))
		return fail(err, ERROR_INPUT,
			    "\"%.100s\" is not a host list: write it like gpu[001-016,20]", term);
	/* Someone who types 12 may be after LID 12 or gpu012. */
	if (is_address && may_be_part && !term[strspn(term, "0123456789")] &&
	    !looks_like_route(term))
		vec_push(&filter->parts, (struct part){ .word = term, .found = true });
	return true;
}

struct filter *
filter_new(struct fabric *fabric, const char *words, struct error *err)
{
	struct filter *filter = xcalloc(1, sizeof *filter);
	char *all = trim(arena_string(&filter->arena, words ? words : ""));
	term_list terms = { 0 };
	size_t unknown = 0;
	bool ok = true;

	filter->hosts = arena_alloc(&filter->arena, sizeof *filter->hosts);
	split_terms(arena_string(&filter->arena, all), &terms);
	filter->matches_all = !terms.count;
	if (filter->matches_all)
		return filter;
	/* A route has commas, and so may a name. */
	vec_push(&terms, all);
	find_whole_words(filter, fabric, &terms);
	if (looks_like_route(all) || is_whole(filter, all)) {
		terms.items[0] = all;
		terms.count = 1;
	} else {
		terms.count--;
	}
	vec_each (term, &terms)
		unknown += !is_whole(filter, *term);
	vec_each (term, &terms)
		ok = ok && add_term(filter, fabric, *term, unknown <= MOST_PARTS, err);
	vec_free(&terms);
	if (!ok) {
		filter_free(filter);
		return NULL;
	}
	if (filter->whole.count || filter->hosts->hosts.count)
		vec_each (part, &filter->parts)
			part->is_host = is_like_a_host(fabric, part->word);
	filter_look_in(filter, fabric);
	return filter;
}

struct filter *
filter_new_search(struct fabric *fabric, const char *words, struct error *err)
{
	struct filter *filter = filter_new(fabric, words, err);
	term_list terms = { 0 };

	if (!filter || !words || looks_like_route(words))
		return filter;
	split_terms(arena_string(&filter->arena, words), &terms);
	vec_each (term, &terms)
		if (!strchr(*term, '['))
			word_search_add(&filter->searched, *term);
	vec_free(&terms);
	return filter;
}

void
filter_look_in(struct filter *filter, const struct fabric *fabric)
{
	each_node (node, fabric) {
		is_in_host_list(filter->hosts, node);
		vec_each (part, &filter->parts)
			part->found = part->found || matches_part(node, part);
	}
}

bool
filter_matches(const struct filter *filter, const struct node *node)
{
	size_t from = 0;

	if (filter->matches_all || map_get(&filter->nodes, node->guid) ||
	    find_whole(&filter->whole, node, &from) || is_in_host_list(filter->hosts, node) ||
	    matches_search(&filter->searched, node))
		return true;
	vec_each (part, &filter->parts)
		if (matches_part(node, part))
			return true;
	return false;
}

bool
filter_add_missing(const struct filter *filter, struct text *out)
{
	vec_each (part, &filter->parts) {
		if (part->found)
			continue;
		text_separate(out, ", ");
		text_printf(out, "%.100s", part->word);
	}
	host_list_add_missing(filter->hosts, out);
	return out->length;
}

bool
filter_names_a_job(const char *words)
{
	return strcasestr(words, JOB_PREFIX);
}

void
filter_free(struct filter *filter)
{
	if (!filter)
		return;
	host_list_free(filter->hosts);
	map_free(&filter->nodes);
	map_free(&filter->whole);
	vec_free(&filter->parts);
	word_search_free(&filter->searched);
	arena_free(&filter->arena);
	free(filter);
}
