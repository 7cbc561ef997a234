#include "store/import/topology_builder.h"

#include <ctype.h>
#include <string.h>

#include "fabric/port.h"

struct listed_node *
builder_add_node(struct topology_builder *builder, uint64_t guid)
{
	struct listed_node *node = arena_alloc(&builder->arena, sizeof *node);

	*node = (struct listed_node){ .guid = guid, .first_line = builder->import->line_number };
	node->port_count = node->vendor = node->device = node->enhanced_port0 = -1;
	vec_push(&builder->nodes, node);
	if (guid)
		map_put(&builder->by_guid, guid, node);
	import_within(builder->import, builder->nodes.count, MOST_FILE_NODES, "nodes");
	return node;
}

static struct slice
keep(struct topology_builder *builder, struct slice slice, size_t most)
{
	size_t length = MIN(slice.length, most);

	if (!slice.start)
		return slice;
	return (struct slice){
		memcpy(arena_alloc(&builder->arena, length + 1), slice.start, length), length
	};
}

void
builder_describe(struct topology_builder *builder, struct listed_node *node,
		 struct slice description)
{
	if (!node->description.start)
		node->description = keep(builder, description, SMP_DATA_SIZE);
}

static void
keep_end(struct topology_builder *builder, struct listed_end *end)
{
	if (!end->node)
		return;
	end->label = keep(builder, end->label, LONGEST_LABEL);
	end->node->highest_port = MAX(end->node->highest_port, end->port);
}

void
builder_add_port(struct topology_builder *builder, struct listed_port line)
{
	keep_end(builder, &line.near);
	keep_end(builder, &line.far);
	line.number = builder->import->line_number;
	vec_push(&builder->lines, line);
	import_within(builder->import, builder->lines.count, MOST_FILE_PORTS + MOST_FILE_NODES,
		      "lines of ports");
}

bool
scan_rate(const char **at, struct rate *rate)
{
	unsigned lanes = 0;

	*rate = (struct rate){ 0 };
	if (!scan_literal(at, "??") && !(scan_decimal(at, UINT8_MAX, &lanes) && width_code(lanes)))
		return false;
	if (!scan_literal(at, "x") && !scan_literal(at, "X") && lanes)
		return false;
	rate->lanes = (uint8_t)lanes;
	if (scan_literal(at, "???"))
		return true;

	size_t length = 0;

	while (isalnum((unsigned char)(*at)[length]))
		length++;
	for (enum speed speed = SPEED_SDR; speed < SPEED_COUNT; speed++)
		if (!strncmp(*at, speed_name(speed), length) && !speed_name(speed)[length])
			rate->speed = speed;
	*at += length;
	return rate->speed != SPEED_UNKNOWN;
}

static void
build_node(struct import *import, struct listed_node *sketched)
{
	if (!sketched->guid || !sketched->type) {
		import_complain(import, sketched->first_line,
				"a node is left out with its cables, since no line gives its GUID");
		return;
	}

	struct node *node = import_node(import, sketched->guid, sketched->type,
					sketched->port_count < 0 ? sketched->highest_port
								 : (unsigned)sketched->port_count);
	struct draft info = { 0 };

	if (!(sketched->built = node))
		return;
	import_description(import, node, sketched->description);
	if (is_switch(node) && sketched->enhanced_port0 >= 0) {
		draft_set(&info, SWITCH_INFO_ENHANCED_PORT0, (uint64_t)sketched->enhanced_port0);
		import_record(import, node_query(node, &switch_info), &info);
	}
}

static void
set_if_known(struct draft *draft, unsigned bit, unsigned width, int value)
{
	if (value >= 0)
		draft_set(draft, bit, width, (uint64_t)value);
}

static void
store_node_info(struct import *import, const struct listed_node *node, const struct port *port,
		uint64_t port_guid)
{
	struct draft info = { 0 };

	draft_set(&info, NODE_INFO_TYPE, node->type);
	set_if_known(&info, NODE_INFO_PORTS, node->port_count);
	set_if_known(&info, NODE_INFO_VENDOR, node->vendor);
	set_if_known(&info, NODE_INFO_DEVICE, node->device);
	if (!node->guid_is_a_ports)
		draft_set(&info, NODE_INFO_GUID, node->guid);
	if (node->system_guid)
		draft_set(&info, NODE_INFO_SYSTEM_GUID, node->system_guid);
	if (port_guid)
		draft_set(&info, NODE_INFO_PORT_GUID, port_guid);
	import_record(import, port_query(port, &node_info), &info);
}

