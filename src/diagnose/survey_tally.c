#include "diagnose/survey_tally.h"

#include <stdio.h>

#include "fabric/names.h"
#include "fabric/physical/device.h"
#include "fabric/port.h"
#include "shape/cables.h"

static bool
is_of_link(const struct field_tally *tally)
{
	return !tally->of.field && !tally->of.is_firmware;
}

/* The switch port behind a chosen adapter has most of that host's settings. */
static bool
is_chosen(const struct field_tally *tally, const struct port *port)
{
	if (!tally->chosen || map_get(tally->chosen, (uintptr_t)port->node))
		return true;
	return !tally->is_of_nodes && port->peer && !is_switch(port->peer->node) &&
	       map_get(tally->chosen, (uintptr_t)port->peer->node);
}

/* FILTER may name one chip of an XDR switch. */
static const struct port *
first_chosen_plane(const struct field_tally *tally, struct fabric *fabric, const struct port *port)
{
	struct cable_end end = cable_end_in(fabric, port);

	for (unsigned at = 0; at < end.plane_count; at++)
		if (end.planes[at] && end.planes[at]->peer && is_chosen(tally, end.planes[at]))
			return end.planes[at];
	return NULL;
}

static bool
is_counted(const struct field_tally *tally, const struct survey_source *source,
	   const struct port *port)
{
	if (!is_chosen(tally, port))
		return false;
	if (tally->is_of_nodes)
		return true;
	if (!scope_has_port(source->scope, port) ||
	    (tally->is_of_cables && is_aggregation_link(port)))
		return false;
	if (!tally->is_of_cables && !is_of_link(tally))
		return true;
	if (is_plane_chip(port->node) && is_fnm_port(shape_of(source->fabric), port))
		return false;
	return !is_of_link(tally) || first_chosen_plane(tally, source->fabric, port) == port;
}

static void
list_places(const struct field_tally *tally, const struct survey_source *source, struct node *node,
	    port_list *ports)
{
	ports->count = 0;
	if (is_switch(node) || !tally->is_by_far_end)
		surveyed_places(&tally->of, node, ports);
	vec_keep(port, ports, is_counted(tally, source, *port));
}

void
field_tally_want(const struct field_tally *tally, const struct survey_source *source,
		 struct node *node, struct need *need)
{
	port_list ports = { 0 };

	list_places(tally, source, node, &ports);
	vec_each (port, &ports)
		surveyed_want(&tally->of, source->fabric, *port, need);
	vec_free(&ports);
}

/* Versions compare only within one PSID. */
static struct phrase
group_of(const struct field_tally *tally, const struct port *port)
{
	struct phrase group = { "" };

	if (tally->of.is_firmware) {
		struct register_text psid = device_psid(port->node);

		snprintf(group.text, sizeof group.text, " on %s",
			 psid.text[0] ? psid.text : "an unknown PSID");
	} else if (tally->is_by_far_end && port->peer) {
		snprintf(group.text, sizeof group.text, " to %s",
			 is_switch(port->peer->node) ? "switches" : "adapters");
	}
	return group;
}

/* Adds what tells the values of one group apart. Returns false if it is unknown. */
static bool
add_key(const struct field_tally *tally, struct fabric *fabric, const struct port *port,
	struct text *key)
{
	const struct field *field = tally->of.field;
	const struct record *record = field ? surveyed_record(&tally->of, port) : NULL;

	if (tally->of.is_firmware) {
		if (device_firmware(port->node).is_known)
			text_add(key, format_firmware(device_firmware(port->node)).text);
	} else if (record) {
		field_format_raw(key, record->bytes, field->bit, field->bits);
	} else if (!field && port_rate(port).lanes) {
		struct cable_end end = cable_end_in(fabric, port);

		text_add(key, format_cable_end(&end).text);
	}
	return key->length;
}

static struct value *
add_value(struct field_tally *tally, struct arena *arena, const struct port *port, const char *key)
{
	struct value *value = arena_alloc(arena, sizeof *value);
	const struct field *field = tally->of.field;
	struct text text = { 0 };

	if (field) {
		field_format(&text, field, surveyed_record(&tally->of, port)->bytes, field->bit);
		value->raw = arena_string(arena, key);
	} else {
		text_add(&text, key);
	}
	text_add(&text, group_of(tally, port).text);
	value->tally = tally;
	value->text = arena_take(arena, &text);
	value->group = arena_string(arena, group_of(tally, port).text);
	value->rank = tally->values.count;
	vec_push(&tally->values, value);
	return value;
}

