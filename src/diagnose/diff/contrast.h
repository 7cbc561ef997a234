/* Two ports side by side, trait by trait. */
#pragma once

#include "diagnose/diff/traits.h"

/* In the order in which people want to see them. */
enum likeness {
	LIKENESS_DIFFERENT,
	LIKENESS_INDIVIDUAL, /* unlike, as on any two ports */
	LIKENESS_SAME,
	LIKENESS_ONE_SIDED, /* on the other port it is unknown, or means nothing */
};

struct trait_pair {
	const struct trait_group *group;
	struct trait sides[2]; /* both have the name and the key; a value may be NULL */
	enum likeness likeness;
	size_t place; /* among the groups' traits */
};

/* All zeroes is empty. */
struct contrast {
	VEC(struct trait_pair) pairs;
	size_t differences;
	VEC(const struct trait_group *) unread; /* on either port, wholly or in part */
};

/* Reads the group from both ports, and adds its pairs. The strings go into `arena`. */
void contrast_add(struct contrast *contrast, struct fabric *fabric, struct port *const ports[2],
		  const struct trait_group *group, struct need *need, struct arena *arena);
void contrast_sort(struct contrast *contrast); /* by likeness */
void contrast_free(struct contrast *contrast);
