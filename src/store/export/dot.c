#include "store/export/dot.h"

#include <inttypes.h>

#include "fabric/names.h"
#include "fabric/port.h"
#include "print/escape.h"
#include "shape/cables.h"

/* Hosts are at height 0, and a switch without a tier stands with the leaves. */
static int
height_of(const struct shape *shape, const struct node *node)
{
	return is_switch(node) ? (int)MAX(shape_tier_of(shape, node), TIER_LEAF) : 0;
}

/* The planes of an XDR switch are drawn as one, under the GUID of the first. */
static const struct node *
drawn_for(const struct shape *shape, const struct node *node)
{
	const struct shape_switch *whole = shape_switch_of(shape, node);

	return whole ? whole->node : node;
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

	if (first->tier != second->tier)
		return COMPARE(second->tier, first->tier);
	return COMPARE(first->node->rank, second->node->rank);
}

static const char *
drawn_name(const struct shape *shape, const struct node *node)
{
	if (shape_plane_of(shape, node))
		return shape_switch_of(shape, node)->name;
	return node->brief_name;
}

static void
add_nodes(struct text *out, const struct fabric *fabric, const struct shape *shape,
	  const struct fabric_scope *scope)
{
	VEC(struct placed) nodes = { 0 };

	each_node (node, fabric)
		if (drawn_for(shape, node) == node && scope_has_node(scope, node))
			vec_push(&nodes, (struct placed){ node, height_of(shape, node) });
	vec_sort(&nodes, compare_placed);
	vec_each (placed, &nodes) {
		bool starts_tier = placed == nodes.items || placed[-1].tier != placed->tier;
		bool ends_tier = placed == vec_last(&nodes) || placed[1].tier != placed->tier;

		if (starts_tier)
			text_printf(out, "\tsubgraph tier%d {\n%s", placed->tier,
				    shape->tier_count ? "\t\trank=same;\n" : "");
		text_add(out, "\t\t");
		add_id(out, placed->node);
		text_add(out, " [");
		add_label(out, drawn_name(shape, placed->node));
		text_add(out, is_switch(placed->node) ? ", shape=box];\n" : "];\n");
		if (ends_tier)
			text_add(out, "\t}\n");
	}
	vec_free(&nodes);
}

/* dot puts the first end of an edge above the second. */
static void
add_cable(struct text *out, const struct port *port, const struct shape *shape)
{
	if (height_of(shape, port->peer->node) > height_of(shape, port->node))
		port = port->peer;
	text_add_char(out, '\t');
	add_id(out, drawn_for(shape, port->node));
	text_add(out, " -- ");
	add_id(out, drawn_for(shape, port->peer->node));
	text_printf(out, " [tooltip=\"port %u to port %u, %s\"%s];\n", port->number,
		    port->peer->number, format_rate(cable_rate(shape, port)).text,
		    is_inner_link(shape, port) ? ", style=dashed" : "");
}

/* Each cable once, and each link inside a box but for the management ring of an XDR switch. */
static bool
is_drawn(const struct shape *shape, const struct port *port)
{
	if (is_inner_link(shape, port))
		return is_first_end(port) && !is_fnm_port(shape, port);
	return is_cable_start(shape, port);
}

void
dot_write(struct fabric *fabric, const struct fabric_scope *scope, struct text *out)
{
	struct node *const *sorted = fabric_sorted(fabric);
	const struct shape *shape = shape_of(fabric);

	text_add(out, "graph fabric {\n\tranksep=2;\n\tsplines=line;\n\tedge [color=gray40];\n");
	add_nodes(out, fabric, shape, scope);
	for (size_t i = 0; i < fabric->nodes.count; i++)
		each_port (port, sorted[i])
			if (is_drawn(shape, port) && scope_has_port(scope, port))
				add_cable(out, port, shape);
	text_add(out, "}\n");
}
