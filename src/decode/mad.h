/* One MAD, or one bare attribute, as a tree. */
#pragma once

#include "decode/frame.h"
#include "mad/catalog.h"
#include "print/tree.h"

/* How much of a MAD to decode. Only a whole tree may be shown, since only that hides every key. */
enum extent {
	EXTENT_WHOLE,
	EXTENT_HEADERS, /* their fields, and no summary */
	EXTENT_DATA,	/* the same for what follows them */
	EXTENT_SUMMARY, /* that, and the fields that a Set changes */
};

/* A MAD and what is known around it. Only `bytes` and `size` must be set; it owns nothing. */
struct found {
	const uint8_t *bytes;
	size_t size;
	size_t whole_size;    /* of an SA table of which `bytes` is only the start; else 0 */
	const uint8_t *known; /* 0xff for each byte that was given; NULL if all were */

	bool bare;		       /* a payload without its MAD */
	const struct mad_class *class; /* of a bare payload */
	const struct payload *payload; /* of a bare payload; else it overrides the MAD's own */
	bool is_record;	   /* a bare payload that is a row of a table, so nothing is missing */
	bool has_modifier; /* of a bare payload */
	uint32_t modifier;

	const char *const *notes;
	size_t note_count;
	struct frame frame;
	const uint8_t *skipped; /* the frame.at bytes before the MAD, if they are to be shown */
	bool local;		/* this machine sent the request */
	enum extent extent;
	bool every_field; /* even those of a request's empty payload */

	uint64_t packet; /* its number in a capture, or 0 */
	unsigned line;	 /* where it starts in a paste, or 0 */
	bool has_time;
	int64_t at_us;		  /* since the first packet, or the first dump of a log */
	const char *logged_at;	  /* the log's own time stamp, or NULL */
	bool may_be_logged_twice; /* OpenSM dumps a MAD again when it complains of it */

	/* What the other MADs of a list say about it. */
	uint64_t request_packet; /* of the request that it answers, or 0 */
	unsigned request_line;	 /* the same in a paste */
	int64_t round_trip_us;
	struct jump node;	/* that it asks or that answers */
	const uint8_t *earlier; /* of a Set: the SMP data of the last reply about the same */
	uint16_t service_port;	/* of RDMA CM, that the REQ which it answers named; or 0 */
	unsigned segments;	/* of RMPP, that the bytes were put together from; else 0 */
	uint64_t whole_in;	/* the MAD that shows this segment's transfer whole, or 0 */
};

/* Replaces what the tree held. Set the tree's show_keys and namer first. */
void decode_found(struct tree *tree, const struct found *found);

static inline void
decode_mad(struct tree *tree, const uint8_t *mad, size_t size)
{
	decode_found(tree, &(struct found){ .bytes = mad, .size = size });
}

/* The status of a MAD with a whole header, without the direction bit. */
uint16_t mad_status(const uint8_t *mad);

/* The payload of the MAD's class that has the name of `like`, if it has the MAD's ID; else NULL. */
const struct payload *payload_if_named(const uint8_t *mad, size_t size, const struct payload *like);
