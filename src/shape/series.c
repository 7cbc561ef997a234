#include "shape/series.h"

#include <ctype.h>

#include "fabric/names.h"

enum { MOST_DIGITS = 6 };

static const char digits[] = "0123456789";

/* The number that the digit at `at` is part of. */
static struct series
number_around(const struct shape_switch *named, size_t at)
{
	const char *name = named->name;

	while (at && isdigit((unsigned char)name[at - 1]))
		at--;

	size_t length = strspn(name + at, digits);

	if (!length || length > MOST_DIGITS || is_factory_description(named->node->name))
		return (struct series){ 0 };
	return (struct series){ name, (int)at, (int)length, strtol(name + at, NULL, 10) };
}

struct series
series_of(const struct shape_switch *at)
{
	size_t end = strlen(at->name);

	while (end && !isdigit((unsigned char)at->name[end - 1]))
		end--;
	return number_around(at, end);
}

struct series
series_between(const struct shape_switch *first, const struct shape_switch *second, long *rise)
{
	size_t same = 0;

	while (first->name[same] && first->name[same] == second->name[same])
		same++;

	struct series a = number_around(first, same), b = number_around(second, same);

	if (!a.name || !b.name || strcmp(a.name + a.at + a.digits, b.name + b.at + b.digits))
		return (struct series){ 0 };
	*rise = b.number - a.number;
	return a;
}

const char *
series_absent_name(struct shape *shape, struct series series, long step)
{
	if (!series.name || series.number + step < 0)
		return NULL;

	int width = series.name[series.at] == '0' ? series.digits : 1;
	const char *rest = series.name + series.at + series.digits;
	const char *plain = arena_printf(&shape->arena, "%.*s%0*ld%s", series.at, series.name,
					 width, series.number + step, rest);
	/* "leaf10" does not tell whether "leaf9" or "leaf09" comes before it. */
	const char *padded = arena_printf(&shape->arena, "%.*s%0*ld%s", series.at, series.name,
					  series.digits, series.number + step, rest);

	vec_each (at, &shape->switches)
		if (!strcmp((*at)->name, plain) || !strcmp((*at)->name, padded))
			return NULL;
	return plain;
}

bool
series_starts_at(const struct shape *shape, struct series series)
{
	if (series.number != 1)
		return series.number == 0;
	vec_each (at, &shape->switches) {
		struct series other = series_of(*at);

		if (other.name && !other.number)
			return false;
	}
	return true;
}
