/* What the demo's nodes answer. */
#include <string.h>

#include "base/memory.h"
#include "mad/bits.h"
#include "mad/header.h"
#include "mad/smp.h"
#include "transport/demo/world.h"

enum { PKEY_TRAINING = 0x0010, PKEY_STORAGE = 0x0020, MTU_4096 = 5, FOUR_VLS = 3, EIGHT_VLS = 4 };

struct setting {
	const char *name;
	uint64_t value;
};

#define SET(attribute, data, ...) \
	set_all((attribute), (data), (const struct setting[]){ __VA_ARGS__, { NULL, 0 } })

static void
set_all(const struct attribute *attribute, uint8_t *data, const struct setting *settings)
{
	for (; settings->name; settings++)
		attribute_set(attribute, data, settings->name, settings->value);
}

static uint64_t
port_guid(const struct demo_node *node)
{
	return node->guid + !demo_is_switch(node);
}

/* clang-format off */
static void
describe_node(const struct demo_port *arrival, uint8_t *data)
{
	const struct demo_node *node = arrival->node;

	SET(&node_info, data,
	    { "BaseVers", 1 }, { "ClassVers", 1 },
	    { "NodeType", demo_is_switch(node) ? NODE_SWITCH : NODE_CA },
	    { "NumPorts", node->port_count }, { "SystemGuid", node->system_guid },
	    { "Guid", node->guid }, { "PortGuid", port_guid(node) },
	    { "PartCap", demo_is_switch(node) ? 8 : 64 }, { "DevId", node->device },
	    { "LocalPort", arrival->number }, { "VendorId", 0x0002c9 });
}

static void
describe_switch(const struct demo_world *world, uint8_t *data)
{
	SET(&switch_info, data,
	    { "LinearFdbCap", FIRST_MULTICAST_LID }, { "McastFdbCap", 16383 },
	    { "LinearFdbTop", world->count }, { "LifeTime", 18 }, { "PartEnforceCap", 32 },
	    { "InboundPartEnf", 1 }, { "OutboundPartEnf", 1 }, { "EnhancedPort0", 1 },
	    { "MulticastFDBTop", DEMO_MLID });
}

static void
describe_end_port(const struct demo_world *world, const struct demo_node *node, uint8_t *data)
{
	uint32_t capabilities = CAP_SL_MAPPING | CAP_EXTENDED_SPEEDS | CAP_MASK2 | CAP_LED_INFO |
				(demo_is_switch(node) ? CAP_MULTICAST_TOP : 0) |
				(node->sm_priority ? CAP_IS_SM : 0);

	SET(&port_info, data,
	    { "Mkey", 0xdec0de01 }, /* at protection level 0, anyone may read it */
	    { "GidPrefix", UINT64_C(0xfe80000000000000) }, { "Lid", node->lid },
	    { "SMLid", world->local->lid }, { "CapMask", capabilities },
	    { "CapabilityMask2", CAP2_PORT_INFO_EXTENDED | (node->best_speed == SPEED_HDR ? 0x30 : 0) },
	    { "GuidCap", 8 }, { "SubnetTimeout", 18 }, { "RespTimeVal", 16 });
}

static void
describe_port(const struct demo_world *world, const struct demo_port *port, unsigned arrival,
	      uint8_t *data)
{
	const struct demo_node *node = port->node;
	bool up = !port->number || demo_port_is_up(world, port);
	struct rate rate = port->peer ? port->rate : (struct rate){ 4, SPEED_HDR };
	unsigned speeds = (2U << (node->best_speed - SPEED_FDR)) - 1;
	unsigned widths = width_code(1) | width_code(4) | (node->best_speed == SPEED_HDR ? width_code(2) : 0);

	if (!port->number || !demo_is_switch(node))
		describe_end_port(world, node, data);
	SET(&port_info, data,
	    { "LocalPort", arrival }, { "LinkWidthEnabled", widths }, { "LinkWidthSupported", widths },
	    { "LinkWidthActive", width_code(rate.lanes) }, { "LinkSpeedSupported", 7 },
	    { "LinkSpeedEnabled", 7 }, { "LinkSpeedActive", up ? 4 : 1 },
	    { "LinkSpeedExtSupported", speeds }, { "LinkSpeedExtEnabled", speeds },
	    { "LinkSpeedExtActive", up ? 1U << (rate.speed - SPEED_FDR) : 0 },
	    { "LinkState", up ? PORT_ACTIVE : PORT_DOWN },
	    { "PhysLinkState", up ? PHYSICAL_LINK_UP : PHYSICAL_POLLING },
	    { "LinkDownDefState", PHYSICAL_POLLING }, { "NeighborMTU", MTU_4096 },
	    { "MtuCap", MTU_4096 }, { "VLCap", EIGHT_VLS }, { "OperVLs", FOUR_VLS },
	    { "VLHighLimit", 4 }, { "VLArbHighCap", 8 }, { "VLArbLowCap", 8 }, { "VLStallCount", 7 },
	    { "HoqLife", demo_is_switch(node) ? 16 : 0 }, { "LocalPhysErr", 8 }, { "OverrunErr", 8 });
}
/* clang-format on */

/* A switch port holds the keys of the adapter behind it, or all of them on a link between switches.
 */
