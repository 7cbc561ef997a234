/* The steps that work out a shape, in their order, and what they share. */
#pragma once

#include "shape/shape.h"

struct node_role {
	struct shape_switch *as_switch;
	struct host *host;
	uint32_t slot_word; /* from 1; the same for nodes whose names end alike, as in "mlx5_2" */
	uint8_t plane;
	bool is_built_in; /* an aggregation node, or a router inside a switch */
};

/* As vec_push(), for a list that lives in an arena. */
#define arena_push(arena, vec, ...) \
	do { \
		if ((vec)->count == (vec)->capacity) { \
			const void *old_ = (vec)->items; \
			(vec)->capacity = MAX((vec)->capacity * 2, 1); \
			(vec)->items = arena_alloc(arena, (vec)->capacity * sizeof *(vec)->items); \
			if (old_) \
				memcpy((vec)->items, old_, (vec)->count * sizeof *(vec)->items); \
		} \
		(vec)->items[(vec)->count++] = __VA_ARGS__; \
	} while (0)

void boxes_find(struct shape *shape, struct node *const *sorted);
void trunks_find(struct shape *shape);
void hosts_find(struct shape *shape, struct node *const *sorted);
void tiers_find(struct shape *shape);
void peers_find(struct shape *shape);
void pods_find(struct shape *shape);
void rails_find(struct shape *shape);
void missing_uplinks_find(struct shape *shape);
void losses_find(struct shape *shape);
void absences_find(struct shape *shape);

/* Adds one switch behind the ports. With `width`, the cables of a trunk, its name is guessed. */
struct absent_switch *absence_add(struct shape *shape, unsigned tier, const port_list *ports,
				  unsigned width, enum proof proof);

/* Whether its name holds the word for that tier, such as "leaf". */
bool is_named_for_tier(const struct shape_switch *at, unsigned tier);

/*
 * Sorts switches of one tier into groups by their upper switches, and sets their `peers`. Each
 * upper switch goes to one group, which is put in `owners` at the index of its upper_switch().
 */
void peers_group(struct shape *shape, const switch_list *switches, struct peer_group **owners);

/*
 * The usual cables to an upper switch, raised up to `most` where the members have all lost some but
 * the gaps still show: among their own ports, or among that switch's.
 */
unsigned pattern_with_gaps(const struct shape *shape, const struct peer_group *group,
			   const struct trunk *usual, unsigned most);

/*
 * Trunks that lie on neighbouring ports, alike on every switch, show their width even when none is
 * whole any more. Returns that, or `most` if it is no wider.
 */
unsigned pattern_block_width(const struct shape *shape, const struct peer_group *group,
			     unsigned most);

/* What follows the first word of its name: "mlx5_2". */
const char *slot_word(const struct node *node);
/* Whether the names differ only in their digits and their case. */
bool is_same_family(const char *name, const char *other);

/* Disjoint sets of the numbers below `count`. The caller frees the array. */
static inline unsigned *
sets_new(size_t count)
{
	unsigned *sets = xcalloc(count + 1, sizeof *sets);

	for (unsigned i = 0; i < count; i++)
		sets[i] = i;
	return sets;
}

/* The lowest number in the set. */
static inline unsigned
sets_find(unsigned *sets, unsigned number)
{
	while (sets[number] != number)
		number = sets[number] = sets[sets[number]];
	return number;
}

static inline void
sets_join(unsigned *sets, unsigned a, unsigned b)
{
	a = sets_find(sets, a);
	b = sets_find(sets, b);
	sets[MAX(a, b)] = MIN(a, b);
}

static inline int
compare_unsigned(const void *a, const void *b)
{
	return COMPARE(*(const unsigned *)a, *(const unsigned *)b);
}
