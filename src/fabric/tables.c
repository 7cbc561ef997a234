#include "fabric/tables.h"

#include "fabric/port.h"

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
	return lft_entry(record_find(lft_query(node, lid)), lft_top(node), lid);
}

int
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
	if (is_switch(port->node) && port->number)
		return (int)switch_field(port->node, SWITCH_INFO_PARTITION_CAP);
	return (int)node_field(port->node, NODE_INFO_PARTITION_CAP);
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

static const char *
add_blocks(struct query query, int64_t entries, query_list *out)
{
	if (entries < 0)
		add_held(query, out);
	for (int64_t covered = 0; covered < entries; covered += query.attribute->entries) {
		vec_push(out, query);
		query.index++;
	}
	return NULL;
}

const char *
lft_blocks(const struct port *port, struct query first, query_list *out)
{
	int top = lft_top(port->node);

	if (!switch_field(port->node, SWITCH_INFO_LINEAR_CAP))
		return "This switch has no linear forwarding table.";
	return add_blocks(first, top < 0 ? -1 : top + 1, out);
}

const char *
rft_blocks(const struct port *port, struct query first, query_list *out)
{
	int64_t capacity = switch_field(port->node, SWITCH_INFO_RANDOM_CAP);

	if (!capacity)
		return "This switch has no random forwarding table: its RandomFdbCap is 0.";
	return add_blocks(first, MIN(capacity, FIRST_MULTICAST_LID), out);
}

const char *
mft_blocks(const struct port *port, struct query first, query_list *out)
{
	int mlids = mlid_count(port->node);
	unsigned last = mlids < 0 ? 0 : port->node->port_count / PORTS_PER_POSITION;

	if (!switch_field(port->node, SWITCH_INFO_MULTICAST_CAP))
		return "This switch has no multicast forwarding table.";
	for (unsigned position = 0; position <= last; position++) {
		first.index = position << 28;
		add_blocks(first, mlids, out);
	}
	return NULL;
}

const char *
sl_to_vl_blocks(const struct port *port, struct query first, query_list *out)
{
	if (is_base_port0(port))
		return "A base port 0 has no SL-to-VL table; choose another port.";
	for (; first.index <= (is_switch(port->node) ? port->node->port_count : 0U); first.index++)
		vec_push(out, first);
	return NULL;
}

const char *
arbitration_blocks(const struct port *port, struct query first, query_list *out)
{
	int64_t low = port_field(port, PORT_INFO_VL_LOW_CAP);
	int64_t high = port_field(port, PORT_INFO_VL_HIGH_CAP);

	if (is_base_port0(port))
		return "A base port 0 has no VL arbitration; choose another port.";
	if (!low && !high)
		return "This port has no VL arbitration tables: both of their capacities are 0.";
	add_blocks(first, MAX(0, MIN(low, 2 * ARBITRATION_PART)), out);
	first.index = 3;
	return add_blocks(first, MAX(0, MIN(high, 2 * ARBITRATION_PART)), out);
}

const char *
pkey_blocks(const struct port *port, struct query first, query_list *out)
{
	if (!pkey_capacity(port))
		return "This port has no P_Key table: the switch does not enforce partitions.";
	return add_blocks(first, pkey_capacity(port), out);
}

const char *
guid_blocks(const struct port *port, struct query first, query_list *out)
{
	return add_blocks(first, port_field(end_port(port), PORT_INFO_GUID_CAP), out);
}
