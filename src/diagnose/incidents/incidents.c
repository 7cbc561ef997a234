#include "diagnose/incidents/incidents.h"

#include "diagnose/incidents/cables.h"
#include "diagnose/incidents/other_events.h"
#include "diagnose/incidents/outages.h"
#include "fabric/names.h"
#include "fabric/port.h"

/* A cause may lie after the moment shown, and then what it caused stands alone. */
static void
join_logged_causes(struct grouping *grouping, struct incidents *found)
{
	struct map by_cause = { 0 };

	for (size_t i = 0; i < found->event_count; i++)
		if (found->events[i].logged && found->of_event[i])
			map_put(&by_cause, (uintptr_t)found->events[i].logged, found->of_event[i]);
	for (size_t i = 0; i < found->event_count; i++) {
		const struct past_event *past = &found->events[i];

		if (!has_logged_cause(past))
			continue;
		found->of_event[i] = map_get(&by_cause, (uintptr_t)past->logged->cause);
		if (!found->of_event[i])
			found->of_event[i] =
				grouping_new_incident(grouping, INCIDENT_OTHER, past->event.at_us);
	}
	map_free(&by_cause);
}

static void
list_events(struct grouping *grouping, struct incidents *found)
{
	found->list = arena_alloc(grouping->arena, grouping->incident_count * sizeof *found->list);
	for (size_t i = 0; i < found->event_count; i++)
		found->of_event[i]->event_count++;
	for (size_t i = 0; i < found->event_count; i++) {
		struct incident *incident = found->of_event[i];

		if (!incident->events) {
			incident->events = arena_alloc(
				grouping->arena, incident->event_count * sizeof *incident->events);
			incident->event_count = 0;
			found->list[found->count++] = incident;
		}
		incident->events[incident->event_count++] = &found->events[i];
	}
}

static void
list_falls(struct grouping *grouping, struct incidents *found)
{
	found->fall_count = grouping->falls.count;
	found->falls = arena_copy(grouping->arena, grouping->falls.items,
				  found->fall_count * sizeof *found->falls);
	vec_each (fall, &grouping->falls)
		(*fall)->incident->fall_count++;
	vec_each (fall, &grouping->falls) {
		struct incident *incident = (*fall)->incident;

		if (!incident->falls) {
			incident->falls = arena_alloc(
				grouping->arena, incident->fall_count * sizeof *incident->falls);
			incident->fall_count = 0;
		}
		incident->falls[incident->fall_count++] = *fall;
	}
}

struct incidents
incidents_find(struct fabric *fabric, const struct history *history, struct arena *arena)
{
	const struct past_event *events = history->events;
	size_t count = history->count;
	struct incidents found = { .events = events, .event_count = count };
	struct grouping grouping;

	if (!count)
		return found;
	found.of_event = arena_alloc(arena, count * sizeof *found.of_event);
	grouping_begin(&grouping, fabric, history->until_us, arena);

	struct link_fall **fall_of_event = xcalloc(count, sizeof *fall_of_event);

	link_falls_read(&grouping, events, count, fall_of_event);
	outages_find(&grouping);
	cables_group_the_rest(&grouping);
	for (size_t i = 0; i < count; i++)
		if (fall_of_event[i])
			found.of_event[i] = fall_of_event[i]->incident;
	other_events_group(&grouping, &found);
	join_logged_causes(&grouping, &found);
	list_events(&grouping, &found);
	list_falls(&grouping, &found);
	free(fall_of_event);
	grouping_free(&grouping);
	return found;
}

uint64_t
machine_key(const struct node *node)
{
	return node->host ? hash_name(node->host, SIZE_MAX) : node->guid;
}

bool
incident_overlaps(const struct incident *incident, int64_t from_us, int64_t until_us)
{
	return incident->start_us <= until_us && incident->end_us >= from_us;
}

/* Where only some links fell, or one chip of a director, the rest of the device was at work. */
static bool
took_down(const struct incident *incident, const struct node *node)
{
	if (!incident->is_whole)
		return false;
	if (is_switch(incident->node) && incident->chips == 1)
		return incident->node == node;
	return is_same_machine(incident->node, node);
}

static bool
is_at(struct jump place, const struct port *port)
{
	if (!port || place.id != port->node->guid)
		return false;
	return place.kind == JUMP_NODE || (place.kind == JUMP_PORT && place.port == port->number);
}

bool
incident_touches_port(const struct incident *incident, const struct port *port)
{
	const struct port *far = port_far_end(port);

	if (took_down(incident, port->node) || (far && took_down(incident, far->node)))
		return true;
	for (size_t i = 0; i < incident->fall_count; i++)
		if (link_fall_is_at(incident->falls[i], port))
			return true;
	for (size_t i = 0; !incident->fall_count && i < incident->event_count; i++)
		if (is_at(incident->events[i]->event.place, port) ||
		    is_at(incident->events[i]->event.place, far))
			return true;
	return false;
}

bool
incident_touches_node(const struct incident *incident, const struct node *node)
{
	for (unsigned number = 0; number <= node->port_count; number++)
		if (incident_touches_port(incident, &node->ports[number]))
			return true;
	return false;
}
