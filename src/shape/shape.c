#include "shape/shape.h"

#include "fabric/names.h"
#include "shape/parts.h"

enum step {
	SORT,
	BOXES,
	TRUNKS,
	HOSTS,
	TIERS,
	PEERS,
	PODS,
	RAILS,
	MISSING,
	LOSSES,
	ABSENCES,
	STEP_COUNT
};

static void
take_step(struct shape *shape, struct fabric *fabric, enum step step)
{
	struct node *const *sorted = fabric_sorted(fabric);

	if (step == BOXES)
		boxes_find(shape, sorted);
	else if (step == TRUNKS)
		trunks_find(shape);
	else if (step == HOSTS)
		hosts_find(shape, sorted);
	else if (step == TIERS)
		tiers_find(shape);
	else if (step == PEERS)
		peers_find(shape);
	else if (step == PODS)
		pods_find(shape);
	else if (step == RAILS)
		rails_find(shape);
	else if (step == MISSING)
		missing_uplinks_find(shape);
	else if (step == LOSSES)
		losses_find(shape);
	else if (step == ABSENCES)
		absences_find(shape);
}

static bool
is_current(const struct fabric *fabric)
{
	return fabric->shape && fabric->shape->revision == fabric->revision;
}

static void
begin(struct fabric *fabric)
{
	struct shape *shape = xcalloc(1, sizeof *shape);

	shape->holders = 1;
	shape->revision = fabric->revision;
	shape->node_count = fabric->nodes.count;
	shape->roles = xcalloc(shape->node_count + 1, sizeof *shape->roles);
	shape_release(fabric->shape);
	fabric->shape = shape;
	fabric->release_shape = shape_release;
}

bool
shape_is_under_way(const struct fabric *fabric)
{
	return is_current(fabric) && fabric->shape->steps_taken < STEP_COUNT;
}

bool
shape_advance(struct fabric *fabric, struct time_slice slice)
{
	if (!is_current(fabric))
		begin(fabric);
	while (shape_is_under_way(fabric)) {
		take_step(fabric->shape, fabric, fabric->shape->steps_taken++);
		if (slice_is_over(slice))
			break;
	}
	return !shape_is_under_way(fabric);
}

struct shape *
shape_of(struct fabric *fabric)
{
	shape_advance(fabric, (struct time_slice){ .ends_us = INT64_MAX });
	return fabric->shape;
}

struct shape *
shape_hold(struct fabric *fabric)
{
	struct shape *shape = shape_of(fabric);

	shape->holders++;
	return shape;
}

void
shape_release(struct shape *shape)
{
	if (!shape || --shape->holders)
		return;
	arena_free(&shape->arena);
	if (shape->whole) {
		shape_release(shape->whole);
		scope_free(shape->scope);
	} else {
		map_free(&shape->rail_by_slot);
		free(shape->roles);
	}
	free(shape);
}

/* The spare role at the end is blank. */
static const struct node_role *
role_of(const struct shape *shape, const struct node *node)
{
	return &shape->roles[MIN(node->index, shape->node_count)];
}

struct shape_switch *
shape_switch_of(const struct shape *shape, const struct node *node)
{
	return role_of(shape, node)->as_switch;
}

struct host *
shape_host_of(const struct shape *shape, const struct node *node)
{
	return role_of(shape, node)->host;
}

unsigned
shape_tier_of(const struct shape *shape, const struct node *node)
{
	const struct shape_switch *found = shape_switch_of(shape, node);

	return found ? found->tier : NO_TIER;
}

unsigned
shape_plane_of(const struct shape *shape, const struct node *node)
{
	return role_of(shape, node)->plane;
}

const char *
tier_word(unsigned tier, size_t count)
{
	static const char *const words[MOST_TIERS + 1][2] = {
		{ "switch", "switches" },
		{ "leaf", "leaves" },
		{ "spine", "spines" },
		{ "core", "cores" },
		{ "tier 4 switch", "tier 4 switches" },
		{ "tier 5 switch", "tier 5 switches" },
	};

	return words[tier][count != 1];
}
