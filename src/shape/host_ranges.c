#include "shape/host_ranges.h"

#include <ctype.h>

enum { MOST_DIGITS = 9 };

/* Where the number at its end starts. Old versions of Slurm allow nothing after a bracket. */
static size_t
stem_length(const char *name)
{
	size_t end = strlen(name), start = end;

	while (start && end - start < MOST_DIGITS && isdigit((unsigned char)name[start - 1]))
		start--;
	return start;
}

static bool
shares_stem(const char *a, const char *b, size_t stem)
{
	return a[stem] && stem_length(b) == stem && b[stem] && !strncmp(a, b, stem);
}

/* A range keeps the width of its first number. */
static bool
follows(const char *first, const char *previous, const char *next)
{
	return strtoul(next, NULL, 10) == strtoul(previous, NULL, 10) + 1 &&
	       (strlen(next) == strlen(first) || (strlen(next) > strlen(first) && *next != '0'));
}

void
host_ranges_add(struct text *out, const name_list *names)
{
	const char *const *name = names->items;

	for (size_t start = 0, end; start < names->count; start = end) {
		size_t stem = stem_length(name[start]);

		for (end = start + 1;
		     end < names->count && shares_stem(name[start], name[end], stem);)
			end++;
		text_add(out, start ? "," : "");
		if (end == start + 1) {
			text_add(out, name[start]);
			continue;
		}
		text_printf(out, "%.*s[", (int)stem, name[start]);
		for (size_t first = start, last; first < end; first = last + 1) {
			for (last = first;
			     last + 1 < end &&
			     follows(name[first] + stem, name[last] + stem, name[last + 1] + stem);)
				last++;
			text_printf(out, "%s%s", first > start ? "," : "", name[first] + stem);
			if (last > first)
				text_printf(out, "-%s", name[last] + stem);
		}
		text_add_char(out, ']');
	}
}
