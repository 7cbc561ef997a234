/*
 * Tiers grow upwards from the switches that are full of hosts. A switch belongs above those that it
 * is cabled to only if it joins parts of the fabric that were apart. If not, it hangs below them,
 * as a leaf without hosts does.
 */
#include "fabric/names.h"
#include "shape/parts.h"
#include "shape/pattern.h"

enum {
	/* One switch is much fuller than another if it has more than this many times as much. */
	MUCH_FULLER = 2,
	/* A spine with hosts has so many neighbours at least; more, if most of its cables go to
	   hosts. */
	LEAST_SPINE_NEIGHBOURS = 2,
	LEAST_FULL_SPINE_NEIGHBOURS = 3,
	/* A switch with fewer cables to switches than this for each host is full of hosts. */
	CABLES_A_HOST = 3,
	/* A spine that serves other leaves too has so many neighbours at least. */
	LEAST_SHARED_SPINE_NEIGHBOURS = 3,
};

/* In per cent. */
enum {
	LEAST_LEAVES_ALIKE = 20, /* of a tree's leaves, with the upper switches of an earlier one */
	FEW_LEVEL_CABLES = 10,	 /* of all cables between switches, those within one tier */
	MOST_LEVEL_CABLES = 40,
};

static unsigned
trunk_cables(const struct shape_switch *from)
{
	unsigned cables = 0;

	vec_each (trunk, &from->trunks)
		cables += trunk->cables;
	return cables;
}

/* What the cables of one switch say of it. */
struct cabling {
	unsigned cables;     /* to other switches */
	unsigned with_hosts; /* neighbours that have hosts */
};

/* A spine may hold a few hosts, such as storage; its neighbours are then much fuller. */
static bool
is_spine_with_hosts(const struct shape_switch *at, const struct cabling *cablings)
{
	const struct cabling *own = &cablings[at->index];
	unsigned to_fuller = 0, leaf_like = 0;

	if (at->trunks.count < LEAST_SPINE_NEIGHBOURS)
		return false;
	if (at->adapters > own->cables && at->trunks.count < LEAST_FULL_SPINE_NEIGHBOURS)
		return false;
	vec_each (trunk, &at->trunks) {
		const struct shape_switch *far = trunk->to;
		const struct cabling *theirs = &cablings[far->index];

		/* Compares hosts per cable, without dividing. */
		if (far->adapters * own->cables > MUCH_FULLER * at->adapters * theirs->cables)
			to_fuller += trunk->cables;
		if (far->adapters && theirs->with_hosts * 2 <= far->trunks.count)
			leaf_like++;
	}

	bool most_cables_go_to_fuller = to_fuller * 2 > own->cables;
	bool most_neighbours_are_leaves = leaf_like * 2 > at->trunks.count;

	return most_cables_go_to_fuller ||
	       (most_neighbours_are_leaves && at->adapters <= own->cables);
}

static unsigned
median_adapters(const struct shape *shape)
{
	VEC(unsigned) counts = { 0 };

	vec_each (at, &shape->switches)
		if ((*at)->adapters)
			vec_push(&counts, (*at)->adapters);
	vec_sort(&counts, compare_unsigned);

	unsigned median = counts.count ? counts.items[counts.count / 2] : 0;

	vec_free(&counts);
	return median;
}

/* A director that serves outside leaves is above them, even where one of its chips has hosts. */
static void
drop_chips_of_upper_directors(const struct shape *shape, switch_list *leaves)
{
	vec_each (box, &shape->boxes) {
		unsigned own = 0, outside = 0;

		if ((*box)->switches.count == 1)
			continue;
		vec_each (chip, &(*box)->switches) {
			own += (*chip)->adapters;
			vec_each (trunk, &(*chip)->trunks)
				if (trunk->to->tier == TIER_LEAF &&
				    trunk->to->box->switches.count == 1)
					outside += trunk->cables;
		}
		if (outside > own)
			vec_each (chip, &(*box)->switches)
				(*chip)->tier = NO_TIER;
	}
	vec_keep(leaf, leaves, (*leaf)->tier == TIER_LEAF);
}

bool
is_named_for_tier(const struct shape_switch *at, unsigned tier)
{
	return strcasestr(at->name, tier_word(tier, 1));
}

/* A leaf keeps about half of its ports for hosts, and a spine none. */
static bool
has_room_for_hosts(const struct shape_switch *at)
{
	return trunk_cables(at) * 2 <= at->node->port_count;
}

