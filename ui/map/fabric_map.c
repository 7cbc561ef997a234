#include "ui/map/fabric_map.h"

#include "command/diagnose/problems.h"
#include "fabric/scope/scope.h"
#include "ui/common/page.h"

/* The old values stay until they are measured again, so that the map does not blink. */
static void
carry_values(struct fabric_map *map, const struct shape *shape)
{
	float *values = xcalloc(shape->switches.count + 1, sizeof *values);

	vec_each (at, &shape->switches) {
		const struct shape_switch *old =
			map->shape ? shape_switch_of(map->shape, (*at)->node) : NULL;

		values[(*at)->index] = old ? map->values[old->index] : -1;
	}
	free(map->values);
	map->values = values;
	map->measured = 0;
}

void
fabric_map_show(struct fabric_map *map, struct shape *shape, struct map_part part)
{
	const struct map_part *old = &map->part;

	if (shape == map->shape && part.pod == old->pod && part.of_one_tier == old->of_one_tier &&
	    part.tier == old->tier && part.is_flat == old->is_flat && part.scope == old->scope)
		return;
	if (shape != map->shape) {
		carry_values(map, shape);
		shape_release(map->shape);
		map->counted = 0;
		map->shape = shape;
		shape->holders++;
	}
	map->part = part;
	map->fitted_width = 0;
	layout_choose(&map->layout, shape, part);
}

static void
next_colour(struct fabric_map *map)
{
	map->colour = (map->colour + 1) % COLOUR_COUNT;
	if (map->colour == COLOUR_LOAD && !fabric_has_rates(map->explorer->fabric))
		map->colour = COLOUR_ERRORS;
	for (size_t i = 0; i < map->shape->switches.count; i++)
		map->values[i] = -1;
	map->measured = 0;
}

const struct trouble *
fabric_map_trouble(const struct fabric_map *map, const struct shape_switch *at)
{
	const struct trouble *worst = troubles_at(&map->explorer->troubles, at->node);

	for (size_t plane = 0; at->box->has_planes && plane < at->box->chips.count; plane++) {
		const struct trouble *found =
			troubles_at(&map->explorer->troubles, at->box->chips.items[plane]);

		if (found && (!worst || found->tone > worst->tone))
			worst = found;
	}
	return worst;
}

static double
badness(const struct fabric_map *map, const struct shape_switch *at)
{
	if (map->colour != COLOUR_PROBLEMS)
		return map->values[at->index];

	const struct trouble *trouble = fabric_map_trouble(map, at);

	return trouble ? trouble->tone : TONE_PLAIN;
}

struct shape_switch *
fabric_map_switch_of(const struct fabric_map *map, const struct map_cell *cell)
{
	struct shape_switch *const *switches = cell->band->switches.items + cell->first;
	struct shape_switch *worst = switches[0];

	for (size_t i = 1; i < cell->count; i++)
		if (badness(map, switches[i]) > badness(map, worst))
			worst = switches[i];
	return worst;
}

const struct map_cell *
fabric_map_cursor(const struct fabric_map *map)
{
	vec_each (cell, &map->layout.cells)
		for (size_t i = cell->first; i < cell->first + cell->count; i++)
			if (cell->band->switches.items[i]->node == map->node)
				return cell;
	return map->layout.cells.count ? map->layout.cells.items : NULL;
}

/* A host is wherever its adapter's switch is. */
static bool
is_in_part(const struct fabric_map *map, const struct node *node)
{
	const struct shape_switch *at = shape_switch_of(map->shape, node);
	const struct map_part *part = &map->part;

	if (!at && node->port_count && node->ports[1].peer)
		at = shape_switch_of(map->shape, node->ports[1].peer->node);
	return at && scope_has_node(part->scope, node) && (!part->pod || at->pod == part->pod) &&
	       (!part->of_one_tier || at->tier == part->tier);
}

void
fabric_map_list_worst(struct fabric_map *map)
{
	const struct findings *findings = problems_so_far(map->explorer->problems->job);

	map->worst.count = 0;
	for (size_t i = 0; findings && i < findings->list.count; i++) {
		const struct finding *finding = findings->list.items[i];
		bool is_whole = !map->part.pod && !map->part.of_one_tier, is_here = is_whole;

		if (finding->severity == SEVERITY_NOTE || finding->is_known ||
		    (finding->cause && is_whole))
			continue;
		vec_each (end, &finding->ends)
			is_here = is_here || is_in_part(map, end->node);
		if (is_here)
			vec_push(&map->worst, finding);
	}
	map->finding = MIN(map->finding, MIN(map->worst.count, (size_t)map->worst_box.height));
}

struct jump
fabric_map_selection(struct fabric_map *map)
{
	const struct map_cell *cell = fabric_map_cursor(map);

	fabric_map_list_worst(map);
	if (!map->finding)
		return cell ? jump_to_node(fabric_map_switch_of(map, cell)->node)
			    : (struct jump){ 0 };

	const struct finding *finding = map->worst.items[map->finding - 1];
	const struct target *end = finding->ends.items;

	if (!finding->ends.count)
		return (struct jump){ 0 };

	struct jump jump = end->port ? jump_to_port(end->port) : jump_to_node(end->node);

	jump.to_counters = finding_words[finding->kind].in_counters;
	return jump;
}

static void
put_cursor(struct fabric_map *map, const struct map_cell *cell)
{
	map->node = cell->band->switches.items[cell->first]->node;
	map->finding = 0;
}

