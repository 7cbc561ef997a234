/* Ranges are spelled out into a hash, so that a look-up costs the same however many there are. */
#include "fabric/scope/host_list.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/parse.h"
#include "base/units.h"

enum {
	LONGEST_NUMBER = 9,
	MOST_PADDING = 64,
	MOST_BRACKETS = 4,
	MOST_SPELLED_OUT = 200000, /* four times what a subnet can hold */
	MOST_NAMED_SINGLY = 10,	   /* more missing hosts than this are folded into ranges */
	LONGEST_MISSING_LIST = 600,
};

struct range {
	uint64_t low, high;
	size_t digits; /* the least, which leading zeroes set */
};

/* Literal text, and then a bracket unless it is the last. */
struct piece {
	const char *text;
	size_t length;
	VEC(struct range) ranges;
};

/* A pattern with too many names to spell out. Each name is matched against it. */
struct wide_pattern {
	const char *term;
	struct piece pieces[MOST_BRACKETS + 1];
};

/* Reads "001-016" or "7". Returns what follows it, or NULL. */
static const char *
read_range(const char *at, struct range *range)
{
	char *end;

	if (!isdigit((unsigned char)*at))
		return NULL;
	range->low = range->high = strtoull(at, &end, 10);
	range->digits = (size_t)(end - at);
	if (*end == '-' && isdigit((unsigned char)end[1]))
		range->high = strtoull(end + 1, &end, 10);
	if (range->low > range->high || (*end != ',' && *end != ']'))
		return NULL;
	return end;
}

/* Returns how many names it stands for; 0 if it is malformed. */
static double
read_pattern(const char *at, struct piece *pieces)
{
	double names = 1;

	for (struct piece *piece = pieces;; piece++, at++) {
		double numbers = 0;

		piece->text = at;
		piece->length = strcspn(at, "[");
		at += piece->length;
		if (!*at)
			return names;
		if (piece == pieces + MOST_BRACKETS)
			return 0;
		do {
			struct range range;

			at = read_range(at + 1, &range);
			if (!at)
				return 0;
			vec_push(&piece->ranges, range);
			numbers += (double)(range.high - range.low) + 1;
		} while (*at == ',');
		names *= numbers;
	}
}

static void
free_pieces(struct piece *pieces)
{
	for (size_t i = 0; i < MOST_BRACKETS; i++)
		vec_free(&pieces[i].ranges);
}

static void
spell_out(const struct piece *piece, struct text *name, host_visitor *visit, void *context)
{
	text_add_bytes(name, piece->text, piece->length);
	if (!piece->ranges.count)
		visit(context, text_string(name), name->length);

	size_t stem = name->length;

	vec_each (range, &piece->ranges) {
		for (uint64_t step = 0; step <= range->high - range->low; step++) {
			text_truncate(name, stem);
			text_printf(name, "%0*" PRIu64, (int)MIN(range->digits, MOST_PADDING),
				    range->low + step);
			spell_out(piece + 1, name, visit, context);
		}
	}
}

static void
add_name(void *list, const char *name, size_t length)
{
	word_set_add(&((struct host_list *)list)->hosts, name, length);
}

bool
host_list_add(struct host_list *list, const char *term)
{
	struct wide_pattern pattern = { .term = arena_string(&list->arena, term) };
	double names = read_pattern(pattern.term, pattern.pieces);
	struct text name = { 0 };

	if (names > 1 && names + (double)list->hosts.words.count > MOST_SPELLED_OUT) {
		vec_push(&list->wide, arena_copy(&list->arena, &pattern, sizeof pattern));
		return true;
	}
	if (names > 0)
		spell_out(pattern.pieces, &name, add_name, list);
	free_pieces(pattern.pieces);
	text_free(&name);
	return names > 0;
}

char *
host_list_next_term(char **rest)
{
	char *start = *rest, *at = start;

	for (bool in_brackets = false; *at && (*at != ',' || in_brackets); at++)
		in_brackets = *at == '[' || (in_brackets && *at != ']');
	*rest = *at ? at + 1 : NULL;
	*at = '\0';
	return trim(start);
}