static bool
is_spine_over_empty_leaves(const struct shape_switch *at)
{
	if (has_room_for_hosts(at) || at->adapters * 2 > trunk_cables(at))
		return false;
	vec_each (trunk, &at->trunks)
		if (trunk->to->adapters || !has_room_for_hosts(trunk->to) ||
		    trunk->to->trunks.count >= at->trunks.count)
			return false;
	return true;
}

/* While a fabric is being built, its only hosts may be those on the spines. */
static void
prefer_empty_leaves(const struct shape *shape, switch_list *leaves)
{
	bool by_name = true, by_ports = true;
	switch_list empty = { 0 };

	vec_each (at, leaves) {
		by_name &= is_named_for_tier(*at, TIER_SPINE) || is_named_for_tier(*at, TIER_CORE);
		by_ports &= is_spine_over_empty_leaves(*at);
	}
	vec_each (at, &shape->switches) {
		bool is_leaf = by_name && is_named_for_tier(*at, TIER_LEAF);

		vec_each (trunk, &(*at)->trunks)
			is_leaf |= by_ports && trunk->to->tier == TIER_LEAF;
		if (is_leaf && (*at)->tier == NO_TIER)
			vec_push(&empty, *at);
	}
	if (!empty.count)
		return;
	vec_each (at, leaves)
		(*at)->tier = NO_TIER;
	vec_each (at, &empty)
		(*at)->tier = TIER_LEAF;
	vec_free(leaves);
	*leaves = empty;
}

/* A switch with only a few hosts may be a core, so its cables decide later. */
static void
find_sure_leaves(struct shape *shape, switch_list *leaves)
{
	struct cabling *cablings = xcalloc(shape->switches.count + 1, sizeof *cablings);
	unsigned median = median_adapters(shape);

	vec_each (at, &shape->switches) {
		cablings[(*at)->index].cables = trunk_cables(*at);
		vec_each (trunk, &(*at)->trunks)
			if (trunk->to->adapters > 0)
				cablings[(*at)->index].with_hosts++;
	}
	vec_each (each, &shape->switches) {
		struct shape_switch *at = *each;
		bool has_half_the_usual = at->adapters * 2 >= median;
		bool is_full = has_half_the_usual ||
			       at->adapters * CABLES_A_HOST > cablings[at->index].cables;

		if (at->adapters && is_full && !is_spine_with_hosts(at, cablings)) {
			at->tier = TIER_LEAF;
			vec_push(leaves, at);
		}
	}
	free(cablings);
	drop_chips_of_upper_directors(shape, leaves);
	prefer_empty_leaves(shape, leaves);
}

static bool
has_outer_cable(const struct shape_switch *at)
{
	vec_each (trunk, &at->trunks)
		if (trunk->to->box != at->box)
			return true;
	return at->adapters > 0;
}

/* A director's spine chips have no cables, and are linked to the chips that have. */
static bool
is_spine_chip(const struct shape_switch *at)
{
	if (has_outer_cable(at))
		return false;
	vec_each (trunk, &at->trunks)
		if (has_outer_cable(trunk->to))
			return true;
	return false;
}

/* How a switch just above the spines is cabled to them. */
struct footing {
	struct peer_group *group; /* of the leaves under its spines; NULL if there are several */
	bool like_leaf;		  /* it has most of that group's spines */
	bool leads_on;		  /* a third or more of its neighbours are still without a tier */
};

static struct footing
footing_of(const struct shape_switch *at, struct peer_group *const *owners)
{
	struct footing footing = { 0 };
	size_t spines = 0, further = 0;

	vec_each (trunk, &at->trunks) {
		if (trunk->to->tier == NO_TIER)
			further++;
		if (trunk->to->tier != TIER_SPINE)
			continue;

		struct peer_group *group = owners[upper_switch(at, trunk->to)->index];

		if (spines++ && group != footing.group)
			return (struct footing){ 0 };
		footing.group = group;
	}
	footing.like_leaf = footing.group && spines * 2 > footing.group->uppers.count;
	footing.leads_on = further * 3 >= at->trunks.count;
	return footing;
}

/* Whether its name is of a kind that leaves have, and spines do not. */
static bool
is_named_like_leaf(const struct shape_switch *at, const struct peer_group *group)
{
	return !is_factory_description(at->node->name) &&
	       is_same_family(at->name, group->members.items[0]->name) &&
	       !is_same_family(at->name, group->uppers.items[0].to->name);
}

