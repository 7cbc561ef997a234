/* Which changes since a baseline the checks have already found, or a larger change implies. */
#pragma once

#include "diagnose/diff/diff.h"
#include "diagnose/finding.h"

struct changed {
	const struct change *change;
	struct finding *finding; /* that was made of it */
	struct node *gone;	 /* the baseline's node that went or fell silent with it, or NULL */
};

typedef VEC(struct changed) changed_list;

/* Marks their findings as repeats, and adds what only the baseline knows to those that stay. */
void mark_repeats(struct findings *findings, const changed_list *list, const struct fabric *now);
