/* Ties each MAD to those before it: a reply to its request, and all to their conversation. */
#pragma once

#include "traffic/listed_mad.h"
#include "traffic/recent.h"

struct pairing {
	struct recent transactions, segments, connections;
	uint64_t highest_tids[UINT8_MAX + 1]; /* of the transactions of each class */
};

void pairing_init(struct pairing *pairing);
/* For a MAD that a log dumps with a complaint: whether the store has its ordinary dump already. */
bool pairing_has_seen(const struct pairing *pairing, const struct mad_store *store,
		      const struct found *found);
/* Takes the store's latest MAD. Returns the request that it answers, or NULL. */
struct listed_mad *pairing_add(struct pairing *pairing, struct mad_store *store);
/* Whether the MAD goes from the node that was asked to the one that asked. */
bool pairing_goes_back(const struct listed_mad *mad);
void pairing_free(struct pairing *pairing);
