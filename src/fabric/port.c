#include "fabric/port.h"

#include <string.h>

#include "mad/bits.h"

struct port *
node_main_port(const struct node *node)
{
	if (is_switch(node))
		return &node->ports[0];
	each_port (port, node)
		if (port->peer)
			return port;
	each_port (port, node)
		if (port->guid || port->info)
			return port;
	return &node->ports[1];
}

static const struct record *
any_node_info(const struct node *node)
{
	vec_each (record, &node->records)
		if ((*record)->attribute == &node_info && (*record)->has_bytes)
			return *record;
	return NULL;
}

int64_t
node_field(const struct node *node, unsigned bit, unsigned width)
{
	return record_field(any_node_info(node), bit, width);
}

int64_t
switch_field(const struct node *node, unsigned bit, unsigned width)
{
	return record_field(record_find(port_query(&node->ports[0], &switch_info)), bit, width);
}

uint64_t
node_system_guid(const struct node *node)
{
	const struct record *info = any_node_info(node);

	if (!info || !record_knows(info, NODE_INFO_SYSTEM_GUID))
		return 0;
	return bits_get(info->bytes, NODE_INFO_SYSTEM_GUID);
}

/* An mlx5 port says 65535 until it has been given one. */
static int
unicast_or_zero(int64_t lid)
{
	return lid < FIRST_MULTICAST_LID ? (int)lid : 0;
}

int
port_lid(const struct port *port)
{
	return unicast_or_zero(port_field(end_port(port), PORT_INFO_LID));
}

int
port_sm_lid(const struct port *port)
{
	return unicast_or_zero(port_field(end_port(port), PORT_INFO_SM_LID));
}

unsigned
port_lid_count(const struct port *port)
{
	int64_t lmc = port_field(end_port(port), PORT_INFO_LMC);

	return lmc > 0 ? 1U << lmc : 1;
}

uint32_t
port_capabilities(const struct port *port)
{
	int64_t mask = port_field(end_port(port), PORT_INFO_CAPABILITIES);

	return mask < 0 ? 0 : (uint32_t)mask;
}

uint32_t
port_capabilities2(const struct port *port)
{
	int64_t mask = port_field(end_port(port), PORT_INFO_CAPABILITIES2);

	if (mask < 0 || !(port_capabilities(port) & CAP_MASK2))
		return 0;
	return (uint32_t)mask;
}

bool
port_is_up(const struct port *port)
{
	/* A cable that we saw go down has no PortInfo to trust at its far end. */
	return port->peer ||
	       (!port->was_down && port_field(port, PORT_INFO_PHYSICAL_STATE) == PHYSICAL_LINK_UP);
}

const char *
port_state_name(const struct port *port)
{
	int64_t state = port_field(port, PORT_INFO_STATE);
	int64_t physical = port_field(port, PORT_INFO_PHYSICAL_STATE);

	if (port->node->lost)
		return NULL;
	if (physical > 0 && physical != PHYSICAL_LINK_UP)
		return name_of(physical_state_names, (uint64_t)physical);
	if (port->was_down && !port->peer)
		return name_of(port_state_names, PORT_DOWN);
	return state > 0 ? name_of(port_state_names, (uint64_t)state) : NULL;
}

/* False if the port's PortInfo is missing, or cannot be read without the missing capabilities. */
static bool
link_fields_of(const struct port *port, struct link_fields *fields)
{
	if (!port->info || !port->info->has_bytes)
		return false;

	const struct record *mellanox = record_find(port_query(port, &mellanox_port_info));

	*fields = (struct link_fields){ port->info->bytes, mellanox ? mellanox->bytes : NULL,
					port_capabilities(port), port_capabilities2(port) };
	/* A file sets only the speeds that it knows, so they need no capability to vouch for them.
	 */
	if (record_mask(port->info)) {
		fields->capabilities = fields->capabilities2 = UINT32_MAX;
		return true;
	}
	return port_field(end_port(port), PORT_INFO_CAPABILITIES) >= 0;
}

