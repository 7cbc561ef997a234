/* Rails, from the adapter that most hosts put on each leaf; and the leaves that a rail lacks. */
#include "shape/cables.h"
#include "shape/parts.h"

/* An adapter's place in its host: "mlx5_2", and the port of it. */
struct slot {
	const struct port *example;
	unsigned index;
	unsigned rail; /* from 1; 0 if it has none */
};

struct rail_work {
	struct shape *shape;
	struct arena scratch;
	VEC(struct slot *) slots;
	struct slot **slot_of; /* by the index of a leaf */
};

const char *
slot_word(const struct node *node)
{
	const char *rest = node->name + strcspn(node->name, " ");

	return rest + strspn(rest, " ");
}

static unsigned
slot_port(const struct shape *shape, const struct port *port)
{
	return cable_end_of(shape, port).plane_count > 1 ? 1 : port->number;
}

uint64_t
shape_slot_of(const struct shape *shape, const struct port *adapter)
{
	const struct node_role *role = &shape->roles[MIN(adapter->node->index, shape->node_count)];

	return (uint64_t)role->slot_word << 8 | slot_port(shape, adapter);
}

struct rail *
shape_rail_of(const struct shape *shape, const struct port *adapter)
{
	return map_get(&shape->rail_by_slot, shape_slot_of(shape, adapter));
}

/* The slot of the adapter behind a port, as a key; 0 unless its host should have several. */
static uint64_t
slot_behind(const struct shape *shape, const struct port *port)
{
	const struct host *host = port->peer ? shape_host_of(shape, port->peer->node) : NULL;

	if (!host || (host->adapters.count < 2 && host->family->usual_adapters < 2))
		return 0;
	return shape_slot_of(shape, port->peer);
}

/* An adapter of the slot that most of the leaf's hosts put on it, or NULL. */
static const struct port *
usual_adapter(const struct shape *shape, const struct shape_switch *leaf, uint64_t *key)
{
	uint64_t keys[MOST_PORTS + 1] = { 0 };
	unsigned lead = 0, voters = 0, votes = 0;
	const struct port *best = NULL;

	each_port (port, leaf->node) {
		keys[port->number] = slot_behind(shape, port);
		if (!keys[port->number])
			continue;
		voters++;
		if (!lead)
			best = port;
		if (keys[port->number] == keys[best->number])
			lead++;
		else
			lead--;
	}
	if (!best)
		return NULL;
	*key = keys[best->number];
	each_port (port, leaf->node)
		if (keys[port->number] == *key)
			votes++;

	bool has_two_thirds = votes * 3 >= voters * 2;

	return votes > 1 && has_two_thirds ? best->peer : NULL;
}

static void
find_slots(struct rail_work *work)
{
	struct map by_key = { 0 };

	vec_each (leaf, &work->shape->tiers[TIER_LEAF]) {
		uint64_t key;
		const struct port *adapter = usual_adapter(work->shape, *leaf, &key);
		struct slot *slot = adapter ? map_get(&by_key, key) : NULL;

		if (adapter && !slot) {
			slot = arena_alloc(&work->scratch, sizeof *slot);
			slot->example = adapter;
			map_put(&by_key, key, slot);
			vec_push(&work->slots, slot);
		}
		work->slot_of[(*leaf)->index] = slot;
	}
	map_free(&by_key);
}

/* Shorter first, so that mlx5_2 comes before mlx5_10. */
static int
compare_slots(const void *a, const void *b)
{
	const struct port *first = (*(struct slot *const *)a)->example;
	const struct port *second = (*(struct slot *const *)b)->example;
	int order = COMPARE(strlen(slot_word(first->node)), strlen(slot_word(second->node)));

	if (!order)
		order = strcmp(slot_word(first->node), slot_word(second->node));
	return order ? order : COMPARE(first->number, second->number);
}

/* The leaf behind an adapter, if it is one that has a slot. */
static struct shape_switch *
rail_leaf(const struct rail_work *work, const struct port *adapter)
{
	struct shape_switch *leaf = shape_switch_of(work->shape, adapter->peer->node);

	return leaf && work->slot_of[leaf->index] ? leaf : NULL;
}

/* Joins the leaves that share hosts, and the slots of those leaves. */
static void
join_by_hosts(const struct rail_work *work, unsigned *leaf_sets, unsigned *slot_sets)
{
	vec_each (host, &work->shape->hosts) {
		const struct shape_switch *first = NULL;

		vec_each (adapter, &(*host)->adapters) {
			const struct shape_switch *leaf = rail_leaf(work, *adapter);

			if (!first)
				first = leaf;
			if (!leaf)
				continue;
			sets_join(leaf_sets, first->index, leaf->index);
			sets_join(slot_sets, work->slot_of[first->index]->index,
				  work->slot_of[leaf->index]->index);
		}
	}
}

static void
name_rail(struct shape *shape, const struct slot *slot)
{
	const char *word = slot_word(slot->example->node);

	if (slot_port(shape, slot->example) > 1 || !*word)
		word = arena_printf(&shape->arena, "%s%sport %u", word, *word ? " " : "",
				    slot->example->number);
	if (slot->rail > shape->rails.count) {
		struct rail *rail = arena_alloc(&shape->arena, sizeof *rail);

		*rail = (struct rail){ slot->rail, word, { 0 } };
		arena_push(&shape->arena, &shape->rails, rail);
	} else {
		struct rail *rail = shape->rails.items[slot->rail - 1];

		rail->name = arena_printf(&shape->arena, "%s, %s", rail->name, word);
	}
}

