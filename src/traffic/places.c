#include "traffic/places.h"

#include "fabric/names.h"
#include "mad/bits.h"
#include "traffic/node_records.h"
#include "traffic/pairing.h"

enum address_kind { BY_LID, BY_GID, BY_ROUTE };

struct place_key {
	uint8_t kind, hops;
	uint16_t lid; /* for a route, where its directed part begins; 0 at its sender */
	uint8_t size; /* of what is used of the bytes */
	uint8_t bytes[2 * MOST_HOPS + 1]; /* a GID; or a route, and perhaps its way back */
};

static size_t
key_size(const struct place_key *address)
{
	return offsetof(struct place_key, bytes) + address->size;
}

static struct mad_place *
find_place(const struct places *places, const struct place_key *address)
{
	return text_map_get(&places->by_address, (const char *)address, key_size(address));
}

static struct mad_place *
new_place(struct places *places, const struct place_key *address)
{
	struct arena *arena = &places->by_address.arena;
	struct text words = { 0 };

	if (places->count == MOST_PLACES)
		return NULL;
	places->count++;

	struct mad_place *place = arena_alloc(arena, sizeof *place);

	if (address->kind == BY_ROUTE) {
		text_add(&words, "path ");
		format_path(&words, address->bytes, address->hops + 1U);
		if (!address->lid && address->size == address->hops + 1)
			place->path = arena_copy(arena, address->bytes, address->size);
		place->hops = address->hops;
	} else {
		struct endpoint end = { .lid = address->lid };

		memcpy(end.gid, address->bytes, sizeof end.gid);
		endpoint_format(&words, &end);
		place->jump = endpoint_jump(&end);
	}
	if (place->path && !place->hops)
		places->start = place;
	place->address = arena_take(arena, &words);
	place->has_moved = find_place(places, address) != NULL;
	text_map_put(&places->by_address, (const char *)address, key_size(address), place);
	return place;
}

static struct mad_place *
place_at(struct places *places, const struct place_key *address)
{
	struct mad_place *place = find_place(places, address);

	return place ? place : new_place(places, address);
}

static bool
address_of_lid(struct place_key *address, uint64_t lid)
{
	*address = (struct place_key){ BY_LID, .lid = (uint16_t)lid };
	return lid && lid < FIRST_MULTICAST_LID;
}

static bool
address_of_end(struct place_key *address, const struct endpoint *end)
{
	static const uint8_t no_gid[sizeof end->gid];

	if (end->lid || !memcmp(end->gid, no_gid, sizeof no_gid))
		return address_of_lid(address, end->lid);
	*address = (struct place_key){ BY_GID, .size = sizeof end->gid };
	memcpy(address->bytes, end->gid, sizeof end->gid);
	return true;
}

static bool
is_directed(const struct listed_mad *mad)
{
	return listed_mad_has(mad, 0, 2) && mad->bytes[1] == CLASS_DIRECTED_SMP;
}

/* `far` is the end of the packet that is not the asker's. */
static bool
address_of_route(struct place_key *address, const struct listed_mad *mad,
		 const struct endpoint *far)
{
	const uint8_t *bytes = mad->bytes;

	if (bytes[0] != BASE_INFINIBAND || mad->size < SMP_INITIAL_PATH_AT)
		return false;

	size_t hops = bits_get(bytes, SMP_HOP_COUNT);

	if (hops > MOST_HOPS || !listed_mad_has(mad, SMP_INITIAL_PATH_AT, hops + 1))
		return false;
	if (bits_get(bytes, SMP_DR_DLID) != PERMISSIVE_LID)
		return address_of_lid(address, bits_get(bytes, SMP_DR_DLID));
	*address = (struct place_key){ BY_ROUTE, (uint8_t)hops, .size = (uint8_t)(hops + 1) };
	memcpy(address->bytes + 1, bytes + SMP_INITIAL_PATH_AT + 1, hops);
	if (bits_get(bytes, SMP_DR_SLID) != PERMISSIVE_LID) {
		address->lid = far->lid;
		return far->lid && far->lid != PERMISSIVE_LID;
	}
	/* A request that is past its first hop comes from another node, whose routes are not ours.
	 */
	if (mad->role == ROLE_REQUEST && bits_get(bytes, SMP_HOP_POINTER) > 1) {
		if (!listed_mad_has(mad, SMP_RETURN_PATH_AT, hops + 1))
			return false;
		memcpy(address->bytes + address->size, bytes + SMP_RETURN_PATH_AT + 1, hops);
		address->size += (uint8_t)hops;
	}
	return true;
}

static bool
address_of_node(struct place_key *address, const struct listed_mad *mad)
{
	/* A umad header holds only the far end. */
	bool is_sender = pairing_goes_back(mad) && !frame_has(&mad->frame, LAYER_UMAD);
	const struct endpoint *end = is_sender ? &mad->frame.from : &mad->frame.to;

	return is_directed(mad) ? address_of_route(address, mad, end)
				: address_of_end(address, end);
}

static const struct mad_place *
find_asker(struct places *places, const struct listed_mad *mad)
{
	struct place_key address = { BY_ROUTE, .size = 1 };

	if (is_directed(mad)) {
		if (!mad->node || !mad->node->path)
			return NULL;
		return places->start ? places->start : place_at(places, &address);
	}
	if (!listed_mad_has_addresses(mad) ||
	    !address_of_end(&address, pairing_goes_back(mad) ? &mad->frame.to : &mad->frame.from))
		return NULL;
	return place_at(places, &address);
}

const struct mad_place *
place_resolve(const struct mad_place *place)
{
	return place->same_as ? place->same_as : place;
}

