/* Which node each LID and directed route leads to, as far as the MADs' own replies tell. */
#pragma once

#include "base/text_map.h"
#include "fabric/fabric.h"
#include "traffic/listed_mad.h"

/* Addresses and nodes past these stay unnamed. */
enum { MOST_PLACES = 1000000, MOST_NAMED_NODES = 100000 };

/*
 * An address, for as long as it leads to one port. What is learnt about it later names the MADs
 * that came before too. If it comes to lead elsewhere, it gets a new place.
 */
struct mad_place {
	const char *address; /* "LID 4", "path 0,1,7" or an IP address */
	struct jump jump;    /* the address, as an open fabric may know it */
	const uint8_t *path; /* of a route from the capturing port, with `hops`; else NULL */
	unsigned hops;
	struct mad_place *same_as; /* of a LID: the route whose PortInfo gave it; or NULL */
	struct node *node;	   /* NULL until a NodeInfo has come; it has names, and no ports */
	uint64_t port_guid;	   /* with `node` */
	const char *description;   /* if that came without a NodeInfo; else NULL */
	bool has_moved;		   /* the address led elsewhere before */
};

struct places {
	const struct namer *fabric_namer; /* or NULL; its owner may set it at any time */
	struct fabric *nodes;		  /* gives them the names that a fabric would */
	struct text_map by_address;
	struct map by_port_guid;
	struct mad_place *start; /* of the directed routes; NULL until one is met */
	size_t count;
};

void places_init(struct places *places, const struct name_map *names); /* `names` may be NULL */
/* Sets a MAD's node and asker, and learns from it. `request` is the one that it answers, or NULL.
 */
void places_add(struct places *places, struct listed_mad *mad, struct listed_mad *request);
const struct mad_place *places_find_lid(const struct places *places, uint64_t lid); /* or NULL */
void places_free(struct places *places);

/* The place that holds what is known of this one: itself, or the route behind a LID. */
const struct mad_place *place_resolve(const struct mad_place *place);
