/* Peer switches, and the uplinks that they have in common. */
#include "shape/parts.h"
#include "shape/pattern.h"

/* Switches with exactly the same upper switches. */
struct kind {
	switch_list members, uppers;
};

/* The commonest come first, so that a stray cable does not found a group. */
static int
compare_kinds(const void *a, const void *b)
{
	const struct kind *first = *(struct kind *const *)a, *second = *(struct kind *const *)b;

	if (first->members.count != second->members.count)
		return COMPARE(second->members.count, first->members.count);
	if (first->uppers.count != second->uppers.count)
		return COMPARE(second->uppers.count, first->uppers.count);
	return COMPARE(first->members.items[0]->index, second->members.items[0]->index);
}

static int
compare_switches(const void *a, const void *b)
{
	return COMPARE((*(struct shape_switch *const *)a)->index,
		       (*(struct shape_switch *const *)b)->index);
}

static void
list_uppers(const struct shape_switch *at, switch_list *uppers)
{
	uppers->count = 0;
	vec_each (trunk, &at->trunks)
		if (trunk->to->tier > at->tier)
			vec_push(uppers, upper_switch(at, trunk->to));
	vec_sort(uppers, compare_switches);

	const struct shape_switch *last = NULL;
	size_t kept = 0;

	vec_each (upper, uppers)
		if (*upper != last)
			last = uppers->items[kept++] = *upper;
	uppers->count = kept;
}

/* The group that has most of these upper switches, if they and it have enough in common. */
static struct peer_group *
nearest_group(const switch_list *uppers, struct peer_group *const *owners)
{
	struct peer_group *best = NULL;
	size_t most = 0, unowned = 0;

	vec_each (upper, uppers) {
		struct peer_group *group = owners[(*upper)->index];
		size_t shared = 0;

		if (!group)
			unowned++;
		if (!group || group == best)
			continue;
		vec_each (other, uppers)
			if (owners[(*other)->index] == group)
				shared++;
		if (shared > most) {
			most = shared;
			best = group;
		}
	}
	return best && (most >= unowned || most * 2 > best->uppers.count) ? best : NULL;
}

static void
place_kind(struct shape *shape, const struct kind *kind, struct peer_group **owners)
{
	struct peer_group *group = nearest_group(&kind->uppers, owners);

	if (!group) {
		group = arena_alloc(&shape->arena, sizeof *group);
		group->tier = kind->members.items[0]->tier;
	}
	vec_each (upper, &kind->uppers) {
		if (!owners[(*upper)->index]) {
			owners[(*upper)->index] = group;
			arena_push(&shape->arena, &group->uppers, (struct trunk){ *upper, 0 });
		}
	}
	vec_each (member, &kind->members)
		(*member)->peers = group;
}

void
peers_group(struct shape *shape, const switch_list *switches, struct peer_group **owners)
{
	struct arena scratch = { 0 };
	struct map by_uppers = { 0 };
	VEC(struct kind *) kinds = { 0 };
	switch_list uppers = { 0 };

	vec_each (at, switches) {
		list_uppers(*at, &uppers);
		if (!uppers.count)
			continue;

		size_t size = uppers.count * sizeof *uppers.items;
		uint64_t key = hash_bytes(0, uppers.items, size);
		struct kind *kind = map_get(&by_uppers, key);

		if (!kind) {
			kind = arena_alloc(&scratch, sizeof *kind);
			kind->uppers.items = arena_copy(&scratch, uppers.items, size);
			kind->uppers.count = uppers.count;
			map_put(&by_uppers, key, kind);
			vec_push(&kinds, kind);
		}
		arena_push(&scratch, &kind->members, *at);
	}
	vec_sort(&kinds, compare_kinds);
	vec_each (kind, &kinds)
		place_kind(shape, *kind, owners);
	vec_each (at, switches) {
		struct peer_group *group = (*at)->peers;

		if (group && !group->members.count)
			arena_push(&shape->arena, &shape->peer_groups, group);
		if (group)
			arena_push(&shape->arena, &group->members, *at);
	}
	vec_free(&uppers);
	vec_free(&kinds);
	map_free(&by_uppers);
	arena_free(&scratch);
}

/* The highest of the counts that one in `share` of them reach. Sorts them. */
static unsigned
reached_by(unsigned *counts, size_t count, size_t share)
{
	qsort(counts, count, sizeof *counts, compare_unsigned);
	return counts[count - (count + share - 1) / share];
}

/*
 * Cables are lost far more often than added, so the usual number to an upper switch is what a
 * quarter of the members have. One that has lost most of its cables is held to the others' number.
 */
static void
find_pattern(const struct shape *shape, struct peer_group *group, unsigned *places)
{
	size_t members = group->members.count, uppers = group->uppers.count;
	unsigned *cables = xcalloc(members * uppers + members + uppers, sizeof *cables);
	unsigned *adapters = cables + members * uppers, *usual = adapters + members;

	for (size_t i = 0; i < uppers; i++)
		places[group->uppers.items[i].to->index] = (unsigned)i;
	for (size_t i = 0; i < members; i++) {
		const struct shape_switch *member = group->members.items[i];

		adapters[i] = member->adapters;
		vec_each (trunk, &member->trunks) {
			const struct shape_switch *upper = upper_switch(member, trunk->to);
			size_t place = places[upper->index];

			if (trunk->to->tier > member->tier && place < uppers &&
			    group->uppers.items[place].to == upper)
				cables[place * members + i] += trunk->cables;
		}
	}
	for (size_t i = 0; i < uppers; i++)
		usual[i] = group->uppers.items[i].cables =
			reached_by(cables + i * members, members, 4);

	unsigned common = reached_by(usual, uppers, 2);
	unsigned most = pattern_block_width(shape, group, common);

	for (size_t i = 0; i < uppers; i++) {
		struct trunk *upper = &group->uppers.items[i];

		/* Cables that few members have, beyond those to other upper switches, are extra. */
		if (upper->cables > most)
			upper->cables = MAX(most, reached_by(cables + i * members, members, 2));
		/* One member's cables are not enough: they may lead to a switch of its own. */
		if (members > 1 && cables[(i + 1) * members - 2] >= common)
			upper->cables = MAX(upper->cables, common);
		if (members > 1 && upper->cables < most)
			upper->cables = pattern_with_gaps(shape, group, upper, most);
		group->usual_uplinks += upper->cables;
	}
	group->usual_adapters = reached_by(adapters, members, 2);
	free(cables);
}

static int
compare_trunks(const void *a, const void *b)
{
	return COMPARE(((const struct trunk *)a)->to->index, ((const struct trunk *)b)->to->index);
}

void
peers_find(struct shape *shape)
{
	unsigned *places = xcalloc(shape->switches.count + 1, sizeof *places);

	for (unsigned tier = TIER_LEAF; tier < shape->tier_count; tier++) {
		struct peer_group **owners = xcalloc(shape->switches.count, sizeof *owners);

		peers_group(shape, &shape->tiers[tier], owners);
		free(owners);
	}
	vec_each (each, &shape->peer_groups) {
		struct peer_group *group = *each;

		vec_sort(&group->uppers, compare_trunks);
		find_pattern(shape, group, places);
		vec_each (member, &group->members)
			(*member)->is_small = (*member)->adapters &&
					      (*member)->uplinks * 2 < group->usual_uplinks &&
					      (*member)->adapters * 2 <= group->usual_adapters;
	}
	free(places);
}
