#include "diagnose/incidents/grouping.h"

#include "fabric/port.h"

/* Short rounds look at a link in every third, and long ones in each. */
#define MOST_EXTRA_LATENESS_US (30 * SECOND)
#define LEAST_LATENESS_US (5 * SECOND)
enum { ROUNDS_BETWEEN_LOOKS = 3 };

void
grouping_begin(struct grouping *grouping, struct fabric *fabric, int64_t now_us,
	       struct arena *arena)
{
	int64_t extra_us = MIN(ROUNDS_BETWEEN_LOOKS * fabric->round_us, MOST_EXTRA_LATENESS_US);

	*grouping = (struct grouping){ fabric, arena, now_us,
				       .lateness_us = MAX(fabric->round_us + extra_us,
							  LEAST_LATENESS_US) };
}

void
grouping_free(struct grouping *grouping)
{
	vec_each (device, &grouping->devices) {
		vec_free(&(*device)->ports);
		vec_free(&(*device)->falls);
		vec_free(&(*device)->outages);
	}
	vec_each (list, &grouping->lists)
		vec_free(*list);
	vec_free(&grouping->falls);
	vec_free(&grouping->devices);
	vec_free(&grouping->lists);
	map_free(&grouping->device_by_key);
	map_free(&grouping->falls_by_port);
	arena_free(&grouping->scratch);
}

struct incident *
grouping_new_incident(struct grouping *grouping, enum incident_kind kind, int64_t start_us)
{
	struct incident *incident = arena_alloc(grouping->arena, sizeof *incident);

	*incident = (struct incident){ kind, start_us, .end_us = start_us };
	grouping->incident_count++;
	return incident;
}

void
grouping_join(struct incident *incident, struct link_fall *fall)
{
	fall->incident = incident;
	incident->start_us = MIN(incident->start_us, fall->down_us);
	incident->end_us = MAX(incident->end_us, fall->up_us);
}

static uint64_t
device_key(const struct node *node)
{
	return is_switch(node) ? (uintptr_t)node : machine_key(node);
}

struct device *
grouping_device_of(const struct grouping *grouping, const struct node *node)
{
	return map_get(&grouping->device_by_key, device_key(node));
}

static void
add_to_device(struct grouping *grouping, struct node *node, struct link_fall *fall)
{
	struct device *device = grouping_device_of(grouping, node);

	if (is_aggregation_node(node))
		return;
	if (!device) {
		device = arena_alloc(&grouping->scratch, sizeof *device);
		device->node = node;
		map_put(&grouping->device_by_key, device_key(node), device);
		vec_push(&grouping->devices, device);
	}
	if (!device->falls.count || *vec_last(&device->falls) != fall)
		vec_push(&device->falls, fall);
}

static void
add_to_port(struct grouping *grouping, struct port *port, struct link_fall *fall)
{
	fall_list *falls = map_get(&grouping->falls_by_port, (uintptr_t)port);

	if (!falls) {
		falls = arena_alloc(&grouping->scratch, sizeof *falls);
		map_put(&grouping->falls_by_port, (uintptr_t)port, falls);
		vec_push(&grouping->lists, falls);
	}
	vec_push(falls, fall);
	add_to_device(grouping, port->node, fall);
}

void
grouping_add_fall(struct grouping *grouping, struct link_fall *fall)
{
	vec_push(&grouping->falls, fall);
	add_to_port(grouping, fall->port, fall);
	if (fall->far && fall->far != fall->port)
		add_to_port(grouping, fall->far, fall);
}

const fall_list *
grouping_falls_at(const struct grouping *grouping, const struct port *port)
{
	return map_get(&grouping->falls_by_port, (uintptr_t)port);
}

struct link_fall *
grouping_fall_before(const fall_list *falls, int64_t time_us)
{
	size_t low = 0, high = falls ? falls->count : 0;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (falls->items[middle]->down_us <= time_us)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? falls->items[low - 1] : NULL;
}

struct incident *
grouping_outage_before(const struct grouping *grouping, const struct node *node, int64_t time_us)
{
	const struct device *device = grouping_device_of(grouping, node);

	for (size_t i = device ? device->outages.count : 0; i > 0; i--)
		if (device->outages.items[i - 1]->start_us <= time_us)
			return device->outages.items[i - 1];
	return NULL;
}

int64_t
grouping_outage_end(const struct incident *outage)
{
	return outage->is_whole || outage->end_us != STILL_LASTS ? outage->end_us
								 : outage->start_us;
}

const port_list *
grouping_ports_of(struct grouping *grouping, struct device *device)
{
	/* Only a walk over the whole fabric finds a host's adapters, so one serves all. */
	if (grouping->has_listed_ports)
		return &device->ports;
	grouping->has_listed_ports = true;
	vec_each (node, &grouping->fabric->nodes) {
		struct device *owner = grouping_device_of(grouping, *node);

		if (!owner)
			continue;
		each_port (port, *node)
			vec_push(&owner->ports, port);
	}
	return &device->ports;
}