static struct rate
own_rate(const struct port *port)
{
	struct link_fields fields;

	if (port_field(port, PORT_INFO_STATE) == PORT_DOWN || !link_fields_of(port, &fields))
		return (struct rate){ 0 };
	return link_active(&fields);
}

struct rate
port_rate(const struct port *port)
{
	if (!port_is_up(port))
		return (struct rate){ 0 };

	struct rate rate = own_rate(port);

	/* Only some devices can be asked about FDR10, and one end is enough. */
	if (port->peer && (!rate.lanes || rate.speed == SPEED_UNKNOWN || rate.speed == SPEED_QDR)) {
		struct rate far = own_rate(port->peer);

		if (!rate.lanes)
			rate.lanes = far.lanes;
		if (rate.speed == SPEED_UNKNOWN || far.speed == SPEED_FDR10)
			rate.speed = far.speed;
	}
	return rate;
}

unsigned
port_speeds(const struct port *port, enum link_aspect aspect)
{
	struct link_fields fields;

	return link_fields_of(port, &fields) ? link_speeds(&fields, aspect) : 0;
}

unsigned
port_widths(const struct port *port, enum link_aspect aspect)
{
	struct link_fields fields;

	return link_fields_of(port, &fields) ? link_widths(&fields, aspect) : 0;
}

bool
is_first_end(const struct port *port)
{
	const struct port *peer = port->peer;

	if (!peer)
		return false;
	if (is_switch(port->node) != is_switch(peer->node))
		return is_switch(port->node);
	if (port->node->guid != peer->node->guid)
		return port->node->guid < peer->node->guid;
	if (port->node != peer->node)
		return port->node->index < peer->node->index;
	return port->number <= peer->number;
}

bool
is_aggregation_node(const struct node *node)
{
	return node->type == NODE_CA && node->says_aggregation;
}

const char *
node_type_word(const struct node *node)
{
	if (is_switch(node))
		return "switch";
	return node->type == NODE_ROUTER ? "router" : "ca";
}

struct port *
master_sm_port(struct fabric *fabric)
{
	const struct port *local = fabric->local;
	int lid = local ? port_sm_lid(local) : -1;

	if (!lid && local->peer)
		lid = port_sm_lid(local->peer);
	return lid > 0 ? fabric_port_by_lid(fabric, (unsigned)lid) : NULL;
}

bool
has_active_link_nearby(const struct fabric *fabric)
{
	if (fabric->local && fabric->local->peer)
		each_port (port, fabric->local->peer->node)
			if (port_field(port, PORT_INFO_STATE) == PORT_ACTIVE)
				return true;
	return false;
}

const struct port *
lesser_end(const struct port *port)
{
	int64_t here = port_field(port, PORT_INFO_STATE), far = -1;

	if (port->peer)
		far = port_field(port->peer, PORT_INFO_STATE);
	if (far >= 0 && (here < 0 || far < here))
		return port->peer;
	return port;
}

struct port *
port_far_end_since(const struct port *port, const struct fabric *old)
{
	if (port_far_end(port) || !old)
		return port_far_end(port);

	const struct node *before = fabric_node(old, port->node->guid);

	if (!before || port->number > before->port_count)
		return NULL;
	return port_far_end(&before->ports[port->number]);
}

bool
cable_is_inactive(const struct port *port)
{
	int64_t state = port_field(lesser_end(port), PORT_INFO_STATE);

	return state >= 0 && state < PORT_ACTIVE;
}

bool
is_base_port0(const struct port *port)
{
	return !port->number && !switch_field(port->node, SWITCH_INFO_ENHANCED_PORT0);
}

bool
is_aggregation_link(const struct port *port)
{
	return is_aggregation_node(port->node) ||
	       (port->peer && is_aggregation_node(port->peer->node));
}
