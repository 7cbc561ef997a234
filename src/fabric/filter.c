#include "fabric/filter.h"

#include <string.h>

#include "base/parse.h"
#include "fabric/name_match.h"

#define JOB_PREFIX "job:"

struct filter {
	const struct fabric *fabric; /* that it was made for */
	bool matches_all;
	struct name_match names;
	struct map nodes; /* by GUID: those that an address names */
	struct arena arena;
};

typedef VEC(char *) term_list;

static void
split_terms(char *rest, term_list *terms)
{
	while (rest) {
		char *term = host_list_next_term(&rest);

		if (*term)
			vec_push(terms, term);
	}
}

/* Its host list was checked when Slurm's answer was read. */
static bool
add_job(struct filter *filter, struct fabric *fabric, const char *id, struct error *err)
{
	const char *hosts = name_map_job_hosts(fabric->names, fabric, id, err);

	if (!hosts)
		return false;
	for (char *rest = arena_string(&filter->arena, hosts); rest;)
		host_list_add(&filter->names.whole, host_list_next_term(&rest));
	return true;
}

static bool
is_job(const char *term)
{
	return !strncasecmp(term, JOB_PREFIX, strlen(JOB_PREFIX));
}

static bool
add_list(struct filter *filter, struct fabric *fabric, const char *term, struct error *err)
{
	if (is_job(term))
		return add_job(filter, fabric, term + strlen(JOB_PREFIX), err);
	return host_list_add(&filter->names.whole, term) ||
	       fail(err, ERROR_INPUT,
		    "\"%.100s\" is not a host list: write it like gpu[001-016,20]", term);
}

/* What is left for name_match_add_words() goes into `plain`. */
static void
add_word(struct filter *filter, struct fabric *fabric, const char *term, struct word_set *plain)
{
	bool is_search = filter->names.finds_any_part;
	struct target target;

	if (looks_like_address(term) && target_find_address(fabric, term, &target)) {
		map_put(&filter->nodes, target.node->guid, target.node);
		/* The word now matches no node that is present, and so is named as missing. */
		if (target.node->lost)
			word_set_add(&filter->names.whole.hosts, term, strlen(term));
		/* Someone who searches for 12 may be after LID 12 or gpu012. */
		if (is_search && !looks_like_route(term))
			word_set_add(plain, term, strlen(term));
	} else if (looks_like_address(term) && !is_search) {
		/* An address that nothing has may be a whole name, but is never part of one. */
		word_set_add(&filter->names.whole.hosts, term, strlen(term));
	} else if (strchr(term, '*')) {
		name_match_add_pattern(&filter->names, term);
	} else {
		word_set_add(plain, term, strlen(term));
	}
}

/* A name may have the characters that make a list or a pattern, and is then still a name. */
static void
find_odd_names(struct word_set *odd, const struct fabric *fabric, const char *all,
	       const term_list *terms)
{
	if (terms->count > 1)
		word_set_add(odd, all, strlen(all));
	vec_each (term, terms)
		if (strpbrk(*term, "[*"))
			word_set_add(odd, *term, strlen(*term));
	name_match_find_whole(odd, fabric);
}

static bool
is_odd_name(const struct word_set *odd, const char *term)
{
	const struct word *word = word_set_find(odd, term, strlen(term));

	return word && word->found;
}

static bool
add_terms(struct filter *filter, struct fabric *fabric, const char *words, struct error *err)
{
	char *all = trim(arena_string(&filter->arena, words));
	struct word_set odd = { 0 }, plain = { 0 };
	term_list terms = { 0 }, lists = { 0 };
	bool ok = true;

	split_terms(arena_string(&filter->arena, all), &terms);
	filter->matches_all = !terms.count;
	find_odd_names(&odd, fabric, all, &terms);
	if (looks_like_route(all) || is_odd_name(&odd, all)) {
		terms.count = 0;
		vec_push(&terms, all);
	}
	vec_each (term, &terms) {
		if (is_odd_name(&odd, *term))
			word_set_add(&plain, *term, strlen(*term));
		else if (is_job(*term) || strchr(*term, '['))
			vec_push(&lists, *term);
		else
			add_word(filter, fabric, *term, &plain);
	}
	name_match_add_words(&filter->names, &plain, fabric);
	vec_each (term, &lists)
		ok = ok && add_list(filter, fabric, *term, err);
	vec_free(&lists);
	word_set_free(&odd);
	word_set_free(&plain);
	vec_free(&terms);
	return ok;
}

static struct filter *
make_filter(struct fabric *fabric, const char *words, bool is_search, struct error *err)
{
	struct filter *filter = xcalloc(1, sizeof *filter);

	filter->fabric = fabric;
	filter->names.finds_any_part = is_search;
	if (!add_terms(filter, fabric, words ? words : "", err)) {
		filter_free(filter);
		return NULL;
	}
	return filter;
}

struct filter *
filter_new(struct fabric *fabric, const char *words, struct error *err)
{
	return make_filter(fabric, words, false, err);
}

struct filter *
filter_new_search(struct fabric *fabric, const char *words, struct error *err)
{
	return make_filter(fabric, words, true, err);
}

bool
filter_is_sound(struct fabric *fabric, const char *words)
{
	if (!words || (!strchr(words, '[') && !filter_names_a_job(words)))
		return true;

	struct error unused;
	struct filter *filter = filter_new(fabric, words, &unused);
	bool is_sound = filter;

	filter_free(filter);
	return is_sound;
}

/* It is a pass over every name, so it is made only for words that have matched nothing yet. */
void
filter_look_in(const struct filter *filter, const struct fabric *fabric)
{
	struct text unmatched = { 0 };

	name_match_add_missing(&filter->names, &unmatched);
	if (unmatched.length)
		each_node (node, fabric)
			name_match_node(&filter->names, node);
	text_free(&unmatched);
}

bool
filter_matches(const struct filter *filter, const struct node *node)
{
	return filter->matches_all || map_get(&filter->nodes, node->guid) ||
	       name_match_node(&filter->names, node);
}

bool
filter_add_missing(const struct filter *filter, struct text *out)
{
	/* A search shows what it matched, and nobody listed what it did not. */
	if (!filter->names.finds_any_part) {
		filter_look_in(filter, filter->fabric);
		name_match_add_missing(&filter->names, out);
	}
	return out->length;
}

void
filter_list_missing(const struct filter *filter, struct word_set *out)
{
	filter_look_in(filter, filter->fabric);
	name_match_list_missing(&filter->names, out);
}

bool
filter_names_a_job(const char *words)
{
	return strcasestr(words, JOB_PREFIX);
}

void
filter_list_jobs(const char *words, struct word_set *ids)
{
	char *copy = xstrdup(words ? words : "");

	for (char *rest = copy; rest;) {
		const char *term = host_list_next_term(&rest);

		if (is_job(term))
			word_set_add(ids, term + strlen(JOB_PREFIX),
				     strlen(term) - strlen(JOB_PREFIX));
	}
	free(copy);
}

void
filter_free(struct filter *filter)
{
	if (!filter)
		return;
	name_match_free(&filter->names);
	map_free(&filter->nodes);
	arena_free(&filter->arena);
	free(filter);
}
