#include "shape/part.h"

#include "fabric/port.h"
#include "shape/cables.h"

/* Gives the list a copy of its own, and keeps there the items for which `condition` holds. */
#define narrow(part, item, list, condition) \
	do { \
		(list)->items = arena_copy(&(part)->arena, (list)->items, \
					   (list)->count * sizeof *(list)->items); \
		vec_keep(item, list, condition); \
	} while (0)

static bool
has_chip(const struct shape *part, const node_list *chips)
{
	vec_each (chip, chips)
		if (scope_has_node(part->scope, *chip))
			return true;
	return false;
}

static bool
has_host(const struct shape *part, const struct host *host)
{
	vec_each (adapter, &host->adapters)
		if (scope_has_node(part->scope, (*adapter)->node))
			return true;
	return false;
}

static bool
has_witness(const struct shape *part, const struct absent_switch *absence)
{
	vec_each (port, &absence->ports)
		if (scope_has_node(part->scope, (*port)->node))
			return true;
	return false;
}

static void
narrow_switches(struct shape *part, switch_list *switches)
{
	narrow(part, at, switches, scope_has_node(part->scope, (*at)->node));
}

static void
narrow_pods(struct shape *part)
{
	narrow(part, pod, &part->pods, true);
	vec_each (each, &part->pods) {
		struct pod *pod = arena_copy(&part->arena, *each, sizeof *pod);

		pod->unnamed_adapters = 0;
		vec_each (node, &part->unnamed) {
			const struct port *far = node_main_port(*node)->peer;
			const struct shape_switch *leaf =
				far ? shape_switch_of(part, far->node) : NULL;

			if (leaf && leaf->pod == *each)
				pod->unnamed_adapters++;
		}
		narrow_switches(part, &pod->leaves);
		narrow_switches(part, &pod->spines);
		narrow(part, host, &pod->hosts, has_host(part, *host));
		*each = pod;
	}
	vec_keep(pod, &part->pods, (*pod)->leaves.count || (*pod)->spines.count);
}

static void
narrow_rails(struct shape *part)
{
	narrow(part, rail, &part->rails, true);
	vec_each (rail, &part->rails) {
		*rail = arena_copy(&part->arena, *rail, sizeof **rail);
		narrow_switches(part, &(*rail)->leaves);
	}
	vec_keep(rail, &part->rails, (*rail)->leaves.count);
	narrow(part, absent, &part->absent_leaves,
	       scope_has_node(part->scope, absent->siblings.items[0]->node));
}

struct shape *
shape_hold_part(struct fabric *fabric, const struct fabric_scope *scope)
{
	struct shape *whole = shape_hold(fabric);

	if (!scope)
		return whole;

	struct shape *part = memcpy(xcalloc(1, sizeof *part), whole, sizeof *part);

	part->whole = whole;
	part->scope = scope_copy(scope);
	part->holders = 1;
	part->arena = (struct arena){ 0 };
	narrow_switches(part, &part->switches);
	for (unsigned tier = 0; tier <= MOST_TIERS; tier++)
		narrow_switches(part, &part->tiers[tier]);
	while (part->tier_count && !part->tiers[part->tier_count].count)
		part->tier_count--;
	narrow(part, box, &part->boxes, has_chip(part, &(*box)->chips));
	narrow(part, host, &part->hosts, has_host(part, *host));
	narrow(part, node, &part->unnamed, scope_has_node(scope, *node));
	narrow(part, node, &part->routers, scope_has_node(scope, *node));
	narrow_pods(part);
	narrow_rails(part);
	narrow(part, absence, &part->absences, has_witness(part, *absence));
	part->cable_count = part->inner_link_count = 0;
	each_node (node, fabric) {
		each_port (port, node) {
			if (!scope_has_port(scope, port))
				continue;
			if (is_cable_start(whole, port))
				part->cable_count++;
			if (is_first_end(port) && is_inner_link(whole, port))
				part->inner_link_count++;
		}
	}
	return part;
}
