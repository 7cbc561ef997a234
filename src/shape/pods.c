/* Pods: groups of peer leaves with their spines, joined where they are rails of the same hosts. */
#include "shape/parts.h"

/* A group goes by the index of its first leaf. A leaf without uplinks is a group by itself. */
static unsigned
group_of(const struct shape_switch *leaf)
{
	return leaf->peers ? leaf->peers->members.items[0]->index : leaf->index;
}

static struct shape_switch *
leaf_behind(const struct shape *shape, const struct port *adapter)
{
	struct shape_switch *far = shape_switch_of(shape, adapter->peer->node);

	return far && far->tier == TIER_LEAF ? far : NULL;
}

/* Two groups are joined if most adapters on one are of hosts that begin on the other. */
static void
join_rails(const struct shape *shape, unsigned *sets)
{
	struct arena scratch = { 0 };
	struct map shared = { 0 };
	unsigned *adapters = xcalloc(shape->switches.count, sizeof *adapters);

	vec_each (host, &shape->hosts)
		vec_each (adapter, &(*host)->adapters)
			if (leaf_behind(shape, *adapter))
				adapters[group_of(leaf_behind(shape, *adapter))]++;
	vec_each (host, &shape->hosts) {
		const struct shape_switch *first = NULL;

		vec_each (adapter, &(*host)->adapters) {
			const struct shape_switch *leaf = leaf_behind(shape, *adapter);

			if (!first)
				first = leaf;
			if (!leaf || group_of(leaf) == group_of(first))
				continue;

			uint64_t key = (uint64_t)group_of(first) << 32 | group_of(leaf);
			unsigned *count = map_get(&shared, key);

			if (!count) {
				count = arena_alloc(&scratch, sizeof *count);
				map_put(&shared, key, count);
			}
			++*count;
			if (*count * 2 > MAX(adapters[group_of(leaf)], adapters[group_of(first)]))
				sets_join(sets, group_of(first), group_of(leaf));
		}
	}
	free(adapters);
	map_free(&shared);
	arena_free(&scratch);
}

/* A leaf that hangs from another leaf goes with that one. */
static void
join_chained_leaves(const struct shape *shape, unsigned *sets)
{
	vec_each (leaf, &shape->tiers[TIER_LEAF]) {
		if ((*leaf)->peers)
			continue;
		vec_each (trunk, &(*leaf)->trunks)
			sets_join(sets, (*leaf)->index, group_of(trunk->to));
	}
}

/* The pod that most of its cables lead down to, or else that of another chip of its box. */
static struct pod *
pod_of_spine(const struct shape_switch *spine)
{
	struct pod *best = NULL;
	unsigned lead = 0;

	vec_each (trunk, &spine->trunks) {
		if (trunk->to->tier != TIER_LEAF)
			continue;
		if (trunk->to->pod == best) {
			lead += trunk->cables;
		} else if (trunk->cables > lead) {
			best = trunk->to->pod;
			lead = trunk->cables - lead;
		} else {
			lead -= trunk->cables;
		}
	}
	return best;
}

static struct pod *
pod_behind(const struct shape *shape, const struct port *port)
{
	const struct shape_switch *far =
		port->peer ? shape_switch_of(shape, port->peer->node) : NULL;

	return far ? far->pod : NULL;
}

static void
place_spines(struct shape *shape)
{
	vec_each (spine, &shape->tiers[TIER_SPINE])
		(*spine)->pod = pod_of_spine(*spine);
	vec_each (spine, &shape->tiers[TIER_SPINE]) {
		vec_each (chip, &(*spine)->box->switches)
			if (!(*spine)->pod)
				(*spine)->pod = (*chip)->pod;
		if ((*spine)->pod)
			arena_push(&shape->arena, &(*spine)->pod->spines, *spine);
	}
}

static void
place_hosts(struct shape *shape)
{
	vec_each (host, &shape->hosts) {
		vec_each (adapter, &(*host)->adapters)
			if (!(*host)->pod)
				(*host)->pod = pod_behind(shape, *adapter);
		if ((*host)->pod)
			arena_push(&shape->arena, &(*host)->pod->hosts, *host);
	}
	vec_each (node, &shape->unnamed) {
		struct pod *pod = NULL;

		each_port (port, *node)
			if (!pod)
				pod = pod_behind(shape, port);
		if (pod)
			pod->unnamed_adapters++;
	}
}

void
pods_find(struct shape *shape)
{
	if (!shape->tier_count)
		return;

	unsigned *sets = sets_new(shape->switches.count);
	struct pod **pods = xcalloc(shape->switches.count, sizeof *pods);

	join_rails(shape, sets);
	join_chained_leaves(shape, sets);
	vec_each (leaf, &shape->tiers[TIER_LEAF]) {
		struct pod **pod = &pods[sets_find(sets, group_of(*leaf))];

		if (!*pod) {
			*pod = arena_alloc(&shape->arena, sizeof **pod);
			arena_push(&shape->arena, &shape->pods, *pod);
			(*pod)->number = (unsigned)shape->pods.count;
		}
		(*leaf)->pod = *pod;
		arena_push(&shape->arena, &(*pod)->leaves, *leaf);
	}
	place_spines(shape);
	place_hosts(shape);
	free(pods);
	free(sets);
}
