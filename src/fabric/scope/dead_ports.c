#include "fabric/scope/dead_ports.h"

#include <string.h>

#include "fabric/port.h"

struct cabling {
	struct port_set down, up;
};

/* A leaf's cables to switches go up. Above the leaves, those to switches with hosts go down. */
struct switch_layouts {
	struct cabling as_leaf, as_spine;
};

struct layouts {
	bool *has_hosts; /* by the index of a switch */
	size_t count;
	struct switch_layouts switches[]; /* no two the same: most fabrics have only a few */
};

static bool
has_hosts(const struct node *node)
{
	each_port (port, node)
		if (far_end(port) && !is_switch(far_end(port)->node) &&
		    !is_aggregation_node(far_end(port)->node))
			return true;
	return false;
}

static struct cabling
cabling_of(const struct layouts *layouts, const struct node *node, bool is_leaf)
{
	struct cabling layout = { 0 };

	each_port (port, node) {
		const struct port *far = far_end(port);

		if (!far)
			continue;
		if (!is_switch(far->node) || (!is_leaf && layouts->has_hosts[far->node->index]))
			port_set_add(&layout.down, port->number);
		else
			port_set_add(&layout.up, port->number);
	}
	return layout;
}

static int
compare_layouts(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct switch_layouts));
}

static void
drop_repeats(struct layouts *layouts)
{
	struct switch_layouts *switches = layouts->switches;
	size_t kept = 0;

	qsort(switches, layouts->count, sizeof *switches, compare_layouts);
	for (size_t at = 0; at < layouts->count; at++)
		if (!kept || compare_layouts(&switches[kept - 1], &switches[at]))
			switches[kept++] = switches[at];
	layouts->count = kept;
}

struct layouts *
layouts_new(const struct fabric *fabric)
{
	size_t count = 0;

	each_node (node, fabric)
		if (is_switch(node))
			count++;

	struct layouts *layouts = xcalloc(1, sizeof *layouts + count * sizeof *layouts->switches);

	layouts->has_hosts = xcalloc(fabric->nodes.count + 1, sizeof *layouts->has_hosts);
	for (size_t i = 0; i < fabric->nodes.count; i++)
		layouts->has_hosts[i] =
			is_switch(fabric->nodes.items[i]) && has_hosts(fabric->nodes.items[i]);
	each_node (node, fabric)
		if (is_switch(node))
			layouts->switches[layouts->count++] =
				(struct switch_layouts){ cabling_of(layouts, node, true),
							 cabling_of(layouts, node, false) };
	drop_repeats(layouts);
	return layouts;
}

void
layouts_free(struct layouts *layouts)
{
	free(layouts->has_hosts);
	free(layouts);
}

static bool
are_alike(const struct cabling *a, const struct cabling *b)
{
	for (size_t i = 0; i < COUNT(a->up.bits); i++)
		if ((a->up.bits[i] & b->down.bits[i]) || (a->down.bits[i] & b->up.bits[i]))
			return false;
	return true;
}

struct port_set
layouts_possible_uplinks(const struct layouts *layouts, const struct node *node, bool is_leaf)
{
	struct cabling own = cabling_of(layouts, node, is_leaf), usual = { 0 };
	struct port_set uplinks = { 0 };

	for (size_t at = 0; at < layouts->count; at++) {
		const struct switch_layouts *both = &layouts->switches[at];
		const struct cabling *other = is_leaf ? &both->as_leaf : &both->as_spine;

		if (!are_alike(&own, other))
			continue;
		for (size_t i = 0; i < COUNT(usual.up.bits); i++) {
			usual.up.bits[i] |= other->up.bits[i];
			usual.down.bits[i] |= other->down.bits[i];
		}
	}
	each_port (port, node)
		if (!far_end(port) && (port_set_has(&usual.up, port->number) ||
				       !port_set_has(&usual.down, port->number)))
			port_set_add(&uplinks, port->number);
	return uplinks;
}
