#include "store/import/capture/reply_query.h"

#include "fabric/port.h"
#include "fabric/readable.h"
#include "mad/bits.h"
#include "mad/catalog.h"
#include "mad/pma.h"

enum { ALL_OUTPUT_PORTS = 1 << 16, ALL_INPUT_PORTS = 1 << 17 }; /* in SL-to-VL's modifier */

static void
add_if_possible(query_list *out, struct query query)
{
	if (readable_is_possible(readable_of(query.attribute), query.node, query.port, query.index))
		vec_push(out, query);
}

static void
add_sl_to_vl(query_list *out, struct node *node, uint32_t modifier)
{
	unsigned first_in = modifier >> 8 & 0xff, last_in = first_in;
	unsigned first_out = modifier & 0xff, last_out = first_out;

	if (modifier & ALL_INPUT_PORTS) {
		first_in = 0;
		last_in = node->port_count;
	}
	if (modifier & ALL_OUTPUT_PORTS) {
		first_out = 1;
		last_out = node->port_count;
	}
	for (unsigned port = first_out; port <= last_out; port++)
		for (unsigned in = first_in; in <= MIN(last_in, node->port_count); in++)
			add_if_possible(out, (struct query){ node, &sl_to_vl_table, port, in });
}

/* Other vendors give other meanings to the same IDs. */
static bool
is_mellanox(const struct node *node)
{
	return node_field(node, NODE_INFO_VENDOR) == MELLANOX_VENDOR;
}

/* An adapter ignores the port in the modifier of a table, and gives that of the port of arrival. */
static void
find_for_smp(const struct readable *row, uint32_t modifier, struct port *end, query_list *out)
{
	const struct attribute *attribute = row->attribute;
	struct query query = readable_query(row, end);
	bool is_on_switch = is_switch(end->node);
	unsigned high = modifier >> 16, low = modifier & 0xffff;

	if (attribute == &sl_to_vl_table && is_on_switch) {
		add_sl_to_vl(out, end->node, modifier);
		return;
	}
	if (attribute == &pkey_table) {
		query.index = low;
		query.port = is_on_switch ? high : end->number;
	} else if (attribute == &vl_arbitration_table) {
		query.index = high;
		query.port = is_on_switch ? low : end->number;
	} else if (attribute == &mellanox_capabilities) {
		if (modifier != MELLANOX_CAPABILITIES_MODIFIER || !is_mellanox(end->node))
			return;
	} else if (attribute == &ar_info) {
		if (modifier || !is_mellanox(end->node))
			return;
	} else if (row->scope == SCOPE_PORT) {
		modifier &= ~MODIFIER_EXTENDED_SPEEDS;
		if (modifier && attribute != &sl_to_vl_table)
			query.port = modifier;
	} else if (row->list_blocks) {
		query.index = modifier;
	}
	if (row->scope != SCOPE_SWITCH || is_on_switch)
		add_if_possible(out, query);
}

/* Which layout the others have, the MAD does not say. */
static bool
has_one_layout(const struct attribute *attribute)
{
	for (const struct attribute *const *each = pma_detail_attributes(); *each; each++)
		if ((*each)->id == attribute->id && *each != attribute)
			return false;
	return true;
}

static void
find_for_counters(const struct attribute *attribute, const uint8_t *data, struct port *end,
		  query_list *out)
{
	struct query query = port_query(end, attribute);

	if (attribute != &pma_class_port_info) {
		query.port = (unsigned)bits_get(data, PMA_PORT_SELECT);
		if (!has_one_layout(attribute) || (!query.port && !is_switch(end->node)))
			return;
	}
	add_if_possible(out, query);
}

void
reply_query_find(const uint8_t *mad, const uint8_t *data, struct port *end, query_list *out)
{
	uint16_t id = (uint16_t)bits_get(mad, MAD_ATTRIBUTE);

	if (mad[1] == CLASS_PMA) {
		if (pma_attribute(id))
			find_for_counters(pma_attribute(id), data, end, out);
		return;
	}

	const struct readable *row = readable_with_key(CLASS_SMP, id, 0);

	if (row)
		find_for_smp(row, (uint32_t)bits_get(mad, MAD_MODIFIER), end, out);
}
