/* A host list is matched as a pattern, so its size costs nothing. */
#include "fabric/filter.h"

#include <ctype.h>
#include <string.h>

#include "base/parse.h"

struct filter {
	VEC(char *) terms;
	const struct node *addressed; /* by a LID, GUID or route; or NULL */
	char *words;
};

enum { LONGEST_NUMBER = 9, MOST_BRACKETS = 4 };

struct range {
	unsigned long low, high;
	size_t digits; /* the least, which leading zeroes set */
};

/* Reads "001-016" or "7". Returns what follows it, or NULL. */
static const char *
read_range(const char *at, struct range *range)
{
	char *end;

	if (!isdigit((unsigned char)*at))
		return NULL;
	range->low = range->high = strtoul(at, &end, 10);
	range->digits = (size_t)(end - at);
	if (*end == '-' && isdigit((unsigned char)end[1]))
		range->high = strtoul(end + 1, &end, 10);
	return range->low <= range->high && (*end == ',' || *end == ']') ? end : NULL;
}

static bool
is_host_list(const char *term)
{
	struct range range;
	int brackets = 0;

	for (const char *at = strchr(term, '['); at; at = strchr(at, '[')) {
		do
			at = read_range(at + 1, &range);
		while (at && *at == ',');
		if (!at || ++brackets > MOST_BRACKETS)
			return false;
	}
	return true;
}

static bool
is_in_ranges(const char *bracket, const char *digits, size_t length, unsigned long number)
{
	struct range range;

	for (const char *at = bracket; *at != ']' && (at = read_range(at + 1, &range));)
		if (number >= range.low && number <= range.high &&
		    (length == range.digits || (length > range.digits && digits[0] != '0')))
			return true;
	return false;
}

/* The name may go on with an adapter or a domain. */
static bool
matches_list(const char *term, const char *name)
{
	for (; *term && *term != '['; term++, name++)
		if (tolower((unsigned char)*term) != tolower((unsigned char)*name))
			return false;
	if (!*term)
		return !*name || *name == ' ' || *name == '.';

	unsigned long number = 0;

	for (size_t length = 1;
	     length <= LONGEST_NUMBER && isdigit((unsigned char)name[length - 1]); length++) {
		number = number * 10 + (unsigned long)(name[length - 1] - '0');
		if (is_in_ranges(term, name, length, number) &&
		    matches_list(strchr(term, ']') + 1, name + length))
			return true;
	}
	return false;
}

static void
split_terms(struct filter *filter)
{
	char *start = filter->words;
	bool in_brackets = false;

	for (char *at = start;; at++) {
		bool last = !*at;

		in_brackets = *at == '[' || (in_brackets && *at != ']');
		if (!last && (*at != ',' || in_brackets))
			continue;
		*at = '\0';
		if (*(start = trim(start)))
			vec_push(&filter->terms, start);
		if (last)
			return;
		start = at + 1;
	}
}

struct filter *
filter_new(struct fabric *fabric, const char *words, struct error *err)
{
	struct filter *filter = xcalloc(1, sizeof *filter);
	struct target target;

	filter->words = xstrdup(words ? words : "");
	if (*filter->words && target_find_address(fabric, filter->words, &target))
		filter->addressed = target.node;
	if (looks_like_route(filter->words))
		vec_push(&filter->terms, filter->words + strlen(filter->words));
	else
		split_terms(filter);
	vec_each (term, &filter->terms) {
		if (is_host_list(*term))
			continue;
		error_set(err, ERROR_INPUT,
			  "\"%.100s\" is not a host list: write it like gpu[001-016,20]", *term);
		filter_free(filter);
		return NULL;
	}
	return filter;
}

static bool
matches_term(const char *term, const struct node *node)
{
	if (strchr(term, '['))
		return matches_list(term, node->name) ||
		       (node->host && matches_list(term, node->host));
	return *term && (strcasestr(node->name, term) ||
			 (node->brief_name != node->name && strcasestr(node->brief_name, term)) ||
			 (node->description && strcasestr(node->description, term)));
}

bool
filter_matches(const struct filter *filter, const struct node *node)
{
	if (!filter->terms.count || node == filter->addressed)
		return true;
	vec_each (term, &filter->terms)
		if (matches_term(*term, node))
			return true;
	return false;
}

void
filter_free(struct filter *filter)
{
	if (!filter)
		return;
	vec_free(&filter->terms);
	free(filter->words);
	free(filter);
}
