#include "live/blocks.h"

#include "fabric/port.h"
#include "mad/bits.h"

enum { MOST_MLIDS = PERMISSIVE_LID - FIRST_MULTICAST_LID, ARBITRATION_PART = 32 };

int
lft_top(const struct node *node)
{
	int64_t top = switch_field(node, SWITCH_INFO_LINEAR_TOP);
	int64_t capacity = switch_field(node, SWITCH_INFO_LINEAR_CAP);

	if (capacity >= 0)
		top = MIN(top, MAX(capacity - 1, 0));
	return (int)MIN(top, FIRST_MULTICAST_LID - 1);
}

int
lft_port(struct node *node, unsigned lid)
{
	int top = lft_top(node);

	if (top >= 0 && lid > (unsigned)top)
		return NO_ROUTE;
	return (int)record_field(record_find((struct query){ node, &linear_forwarding_table, 0,
							     lid / LIDS_PER_BLOCK }),
				 lid % LIDS_PER_BLOCK * 8, 8);
}

/* How many multicast LIDs the switch forwards; -1 if unknown. */
static int
mlid_count(const struct node *node)
{
	int64_t top = switch_field(node, SWITCH_INFO_MULTICAST_TOP);
	int64_t count = MIN(switch_field(node, SWITCH_INFO_MULTICAST_CAP), MOST_MLIDS);

	if (top > 0 && port_capabilities(&node->ports[0]) & CAP_MULTICAST_TOP)
		count = MIN(count, MAX(top + 1 - FIRST_MULTICAST_LID, 0));
	return (int)count;
}

int
mft_has_port(struct node *node, unsigned mlid, unsigned port)
{
	unsigned entry = mlid - FIRST_MULTICAST_LID;
	unsigned index = port / PORTS_PER_POSITION << 28 | entry / MLIDS_PER_BLOCK;
	int count = mlid_count(node);

	if (count >= 0 && entry >= (unsigned)count)
		return 0;
	return (int)record_field(
		record_find((struct query){ node, &multicast_forwarding_table, 0, index }),
		entry % MLIDS_PER_BLOCK * 16 + 15 - port % PORTS_PER_POSITION, 1);
}

int
pkey_capacity(const struct port *port)
{
	return (int)(is_switch(port->node) && port->number
			     ? switch_field(port->node, SWITCH_INFO_PARTITION_CAP)
			     : node_field(port->node, NODE_INFO_PARTITION_CAP));
}

/* A file may hold blocks without the field that tells how many there are. */
static void
add_held(struct query query, query_list *out)
{
	vec_each (record, &query.node->records) {
		query.index = (*record)->index;
		if ((*record)->attribute == query.attribute && (*record)->port == query.port)
			vec_push(out, query);
	}
}

static void
add_blocks(struct query query, int64_t entries, query_list *out)
{
	if (entries < 0)
		add_held(query, out);
	for (int64_t covered = 0; covered < entries; covered += query.attribute->entries) {
		vec_push(out, query);
		query.index++;
	}
}

static const char *
list_switch_table(struct node *node, const struct attribute *attribute, query_list *out)
{
	struct query query = node_query(node, attribute);
	int mlids = mlid_count(node);

	if (attribute == &linear_forwarding_table) {
		if (!switch_field(node, SWITCH_INFO_LINEAR_CAP))
			return "This switch has no linear forwarding table.";
		add_blocks(query, lft_top(node) < 0 ? -1 : lft_top(node) + 1, out);
	} else if (attribute == &random_forwarding_table) {
		int64_t capacity = switch_field(node, SWITCH_INFO_RANDOM_CAP);

		if (!capacity)
			return "This switch has no random forwarding table: its RandomFdbCap is 0.";
		add_blocks(query, MIN(capacity, FIRST_MULTICAST_LID), out);
	} else if (!switch_field(node, SWITCH_INFO_MULTICAST_CAP)) {
		return "This switch has no multicast forwarding table.";
	} else if (mlids < 0) {
		add_held(query, out);
	} else {
		for (unsigned position = 0; position <= node->port_count / PORTS_PER_POSITION;
		     position++) {
			query.index = position << 28;
			add_blocks(query, mlids, out);
		}
	}
	return NULL;
}

static bool
lacks(const struct port *port, uint32_t capability)
{
	return port_field(end_port(port), PORT_INFO_CAPABILITIES) >= 0 &&
	       !(port_capabilities(port) & capability);
}

static bool
is_base_port0(const struct port *port)
{
	return !port->number && !switch_field(port->node, SWITCH_INFO_ENHANCED_PORT0);
}

static const char *
list_sl_to_vl(const struct port *port, query_list *out)
{
	struct query query = port_query(port, &sl_to_vl_table);

	/* A switch with several VLs must have the tables, whether or not it says so. */
	if (lacks(port, CAP_SL_MAPPING) &&
	    (!is_switch(port->node) || port_field(port, PORT_INFO_VL_CAP) <= 1))
		return "This port has no SL-to-VL table: it lacks IsSLMappingSupported.";
	if (is_base_port0(port))
		return "A base port 0 has no SL-to-VL table; choose another port.";
	for (; query.index <= (is_switch(port->node) ? port->node->port_count : 0U); query.index++)
		vec_push(out, query);
	return NULL;
}

