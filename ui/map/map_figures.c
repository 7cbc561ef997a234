#include "ui/map/map_figures.h"

#include "base/slice.h"
#include "fabric/traffic.h"
#include "shape/cables.h"

static double
value_at_port(const struct fabric_map *map, const struct port *port)
{
	enum span span = fabric_has_rates(map->explorer->fabric) ? SPAN_RATE : SPAN_TOTAL;
	struct reading reading = { 0 };

	if (map->colour == COLOUR_LOAD)
		return port_amount(port, &reading, MEASURE_LOAD, span).value;
	if (!port_reading(port, &reading))
		return -1;
	return port_amount(port, &reading, MEASURE_ERRORS, span).value;
}

/* Its busiest or worst cable speaks for a switch. Errors show at one end only, so both count. */
static float
measure(const struct fabric_map *map, const struct shape_switch *at)
{
	const struct fabric_scope *scope = session_scope(map->explorer->session);
	double most = -1;

	vec_each (chip, &at->box->chips) {
		if (shape_switch_of(map->shape, *chip) != at)
			continue;
		each_port (port, *chip) {
			if (!port->peer || !scope_has_port(scope, port))
				continue;

			double near = value_at_port(map, port);
			double far = value_at_port(map, port->peer);

			most = MAX(most, MAX(near, far));
		}
	}
	return (float)most;
}

static void
add_up_traffic(struct fabric_map *map)
{
	const struct fabric_scope *scope = session_scope(map->explorer->session);

	map->sent = 0;
	map->rated = map->adapters = 0;
	each_node (node, map->explorer->fabric) {
		if (is_switch(node) || !scope_has_node(scope, node))
			continue;
		each_port (port, node) {
			if (!is_host_port(port))
				continue;

			double rate = port_bit_rate(port, OUTBOUND);

			map->adapters++;
			if (rate < 0)
				continue;
			map->rated++;
			map->sent += rate;
		}
	}
}

/* Returns false if the slice ended first. */
static bool
take_census(struct fabric_map *map, struct time_slice slice)
{
	enum { PIECE_RATES, PIECE_MODELS, PIECE_RATIOS };
	const struct shape *shape = map->shape;
	size_t pieces = PIECE_RATIOS + shape->pods.count;

	while (map->ratios.count < shape->pods.count)
		vec_push(&map->ratios, -1);
	for (; map->counted < pieces; map->counted++) {
		if (slice_is_over(slice))
			return false;
		if (map->counted == PIECE_RATES) {
			map->rates.count = 0;
			census_of_rates(shape, map->explorer->fabric, &map->rates);
		} else if (map->counted == PIECE_MODELS) {
			map->models.count = 0;
			census_of_models(shape, map->explorer->fabric, &map->models);
		} else {
			size_t pod = map->counted - PIECE_RATIOS;

			map->ratios.items[pod] =
				census_oversubscription(shape, &shape->pods.items[pod]->leaves);
		}
		map->explorer->dirty |= map->counted + 1 == pieces;
	}
	return true;
}

int64_t
map_figures_tick(struct fabric_map *map)
{
	struct explorer *explorer = map->explorer;
	struct time_slice slice = slice_begin();

	if (!map->shape || map->part.is_flat)
		return INT64_MAX;

	if (!take_census(map, slice))
		return 0;

	const switch_list *switches = &map->shape->switches;

	if (map->measured == switches->count) {
		if (!fabric_has_rates(explorer->fabric) || explorer->session->watch.paused)
			return INT64_MAX;
		if (system_clock() < map->measure_due_us)
			return map->measure_due_us;
		map->measured = 0;
	}
	if (map->colour == COLOUR_PROBLEMS)
		map->measured = switches->count;
	for (; map->measured < switches->count; map->measured++) {
		if (slice_is_over(slice))
			return 0;
		map->values[map->measured] = measure(map, switches->items[map->measured]);
	}
	if (fabric_has_rates(explorer->fabric))
		add_up_traffic(map);
	explorer->dirty = true;
	map->measure_due_us = system_clock() + explorer_interval_us(explorer);
	return map->measure_due_us;
}
