/* One MAD of a list, with what the others say about it, and the store that holds them in order. */
#pragma once

#include "decode/mad.h"

/* A reply, a retry or a segment is tied to an earlier MAD only if that is one of the last so many.
 */
enum { PAIRING_WINDOW = 32768 };

enum mad_role { ROLE_OTHER, ROLE_REQUEST, ROLE_REPLY };
enum mad_outcome { MAD_NOT_ASKING, MAD_UNANSWERED, MAD_ANSWERED, MAD_REFUSED, MAD_RETRIED };

/* A MAD that a later one may be tied to. All zeroes is none. */
struct mad_link {
	size_t count; /* of the store, when that MAD was its latest */
};

/* Other MADs are given by their numbers, and 0 is none. */
struct listed_mad {
	uint64_t number;       /* its packet's, as in Wireshark; in a paste, its place from 1 */
	uint64_t pair;	       /* a request's reply, or a reply's request */
	uint64_t conversation; /* the first MAD of its transaction, transfer or connection */
	uint64_t whole_in;     /* the segment that shows this one's RMPP transfer put together */
	int64_t at_us;	       /* since the first packet */
	int64_t round_trip_us; /* of both MADs of a pair; negative if it is not known */
	const struct mad_place *node;  /* that is asked, or that answers; or NULL */
	const struct mad_place *asker; /* or NULL */

	const uint8_t *bytes;	/* keys and all, so show them only through a tree */
	const uint8_t *skipped; /* as in struct found */
	const uint8_t *earlier; /* the same */
	struct found *pasted;	/* what else is known of a MAD that is in no capture; or NULL */
	struct mad_link copy_before; /* of a segment that is sent again */
	struct frame frame;
	uint32_t size;
	uint32_t segments;     /* that `bytes` were put together from; else 0 */
	uint16_t service_port; /* as in struct found */
	enum mad_role role;
	enum mad_outcome outcome;
	bool has_time;
	bool is_first_reply; /* the one that its request points to */
};

/* For decode_found(). It points into the list. */
struct found listed_mad_found(const struct listed_mad *mad);
/* Whether those bytes of it are all there, with none in a gap. */
bool listed_mad_has(const struct listed_mad *mad, size_t at, size_t size);
bool listed_mad_has_addresses(const struct listed_mad *mad); /* a sender and a receiver */
/* Makes the MAD own, in `arena`, all that it points to in its list. */
void listed_mad_move_to(struct listed_mad *mad, struct arena *arena);

struct mad_store { /* all zeroes is empty */
	VEC(struct mad_chunk *) chunks;
	size_t first; /* the index of the oldest that is still held */
	size_t count; /* ever added */
};

/* The MADs never move. */
struct listed_mad *mad_store_add(struct mad_store *store, const struct found *found);
struct listed_mad *mad_store_at(const struct mad_store *store, size_t index);
struct arena *mad_store_arena(struct mad_store *store); /* lasts as long as the latest MAD */
/* Frees MADs before that index, though perhaps not all of them. */
void mad_store_drop(struct mad_store *store, size_t index);
void mad_store_free(struct mad_store *store);

struct mad_link mad_store_link_to_latest(const struct mad_store *store);
/* NULL if there is none, or it has left the window. */
struct listed_mad *mad_store_follow(const struct mad_store *store, struct mad_link link);
