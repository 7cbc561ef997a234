/* The findings of `problems`, as a count for the header and as marks on ports and nodes. */
#pragma once

#include "base/map.h"
#include "diagnose/finding.h"

struct trouble {
	enum tone tone;
	const char *message, *what, *place; /* as in the finding; the last two may be NULL */
	bool is_slow;			    /* the width or speed of the link is at fault */
};

struct troubles { /* all zeroes is before the first check */
	bool are_known;
	int64_t taken_us;	 /* of the fabric that was checked */
	size_t count;		 /* of errors and warnings */
	enum tone tone;		 /* of the worst */
	bool some_are_unchecked; /* for want of a reply, or until the watch has reached them */
	bool has_checked_errors; /* a file may hold no counters */
	struct map marks;
	struct arena arena;
};

/* Returns whether the verdict in the header has changed. */
bool troubles_update(struct troubles *troubles, const struct findings *findings,
		     const struct fabric *fabric);
/* Whether a recording has since moved by more than a step, so that no all-clear holds. */
bool troubles_are_of_another_time(const struct troubles *troubles, const struct fabric *fabric);
/* The worst finding at a port, or anywhere on a node; NULL if there is none. */
const struct trouble *troubles_at(const struct troubles *troubles, const void *port_or_node);
void troubles_free(struct troubles *troubles);
