/* Whether switches route adaptively, so that their static tables tell only part of the story. */
#pragma once

#include "live/ask.h"

enum adaptive_state { ADAPTIVE_UNKNOWN, ADAPTIVE_OFF, ADAPTIVE_ON };

enum { ADAPTIVE_MADS_A_SWITCH = 2 };

struct adaptive {
	enum adaptive_state state; /* on at any switch, or off at all of them */
	size_t switches, on, unknown;
	bool spreads;	  /* AR itself is on, and not only rerouting around faults */
	uint16_t sl_mask; /* the SLs that it applies to */
};

/* Asks the switches that may know. It adds to need->waiting only: silence here is no failure. */
void adaptive_want(struct fabric *fabric, const node_list *switches, struct need *need);
/* Keeps only the first switch of each model, for a question that cannot afford to ask them all. */
void adaptive_keep_sample(node_list *switches);
struct adaptive adaptive_of(const node_list *switches);
/* "Adaptive routing is on at 8 of 9 switches for SLs 1-3", without a full stop. */
void adaptive_describe(struct text *out, const struct adaptive *adaptive);
