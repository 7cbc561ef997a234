/* Which switch chips are one product, and which of those are the planes of one switch. */
#include <ctype.h>

#include "base/text_map.h"
#include "fabric/port.h"
#include "shape/cables.h"
#include "shape/parts.h"

/* Firmware that was burnt without a system GUID has this one, in every switch. */
#define UNSET_SYSTEM_GUID UINT64_C(0x0002c9000100d050)

enum { DEVICE_BUILT_IN_ROUTER = 0xc839 };

/* The parts of "MF0;core01:MCS8500/L16/U2". All are empty for another form. */
struct managed_name {
	const char *name, *product, *slot;
	int name_length, product_length;
};

static struct managed_name
managed_name_of(const struct node *node)
{
	const char *name = node->description ? strchr(node->description, ';') : NULL;
	const char *product = name ? strchr(name, ':') : NULL;

	if (!product)
		return (struct managed_name){ "", "", "", 0, 0 };
	name++;
	product++;

	int length = (int)strcspn(product, "/");

	return (struct managed_name){ name, product, product + length, (int)(product - 1 - name),
				      length };
}

bool
is_plane_chip(const struct node *node)
{
	const char *product = managed_name_of(node).product;

	if (!strncmp(product, "Q34", 3))
		return true;
	return strncmp(product, "Q32", 3) != 0 && node->port_count >= FIRST_FNM_PORT &&
	       node_field(node, NODE_INFO_DEVICE) == DEVICE_QUANTUM_3;
}

struct box_key {
	uint64_t name_id, system_guid;
};

/* Some files give no system GUIDs, so the names of blades and planes join chips too. */
static struct switch_box *
box_for(struct shape *shape, struct text_map *boxes, struct text_map *names,
	const struct node *node)
{
	struct managed_name parts = managed_name_of(node);
	uint64_t system = node_system_guid(node);
	uint64_t name_id = text_map_id(names, parts.name, (size_t)parts.name_length);
	struct box_key name_key = { name_id, 0 }, system_key = { name_id, system };
	bool by_system = system && system != UNSET_SYSTEM_GUID && !node->twin;
	bool is_part = (*parts.slot && strchr(parts.slot + 1, '/')) || is_plane_chip(node);
	bool by_name = parts.name_length && is_part && (!by_system || system == node->guid);
	struct switch_box *box =
		by_system ? text_map_get(boxes, (const char *)&system_key, sizeof system_key)
			  : NULL;

	if (!box && by_name)
		box = text_map_get(boxes, (const char *)&name_key, sizeof name_key);
	if (!box) {
		box = arena_alloc(&shape->arena, sizeof *box);
		if (parts.product_length)
			box->product = arena_prefix(&shape->arena, parts.product,
						    (size_t)parts.product_length);
		arena_push(&shape->arena, &shape->boxes, box);
	}
	if (by_system)
		text_map_put(boxes, (const char *)&system_key, sizeof system_key, box);
	if (by_name)
		text_map_put(boxes, (const char *)&name_key, sizeof name_key, box);
	return box;
}

/* From 1, as its name says ("/U3") or else the port of an adapter on it; 0 if neither does. */
static unsigned
stated_plane(const struct node *chip)
{
	const char *slot = managed_name_of(chip).slot;

	if (!strncmp(slot, "/U", 2) && isdigit((unsigned char)slot[2]))
		return (unsigned)(slot[2] - '0');
	each_port (port, chip)
		if (is_host_port(port->peer) && port->peer->node->port_count == MOST_PLANES)
			return port->peer->number;
	return 0;
}

static void
number_planes(struct shape *shape, struct shape_switch *whole)
{
	vec_each (chip, &whole->box->chips) {
		unsigned plane = stated_plane(*chip);

		if (plane && plane <= MOST_PLANES && !whole->planes[plane - 1]) {
			whole->planes[plane - 1] = *chip;
			shape->roles[(*chip)->index].plane = (uint8_t)plane;
		}
	}
	vec_each (chip, &whole->box->chips) {
		for (unsigned at = 0; at < MOST_PLANES && !shape_plane_of(shape, *chip); at++) {
			if (!whole->planes[at]) {
				whole->planes[at] = *chip;
				shape->roles[(*chip)->index].plane = (uint8_t)(at + 1);
			}
		}
	}
}

static void
describe_box(struct switch_box *box)
{
	const struct node *first = box->chips.items[0];

	box->has_planes = box->chips.count <= MOST_PLANES;
	vec_each (chip, &box->chips)
		box->has_planes &= is_plane_chip(*chip);
	box->name = first->brief_name;
	if (first->host && (box->chips.count > 1 || box->has_planes))
		box->name = first->host;
}

static void
add_switch(struct shape *shape, struct switch_box *box, struct node *chip)
{
	if (!box->has_planes || !box->switches.count) {
		struct shape_switch *added = arena_alloc(&shape->arena, sizeof *added);

		added->name = box->has_planes ? box->name : chip->brief_name;
		added->node = chip;
		added->box = box;
		added->index = (unsigned)shape->switches.count;
		arena_push(&shape->arena, &shape->switches, added);
		arena_push(&shape->arena, &box->switches, added);
		if (box->has_planes)
			number_planes(shape, added);
	}
	shape->roles[chip->index].as_switch = *vec_last(&box->switches);
}

static bool
is_built_in(const struct node *node)
{
	if (node->type != NODE_ROUTER)
		return is_aggregation_node(node);

	const struct port *peer = node_main_port(node)->peer;

	return peer && is_plane_chip(peer->node) && peer->number >= FIRST_FNM_PORT &&
	       (node_field(node, NODE_INFO_DEVICE) == DEVICE_BUILT_IN_ROUTER ||
		node_system_guid(node) == node_system_guid(peer->node));
}

void
boxes_find(struct shape *shape, struct node *const *sorted)
{
	struct switch_box **box_of = xcalloc(shape->node_count + 1, sizeof *box_of);
	struct text_map boxes = { 0 }, names = { 0 };

	for (size_t i = 0; i < shape->node_count; i++) {
		if (sorted[i]->lost)
			continue;
		if (is_switch(sorted[i])) {
			box_of[i] = box_for(shape, &boxes, &names, sorted[i]);
			arena_push(&shape->arena, &box_of[i]->chips, sorted[i]);
		} else {
			shape->roles[sorted[i]->index].is_built_in = is_built_in(sorted[i]);
		}
	}
	vec_each (box, &shape->boxes)
		describe_box(*box);
	for (size_t i = 0; i < shape->node_count; i++)
		if (box_of[i])
			add_switch(shape, box_of[i], sorted[i]);
	text_map_free(&boxes);
	text_map_free(&names);
	free(box_of);
}