bool
host_list_visit(const char *list, host_visitor *visit, void *context)
{
	char *copy = xstrdup(list);
	struct text name = { 0 };
	double total = 0;
	bool ok = true;

	for (char *rest = copy; ok && rest;) {
		struct piece pieces[MOST_BRACKETS + 1] = { 0 };
		const char *term = host_list_next_term(&rest);
		double names = read_pattern(term, pieces);

		total += names;
		ok = *term && names > 0 && total <= MOST_SPELLED_OUT;
		text_clear(&name);
		if (ok)
			spell_out(pieces, &name, visit, context);
		free_pieces(pieces);
	}
	text_free(&name);
	free(copy);
	return ok;
}

static bool
has_number(const struct piece *piece, uint64_t number, size_t digits, bool is_padded)
{
	vec_each (range, &piece->ranges)
		if (number >= range->low && number <= range->high &&
		    (digits == range->digits || (digits > range->digits && !is_padded)))
			return true;
	return false;
}

static bool
fits(const struct piece *piece, const char *name, const char *end)
{
	uint64_t number = 0;

	if ((size_t)(end - name) < piece->length || strncasecmp(name, piece->text, piece->length))
		return false;
	name += piece->length;
	if (!piece->ranges.count)
		return name == end;
	for (const char *at = name;
	     at < end && at - name < LONGEST_NUMBER && isdigit((unsigned char)*at); at++) {
		number = number * 10 + (uint64_t)(*at - '0');
		if (fits(piece + 1, at + 1, end) &&
		    has_number(piece, number, (size_t)(at + 1 - name), *name == '0'))
			return true;
	}
	return false;
}

bool
host_list_has_wide(const struct host_list *list, const char *name, size_t length)
{
	vec_each (pattern, &list->wide)
		if (fits((*pattern)->pieces, name, name + length))
			return true;
	return false;
}

/* The length of the name without the number that ends it. */
static size_t
stem_length(const char *name)
{
	size_t length = strlen(name);

	while (length && isdigit((unsigned char)name[length - 1]))
		length--;
	return length;
}

static bool
follows(const char *name, const char *before)
{
	size_t stem = stem_length(before);

	return before[stem] && stem == stem_length(name) && !strncmp(name, before, stem) &&
	       strtoull(name + stem, NULL, 10) == strtoull(before + stem, NULL, 10) + 1;
}

void
host_list_add_missing(const struct host_list *list, host_names *missing, struct text *out)
{
	size_t at = 0;

	vec_each (host, &list->hosts.words)
		if (!(*host)->found)
			vec_push(missing, (*host)->text);
	while (at < missing->count && out->length < LONGEST_MISSING_LIST) {
		const char *first = missing->items[at++];
		int stem = (int)stem_length(first);

		while (missing->count > MOST_NAMED_SINGLY && at < missing->count &&
		       follows(missing->items[at], missing->items[at - 1]))
			at++;
		text_separate(out, ", ");
		if (first == missing->items[at - 1])
			text_printf(out, "%.100s", first);
		else
			text_printf(out, "%.*s[%s-%s]", stem, first, first + stem,
				    missing->items[at - 1] + stem);
	}
	if (at < missing->count)
		text_printf(out, " and %s more", format_count(missing->count - at).text);
	if (list->wide.count) {
		text_separate(out, ", ");
		text_printf(out, "most of %.100s", list->wide.items[0]->term);
	}
}

void
host_list_name_wide(const struct host_list *list, struct word_set *out)
{
	vec_each (pattern, &list->wide) {
		struct text words = { 0 };

		text_printf(&words, "most of %.80s", (*pattern)->term);
		word_set_add(out, words.data, words.length);
		text_free(&words);
	}
}

void
host_list_free(struct host_list *list)
{
	vec_each (pattern, &list->wide)
		free_pieces((*pattern)->pieces);
	vec_free(&list->wide);
	word_set_free(&list->hosts);
	arena_free(&list->arena);
}
