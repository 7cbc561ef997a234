#include "ui/views/fabric_pages.h"

#include <inttypes.h>
#include <string.h>

#include "command/options.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "fabric/readable.h"
#include "mad/pma.h"
#include "mad/registers/layouts.h"

/* clang-format off */
const struct fabric_page fabric_pages[PAGE_COUNT] = {
	[PAGE_LINKS] = { "Links", "ports" },
	[PAGE_PORT_INFO] = { "PortInfo", "show --related portinfo", "portinfo", .takes_port = true,
			     .is_of_one_port = true },
	[PAGE_COMPARE] = { "Compare", "compare", .takes_port = true },
	[PAGE_COUNTERS] = { "Counters", "show --related counters", "counters", .takes_port = true,
			    .needs = &port_counters },
	[PAGE_CABLE] = { "Cable", "cables", "cable", .takes_port = true, .needs = &pddr_module },
	[PAGE_NODE] = { "Node", "show --related nodeinfo", "nodeinfo", .takes_port = true },
	[PAGE_SWITCH] = { "Switch", "show switchinfo", "switchinfo", .needs_switch = true,
			  .needs = &switch_info },
	[PAGE_LFT] = { "LFT", "show lft", "lft", .needs_switch = true, .takes_port = true,
		       .needs = &linear_forwarding_table },
	[PAGE_MFT] = { "MFT", "show mft", "mft", .needs_switch = true, .takes_port = true,
		       .needs = &multicast_forwarding_table },
	[PAGE_PKEY] = { "PKey", "show pkeys", "pkeys", .takes_port = true, .is_of_one_port = true,
			.needs = &pkey_table },
	[PAGE_QOS] = { "QoS", "show qos", "qos", .takes_port = true, .is_of_one_port = true,
		       .needs = &sl_to_vl_table },
	[PAGE_VLARB] = { "VLArb", "show vlarb", "vlarb", .takes_port = true, .is_of_one_port = true,
			 .needs = &vl_arbitration_table },
	[PAGE_SL2VL] = { "SL2VL", "show sl2vl", "sl2vl", .takes_port = true, .is_of_one_port = true,
			 .needs = &sl_to_vl_table },
	[PAGE_GUIDS] = { "GUIDs", "show guids", "guids", .takes_port = true, .needs = &guid_info },
	[PAGE_RFT] = { "RFT", "show rft", "rft", .needs_switch = true, .takes_port = true,
		       .needs = &random_forwarding_table },
	[PAGE_MAP] = { "Map", NULL },
	[PAGE_OVERVIEW] = { "Overview", "overview" },
};
/* clang-format on */

enum page_subject
fabric_pages_subject(const struct node_tree *tree)
{
	if (!tree->node)
		return SUBJECT_GROUP;
	return tree->port ? SUBJECT_PORT : SUBJECT_NODE;
}

static const struct port *
port_meant(const struct node *node, const struct port *port)
{
	return port ? port : node_main_port(node);
}

/* What is pinned, unless that is the selection itself. */
static struct place
pinned_other(const struct node_tree *tree)
{
	struct place pinned = { 0 };

	if (!fabric_locate(tree->explorer->fabric, tree->explorer->pinned, &pinned.node,
			   &pinned.port) ||
	    port_meant(pinned.node, pinned.port) == port_meant(tree->node, tree->port))
		return (struct place){ 0 };
	return pinned;
}

static bool
suits(const struct node_tree *tree, size_t page)
{
	if (page == PAGE_COMPARE)
		return tree->node && pinned_other(tree).node;
	if (!tree->node || page >= PAGE_MAP)
		return !tree->node && page >= PAGE_MAP;
	return !fabric_pages[page].needs_switch || is_switch(tree->node);
}

static bool
holds(const struct node *node, const struct attribute *attribute)
{
	/* A topology file tells one bit of SwitchInfo, which makes no page. */
	if (attribute == &switch_info)
		return switch_field(node, SWITCH_INFO_LINEAR_CAP) >= 0;
	vec_each (record, &node->records) {
		const struct attribute *held = (*record)->attribute;

		if (held == attribute ||
		    (attribute == &port_counters && held == &port_counters_extended))
			return true;
	}
	return false;
}