/* Hosts that say HCA-1 to HCA-4 and hosts that say mlx5_0 to mlx5_3 are on the same four rails. */
static void
number_rails(struct rail_work *work, unsigned *slot_sets)
{
	unsigned first_rail[MOST_RAILS + 1] = { 0 }; /* by the size of a set */
	unsigned count = (unsigned)work->slots.count;

	for (unsigned set = 0; set < count; set++) {
		unsigned size = 0, known = (unsigned)work->shape->rails.count;

		for (unsigned i = set; i < count; i++)
			if (sets_find(slot_sets, i) == set)
				size++;
		if (size < 2 || size > MOST_RAILS ||
		    (!first_rail[size] && known + size > MOST_RAILS))
			continue;
		if (!first_rail[size])
			first_rail[size] = known + 1;
		for (unsigned i = set, rail = first_rail[size]; i < count; i++) {
			if (sets_find(slot_sets, i) == set) {
				work->slots.items[i]->rail = rail++;
				name_rail(work->shape, work->slots.items[i]);
			}
		}
	}
}

/* Leaves that share their hosts, as those of a scalable unit do. */
struct unit {
	switch_list leaves;
	host_list hosts;
	uint32_t rails; /* bit n for rail n + 1 */
};

static void
fill_units(struct rail_work *work, unsigned *leaf_sets, struct unit *units)
{
	struct shape *shape = work->shape;

	vec_each (leaf, &shape->tiers[TIER_LEAF]) {
		const struct slot *slot = work->slot_of[(*leaf)->index];
		struct unit *unit = &units[sets_find(leaf_sets, (*leaf)->index)];

		if (!slot || !slot->rail)
			continue;
		(*leaf)->rail = shape->rails.items[slot->rail - 1];
		map_put(&shape->rail_by_slot, shape_slot_of(shape, slot->example), (*leaf)->rail);
		arena_push(&shape->arena, &(*leaf)->rail->leaves, *leaf);
		arena_push(&shape->arena, &unit->leaves, *leaf);
		unit->rails |= 1U << (slot->rail - 1);
	}
	vec_each (host, &shape->hosts) {
		vec_each (adapter, &(*host)->adapters) {
			const struct shape_switch *leaf = rail_leaf(work, *adapter);

			if (leaf && leaf->rail) {
				struct unit *unit = &units[sets_find(leaf_sets, leaf->index)];

				arena_push(&shape->arena, &unit->hosts, *host);
				break;
			}
		}
	}
}

/* How many units a family of hosts has, and how many of those have each rail. */
struct family_rails {
	unsigned units, with_rail[MOST_RAILS];
};

static struct family_rails *
family_rails_of(struct rail_work *work, struct map *families, const struct unit *unit)
{
	uint64_t key = (uintptr_t)unit->hosts.items[unit->hosts.count / 2]->family;
	struct family_rails *found = map_get(families, key);

	if (!found) {
		found = arena_alloc(&work->scratch, sizeof *found);
		map_put(families, key, found);
	}
	return found;
}

static void
find_absent_leaves(struct rail_work *work, const struct unit *units)
{
	struct shape *shape = work->shape;
	const struct unit *end = units + shape->switches.count;
	struct map families = { 0 };

	for (const struct unit *unit = units; unit < end; unit++) {
		if (!unit->hosts.count)
			continue;

		struct family_rails *family = family_rails_of(work, &families, unit);

		family->units++;
		for (size_t rail = 0; rail < shape->rails.count; rail++)
			family->with_rail[rail] += unit->rails >> rail & 1;
	}
	for (const struct unit *unit = units; unit < end; unit++) {
		if (!unit->hosts.count)
			continue;

		const struct family_rails *family = family_rails_of(work, &families, unit);
		size_t most = 0;

		vec_each (host, &unit->hosts)
			if ((*host)->adapters.count > unit->leaves.count)
				most++;
		/* Hosts with more adapters than that have them on some leaf of no clear rail. */
		if (most * 2 > unit->hosts.count)
			continue;
		for (size_t rail = 0; rail < shape->rails.count; rail++)
			if (!(unit->rails >> rail & 1) &&
			    family->with_rail[rail] * 2 >= family->units)
				arena_push(&shape->arena, &shape->absent_leaves,
					   (struct absent_leaf){ shape->rails.items[rail],
								 unit->leaves, unit->hosts });
	}
	map_free(&families);
}

void
rails_find(struct shape *shape)
{
	size_t count = shape->switches.count;
	struct rail_work work = { shape, .slot_of = xcalloc(count + 1, sizeof *work.slot_of) };

	find_slots(&work);
	vec_sort(&work.slots, compare_slots);
	for (size_t i = 0; i < work.slots.count; i++)
		work.slots.items[i]->index = (unsigned)i;
	if (work.slots.count > 1) {
		unsigned *leaf_sets = sets_new(count), *slot_sets = sets_new(work.slots.count);
		struct unit *units = arena_alloc(&work.scratch, count * sizeof *units);

		join_by_hosts(&work, leaf_sets, slot_sets);
		number_rails(&work, slot_sets);
		fill_units(&work, leaf_sets, units);
		find_absent_leaves(&work, units);
		free(slot_sets);
		free(leaf_sets);
	}
	vec_free(&work.slots);
	free(work.slot_of);
	arena_free(&work.scratch);
}