/* Weights for choosing the cell that an arrow leads to. */
enum {
	LINE_GOING_DOWN = 1000, /* up or down, a nearer line always wins over a nearer column */
	LINE_GOING_SIDEWAYS = 4,
	OTHER_POD = 20 * LINE_GOING_DOWN, /* unless its cell is straight above or below */
	STRAIGHT = 2,			  /* columns */
};

/* The nearest cell in that direction, or NULL. A pod's own cells go before another's. */
static const struct map_cell *
cell_towards(const struct fabric_map *map, const struct map_cell *from, int down, int right)
{
	const struct map_cell *best = NULL;
	int least = INT32_MAX;

	vec_each (cell, &map->layout.cells) {
		int dy = cell->y - from->y, dx = cell->x - from->x;
		bool is_apart =
			cell->band->pod && from->band->pod && cell->band->pod != from->band->pod;
		int distance = down ? abs(dy) * LINE_GOING_DOWN + abs(dx)
				    : abs(dx) + abs(dy) * LINE_GOING_SIDEWAYS;

		if (down ? dy * down <= 0 : dx * right <= 0)
			continue;
		/* Sideways, a change of line is only to reach a pod whose tier has fewer lines. */
		if (right && dy && (!is_apart || cell->band->tier != from->band->tier))
			continue;
		if (down && is_apart && abs(dx) > STRAIGHT)
			distance += OTHER_POD;
		if (distance < least) {
			least = distance;
			best = cell;
		}
	}
	return best;
}

static bool
move_cursor(struct fabric_map *map, enum action action)
{
	const struct map_cell *from = fabric_map_cursor(map), *to = NULL;
	size_t listed = MIN(map->worst.count, (size_t)map->worst_box.height);
	int down = 0, right = 0;

	if (action == ACTION_DOWN || action == ACTION_UP)
		down = action == ACTION_DOWN ? 1 : -1;
	else
		right = action == ACTION_RIGHT ? 1 : -1;
	if (from && !map->finding)
		to = cell_towards(map, from, down, right);
	if (to)
		put_cursor(map, to);
	else if (action == ACTION_DOWN)
		map->finding = MIN(map->finding + 1, listed);
	else if (action == ACTION_UP && map->finding)
		map->finding--;
	return to || action != ACTION_LEFT;
}

/* The next switch that has a problem, round the map. */
static void
go_to_trouble(struct fabric_map *map)
{
	const struct map_cell *cells = map->layout.cells.items, *from = fabric_map_cursor(map);

	for (size_t step = 1; step <= map->layout.cells.count; step++) {
		const struct map_cell *cell =
			&cells[((size_t)(from - cells) + step) % map->layout.cells.count];

		if (fabric_map_trouble(map, fabric_map_switch_of(map, cell))) {
			put_cursor(map, cell);
			return;
		}
	}
	explorer_say(map->explorer, TONE_PLAIN, "No switch on this map has a problem.");
}

static struct reaction
follow(struct fabric_map *map)
{
	struct jump jump = fabric_map_selection(map);

	if (!jump.kind && map->finding)
		return (struct reaction){ REACT_OPEN_TAB, .tab = TAB_PROBLEMS };
	return reaction_jump(jump);
}

struct reaction
fabric_map_act(struct fabric_map *map, enum action action)
{
	const struct map_layout *layout = &map->layout;

	fabric_map_list_worst(map);
	switch (action) {
	case ACTION_UP:
	case ACTION_DOWN:
	case ACTION_LEFT:
	case ACTION_RIGHT:
		return reaction_done_if(move_cursor(map, action));
	case ACTION_FIRST:
	case ACTION_PAGE_UP:
		map->node = NULL;
		map->finding = 0;
		return REACTION_DONE;
	case ACTION_LAST:
		if (layout->cells.count)
			put_cursor(map, vec_last(&layout->cells));
		return REACTION_DONE;
	case ACTION_PAGE_DOWN:
		map->finding = MIN(map->worst.count, 1);
		return REACTION_DONE;
	case ACTION_NEXT_MATCH:
		go_to_trouble(map);
		return REACTION_DONE;
	case ACTION_SORT:
		next_colour(map);
		return REACTION_DONE;
	case ACTION_FOLLOW:
		return follow(map);
	default:
		return REACTION_IGNORED;
	}
}

struct reaction
fabric_map_click(struct fabric_map *map, int y, int x)
{
	fabric_map_list_worst(map);
	if (box_holds(map->worst_box, y, x) && (size_t)(y - map->worst_box.y) < map->worst.count) {
		size_t before = map->finding;

		map->finding = (size_t)(y - map->worst_box.y) + 1;
		if (map->finding == before)
			return follow(map);
		return REACTION_DONE;
	}
	if (!box_holds(map->cells_box, y, x))
		return REACTION_DONE;
	y += map->top - map->cells_box.y;
	x -= map->cells_box.x;
	vec_each (cell, &map->layout.cells) {
		if (cell->y != y || x < cell->x || x >= cell->x + layout_cell_width(cell->band))
			continue;

		bool again = map->node && !map->finding && cell == fabric_map_cursor(map);

		put_cursor(map, cell);
		if (again)
			return follow(map);
		return REACTION_DONE;
	}
	return REACTION_DONE;
}

void
fabric_map_free(struct fabric_map *map)
{
	shape_release(map->shape);
	vec_free(&map->rates);
	vec_free(&map->models);
	vec_free(&map->ratios);
	layout_free(&map->layout);
	free(map->values);
	vec_free(&map->worst);
}
