/* The written forms of a LID, a GUID, a GID and a directed route. Nothing here looks one up. */
#pragma once

#include "fabric/fabric.h"

struct directed_route {
	uint8_t hops, path[MOST_HOPS + 1];
};

/* Whether it is meant as one: "0", or numbers with commas after a 0. It may still be wrong. */
bool looks_like_route(const char *word);
/* Whether it has the form of a LID, a GUID, a GID or a route. */
bool looks_like_address(const char *word);
bool route_parse(const char *word, struct directed_route *route, struct error *err);
bool address_lid(const char *word, uint64_t *lid);
/* Also from a GID, or from ibnetdiscover's S-0002c90300200010. */
bool address_guid(const char *word, uint64_t *guid);