/* Returns the place that the address has from now on, or NULL. */
static struct mad_place *
learn_node(struct places *places, const struct place_key *address, const uint8_t *info)
{
	uint64_t guid = bits_get(info, NODE_INFO_GUID);
	uint64_t port_guid = bits_get(info, NODE_INFO_PORT_GUID);
	struct mad_place *place = place_at(places, address);
	struct node *node = fabric_node(places->nodes, guid);

	if (!place || !guid)
		return place;

	const struct mad_place *known = place_resolve(place);

	if (known->node && (known->node != node || known->port_guid != port_guid))
		place = new_place(places, address);
	if (!node && places->nodes->nodes.count < MOST_NAMED_NODES)
		node = fabric_add_node(places->nodes, guid, bits_get(info, NODE_INFO_TYPE), 0);
	if (!place || !node)
		return place;
	if (place->description && !node->description)
		node_describe(places->nodes, node, (const uint8_t *)place->description);
	place->same_as = NULL;
	place->description = NULL;
	place->node = node;
	place->port_guid = port_guid;
	map_put(&places->by_port_guid, port_guid, node);
	return place;
}

static void
learn_description(struct places *places, struct mad_place *place, const uint8_t *description)
{
	if (place->same_as)
		place = place->same_as;
	if (place->node) {
		node_describe(places->nodes, place->node, description);
	} else if (!place->description && *description) {
		char *kept = arena_alloc(&places->by_address.arena, SMP_DATA_SIZE + 1);

		place->description = memcpy(kept, description, SMP_DATA_SIZE);
	}
}

/* Only port 0 of a switch has a LID, and an adapter's other port is not the one at the route. */
static bool
describes_own_port(const struct mad_place *route, const uint8_t *mad)
{
	uint64_t port = bits_get(mad, MAD_MODIFIER) & ~MODIFIER_EXTENDED_SPEEDS;

	return !port || (route->node && !is_switch(route->node) &&
			 port == bits_get(mad + SMP_DATA_AT, PORT_INFO_LOCAL_PORT));
}

static void
learn_lids(struct places *places, struct mad_place *route, const uint8_t *info)
{
	uint64_t base = bits_get(info, PORT_INFO_LID), count = 1U << bits_get(info, PORT_INFO_LMC);
	struct place_key address;

	for (uint64_t lid = base; lid < base + count && address_of_lid(&address, lid); lid++) {
		struct mad_place *place = place_at(places, &address);

		if (!place)
			return;

		const struct mad_place *known = place_resolve(place);

		if (known->node && (!route->node || known->port_guid == route->port_guid))
			continue;
		if (known->node)
			place = new_place(places, &address);
		if (place && (route->node || !place->description))
			place->same_as = route;
	}
}

static struct mad_place *
learn_from_smp(struct places *places, const struct place_key *address, const struct listed_mad *mad)
{
	uint64_t attribute = bits_get(mad->bytes, MAD_ATTRIBUTE);
	const uint8_t *data = mad->bytes + SMP_DATA_AT;

	if (attribute == node_info.id)
		return learn_node(places, address, data);

	struct mad_place *place = place_at(places, address);

	if (place && attribute == node_description.id)
		learn_description(places, place, data);
	if (place && attribute == port_info.id && address->kind == BY_ROUTE &&
	    describes_own_port(place, mad->bytes))
		learn_lids(places, place, data);
	return place;
}

static void
learn_from_record(void *context, const struct node_record *record)
{
	struct places *places = context;
	struct place_key address;

	if (!address_of_lid(&address, record->lid))
		return;

	struct mad_place *place = learn_node(places, &address, record->info);

	if (place)
		learn_description(places, place, record->description);
}

static bool
is_good_reply(const struct listed_mad *mad)
{
	return mad->role == ROLE_REPLY && mad->bytes[0] == BASE_INFINIBAND &&
	       mad->bytes[3] & METHOD_RESPONSE && !mad_status(mad->bytes);
}

static bool
tells_of_its_node(const struct listed_mad *mad)
{
	if (!is_good_reply(mad) || !listed_mad_has(mad, SMP_DATA_AT, SMP_DATA_SIZE) ||
	    (mad->bytes[1] != CLASS_SMP && mad->bytes[1] != CLASS_DIRECTED_SMP))
		return false;

	uint64_t attribute = bits_get(mad->bytes, MAD_ATTRIBUTE);

	return attribute == node_info.id || attribute == node_description.id ||
	       attribute == port_info.id;
}

static const struct mad_place *
find_node(struct places *places, const struct listed_mad *mad, const struct listed_mad *request)
{
	struct place_key address;
	bool tells = tells_of_its_node(mad);

	if (request && request->node && !tells)
		return request->node;
	if (!(request && address_of_node(&address, request)) && !address_of_node(&address, mad))
		return NULL;
	return tells ? learn_from_smp(places, &address, mad) : place_at(places, &address);
}

void
places_add(struct places *places, struct listed_mad *mad, struct listed_mad *request)
{
	mad->node = find_node(places, mad, request);
	mad->asker = request ? request->asker : find_asker(places, mad);
	/* The reply may have shown that the address leads to another node than it did. */
	if (request)
		request->node = mad->node;
	node_records_each(mad, learn_from_record, places);
}

const struct mad_place *
places_find_lid(const struct places *places, uint64_t lid)
{
	struct place_key address;

	return address_of_lid(&address, lid) ? find_place(places, &address) : NULL;
}

void
places_init(struct places *places, const struct name_map *names)
{
	*places = (struct places){
		.nodes = fabric_new(SOURCE_FILE, "", NULL, NULL, names),
	};
}

void
places_free(struct places *places)
{
	fabric_free(places->nodes);
	text_map_free(&places->by_address);
	map_free(&places->by_port_guid);
}