/* Those that are neither clearly leaves nor cores are cores if they cover their pod's spines. */
static void
find_leaves_above_spines(struct shape *shape, const switch_list *leaves, const switch_list *wave,
			 switch_list *hanging)
{
	struct peer_group **owners = xcalloc(shape->switches.count, sizeof *owners);
	struct footing *footings = xcalloc(wave->count + 1, sizeof *footings);
	unsigned *covered = xcalloc(shape->switches.count, sizeof *covered); /* by first leaf */

	peers_group(shape, leaves, owners);
	for (size_t i = 0; i < wave->count; i++) {
		footings[i] = footing_of(wave->items[i], owners);
		if (footings[i].group && !footings[i].like_leaf)
			covered[footings[i].group->members.items[0]->index] +=
				(unsigned)wave->items[i]->trunks.count;
	}
	for (size_t i = 0; i < wave->count; i++) {
		const struct peer_group *group = footings[i].group;
		struct shape_switch *at = wave->items[i];

		if (has_outer_cable(at) && group && !footings[i].leads_on &&
		    (footings[i].like_leaf || is_named_like_leaf(at, group) ||
		     covered[group->members.items[0]->index] < group->uppers.count)) {
			vec_push(hanging, at);
		}
	}
	shape->peer_groups.count = 0;
	vec_each (leaf, leaves)
		(*leaf)->peers = NULL;
	free(covered);
	free(footings);
	free(owners);
}

static bool
joins_parts(const struct shape_switch *at, unsigned *parts)
{
	const struct shape_switch *first = NULL;

	vec_each (trunk, &at->trunks) {
		if (trunk->to->tier != at->tier - 1)
			continue;
		if (first && sets_find(parts, first->index) != sets_find(parts, trunk->to->index))
			return true;
		first = trunk->to;
	}
	return false;
}

/*
 * For a director's chip without cables. It is above the chips that it is linked to if it joins
 * boards, and else it is an empty chip of their board. `boards` is joined by inner links alone.
 */
static bool
is_upper_chip(const struct shape_switch *at, unsigned *boards)
{
	size_t below = 0;

	vec_each (trunk, &at->trunks)
		if (trunk->to->tier == at->tier - 1)
			below++;
	if (below > 1)
		return joins_parts(at, boards);
	return at->trunks.count > 1 || is_spine_chip(at);
}

static bool
hangs_below(const struct shape_switch *at, unsigned *parts, unsigned *boards)
{
	if (!has_outer_cable(at))
		return at->tier > TIER_SPINE && !is_upper_chip(at, boards);
	return at->tier > TIER_CORE && !joins_parts(at, parts);
}

/* Gives the tier to the neighbours that have none, and lists them. */
static void
spread(const struct shape_switch *from, unsigned tier, switch_list *reached)
{
	vec_each (trunk, &from->trunks) {
		if (trunk->to->tier == NO_TIER) {
			trunk->to->tier = tier;
			vec_push(reached, trunk->to);
		}
	}
}

static unsigned
cables_to_tier(const struct shape_switch *from, unsigned tier)
{
	unsigned cables = 0;

	vec_each (trunk, &from->trunks)
		if (trunk->to->tier == tier)
			cables += trunk->cables;
	return cables;
}

/* A leaf for storage may be cabled to the cores, whose other neighbours are the real spines. */
static bool
is_core_with_leaf(const struct shape_switch *at)
{
	unsigned own = cables_to_tier(at, TIER_LEAF), to_spines = 0;

	vec_each (trunk, &at->trunks)
		if (trunk->to->tier == TIER_SPINE &&
		    cables_to_tier(trunk->to, TIER_LEAF) > MUCH_FULLER * own)
			to_spines += trunk->cables;
	return to_spines > own;
}

/* It hangs from one leaf, whose real spines serve other leaves too, and is not named like them. */
static bool
is_chained_to_leaf(const struct shape_switch *at)
{
	bool has_spine = false;

	if (at->trunks.count != 1 || at->box->switches.count > 1)
		return false;
	vec_each (trunk, &at->trunks.items[0].to->trunks) {
		const struct shape_switch *spine = trunk->to;

		if (spine->tier != TIER_SPINE ||
		    spine->trunks.count < LEAST_SHARED_SPINE_NEIGHBOURS)
			continue;
		if (!is_factory_description(at->node->name) &&
		    is_same_family(at->name, spine->name))
			return false;
		has_spine = true;
	}
	return has_spine;
}

