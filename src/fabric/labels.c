#include "fabric/labels.h"

#include <ctype.h>

#include "fabric/port.h"

enum { VENDOR_MELLANOX = 0x0002c9, QUANTUM = 0xd2f0, QUANTUM_2 = 0xd2f2 };

/* An unsplit Quantum needs no rule: its labels are its port numbers. */
enum rule { RULE_NONE, RULE_QUANTUM_SPLIT, RULE_QUANTUM_2, RULE_QUANTUM_2_SPLIT };

/* "MF0;core:MCS8500/L16/U2": the rules do not give the panel of a director. */
static bool
is_blade(const struct node *node)
{
	const char *slot = node->description ? strchr(node->description, '/') : NULL;

	return slot && (slot[1] == 'L' || slot[1] == 'S') && isdigit((unsigned char)slot[2]);
}

static enum rule
rule_of(const struct node *node, unsigned panel_ports)
{
	int64_t device = node_field(node, NODE_INFO_DEVICE);

	if (node_field(node, NODE_INFO_VENDOR) != VENDOR_MELLANOX ||
	    node_field(node, NODE_INFO_PORTS) < 0 || is_blade(node))
		return RULE_NONE;
	if (device == QUANTUM && panel_ports == 80)
		return RULE_QUANTUM_SPLIT;
	if (device == QUANTUM_2 && panel_ports == 64)
		return RULE_QUANTUM_2;
	return device == QUANTUM_2 && panel_ports == 128 ? RULE_QUANTUM_2_SPLIT : RULE_NONE;
}

/* All switches of a model share their labels. */
static const char *
label_by(struct fabric *fabric, enum rule rule, unsigned n)
{
	uint64_t key = (uint64_t)rule << 8 | n;
	char *label = map_get(&fabric->rule_labels, key);

	if (label)
		return label;
	if (rule == RULE_QUANTUM_SPLIT)
		label = arena_printf(&fabric->arena, "%u/%u", (n + 1) / 2, 2 - n % 2);
	else if (rule == RULE_QUANTUM_2)
		label = arena_printf(&fabric->arena, "1/%u/%u", (n + 1) / 2, 2 - n % 2);
	else
		label = arena_printf(&fabric->arena, "1/%u/%u/%u", (n + 3) / 4, (n - 1) / 2 % 2 + 1,
				     2 - n % 2);
	map_put(&fabric->rule_labels, key, label);
	return label;
}

void
labels_apply_rule(struct fabric *fabric, struct node *node)
{
	if (!is_switch(node))
		return;

	/* An odd last port leads to the built-in aggregation node, and has no cage. */
	unsigned panel_ports = node->port_count & ~1U;
	enum rule rule = rule_of(node, panel_ports);

	each_port (port, node) {
		if (port->label && !port->label_is_by_rule)
			continue;
		port->label_is_by_rule = rule && port->number <= panel_ports;
		port->label = port->label_is_by_rule ? label_by(fabric, rule, port->number) : NULL;
	}
}
