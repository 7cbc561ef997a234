/* Ranking ports, or groups of them, by one measure. It goes in slices, as there may be 100,000. */
#include <math.h>
#include <string.h>

#include "command/watch/top.h"
#include "fabric/port.h"

struct ranking *
ranking_new(struct top_view view, port_list *ports, bool frozen)
{
	struct ranking *ranking = xcalloc(1, sizeof *ranking);

	*ranking = (struct ranking){ .view = view, .ports = *ports, .frozen = frozen };
	*ports = (port_list){ 0 };
	return ranking;
}

void
ranking_free(struct ranking *ranking)
{
	if (!ranking)
		return;
	vec_free(&ranking->ports);
	vec_free(&ranking->rows);
	vec_free(&ranking->keys);
	map_free(&ranking->groups);
	arena_free(&ranking->arena);
	free(ranking);
}

static void
add_port(struct ranking *ranking, const struct port *port)
{
	enum grouping grouping = ranking->view.grouping;
	const struct node *node = port->node;
	uint64_t group = grouping == BY_HOST && node->host ? hash_string(node->host) : node->index;
	struct traffic *traffic = grouping == BY_PORT ? NULL : map_get(&ranking->groups, group);

	if (grouping != BY_PORT && is_switch(node) != (grouping == BY_SWITCH))
		return;
	if (grouping == BY_HOST && is_aggregation_node(node))
		return;
	if (!traffic) {
		if (ranking->frozen || grouping != BY_PORT)
			*(traffic = arena_alloc(&ranking->arena, sizeof *traffic)) = traffic_none();
		if (grouping != BY_PORT)
			map_put(&ranking->groups, group, traffic);
		vec_push(&ranking->rows, (struct top_row){ port, traffic, 1 });
	}
	if (traffic)
		traffic_add(traffic, port, ranking->view.span);
}

/* Without a chosen column, the busier direction counts. A saturated counter may hide anything. */
static float
weigh(const struct top_view *view, const struct top_row *row)
{
	enum measure first = view->sort < MEASURE_COUNT ? view->sort : MEASURE_OUT;
	enum measure last = view->sort < MEASURE_COUNT ? view->sort : MEASURE_IN;
	struct reading reading;
	double weight = -1;

	if (!row->traffic && !port_reading(row->port, &reading))
		return -1;
	for (enum measure measure = first; measure <= last; measure++) {
		struct amount amount =
			row->traffic ? row->traffic->amounts[measure]
				     : port_amount(row->port, &reading, measure, view->span);

		weight = MAX(weight, amount.saturated ? INFINITY : amount.value);
	}
	return (float)weight;
}

/* The least comes first. The bits of a float that is not negative are in the order of its value. */
static uint32_t
place_of(const struct top_view *view, const struct top_row *row)
{
	const struct port *peer = view->grouping == BY_PORT ? row->port->peer : NULL;

	if (view->sort == SORT_BY_NAME || view->sort == SORT_BY_PEER)
		return view->sort == SORT_BY_PEER && peer ? peer->node->rank << 8 | peer->number
							  : 0;

	float weight = weigh(view, row);
	uint32_t bits;

	memcpy(&bits, &weight, sizeof bits);
	return weight < 0 ? UINT32_MAX : UINT32_MAX - 1 - bits;
}

static int
compare_keys(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The first rows keep the numbers that they were ranked by, so they are in order to the eye. */
static void
freeze_leaders(struct ranking *ranking)
{
	enum { LEADERS = 1000 };
	size_t count = MIN(ranking->keys.count, LEADERS);

	for (size_t i = 0; i < count; i++) {
		uint32_t index = (uint32_t)ranking->keys.items[i];
		struct top_row *row = &ranking->rows.items[index];

		if (row->traffic)
			return;

		struct traffic traffic = traffic_none();

		traffic_add(&traffic, row->port, ranking->view.span);
		row->traffic = arena_copy(&ranking->arena, &traffic, sizeof traffic);
		ranking->keys.items[i] = (uint64_t)place_of(&ranking->view, row) << 32 | index;
	}
	if (count)
		qsort(ranking->keys.items, count, sizeof *ranking->keys.items, compare_keys);
}

bool
ranking_advance(struct ranking *ranking, struct time_slice slice)
{
	enum { STEPS_BETWEEN_LOOKS = 256, SORTED_AT_ONCE = 10000 };
	bool has_worked = false;

	for (unsigned steps = 1;
	     ranking->added < ranking->ports.count || ranking->keys.count < ranking->rows.count;
	     steps++) {
		size_t row = ranking->keys.count;

		if (ranking->added < ranking->ports.count)
			add_port(ranking, ranking->ports.items[ranking->added++]);
		else
			vec_push(&ranking->keys,
				 (uint64_t)place_of(&ranking->view, &ranking->rows.items[row])
						 << 32 |
					 row);
		has_worked = true;
		if (steps % STEPS_BETWEEN_LOOKS == 0 && slice_is_over(slice))
			return false;
	}
	if (has_worked && ranking->rows.count > SORTED_AT_ONCE)
		return false;
	vec_sort(&ranking->keys, compare_keys);
	freeze_leaders(ranking);
	ranking->view.count = ranking->rows.count;
	ranking->view.rows =
		arena_alloc(&ranking->arena, ranking->rows.count * sizeof *ranking->view.rows);
	for (size_t i = 0; i < ranking->rows.count; i++)
		ranking->view.rows[i] = ranking->rows.items[(uint32_t)ranking->keys.items[i]];
	vec_free(&ranking->rows);
	vec_free(&ranking->keys);
	return true;
}
