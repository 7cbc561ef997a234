#include "store/import/topology_builder.h"

#include "fabric/made_up.h"
#include "fabric/names.h"
#include "fabric/port.h"

#define NODE_INFO_REVISION 256, 32

static void
build_node(struct import *import, struct listed_node *sketched)
{
	struct node *node = import_node(import, sketched->guid, sketched->type,
					sketched->port_count < 0 ? sketched->highest_port
								 : (unsigned)sketched->port_count);
	struct draft info = { 0 };

	if (!(sketched->built = node))
		return;
	node->partly_listed = sketched->is_partly_listed;
	import_description(import, node, sketched->description);
	if (is_switch(node) && sketched->enhanced_port0 >= 0) {
		draft_set(&info, SWITCH_INFO_ENHANCED_PORT0, (uint64_t)sketched->enhanced_port0);
		import_record(import, node_query(node, &switch_info), &info);
	}
}

static void
set_if_known(struct draft *draft, unsigned bit, unsigned width, int64_t value)
{
	if (value >= 0)
		draft_set(draft, bit, width, (uint64_t)value);
}

static void
store_node_info(struct import *import, const struct listed_node *node, const struct port *port,
		uint64_t port_guid)
{
	struct draft info = { 0 };

	if (!node->type_is_guessed)
		draft_set(&info, NODE_INFO_TYPE, node->type);
	set_if_known(&info, NODE_INFO_REVISION, node->revision);
	set_if_known(&info, NODE_INFO_PORTS, node->port_count);
	set_if_known(&info, NODE_INFO_VENDOR, node->vendor);
	set_if_known(&info, NODE_INFO_DEVICE, node->device);
	if (!node->guid_is_a_ports && !is_made_up_guid(node->guid))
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
	bool has_lid = port_lid(owner) >= 0;
	bool has_node_info = has_lid || record_find(port_query(owner, &node_info));

	if (!owner->guid && (end->guid || !has_node_info))
		store_node_info(import, end->node, owner, end->guid);
	import_label(import, port, end->label);
	if (end->lid < 0 || has_lid)
		return;

	struct draft info = { 0 };

	draft_set(&info, PORT_INFO_LID, (uint64_t)end->lid);
	set_if_known(&info, PORT_INFO_LMC, end->lmc);
	import_record(import, port_query(owner, &port_info), &info);
}

/* Only the field that decides the speed is known, and it is set as the device would have it. */
static void
store_link(struct import *import, struct port *port, const struct listed_port *line, bool is_near)
{
	enum speed speed = line->rate.speed;
	struct draft info = { 0 };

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
		struct draft mellanox = { 0 };

		draft_set(&info, PORT_INFO_SPEED_ACTIVE, BASIC_SPEED_QDR);
		draft_set(&mellanox, MELLANOX_SPEED_ACTIVE, 1);
		import_record(import, port_query(port, &mellanox_port_info), &mellanox);
	} else if (speed != SPEED_UNKNOWN) {
		draft_set(&info, PORT_INFO_SPEED_ACTIVE, 1U << (speed - SPEED_SDR));
	}
	import_record(import, port_query(port, &port_info), &info);
}

/* These bits of a mask are known to be set, and nothing is known of its others. */
static void
set_bits(struct draft *draft, unsigned bit, unsigned width, unsigned bits)
{
	for (unsigned i = 0; i < width; i++)
		if (bits >> i & 1)
			draft_set(draft, bit + width - 1 - i, 1, 1);
}

static void
store_supported(struct import *import, struct port *port, struct rate rate)
{
	/* A port's own word stays. */
	if ((!rate.lanes && !rate.speed) || port_field(port, PORT_INFO_WIDTH_SUPPORTED) >= 0)
		return;

	struct draft info = { 0 }, mellanox = { 0 };

	if (rate.speed == SPEED_FDR10) {
		set_bits(&mellanox, MELLANOX_SPEED_SUPPORTED, 1);
		import_record(import, port_query(port, &mellanox_port_info), &mellanox);
	}
	set_bits(&info, PORT_INFO_WIDTH_SUPPORTED, width_code(rate.lanes));
	if (rate.speed == SPEED_XDR)
		set_bits(&info, PORT_INFO_SPEED_EXT2_SUPPORTED, 1);
	else if (rate.speed >= SPEED_FDR)
		set_bits(&info, PORT_INFO_SPEED_EXT_SUPPORTED, 1U << (rate.speed - SPEED_FDR));
	else if (rate.speed && rate.speed != SPEED_FDR10)
		set_bits(&info, PORT_INFO_SPEED_SUPPORTED, 1U << (rate.speed - SPEED_SDR));
	import_record(import, port_query(port, &port_info), &info);
}

