#include "traffic/place_names.h"

struct jump
place_jump(const struct places *places, const struct mad_place *place)
{
	const struct namer *fabric = places->fabric_namer;

	if (!place)
		return (struct jump){ 0 };
	if (place_resolve(place)->node)
		return jump_to_node(place_resolve(place)->node);
	if (place->path && fabric)
		return fabric->follow(fabric->context, place->path, place->hops);
	return place->jump;
}

/* An open fabric names a node that it has, so that the name is the same on every page. */
static const char *
name_node(const struct places *places, struct jump jump, bool shortly)
{
	const struct namer *fabric = places->fabric_namer;
	const char *name = NULL;

	if (fabric && shortly)
		name = fabric->short_name(fabric->context, jump);
	else if (fabric)
		name = fabric->name(fabric->context, jump);
	if (name || jump.kind == JUMP_NONE || jump.kind == JUMP_LID)
		return name;

	const struct node *node = jump.id ? map_get(&places->by_port_guid, jump.id) : NULL;

	if (!node)
		node = fabric_node(places->nodes, jump.id);
	if (!node)
		return NULL;
	return shortly ? node->brief_name : node->name;
}

static const char *
name_place(const struct places *places, const struct mad_place *place, bool shortly)
{
	if (place_resolve(place)->description)
		return place_resolve(place)->description;
	return name_node(places, place_jump(places, place), shortly);
}

const char *
place_short_name(const struct places *places, const struct mad_place *place)
{
	if (!place)
		return NULL;
	if (place->node && !places->fabric_namer)
		return place->node->brief_name;
	return name_place(places, place, true);
}

/* A field does not say of which time it speaks, so a LID that has had two owners gets no name. */
static const char *
name_jump(const struct places *places, struct jump jump, bool shortly)
{
	const struct mad_place *place =
		jump.kind == JUMP_LID ? places_find_lid(places, jump.id) : NULL;

	if (!place)
		return name_node(places, jump, shortly);
	return place->has_moved ? NULL : name_place(places, place, shortly);
}

static const char *
name_in_full(void *context, struct jump jump)
{
	return name_jump(context, jump, false);
}

static const char *
name_shortly(void *context, struct jump jump)
{
	return name_jump(context, jump, true);
}

static struct jump
follow_in_fabric(void *context, const uint8_t *path, unsigned hops)
{
	const struct namer *fabric = ((const struct places *)context)->fabric_namer;

	return fabric ? fabric->follow(fabric->context, path, hops) : (struct jump){ 0 };
}

struct namer
place_namer(struct places *places)
{
	return (struct namer){ places, name_in_full, name_shortly, follow_in_fabric };
}
