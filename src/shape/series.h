/* Switches that are numbered in their names: spine01, spine02, spine03. */
#pragma once

#include "shape/shape.h"

/* One of the numbers in a switch's name. */
struct series {
	const char *name; /* NULL if the switch has no such number */
	int at, digits;
	long number;
};

struct series series_of(const struct shape_switch *at); /* by its last number */
/* By the one number in which the two names differ, and by how much the second's is higher. */
struct series series_between(const struct shape_switch *first, const struct shape_switch *second,
			     long *rise);

/* The name that is `step` further on, in the shape's arena; NULL if it is taken or cannot be. */
const char *series_absent_name(struct shape *shape, struct series series, long step);
/* Whether no switch would come before it: 0, or 1 where no other switch is numbered 0. */
bool series_starts_at(const struct shape *shape, struct series series);
