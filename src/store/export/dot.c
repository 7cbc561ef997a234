#include "store/export/dot.h"

#include <inttypes.h>

#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/tiers.h"
#include "print/escape.h"

/* Hosts are at height 0, and a switch that leads to no host stands with the leaves. */
static int
height_of(const struct tier *tiers, const struct node *node)
{
	int level = tiers[node->index].level;

	return !is_switch(node) ? 0 : level == NO_TIER ? 1 : level + 1;
}

/* Graphviz reads \N and the like, and entities such as &amp;, even within quotes. */
static void
add_label(struct text *out, const char *name)
{
	struct text safe = { 0 };

	escape_text(&safe, name, CHARSET_FILE);
	text_add(out, "label=\"");
	for (const char *next = text_string(&safe); *next; next++) {
		if (*next == '"' || *next == '\\')
			text_add_char(out, '\\');
		text_add_char(out, *next);
		if (*next == '&')
			text_add(out, "amp;");
	}
	text_add_char(out, '"');
	text_free(&safe);
}

static void
add_id(struct text *out, const struct node *node)
{
	text_printf(out, "\"0x%016" PRIx64, node->guid);
	if (node->twin)
		text_printf(out, "-%u", node->index);
	text_add_char(out, '"');
}

struct placed {
	const struct node *node;
	int tier;
};

static int
compare_placed(const void *a, const void *b)
{
	const struct placed *first = a, *second = b;

	return first->tier != second->tier ? COMPARE(second->tier, first->tier)
					   : COMPARE(first->node->rank, second->node->rank);
}

static void
add_nodes(struct text *out, const struct fabric *fabric, const struct tier *tiers)
{
	VEC(struct placed) nodes = { 0 };

	each_node (node, fabric)
		vec_push(&nodes, (struct placed){ node, height_of(tiers, node) });
	vec_sort(&nodes, compare_placed);
	vec_each (placed, &nodes) {
		if (placed == nodes.items || placed[-1].tier != placed->tier)
			text_printf(out, "\tsubgraph tier%d {\n\t\trank=same;\n", placed->tier);
		text_add(out, "\t\t");
		add_id(out, placed->node);
		text_add(out, " [");
		add_label(out, placed->node->name);
		text_add(out, is_switch(placed->node) ? ", shape=box];\n" : "];\n");
		if (placed == vec_last(&nodes) || placed[1].tier != placed->tier)
			text_add(out, "\t}\n");
	}
	vec_free(&nodes);
}

/* dot puts the first end of an edge above the second. */
static void
add_cable(struct text *out, const struct port *port, const struct tier *tiers)
{
	if (height_of(tiers, port->peer->node) > height_of(tiers, port->node))
		port = port->peer;
	text_add_char(out, '\t');
	add_id(out, port->node);
	text_add(out, " -- ");
	add_id(out, port->peer->node);
	text_printf(out, " [tooltip=\"port %u to port %u, %s\"];\n", port->number,
		    port->peer->number, format_rate(port_rate(port)).text);
}

void
dot_write(struct fabric *fabric, struct text *out)
{
	struct node *const *sorted = fabric_sorted(fabric);
	struct tier *tiers = tiers_find(fabric);

	text_add(out, "graph fabric {\n\tranksep=2;\n\tsplines=line;\n\tedge [color=gray40];\n");
	add_nodes(out, fabric, tiers);
	for (size_t i = 0; i < fabric->nodes.count; i++)
		each_port (port, sorted[i])
			if (is_first_end(port))
				add_cable(out, port, tiers);
	text_add(out, "}\n");
	free(tiers);
}
