#include "fabric/readable.h"

#include "fabric/physical/registers.h"
#include "fabric/port.h"
#include "fabric/tables.h"
#include "mad/bits.h"
#include "mad/pma.h"

static bool
lacks(const struct port *port, uint32_t capability)
{
	return port_field(end_port(port), PORT_INFO_CAPABILITIES) >= 0 &&
	       (port_capabilities(port) & capability) != capability;
}

/* A switch with several VLs must have the tables, whether or not it says so. */
static bool
lacks_sl_to_vl(const struct port *port)
{
	return lacks(port, CAP_SL_MAPPING) &&
	       (!is_switch(port->node) || port_field(port, PORT_INFO_VL_CAP) <= 1);
}

static bool
lacks_port_info_extended(const struct port *port)
{
	return port_capabilities(port) && !(port_capabilities2(port) & CAP2_PORT_INFO_EXTENDED);
}

static bool
lacks_mellanox_port_info(const struct port *port)
{
	int64_t device = node_field(port->node, NODE_INFO_DEVICE);

	return device >= 0 && !record_attempt(port_query(port, &mellanox_port_info)) &&
	       !has_mellanox_port_info((uint32_t)node_field(port->node, NODE_INFO_VENDOR),
				       (uint16_t)device);
}

static void
by_port(const struct record *record, struct question *question)
{
	question->modifier = record->port;
}

static void
by_port_and_block(const struct record *record, struct question *question)
{
	question->modifier = record->index;
	if (is_switch(record_node(record)))
		question->modifier |= (uint32_t)record->port << 16;
}

static void
by_in_and_out_port(const struct record *record, struct question *question)
{
	question->modifier = record->index << 8;
	if (is_switch(record_node(record)))
		question->modifier |= record->port;
}

static void
by_part_and_port(const struct record *record, struct question *question)
{
	question->modifier = record->index << 16 | record->port;
}

static void
for_capabilities(const struct record *record, struct question *question)
{
	(void)record;
	question->modifier = MELLANOX_CAPABILITIES_MODIFIER;
}

static void
by_port_select(const struct record *record, struct question *question)
{
	bits_set(question->data, PMA_PORT_SELECT, record->port);
}

/* In the order in which `save` asks. */
/* clang-format off */
#define REGISTERS(attribute, scope, id, page, count) \
	{ &(attribute), NULL, NULL, (scope), SAVED_IF_READ, .first_index = REGISTER_KEY(id, page), \
	  .last_index = REGISTER_KEY(id, page) + (count) - 1, .fill_request = register_fill_request }
#define OF_PORT(attribute, id, page) REGISTERS(attribute, SCOPE_PORT, id, page, 1)
#define OF_NODE(attribute, id, count) REGISTERS(attribute, SCOPE_NODE, id, 0, count)

