/* MADs in the order of their coming, each tied to its pair, its conversation and its node. */
#pragma once

#include "traffic/pairing.h"
#include "traffic/place_names.h"

struct mad_list {
	struct mad_store store;
	struct pairing pairing;
	struct places places;
	struct namer namer;
	struct recent replies;		/* the latest for each attribute of each port, for Sets */
	struct recent sl_to_vl_replies; /* the same, apart since they are most of a sweep */
	const struct payload *override; /* decodes the packets that have its ID; or NULL */
	bool has_ended;			/* its owner sets this once no MAD will follow */
};

struct mad_list *mad_list_new(const struct name_map *names); /* `names` may be NULL */
void mad_list_free(struct mad_list *list);

/* Copies the MAD, with all that it points to. */
void mad_list_add(struct mad_list *list, const struct found *found);
/* How many MADs, from the first, no later one can change any more. Names may still be learnt. */
size_t mad_list_settled(const struct mad_list *list);
/* Frees some of the MADs before that index, for level memory. They must not be asked for again. */
void mad_list_drop(struct mad_list *list, size_t index);

static inline size_t
mad_list_count(const struct mad_list *list)
{
	return list->store.count;
}

static inline const struct listed_mad *
mad_list_at(const struct mad_list *list, size_t index)
{
	return mad_store_at(&list->store, index);
}

/* Finds the index of the MAD with that number, such as a pair. False if none is held. */
bool mad_list_find(const struct mad_list *list, uint64_t number, size_t *index);
/* Set the tree's show_keys first. Its names come from the list, which must outlive it. */
void mad_list_decode(const struct mad_list *list, const struct listed_mad *mad, struct tree *tree);
void mad_list_decode_part(const struct mad_list *list, const struct listed_mad *mad,
			  enum extent extent, struct tree *tree);
/* What the MAD is to be decoded as, in place of its own attribute; or NULL. */
const struct payload *mad_list_override(const struct mad_list *list, const struct listed_mad *mad);
