#include "ui/screen/name.h"

#include <ctype.h>
#include <limits.h>

#include "base/memory.h"

enum { LONGEST_NAME = 256, MOST_NEIGHBOURS = 128, LEAST_ROOM = 4 };

/*
 * The excerpt that costs least is shown. It costs to drop a letter that differs from a neighbour's,
 * or another letter of the same word, and most of all to read the same as a neighbour.
 */
enum { COST_OF_CONTEXT = 1, COST_OF_A_DIFFERENCE = 8, COST_OF_A_DOUBLE = 8 * LONGEST_NAME };

/* What is shown: the first `head` bytes, and those from `from` up to `to`. */
struct excerpt {
	size_t head, from, to;
};

struct comparison {
	const char *name;
	size_t length;
	uint8_t costs[LONGEST_NAME];
	struct neighbour {
		const char *name;
		size_t length, same_start, same_end;
	} neighbours[MOST_NEIGHBOURS];
	size_t count;
};

static bool
is_plain(const char *name)
{
	while (*name >= ' ' && *name <= '~')
		name++;
	return !*name;
}

static void
compare_with(struct comparison *with, const char *other)
{
	const char *name = with->name;
	size_t length = with->length, other_length = strlen(other), start = 0, end = 0, same = 0;
	size_t shorter = MIN(length, other_length);

	while (start < shorter && name[start] == other[start])
		start++;
	while (end < shorter && name[length - 1 - end] == other[other_length - 1 - end])
		end++;
	with->neighbours[with->count++] = (struct neighbour){ other, other_length, start, end };
	for (size_t at = 0; length == other_length && at < length; at++)
		if (name[at] == other[at])
			same++;
	/* Names that share less than half are told apart by any excerpt. */
	if (MAX(same, start + end) * 2 < length)
		return;
	for (size_t at = start; at + end < length; at++)
		if (length != other_length || name[at] != other[at])
			with->costs[at] = COST_OF_A_DIFFERENCE;
}

static void
spread_over_words(struct comparison *with)
{
	for (size_t start = 0, end; start < with->length; start = end + 1) {
		bool differs = false;

		for (end = start; isalnum((unsigned char)with->name[end]); end++)
			differs |= with->costs[end] != 0;
		for (size_t at = start; differs && at < end; at++)
			with->costs[at] = MAX(with->costs[at], COST_OF_CONTEXT);
	}
}

/* Whether the same excerpt could as well be of the neighbour. */
static bool
fits_neighbour(const struct comparison *with, const struct neighbour *other, struct excerpt cut)
{
	if (cut.head > other->same_start)
		return false;
	if (cut.to == with->length)
		return cut.to - cut.from <= other->same_end;
	return cut.to <= other->length &&
	       !memcmp(with->name + cut.from, other->name + cut.from, cut.to - cut.from);
}

static int
cost_of(const struct comparison *with, struct excerpt cut)
{
	int cost = 0;

	for (size_t at = cut.head; at < with->length; at++)
		if (at < cut.from || at >= cut.to)
			cost += with->costs[at];
	for (size_t i = 0; i < with->count; i++)
		if (fits_neighbour(with, &with->neighbours[i], cut))
			cost += COST_OF_A_DOUBLE;
	return cost;
}

static void
consider(const struct comparison *with, struct excerpt cut, struct excerpt *best, int *least)
{
	int cost = *least ? cost_of(with, cut) : INT_MAX;

	if (cost < *least) {
		*best = cut;
		*least = cost;
	}
}

/* Of equals, the end of the name is best, then its start, then both, then its middle. */
static struct excerpt
choose_excerpt(const struct comparison *with, size_t room)
{
	size_t length = with->length, kept = room - 1;
	struct excerpt best = { 0 };
	int least = INT_MAX;

	consider(with, (struct excerpt){ 0, length - kept, length }, &best, &least);
	for (size_t head = kept; head > 0; head--)
		consider(with, (struct excerpt){ head, length - (kept - head), length }, &best,
			 &least);
	for (size_t to = length - 1; to >= kept; to--)
		consider(with, (struct excerpt){ 0, to - (kept - 1), to }, &best, &least);

	/* "...gpu-08" reads better than "...1-gpu-08", and "...(91f600)" than "...2 (91f600)". */
	struct excerpt whole_words = best, after_space = best;
	const char *space = memchr(with->name + best.from, ' ', MIN(kept / 3, best.to - best.from));

	after_space.from = space ? (size_t)(space + 1 - with->name) : best.from;
	if (space && cost_of(with, after_space) == least)
		return after_space;
	while (whole_words.from < best.to &&
	       isalnum((unsigned char)with->name[whole_words.from - 1]))
		whole_words.from++;
	if (whole_words.from - best.from <= kept / 4 && cost_of(with, whole_words) == least)
		return whole_words;
	return best;
}

bool
name_draw(struct pen *pen, attr_t look, const char *name, const char *const *neighbours,
	  size_t count)
{
	int room = pen->end - pen->x;
	size_t length = strlen(name);

	if (room < LEAST_ROOM || draw_width(name) <= room)
		return draw_text(pen, look, name);
	/* The comparison counts bytes, so it suits only names with one column to a byte. */
	if (length >= LONGEST_NAME || !is_plain(name) || length <= (size_t)room) {
		draw_both_ends(pen, look, name);
		return false;
	}

	struct comparison with = { .name = name, .length = length };

	for (size_t i = 0; i < count && with.count < MOST_NEIGHBOURS; i++)
		if (strcmp(neighbours[i], name))
			compare_with(&with, neighbours[i]);
	spread_over_words(&with);

	struct excerpt cut = choose_excerpt(&with, (size_t)room);

	draw_printf(pen, look, "%.*s", (int)cut.head, name);
	draw_repeat(pen, look, theme.glyphs.ellipsis, 1);
	draw_printf(pen, look, "%.*s", (int)(cut.to - cut.from), name + cut.from);
	if (cut.to < length)
		draw_repeat(pen, look, theme.glyphs.ellipsis, 1);
	return false;
}
