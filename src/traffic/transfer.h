/* Putting the segments of an RMPP transfer together. They must all lie within PAIRING_WINDOW. */
#pragma once

#include "traffic/listed_mad.h"
#include "traffic/recent.h"

struct transfer {	   /* all zeroes has not begun */
	uint64_t id;	   /* the number of the first MAD seen of it */
	uint32_t received; /* distinct segments */
	uint32_t last;	   /* the number of the last segment; 0 until that has come */
	uint64_t whole_in; /* as in struct listed_mad */
};

enum rmpp_part { RMPP_NOT_USED, RMPP_FIRST_SEGMENT, RMPP_LATER_SEGMENT, RMPP_CONTROL };

struct recent transfer_new_segments(void); /* for transfer_add() */
enum rmpp_part transfer_part_of(const struct listed_mad *mad);

/*
 * Takes the store's latest MAD, a segment. If it was the last one missing, its bytes become those
 * of the whole. `segments` holds a struct mad_link for each segment of every transfer.
 */
void transfer_add(struct transfer *transfer, struct recent *segments, struct mad_store *store);
