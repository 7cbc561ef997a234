/* A cabling plan: cables between names and labels, as its files spell them. It needs no fabric. */
#pragma once

#include "base/memory.h"
#include "base/text_map.h"
#include "mad/link.h"

enum { LARGEST_PLAN_FILE = 64 << 20, MOST_PLANNED_CABLES = 500000, LONGEST_PLAN_WORD = 200 };

struct plan_end {
	const char *device, *port; /* untrusted; the port may be "" */
	const char *place;	   /* "rack A3, U41", or NULL */
	uint64_t guid;		   /* for when the name does not tell; 0 if the plan has none */
	bool name_repeats;	   /* in rack after rack, so it names no one device */
};

struct planned_cable {
	struct plan_end ends[2];
	const char *file;
	unsigned line;
	bool may_be_down;			  /* its State is Disabled or No-discover */
	struct rate rate;			  /* zeroes where the plan does not say */
	const struct planned_cable *contradicted; /* by one that takes the same port, or NULL */
};

/* A side is an index into a cable's two ends. */
static inline size_t
other_side(size_t side)
{
	return 1 - side;
}

struct contradiction {
	const struct planned_cable *first, *second;
	const struct plan_end *end; /* of the second */
};

typedef VEC(struct contradiction) contradiction_list;

struct plan {				    /* all zeroes is empty */
	VEC(struct planned_cable *) cables; /* each once, in the order of the files */
	contradiction_list contradictions;
	struct map adapter_names; /* by the number of a host's port, from a port,hca-name sheet */
	VEC(const char *) complaints; /* about the first lines that were left out */
	size_t lines_left_out;
	VEC(const char *) notes; /* about the lines that hold no cable, one for each file */
	struct text_map by_ends;
	struct text_map ids; /* of names and ends */
	struct arena arena;
};

/* Adds a file of any form, and changes `contents`. Call plan_finish() after the last. */
bool plan_parse(struct plan *plan, const char *name, struct text *contents, struct error *err);
/* Finds the contradictions. Fails if no file had a cable. */
bool plan_finish(struct plan *plan, struct error *err);
/* Reads the files and finishes. Call plan_free() either way. */
bool plan_open(struct plan *plan, const char *const *paths, size_t count, struct error *err);
void plan_free(struct plan *plan);

/* "LEAF02 Port 16", "HOST06 ibp213s0f0". */
void plan_add_end(struct text *out, const struct plan_end *end);
