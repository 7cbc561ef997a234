#include "traffic/mad_list.h"

#include "decode/changes.h"
#include "mad/bits.h"

/* A Set is compared with a reply if that is among the last so many. */
enum { MOST_REPLIES = 131072, MOST_SL_TO_VL_REPLIES = 16384 };

struct reply_key {
	uint8_t input_port; /* of an SL-to-VL table, which an SM steps through first */
	uint8_t unused;
	uint16_t attribute;
	uint32_t modifier; /* without that port */
	uint64_t port_guid;
	const struct mad_place *place; /* where the GUID is not known */
};

struct mad_list *
mad_list_new(const struct name_map *names)
{
	struct mad_list *list = xcalloc(1, sizeof *list);

	pairing_init(&list->pairing);
	places_init(&list->places, names);
	list->namer = place_namer(&list->places);
	list->replies = (struct recent){ sizeof(struct reply_key), SMP_DATA_SIZE,
					 .capacity = MOST_REPLIES };
	list->sl_to_vl_replies = (struct recent){ sizeof(struct reply_key), SMP_DATA_SIZE,
						  .capacity = MOST_SL_TO_VL_REPLIES };
	return list;
}

void
mad_list_free(struct mad_list *list)
{
	if (!list)
		return;
	mad_store_free(&list->store);
	pairing_free(&list->pairing);
	places_free(&list->places);
	recent_free(&list->replies);
	recent_free(&list->sl_to_vl_replies);
	free(list);
}

/* The same for every route and LID that leads to one port. */
static struct reply_key
reply_key_of(const struct listed_mad *mad)
{
	struct reply_key key = { .modifier = (uint32_t)bits_get(mad->bytes, MAD_MODIFIER),
				 .attribute = (uint16_t)bits_get(mad->bytes, MAD_ATTRIBUTE) };

	key.place = place_resolve(mad->node);
	if (key.place->port_guid) {
		key.port_guid = key.place->port_guid;
		key.place = NULL;
	}
	if (key.attribute == port_info.id)
		key.modifier &= ~MODIFIER_EXTENDED_SPEEDS;
	if (key.attribute == sl_to_vl_table.id) {
		key.input_port = (uint8_t)(key.modifier >> 8);
		key.modifier &= ~0xff00U;
	}
	return key;
}

static void
keep_for_sets(struct mad_list *list, struct listed_mad *mad)
{
	if (!mad->node || !listed_mad_has(mad, SMP_DATA_AT, SMP_DATA_SIZE) ||
	    !changes_can_be_told(mad->bytes))
		return;

	struct reply_key key = reply_key_of(mad);
	struct recent *replies =
		key.attribute == sl_to_vl_table.id ? &list->sl_to_vl_replies : &list->replies;

	if (mad->bytes[3] == (METHOD_GET | METHOD_RESPONSE) && !mad_status(mad->bytes)) {
		memcpy(recent_put(replies, &key, sizeof key), mad->bytes + SMP_DATA_AT,
		       SMP_DATA_SIZE);
	} else if (mad->bytes[3] == METHOD_SET) {
		const uint8_t *reply = recent_get(replies, &key, sizeof key);

		if (reply)
			mad->earlier =
				arena_copy(mad_store_arena(&list->store), reply, SMP_DATA_SIZE);
	}
}

void
mad_list_add(struct mad_list *list, const struct found *found)
{
	if (found->may_be_logged_twice && pairing_has_seen(&list->pairing, &list->store, found))
		return;

	struct listed_mad *mad = mad_store_add(&list->store, found);
	struct listed_mad *request = pairing_add(&list->pairing, &list->store);

	places_add(&list->places, mad, request);
	keep_for_sets(list, mad);
}

static size_t
before_window(const struct mad_list *list)
{
	return list->store.count - MIN(list->store.count, PAIRING_WINDOW);
}

size_t
mad_list_settled(const struct mad_list *list)
{
	return list->has_ended ? list->store.count : before_window(list);
}

void
mad_list_drop(struct mad_list *list, size_t index)
{
	mad_store_drop(&list->store, MIN(index, before_window(list)));
}

bool
mad_list_find(const struct mad_list *list, uint64_t number, size_t *index)
{
	size_t low = list->store.first, high = list->store.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (mad_list_at(list, middle)->number < number)
			low = middle + 1;
		else
			high = middle;
	}
	*index = low;
	return low < list->store.count && mad_list_at(list, low)->number == number;
}

const struct payload *
mad_list_override(const struct mad_list *list, const struct listed_mad *mad)
{
	if (mad->pasted)
		return mad->pasted->payload;
	return list->override ? payload_if_named(mad->bytes, mad->size, list->override) : NULL;
}

void
mad_list_decode(const struct mad_list *list, const struct listed_mad *mad, struct tree *tree)
{
	mad_list_decode_part(list, mad, EXTENT_WHOLE, tree);
}

void
mad_list_decode_part(const struct mad_list *list, const struct listed_mad *mad, enum extent extent,
		     struct tree *tree)
{
	struct found found = listed_mad_found(mad);
	const struct node *node = mad->node ? place_resolve(mad->node)->node : NULL;

	found.extent = extent;
	found.payload = mad_list_override(list, mad);
	if (node)
		found.node = jump_to_node(node);
	tree->namer = &list->namer;
	decode_found(tree, &found);
}