void
topology_store_could_be(struct import *import, struct port *port, struct rate could_be)
{
	store_supported(import, port, could_be);
	if (port->peer)
		store_supported(import, port->peer, could_be);
}

static void
store_state(struct import *import, struct port *port, const struct listed_port *line)
{
	topology_store_could_be(import, port, line->could_be);
	if (line->state < 0 || port_field(port, PORT_INFO_STATE) >= 0)
		return;

	struct draft info = { 0 };

	set_if_known(&info, PORT_INFO_STATE, line->state);
	set_if_known(&info, PORT_INFO_PHYSICAL_STATE, line->physical_state);
	set_if_known(&info, PORT_INFO_NEIGHBOR_MTU, line->mtu);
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
		if (near->peer != far)
			return;
		store_link(import, near, line, true);
		store_state(import, near, line);
	} else if (near && !line->far.node && !near->peer) {
		if (line->physical_state == PHYSICAL_LINK_UP)
			store_link(import, near, line, true);
		store_state(import, near, line);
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

/* The usual sign of a file that was cut short, or that a tool made of only some of the nodes. */
static void
find_undescribed(struct listing *listing)
{
	const struct listed_node *first = NULL;
	size_t count = 0;

	vec_each (node, &listing->nodes)
		if ((*node)->built && !(*node)->is_described && !count++)
			first = *node;
	if (first)
		import_partial(listing->import, "it names %s node%s that it never describes, %s%s",
			       format_count(count).text, plural(count), count > 1 ? "such as " : "",
			       first->built->name);
	/* The cut may have fallen among the last node's ports. */
	if (listing->import->fabric->partial && listing->lines.count &&
	    vec_last(&listing->lines)->near.node->built)
		vec_last(&listing->lines)->near.node->built->partly_listed = true;
}

static void
build(struct listing *listing)
{
	struct import *import = listing->import;

	vec_each (node, &listing->nodes)
		if (!import->refused)
			build_node(import, *node);
	vec_each (line, &listing->lines)
		build_near_end(import, line);
	vec_each (line, &listing->lines)
		build_far_end(import, line);
	vec_each (node, &listing->nodes)
		if ((*node)->built && node_field((*node)->built, NODE_INFO_TYPE) < 0)
			store_node_info(import, *node, node_main_port((*node)->built), 0);
	find_undescribed(listing);
}

static struct port *
find_port(struct import *import, const struct listed_end *end)
{
	if (!end->node)
		return NULL;
	return import_find_port(import, end->guid ? end->guid : end->node->guid, end->lid,
				end->port);
}

static bool
rates_differ(struct rate a, struct rate b)
{
	/* Not every tool can tell FDR10 from QDR. */
	bool is_qdr = MIN(a.speed, b.speed) == SPEED_QDR && MAX(a.speed, b.speed) == SPEED_FDR10;

	return (a.lanes && b.lanes && a.lanes != b.lanes) ||
	       (a.speed && b.speed && a.speed != b.speed && !is_qdr);
}

/* Returns whether the fabric has the line's port. */
static bool
add_line(struct import *import, const struct listed_port *line)
{
	struct port *near = find_port(import, &line->near);

	if (!near) {
		import_complain(import, line->number, "this port is left out: %s does not have it",
				import->fabric->origin);
		return false;
	}
	if (near->peer != find_port(import, &line->far) || (line->far.node && !near->peer) ||
	    rates_differ(port_rate(near), line->rate)) {
		import_complain(
			import, line->number,
			"this port is left out: %s tells otherwise of %s, which `diff` shows",
			import->fabric->origin, port_phrase(near).text);
		return true;
	}
	if (near->peer && !port_rate(near).speed)
		store_link(import, near, line, true);
	store_state(import, near, line);
	import_label(import, near, line->near.label);
	return true;
}

static void
add(struct listing *listing)
{
	struct import *import = listing->import;
	size_t found = 0;

	vec_each (line, &listing->lines)
		found += add_line(import, line);
	if (!found)
		import_refuse(import, "no port in %s belongs to a node of %s", import->name,
			      import->fabric->origin);
}

void
topology_build(struct listing *listing)
{
	if (listing->import->fabric->nodes.count)
		add(listing);
	else
		build(listing);
	listing_free(listing);
}