static void
find_spines(const switch_list *leaves, switch_list *spines, switch_list *hanging)
{
	switch_list cores = { 0 };

	vec_each (leaf, leaves)
		spread(*leaf, TIER_SPINE, spines);
	vec_each (at, spines) {
		if (is_core_with_leaf(*at))
			vec_push(&cores, *at);
		else if (is_chained_to_leaf(*at))
			vec_push(hanging, *at);
	}
	vec_each (at, &cores)
		(*at)->tier = NO_TIER;
	vec_each (at, hanging)
		(*at)->tier = TIER_LEAF;
	vec_keep(at, spines, (*at)->tier == TIER_SPINE);
	vec_free(&cores);
}

static void
climb(struct shape *shape, const switch_list *leaves, switch_list *hanging)
{
	unsigned *parts = sets_new(shape->switches.count),
		 *boards = sets_new(shape->switches.count);
	switch_list wave = { 0 };

	find_spines(leaves, &wave, hanging);
	for (unsigned tier = TIER_SPINE; wave.count; tier++) {
		size_t known = hanging->count;
		switch_list next = { 0 };

		if (tier == TIER_CORE)
			find_leaves_above_spines(shape, leaves, &wave, hanging);
		vec_each (at, &wave)
			if (hangs_below(*at, parts, boards))
				vec_push(hanging, *at);
		for (; known < hanging->count; known++)
			hanging->items[known]->tier = tier - 2;
		vec_keep(at, &wave, (*at)->tier == tier);
		vec_each (at, &wave) {
			vec_each (trunk, &(*at)->trunks) {
				if (trunk->to->tier != tier - 1)
					continue;
				sets_join(parts, (*at)->index, trunk->to->index);
				if (trunk->to->box == (*at)->box)
					sets_join(boards, (*at)->index, trunk->to->index);
			}
			spread(*at, tier + 1, &next);
		}
		vec_free(&wave);
		wave = next;
	}
	free(boards);
	free(parts);
}

/* In a tree, leaves have the same upper switches as other leaves. In a mesh, few do. */
static bool
leaves_are_alike(const struct shape *shape)
{
	enum { LEAST_TO_TELL = 8 };
	struct map seen = { 0 };
	size_t leaves = 0, repeats = 0;

	vec_each (at, &shape->switches) {
		uint64_t key = 0;

		if ((*at)->tier != TIER_LEAF)
			continue;
		vec_each (trunk, &(*at)->trunks)
			if (trunk->to->tier > TIER_LEAF)
				key += hash_bytes(0, &upper_switch(*at, trunk->to)->index,
						  sizeof(unsigned));
		leaves++;
		if (key && map_get(&seen, key))
			repeats++;
		map_put(&seen, key, *at);
	}
	map_free(&seen);
	return leaves < LEAST_TO_TELL || repeats * 100 >= leaves * LEAST_LEAVES_ALIKE;
}

/* In a tree, few cables stay within a tier. A dragonfly+ has a third of its own among spines. */
static bool
is_tree(const struct shape *shape)
{
	size_t all = 0, level = 0, among_leaves = 0;

	vec_each (at, &shape->switches) {
		if ((*at)->tier > MOST_TIERS)
			return false;
		vec_each (trunk, &(*at)->trunks) {
			all += trunk->cables;
			if (trunk->to->tier != (*at)->tier)
				continue;
			level += trunk->cables;
			if ((*at)->tier == TIER_LEAF)
				among_leaves += trunk->cables;
		}
	}
	if (shape->switches.count <= 2 || level * 100 <= all * FEW_LEVEL_CABLES)
		return true;

	bool over_a_third_join_leaves = among_leaves * 3 > all;

	return !over_a_third_join_leaves && level * 100 <= all * MOST_LEVEL_CABLES &&
	       leaves_are_alike(shape);
}

void
tiers_find(struct shape *shape)
{
	switch_list leaves = { 0 }, hanging = { 0 };

	find_sure_leaves(shape, &leaves);
	climb(shape, &leaves, &hanging);
	for (size_t done = 0; done < hanging.count; done++) {
		const struct shape_switch *at = hanging.items[done];

		spread(at, at->tier > TIER_LEAF ? at->tier - 1 : TIER_SPINE, &hanging);
	}
	if (!is_tree(shape))
		vec_each (at, &shape->switches)
			(*at)->tier = NO_TIER;
	vec_each (each, &shape->switches) {
		struct shape_switch *at = *each;

		shape->tier_count = MAX(shape->tier_count, at->tier);
		arena_push(&shape->arena, &shape->tiers[at->tier], at);
		vec_each (trunk, &at->trunks) {
			if (trunk->to->tier > at->tier)
				at->uplinks += trunk->cables;
			else if (trunk->to->tier < at->tier)
				at->downlinks += trunk->cables;
		}
	}
	vec_free(&leaves);
	vec_free(&hanging);
}
