#include "store/export/ibnetdiscover.h"

#include <inttypes.h>
#include <time.h>

#include "fabric/names.h"
#include "fabric/port.h"

static const struct {
	const char *word, *guid_key;
	char letter;
} types[] = {
	[NODE_CA] = { "Ca", "caguid", 'H' },
	[NODE_SWITCH] = { "Switch", "switchguid", 'S' },
	[NODE_ROUTER] = { "Rt", "rtguid", 'R' },
};

static void
add_id(struct text *out, const struct node *node)
{
	text_printf(out, "\"%c-%016" PRIx64 "\"", types[node->type].letter, node->guid);
}

/* The format has no escapes, so ibnetdiscover prints a space for all but plain ASCII. */
static void
add_description(struct text *out, const struct node *node)
{
	if (!node->description)
		return;
	text_add(out, " \"");
	for (const char *next = node->description; *next; next++)
		text_add_char(out, (char)(*next < ' ' || *next > '~' ? ' ' : *next));
	text_add_char(out, '"');
}

static void
add_lid(struct text *out, const struct port *port, bool with_lmc)
{
	int64_t lmc = port_field(end_port(port), PORT_INFO_LMC);

	if (port_lid(port) < 0)
		return;
	text_printf(out, " lid %d", port_lid(port));
	if (with_lmc && lmc >= 0)
		text_printf(out, " lmc %d", (int)lmc);
}

static void
add_port(struct text *out, const struct port *port)
{
	text_printf(out, "[%u]", port->number);
	if (!is_switch(port->node) && port->guid)
		text_printf(out, "(%" PRIx64 ") ", port->guid);
}

static void
add_cable(struct text *out, const struct port *port)
{
	struct rate rate = port_rate(port);

	add_port(out, port);
	text_add_char(out, '\t');
	add_id(out, port->peer->node);
	add_port(out, port->peer);
	text_add(out, "\t\t#");
	if (!is_switch(port->node))
		add_lid(out, port, true);
	add_description(out, port->peer->node);
	add_lid(out, port->peer, false);
	if (rate.lanes)
		text_printf(out, " %ux%s", rate.lanes, rate.speed ? speed_name(rate.speed) : "???");
	else if (rate.speed)
		text_printf(out, " ??%s", speed_name(rate.speed));
	text_add_char(out, '\n');
}

static void
add_key(struct text *out, const char *key, int64_t value)
{
	if (value >= 0)
		text_printf(out, "%s=0x%x\n", key, (unsigned)value);
}

static void
add_node(struct text *out, const struct node *node, const struct fabric_scope *scope)
{
	int64_t enhanced = switch_field(node, SWITCH_INFO_ENHANCED_PORT0);

	text_add_char(out, '\n');
	add_key(out, "vendid", node_field(node, NODE_INFO_VENDOR));
	add_key(out, "devid", node_field(node, NODE_INFO_DEVICE));
	if (node_system_guid(node))
		text_printf(out, "sysimgguid=0x%" PRIx64 "\n", node_system_guid(node));
	text_printf(out, "%s=0x%" PRIx64, types[node->type].guid_key, node->guid);
	if (is_switch(node) && node->ports[0].guid)
		text_printf(out, "(%" PRIx64 ")", node->ports[0].guid);
	text_printf(out, "\n%s\t%u ", types[node->type].word, node->port_count);
	add_id(out, node);
	text_add(out, "\t\t#");
	add_description(out, node);
	if (enhanced >= 0)
		text_add(out, enhanced ? " enhanced port 0" : " base port 0");
	if (is_switch(node))
		add_lid(out, &node->ports[0], true);
	text_add_char(out, '\n');
	each_port (port, node)
		if (port->peer && !port->peer->node->twin && scope_has_port(scope, port))
			add_cable(out, port);
}

/* Adds the switches, or else the other nodes, except the one that has the port `local`. */
static void
add_others(struct text *out, struct fabric *fabric, const struct fabric_scope *scope,
	   const struct port *local, bool switches)
{
	struct node *const *sorted = fabric_sorted(fabric);

	for (size_t i = 0; i < fabric->nodes.count; i++) {
		const struct node *node = sorted[i];

		if (is_switch(node) != switches || (local && node == local->node))
			continue;
		/* The format knows a node by its GUID alone, so it has no room for a twin. */
		if (!node->lost && !node->twin && scope_has_node(scope, node))
			add_node(out, node, scope);
	}
}

void
ibnetdiscover_write(struct fabric *fabric, const struct fabric_scope *scope, struct text *out)
{
	const struct port *local =
		fabric->local && scope_has_port(scope, fabric->local) ? fabric->local : NULL;
	time_t taken = fabric_now(fabric) / SECOND;
	char date[26];

	if (taken && ctime_r(&taken, date))
		text_printf(out, "#\n# Topology file: generated on %s#\n", date);
	if (local) {
		text_printf(out, "# Initiated from node %016" PRIx64 " port %016" PRIx64 "\n",
			    local->node->guid, local->guid);
		add_node(out, local->node, scope);
	}
	add_others(out, fabric, scope, local, true);
	add_others(out, fabric, scope, local, false);
}