static void
list_pkeys(const struct demo_port *port, uint8_t *data)
{
	const struct demo_node *member =
		demo_is_switch(port->node) && port->peer ? port->peer->node : port->node;
	bool trunk = port->peer && demo_is_switch(member);
	unsigned count = 0;

	bits_set(data, 16 * count++, 16, PKEY_FULL | PKEY_BASE);
	if (trunk || member->role == ROLE_GPU)
		bits_set(data, 16 * count++, 16, PKEY_FULL | PKEY_TRAINING);
	if (trunk || member->role == ROLE_STORE)
		bits_set(data, 16 * count, 16, PKEY_FULL | PKEY_STORAGE);
	else if (member->role == ROLE_GPU || member->role == ROLE_CPU)
		bits_set(data, 16 * count, 16, PKEY_STORAGE);
}

static void
list_arbitration(unsigned part, uint8_t *data)
{
	static const uint8_t low[] = { 0, 192, 1, 32, 2, 32 }, high[] = { 3, 16 };

	if (part == 1)
		memcpy(data, low, sizeof low);
	else if (part == 3)
		memcpy(data, high, sizeof high);
}

static uint16_t
answer_for_switch(const struct demo_world *world, const struct demo_node *node, uint16_t attribute,
		  uint32_t modifier, uint8_t *data)
{
	if (attribute == switch_info.id) {
		describe_switch(world, data);
	} else if (attribute == linear_forwarding_table.id) {
		for (uint64_t at = 0, lid = modifier * UINT64_C(64); at < 64; at++, lid++)
			data[at] = lid <= world->count ? node->routes[lid] : NO_ROUTE;
	} else if (attribute == multicast_forwarding_table.id) {
		for (unsigned bit = 0, port = (modifier >> 28) * 16; bit < 16; bit++, port++)
			if (!(modifier & 0x1ff) && port <= node->port_count)
				bits_set(data, 15 - bit, 1, node->ports[port].in_multicast_tree);
	} else {
		return STATUS_UNSUPPORTED;
	}
	return 0;
}

static const struct demo_port *
port_asked_about(const struct demo_port *arrival, uint16_t attribute, uint32_t modifier)
{
	unsigned number = (attribute == pkey_table.id ? modifier >> 16 : modifier) & 0xff;

	if (!demo_is_switch(arrival->node))
		return arrival;
	return number <= arrival->node->port_count ? &arrival->node->ports[number] : NULL;
}

uint16_t
demo_answer_smp(const struct demo_world *world, const struct demo_port *arrival, uint16_t attribute,
		uint32_t modifier, uint8_t *data)
{
	const struct demo_node *node = arrival->node;
	const struct demo_port *port = port_asked_about(arrival, attribute, modifier);

	if (attribute == node_info.id)
		describe_node(arrival, data);
	else if (attribute == node_description.id)
		memcpy(data, node->description, sizeof node->description);
	else if (attribute == guid_info.id)
		bits_set(data, 0, 64, port_guid(node));
	else if (attribute == sm_info.id && node->sm_priority)
		SET(&sm_info, data, { "SmInfoGuid", port_guid(node) },
		    { "SmActivity",
		      500000 + (uint64_t)(world->seconds * (node == world->local ? 40 : 1)) },
		    { "SmPriority", (uint64_t)node->sm_priority },
		    { "SmState", node == world->local ? SM_MASTER : SM_STANDBY });
	else if (port && attribute == port_info.id)
		describe_port(world, port, arrival->number, data);
	else if (port && attribute == port_info_extended.id)
		SET(&port_info_extended, data, { "CapMask", 1 },
		    { "FECModeActive", port->peer ? 2 : 0 });
	else if (port && attribute == pkey_table.id && !(modifier & 0xffff))
		list_pkeys(port, data);
	else if (port && attribute == vl_arbitration_table.id)
		list_arbitration(modifier >> 16, data);
	else if (port && attribute == sl_to_vl_table.id)
		bits_set(data, 0, 64, UINT64_C(0x0123012301230123));
	else if (attribute != led_info.id && attribute != mellanox_port_info.id &&
		 attribute != pkey_table.id)
		return demo_is_switch(node)
			       ? answer_for_switch(world, node, attribute, modifier, data)
			       : STATUS_UNSUPPORTED;
	return 0;
}

uint16_t
demo_answer_pma(const struct demo_world *world, const struct demo_node *node, uint16_t attribute,
		uint8_t *data)
{
	uint64_t number = bits_get(data, PMA_PORT_SELECT);
	const struct attribute *asked = pma_attribute(attribute);
	/* The CPU hosts play older agents, whose error counters are narrow and can saturate. */
	bool wide_errors = node->role != ROLE_CPU || node->ports[1].peer->number <= 6;

	if (asked == &pma_class_port_info) {
		SET(asked, data, { "BaseVersion", 1 }, { "ClassVersion", 1 },
		    { "CapabilityMask", PMA_CAP_EXTENDED | PMA_CAP_XMIT_WAIT },
		    { "CapabilityMask2", wide_errors ? PMA_CAP2_EXTENDED_ERRORS : 0 });
		return 0;
	}
	if (number > node->port_count)
		return STATUS_BAD_VALUE;

	const struct demo_port *port = &node->ports[number];

	if (asked && !strcmp(asked->name, "PortRcvErrorDetails")) {
		bits_set(data, 32, 16,
			 MIN(demo_counter(world, port, COUNTER_RCV_ERRORS), UINT16_MAX));
		return 0;
	}
	if (asked != &port_counters && asked != &port_counters_extended)
		return STATUS_UNSUPPORTED;
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		const struct field *field =
			asked == &port_counters ? counter_narrow(counter) : counter_wide(counter);
		uint64_t value = demo_counter(world, port, counter);

		if (field)
			bits_set(data, field->bit, field->bits, MIN(value, all_ones(field->bits)));
	}
	return 0;
}