/* Counters are shown for all of a host, and for both ends of a cable. */
static bool
holds_counters(const struct node_tree *tree)
{
	const struct tree_row *row = node_tree_selected_row(tree);

	for (uint32_t i = 0; row && i < row->members; i++)
		if (holds(tree->members.items[row->first + i], &port_counters))
			return true;
	each_port (port, tree->node)
		if (port->peer && holds(port->peer->node, &port_counters))
			return true;
	return holds(tree->node, &port_counters);
}

static bool
can_be_filled(const struct node_tree *tree, size_t page)
{
	const struct attribute *needs = fabric_pages[page].needs;

	if (!needs || fabric_can_ask(tree->explorer->fabric))
		return true;
	if (needs == &pddr_module && tree->port && tree->port->peer &&
	    holds(tree->port->peer->node, needs))
		return true;
	return needs == &port_counters ? holds_counters(tree) : holds(tree->node, needs);
}

bool
fabric_pages_has(const struct node_tree *tree, size_t page)
{
	return suits(tree, page) && can_be_filled(tree, page);
}

void
fabric_pages_add_absent(const struct node_tree *tree, int width, struct text *out)
{
	size_t unnamed = 0;

	for (size_t page = 0; page < PAGE_COUNT; page++) {
		const char *title = fabric_pages[page].title;

		if (!suits(tree, page) || can_be_filled(tree, page))
			continue;
		if (!out->length)
			text_printf(out, "Not in this file: %s", title);
		else if (unnamed ||
			 (int)(out->length + strlen(title) + strlen(",  and 9 more")) > width)
			unnamed++;
		else
			text_printf(out, ", %s", title);
	}
	if (unnamed)
		text_printf(out, " and %zu more", unnamed);
}

/* A node whose GUID is a duplicate is named by its route, since the GUID would find the other. */
static void
add_node(struct fabric *fabric, const struct node *node, struct text *line)
{
	struct directed_route route;

	if (node->twin && route_to(fabric, node_main_port(node), &route))
		route_format(line, &route);
	else
		text_printf(line, "0x%016" PRIx64, node->guid);
}

static void
add_comparison(const struct node_tree *tree, size_t page, struct place pinned, struct text *line)
{
	text_add(line, "compare ");
	if (fabric_pages[page].compared)
		text_printf(line, "--only %s ", fabric_pages[page].compared);
	add_node(tree->explorer->fabric, tree->node, line);
	if (tree->port)
		text_printf(line, " %u", tree->port->number);
	text_add(line, " with ");
	add_node(tree->explorer->fabric, pinned.node, line);
	if (pinned.port)
		text_printf(line, " %u", pinned.port->number);
}

bool
fabric_pages_compares(const struct node_tree *tree, size_t page)
{
	/* On a switch's own row, these two pages list all of its ports. */
	if ((page == PAGE_COUNTERS || page == PAGE_CABLE) && !tree->port && is_switch(tree->node))
		return false;
	return pinned_other(tree).node && (page == PAGE_COMPARE || fabric_pages[page].compared);
}

void
fabric_pages_add_command(const struct node_tree *tree, size_t page, struct text *line)
{
	struct node *node = tree->node;
	struct port *port = tree->port;

	if (!node) {
		text_add(line, fabric_pages[page].command);
		return;
	}

	struct place pinned = pinned_other(tree);

	if (pinned.node && fabric_pages_compares(tree, page)) {
		add_comparison(tree, page, pinned, line);
		return;
	}

	const char *host = node_tree_selected_host(tree);
	bool of_many_ports = page == PAGE_COUNTERS && !port && (host || node->port_count > 1);

	text_printf(line, "%s -- ", of_many_ports ? "counters" : fabric_pages[page].command);
	if (host && (page == PAGE_LINKS || page == PAGE_CABLE || of_many_ports))
		quote_word(line, host);
	else
		add_node(tree->explorer->fabric, node, line);
	if (port && fabric_pages[page].takes_port)
		text_printf(line, " %u", port->number);
}

size_t
fabric_pages_of_attribute(const struct attribute *attribute)
{
	const struct readable *row = readable_of(attribute);

	if (attribute->class == port_counters.class)
		return PAGE_COUNTERS;
	if (attribute == &switch_info)
		return PAGE_SWITCH;
	return attribute == &port_info || row->extends == &port_info ? PAGE_PORT_INFO : PAGE_NODE;
}