static const char *
list_arbitration(const struct port *port, query_list *out)
{
	struct query query = port_query(port, &vl_arbitration_table);
	int64_t low = port_field(port, PORT_INFO_VL_LOW_CAP);
	int64_t high = port_field(port, PORT_INFO_VL_HIGH_CAP);

	if (is_base_port0(port))
		return "A base port 0 has no VL arbitration; choose another port.";
	if (!low && !high)
		return "This port has no VL arbitration tables: both of their capacities are 0.";
	query.index = 1;
	add_blocks(query, MAX(0, MIN(low, 2 * ARBITRATION_PART)), out);
	query.index = 3;
	add_blocks(query, MAX(0, MIN(high, 2 * ARBITRATION_PART)), out);
	return NULL;
}

static const char *
why_not_single(const struct fabric *fabric, const struct port *port,
	       const struct attribute *attribute)
{
	int64_t device = node_field(port->node, NODE_INFO_DEVICE);

	if (attribute == &sm_info && lacks(port, CAP_IS_SM))
		return "No subnet manager runs on this port; `managers` lists those that do.";
	if (attribute == &led_info && lacks(port, CAP_LED_INFO))
		return "This node has no LedInfo: it lacks IsLedInfoSupported.";
	if (attribute == &port_info_extended && port_capabilities(port) &&
	    !(port_capabilities2(port) & CAP2_PORT_INFO_EXTENDED))
		return "This port has no PortInfoExtended: it lacks IsPortInfoExtendedSupported.";
	if (attribute == &mellanox_port_info && fabric->skip_mellanox_port_info)
		return "MLX_EPI in ibdiag.conf forbids asking for Mellanox's ExtendedPortInfo.";
	if (attribute == &mellanox_port_info && device >= 0 &&
	    !record_attempt(port_query(port, attribute)) &&
	    !has_mellanox_port_info((uint32_t)node_field(port->node, NODE_INFO_VENDOR),
				    (uint16_t)device))
		return "This device is not known to have Mellanox's ExtendedPortInfo, so it is not "
		       "asked.";
	return NULL;
}

static const char *
list_for_port(const struct fabric *fabric, const struct port *port,
	      const struct attribute *attribute, query_list *out)
{
	bool of_end_port =
		attribute == &sm_info || attribute == &led_info || attribute == &guid_info;
	struct query query = port_query(of_end_port ? end_port(port) : port, attribute);
	const char *why_not = why_not_single(fabric, port, attribute);

	if (attribute == &sl_to_vl_table)
		return list_sl_to_vl(port, out);
	if (attribute == &vl_arbitration_table)
		return list_arbitration(port, out);
	if (attribute == &pkey_table && !pkey_capacity(port))
		return "This port has no P_Key table: the switch does not enforce partitions.";
	if (attribute == &pkey_table)
		add_blocks(query, pkey_capacity(port), out);
	else if (attribute == &guid_info)
		add_blocks(query, port_field(end_port(port), PORT_INFO_GUID_CAP), out);
	else if (!why_not)
		vec_push(out, query);
	return why_not;
}

/* Wants what tells the extent. The rest goes on when it is here, or is known not to come. */
static bool
prerequisite(struct fabric *fabric, struct query query, struct need *need)
{
	size_t waiting = need->waiting, unsaved = need->unsaved;
	const struct record *record = record_want(fabric, query, need);

	need->unsaved = unsaved;
	return record || need->waiting == waiting;
}

const char *
blocks_list(struct fabric *fabric, struct port *port, const struct attribute *attribute,
	    struct need *need, query_list *out)
{
	struct node *node = port->node;
	bool is_forwarding = attribute == &linear_forwarding_table ||
			     attribute == &random_forwarding_table ||
			     attribute == &multicast_forwarding_table;

	if ((is_forwarding || attribute == &switch_info) && !is_switch(node))
		return "Only a switch has this.";
	if (attribute == &node_description || attribute == &switch_info) {
		vec_push(out, node_query(node, attribute));
		return NULL;
	}
	if (attribute != &port_info && !is_switch(node) && !port->peer && port != fabric->local)
		return "This port has no cable that we can reach it by, so only its PortInfo can "
		       "be read.";
	if (attribute == &node_info || (attribute == &port_info && port == end_port(port))) {
		vec_push(out, port_query(end_port(port), attribute));
		return NULL;
	}

	bool ready = prerequisite(fabric, port_query(end_port(port), &port_info), need);

	if (is_switch(node) && attribute->entries)
		ready &= prerequisite(fabric, node_query(node, &switch_info), need);
	if (ready && port != end_port(port) &&
	    (attribute == &vl_arbitration_table || attribute == &sl_to_vl_table))
		ready = prerequisite(fabric, port_query(port, &port_info), need);
	if (!ready)
		return NULL;
	return is_forwarding ? list_switch_table(node, attribute, out)
			     : list_for_port(fabric, port, attribute, out);
}

const char *
blocks_want(struct fabric *fabric, struct port *port, const struct attribute *attribute,
	    struct need *need)
{
	query_list queries = { 0 };
	const char *why_not = blocks_list(fabric, port, attribute, need, &queries);

	vec_each (query, &queries)
		record_want(fabric, *query, need);
	vec_free(&queries);
	return why_not;
}