static int
compare_values(const void *a, const void *b)
{
	const struct value *first = *(struct value *const *)a, *second = *(struct value *const *)b;

	if (first->ports.count != second->ports.count)
		return COMPARE(first->ports.count, second->ports.count);
	return COMPARE(first->rank, second->rank);
}

/* Whether the device lacks the field. All has been read by now, so surveyed_want() sends nothing.
 */
static bool
is_lacking(const struct field_tally *tally, struct fabric *fabric, struct port *port)
{
	if (tally->of.is_firmware)
		return false;

	struct need settled = { 0 };
	const struct record *record = surveyed_attempt(&tally->of, port);

	return (record && record->outcome == OUTCOME_REFUSED) ||
	       !surveyed_want(&tally->of, fabric, port, &settled);
}

static struct firmware
firmware_of(const struct value *value)
{
	return device_firmware(value->ports.items[0]->node);
}

/* As in `problems`, the newest is the one to have, however few run it. */
static void
mark_old_firmware(struct field_tally *tally)
{
	struct text_map newest = { 0 };

	vec_each (value, &tally->values) {
		const struct value *other =
			text_map_get(&newest, (*value)->group, strlen((*value)->group));

		if (!other || compare_firmware(firmware_of(*value), firmware_of(other)) > 0)
			text_map_put(&newest, (*value)->group, strlen((*value)->group), *value);
	}
	vec_each (value, &tally->values)
		(*value)->is_odd =
			*value != text_map_get(&newest, (*value)->group, strlen((*value)->group));
	text_map_free(&newest);
}

/* Where the commonest two are level, neither is taken to be right. */
static void
mark_odd_values(struct field_tally *tally)
{
	struct text_map commonest = { 0 };

	for (size_t i = tally->values.count; i-- > 0;) {
		struct value *value = tally->values.items[i];
		struct value *usual = text_map_get(&commonest, value->group, strlen(value->group));

		value->rank = i;
		if (usual) {
			value->is_odd = tally->has_odd_values = true;
			usual->is_odd |= usual->ports.count == value->ports.count;
		} else {
			text_map_put(&commonest, value->group, strlen(value->group), value);
		}
	}
	text_map_free(&commonest);
}

static void
count_port(struct field_tally *tally, const struct survey_source *source, struct port *port,
	   struct text *key)
{
	text_clear(key);
	if (add_key(tally, source->fabric, port, key)) {
		/* The group follows a NUL, so that key->data still reads as the value alone. */
		text_add_char(key, '\0');
		text_add(key, group_of(tally, port).text);

		struct value *value = text_map_get(&tally->by_key, key->data, key->length);

		if (!value) {
			value = add_value(tally, source->arena, port, key->data);
			text_map_put(&tally->by_key, key->data, key->length, value);
		}
		vec_push(&value->ports, port);
		tally->known++;
	} else if (is_lacking(tally, source->fabric, port)) {
		tally->lacking++;
	} else {
		vec_push(&tally->unknown, port);
	}
}

bool
field_tally_advance(struct field_tally *tally, const struct survey_source *source,
		    const node_list *nodes, struct time_slice slice)
{
	struct text key = { 0 };
	port_list ports = { 0 };

	while (tally->nodes_counted < nodes->count && !slice_is_over(slice)) {
		list_places(tally, source, nodes->items[tally->nodes_counted++], &ports);
		vec_each (port, &ports)
			count_port(tally, source, *port, &key);
	}
	text_free(&key);
	vec_free(&ports);
	if (tally->nodes_counted < nodes->count)
		return false;
	vec_sort(&tally->values, compare_values);
	mark_odd_values(tally);
	if (tally->of.is_firmware)
		mark_old_firmware(tally);
	return true;
}

void
field_tally_free(struct field_tally *tally)
{
	vec_each (value, &tally->values)
		vec_free(&(*value)->ports);
	vec_free(&tally->values);
	vec_free(&tally->unknown);
	text_map_free(&tally->by_key);
}