/* The first line to give a port's GUID or LID is believed, and a node's own lines go first. */
static void
store_address(struct import *import, const struct listed_end *end, struct port *port)
{
	struct port *owner = end_port(port);
	struct draft info = { 0 };

	if (!owner->guid && (end->guid || !record_find(port_query(owner, &node_info))))
		store_node_info(import, end->node, owner, end->guid);
	import_label(import, port, end->label);
	if (end->lid < 0 || port_lid(owner) >= 0)
		return;
	draft_set(&info, PORT_INFO_LID, (uint64_t)end->lid);
	set_if_known(&info, PORT_INFO_LMC, end->lmc);
	import_record(import, port_query(owner, &port_info), &info);
}

/* Only the field that decides the speed is known, and it is set as the device would have it. */
static void
store_link(struct import *import, struct port *port, const struct listed_port *line, bool is_near)
{
	enum speed speed = line->rate.speed;
	struct draft info = { 0 }, mellanox = { 0 };

	draft_set(&info, PORT_INFO_PHYSICAL_STATE, PHYSICAL_LINK_UP);
	if (line->rate.lanes)
		draft_set(&info, PORT_INFO_WIDTH_ACTIVE, width_code(line->rate.lanes));
	if (is_near && speed != SPEED_UNKNOWN)
		set_if_known(&info, PORT_INFO_SPEED_ACTIVE, line->basic_speed);
	if (is_near)
		set_if_known(&info, PORT_INFO_VL_CAP, line->vl_cap);
	if (speed == SPEED_XDR) {
		draft_set(&info, PORT_INFO_SPEED_EXT2_ACTIVE, 1);
	} else if (speed >= SPEED_FDR) {
		draft_set(&info, PORT_INFO_SPEED_EXT_ACTIVE, 1U << (speed - SPEED_FDR));
	} else if (speed == SPEED_FDR10) {
		draft_set(&info, PORT_INFO_SPEED_ACTIVE, BASIC_SPEED_QDR);
		draft_set(&mellanox, MELLANOX_SPEED_ACTIVE, 1);
		import_record(import, port_query(port, &mellanox_port_info), &mellanox);
	} else if (speed != SPEED_UNKNOWN) {
		draft_set(&info, PORT_INFO_SPEED_ACTIVE, 1U << (speed - SPEED_SDR));
	}
	import_record(import, port_query(port, &port_info), &info);
}

static struct port *
port_of(const struct listed_end *end)
{
	struct node *node = end->node ? end->node->built : NULL;

	return node && end->port <= node->port_count ? &node->ports[end->port] : NULL;
}

static void
build_near_end(struct import *import, const struct listed_port *line)
{
	struct port *near = port_of(&line->near), *far = port_of(&line->far);
	const struct listed_end *beyond = near ? &line->far : &line->near;

	if (near)
		store_address(import, &line->near, near);
	if (near && far) {
		import_cable(import, line->number, near, far);
		if (near->peer == far)
			store_link(import, near, line, true);
	} else if (beyond->node && beyond->node->built) {
		import_complain(import, line->number,
				"this cable is left out, since %s has no port %u",
				beyond->node->built->name, beyond->port);
	}
}

static void
build_far_end(struct import *import, const struct listed_port *line)
{
	struct port *near = port_of(&line->near), *far = port_of(&line->far);

	if (!near || !far || near->peer != far)
		return;
	store_address(import, &line->far, far);
	if (port_field(far, PORT_INFO_PHYSICAL_STATE) < 0)
		store_link(import, far, line, false);
}

void
builder_finish(struct topology_builder *builder)
{
	struct import *import = builder->import;

	vec_each (node, &builder->nodes)
		if (!import->refused)
			build_node(import, *node);
	vec_each (line, &builder->lines)
		build_near_end(import, line);
	vec_each (line, &builder->lines)
		build_far_end(import, line);
	vec_each (node, &builder->nodes)
		if ((*node)->built && node_field((*node)->built, NODE_INFO_TYPE) < 0)
			store_node_info(import, *node, node_main_port((*node)->built), 0);
	vec_free(&builder->nodes);
	vec_free(&builder->lines);
	map_free(&builder->by_guid);
	arena_free(&builder->arena);
}
