#include "diagnose/hosts.h"

#include <ctype.h>
#include <string.h>

#include "base/text_map.h"

const char *
adapter_word(const struct node *node)
{
	const char *rest = node->name + strcspn(node->name, " ");

	return node->host ? rest + strspn(rest, " ") : "";
}

bool
is_same_rail(const struct port *a, const struct port *b)
{
	return a->number == b->number && !strcmp(adapter_word(a->node), adapter_word(b->node));
}

int
compare_by_rank(const void *a, const void *b)
{
	const struct port *first = *(struct port *const *)a, *second = *(struct port *const *)b;

	if (first->node == second->node)
		return COMPARE(first->number, second->number);
	return COMPARE(first->node->rank, second->node->rank);
}

enum { MOST_DIGITS = 9 };

/* Names that differ only in the last number of their first word. */
struct series {
	const char *name; /* of the first */
	int digits_at, digits;
	VEC(unsigned long) numbers;
};

typedef VEC(struct series *) series_list;

static void
add_to_series(struct text_map *by_pattern, series_list *all, const char *name)
{
	int end = (int)strcspn(name, " "), start;

	while (end && !isdigit((unsigned char)name[end - 1]))
		end--;
	for (start = end; start && end - start < MOST_DIGITS; start--)
		if (!isdigit((unsigned char)name[start - 1]))
			break;

	struct text key = { 0 };

	text_printf(&key, "%.*s%c%s", start, name, '\0', name + end);

	struct series *series = text_map_get(by_pattern, key.data, key.length);

	/* 10 can follow 9 or 09, but 09 cannot follow 8, and so starts a series of its own width.
	 */
	if (series && series->digits != end - start &&
	    (series->digits > end - start || !series->digits || name[start] == '0')) {
		text_printf(&key, "%c%d", '\0', end - start);
		series = text_map_get(by_pattern, key.data, key.length);
	}
	if (!series) {
		series = xcalloc(1, sizeof *series);
		*series = (struct series){ name, start, end - start, { 0 } };
		text_map_put(by_pattern, key.data, key.length, series);
		vec_push(all, series);
	}
	text_free(&key);
	vec_push(&series->numbers, start < end ? strtoul(name + start, NULL, 10) : 0);
}

/* Returns how many of the series it named before `out` grew to `limit`. */
static size_t
add_series(struct text *out, const struct series *series, size_t limit)
{
	const unsigned long *numbers = series->numbers.items;
	size_t count = series->numbers.count, at = 0;

	if (numbers[0] == numbers[count - 1]) {
		text_add(out, series->name);
		if (count > 1)
			text_printf(out, " (%zu ports)", count);
		return count;
	}
	text_printf(out, "%.*s[", series->digits_at, series->name);
	do {
		size_t first = at;

		while (++at < count && numbers[at] - numbers[at - 1] <= 1)
			continue;
		text_printf(out, "%s%0*lu", first ? "," : "", series->digits, numbers[first]);
		if (numbers[at - 1] != numbers[first])
			text_printf(out, "-%0*lu", series->digits, numbers[at - 1]);
	} while (at < count && out->length < limit);
	text_printf(out, "]%s", series->name + series->digits_at + series->digits);
	return at;
}

void
add_host_list(struct text *out, const port_list *ports, size_t most_bytes)
{
	struct text_map by_pattern = { 0 };
	series_list all = { 0 };
	size_t named = 0, limit = out->length + most_bytes;

	vec_each (port, ports)
		add_to_series(&by_pattern, &all, (*port)->node->brief_name);
	vec_each (series, &all) {
		if (out->length < limit) {
			text_add(out, named ? ", " : "");
			named += add_series(out, *series, limit);
		}
		vec_free(&(*series)->numbers);
		free(*series);
	}
	if (named < ports->count)
		text_printf(out, " and %s more", format_count(ports->count - named).text);
	vec_free(&all);
	text_map_free(&by_pattern);
}

/* Older releases of Slurm take a range only at the end of a name. */
void
add_slurm_host_list(struct text *out, const char *const *names, size_t count)
{
	struct text_map by_pattern = { 0 };
	series_list all = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (i && !strcmp(names[i], names[i - 1]))
			continue;
		if (isdigit((unsigned char)names[i][strlen(names[i]) - 1])) {
			add_to_series(&by_pattern, &all, names[i]);
		} else {
			text_separate(out, ",");
			text_add(out, names[i]);
		}
	}
	vec_each (series, &all) {
		text_separate(out, ",");
		add_series(out, *series, SIZE_MAX);
		vec_free(&(*series)->numbers);
		free(*series);
	}
	vec_free(&all);
	text_map_free(&by_pattern);
}