static const struct readable rows[] = {
	{ &node_info, "nodeinfo", "ni", SCOPE_END_PORT, .show_order = 1,
	  .diags_command = "smpquery -D nodeinfo" },
	{ &node_description, "nodedesc", "nd", SCOPE_NODE, .show_order = 2,
	  .any_port_answers = true, .extends = &node_info, .diags_command = "smpquery -D nodedesc" },
	{ &switch_info, "switchinfo", "si", SCOPE_SWITCH, .show_order = 3,
	  .diags_command = "smpquery -D switchinfo" },
	{ &sm_info, "sminfo", NULL, SCOPE_END_PORT, .show_order = 7, .capability = CAP_IS_SM,
	  .why_absent = "No subnet manager runs on this port; `managers` lists those that do.",
	  .extends = &node_info, .diags_command = "sminfo -D" },
	{ &led_info, "ledinfo", NULL, SCOPE_END_PORT, .show_order = 8, .capability = CAP_LED_INFO,
	  .why_absent = "This node has no LedInfo: it lacks IsLedInfoSupported.",
	  .extends = &node_info },
	{ &guid_info, "guids", "gi", SCOPE_END_PORT, SAVED_UNLESS_QUICK, .show_order = 16,
	  .last_index = UINT8_MAX / 8, .list_blocks = guid_blocks,
	  .diags_command = "smpquery -D guidinfo" },
	{ &linear_forwarding_table, "lft", NULL, SCOPE_SWITCH, .show_order = 10,
	  .last_index = FIRST_MULTICAST_LID / LIDS_PER_BLOCK - 1, .list_blocks = lft_blocks,
	  .diags_command = "ibroute -D" },
	{ &random_forwarding_table, "rft", NULL, SCOPE_SWITCH, .show_order = 11,
	  .last_index = FIRST_MULTICAST_LID / 16 - 1, .list_blocks = rft_blocks },
	{ &multicast_forwarding_table, "mft", NULL, SCOPE_SWITCH, SAVED_UNLESS_QUICK,
	  .show_order = 12, .last_index = 0xf00001ff, .list_blocks = mft_blocks,
	  .diags_command = "ibroute -M -D" },
	{ &port_info, "portinfo", "pi", SCOPE_PORT, .show_order = 4, .fill_request = by_port,
	  .any_port_answers = true, .diags_command = "smpquery -D portinfo" },
	{ &port_info_extended, "portinfoext", "pie", SCOPE_PORT, .show_order = 5,
	  .is_absent = lacks_port_info_extended,
	  .why_absent = "This port has no PortInfoExtended: it lacks IsPortInfoExtendedSupported.",
	  .fill_request = by_port, .extends = &port_info, .diags_command = "smpquery -D pie" },
	{ &pkey_table, "pkeys", "pkey", SCOPE_PORT, .show_order = 15,
	  .last_index = UINT16_MAX / PKEYS_PER_BLOCK, .list_blocks = pkey_blocks,
	  .fill_request = by_port_and_block, .diags_command = "smpquery -D pkeys" },
	{ &mellanox_port_info, "mepi", "MlnxExtPortInfo", SCOPE_PORT, .show_order = 6,
	  .is_absent = lacks_mellanox_port_info,
	  .why_absent = "This device is not known to have Mellanox's ExtendedPortInfo, so it is not asked.",
	  .fill_request = by_port, .extends = &port_info, .diags_command = "smpquery -D mepi" },
	{ &sl_to_vl_table, "sl2vl", "SL2VLTable", SCOPE_PORT, SAVED_UNLESS_QUICK, .show_order = 14,
	  .last_index = MOST_PORTS, .is_absent = lacks_sl_to_vl,
	  .why_absent = "This port has no SL-to-VL table: it lacks IsSLMappingSupported.",
	  .list_blocks = sl_to_vl_blocks, .fill_request = by_in_and_out_port,
	  .needs_port_info = true, .diags_command = "smpquery -D sl2vl" },
	{ &vl_arbitration_table, "vlarb", "VLArbitration", SCOPE_PORT, SAVED_UNLESS_QUICK,
	  .show_order = 13, .first_index = 1, .last_index = 4, .list_blocks = arbitration_blocks,
	  .fill_request = by_part_and_port, .needs_port_info = true,
	  .diags_command = "smpquery -D vlarb" },
	/* diagnose/routing/adaptive.c asks for these. */
	{ &mellanox_capabilities, NULL, NULL, SCOPE_SWITCH, SAVED_IF_READ,
	  .fill_request = for_capabilities, .is_optional = true },
	{ &ar_info, NULL, NULL, SCOPE_SWITCH, SAVED_IF_READ, .is_optional = true },
	{ &pma_class_port_info, NULL, NULL, SCOPE_END_PORT, .saved = SAVED_IF_READ },
	/* It stands for every other performance attribute too. */
	{ &port_counters, "counters", NULL, SCOPE_PORT, SAVED_IF_READ, .show_order = 9,
	  .fill_request = by_port_select },
	/* live/registers.c asks for these, and mad/registers/allowed.c says how they may be. */
	{ &general_info, NULL, NULL, SCOPE_NODE, .saved = SAVED_IF_READ },
	OF_PORT(pddr_operation, PDDR, PDDR_OPERATION), OF_PORT(pddr_status, PDDR, PDDR_STATUS),
	OF_PORT(pddr_module, PDDR, PDDR_MODULE), OF_PORT(pddr_link_down, PDDR, PDDR_LINK_DOWN),
	OF_PORT(ppcnt_error_rates, PPCNT, PPCNT_ERROR_RATES),
	OF_PORT(ppcnt_histogram, PPCNT, PPCNT_HISTOGRAM), OF_PORT(pphcr, PPHCR, 0),
	OF_PORT(pmlp, PMLP, 0), OF_NODE(plib, PLIB, UINT8_MAX + 1), OF_NODE(pcam, PCAM, 1),
	OF_NODE(mtmp, MTMP, 1), OF_NODE(mfcr, MFCR, 1), OF_NODE(mfsm, MFSM, TACHOMETERS),
	OF_NODE(fore, FORE, 1), OF_NODE(msgi, MSGI, 1),
};
/* clang-format on */

const struct readable *
readable_at(size_t index)
{
	return index < COUNT(rows) ? &rows[index] : NULL;
}

const struct readable *
readable_of(const struct attribute *attribute)
{
	for (size_t i = 0; i < COUNT(rows); i++)
		if (rows[i].attribute == attribute)
			return &rows[i];
	return attribute->class == CLASS_PMA ? readable_of(&port_counters) : NULL;
}

const struct readable *
readable_with_key(unsigned class, unsigned id, uint32_t index)
{
	const struct attribute *counters = class == CLASS_PMA ? pma_attribute((uint16_t)id) : NULL;
	const struct readable *found = counters ? readable_of(counters) : NULL;

	for (const struct readable *row = rows; row < rows + COUNT(rows); row++) {
		if (row->attribute->class != class || row->attribute->id != id)
			continue;
		if (readable_has_key(row, class, id, index))
			return row;
		/* All registers share one ID, so one that no row has is from a later version. */
		if (!found && class != CLASS_MELLANOX)
			found = row;
	}
	return found;
}

struct query
readable_query(const struct readable *row, const struct port *port)
{
	struct query query = { port->node, row->attribute, 0, row->first_index };

	if (row->scope >= SCOPE_END_PORT)
		query.port = row->scope == SCOPE_PORT ? port->number : end_port(port)->number;
	return query;
}

const char *
readable_blocks(const struct readable *row, const struct port *port, query_list *out)
{
	if (row->is_absent ? row->is_absent(port) : lacks(port, row->capability))
		return row->why_absent;
	if (row->list_blocks)
		return row->list_blocks(port, readable_query(row, port), out);
	vec_push(out, readable_query(row, port));
	return NULL;
}

bool
readable_is_possible(const struct readable *row, const struct node *node, unsigned port,
		     uint32_t index)
{
	unsigned last_port = row->scope < SCOPE_END_PORT ? 0 : MAX(node->port_count, 1U);

	if (port > last_port)
		return false;
	if (row->attribute == &multicast_forwarding_table)
		return !(index & ~row->last_index);
	return index >= row->first_index && index <= row->last_index;
}
