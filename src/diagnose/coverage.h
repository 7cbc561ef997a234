/* What a set of findings rests on. Finding nothing is an all-clear only for what was read. */
#pragma once

#include "base/text.h"

enum subject_checked {
	CHECKED_CABLING,
	CHECKED_RATES,
	CHECKED_LINK_STATES,
	CHECKED_LIDS,
	CHECKED_MANAGERS,
	CHECKED_REGISTERS,
	CHECKED_QOS,
	CHECKED_COUNT
};

struct coverage { /* all zeroes is nothing */
	size_t switches, cables;
	size_t ports, ports_with_counters;
	size_t routed_lids; /* of hosts; only an audit of the tables sets this and `is_of_routes` */
	bool is_of_routes;
	bool is_of_fabric; /* and not only of our own ports, so it could pass for the whole truth */
	bool checked[CHECKED_COUNT];
	bool awaits_counters; /* the watch has yet to reach some of the ports */
	int64_t as_of_us;     /* the oldest reading; 0 if a file does not say */
};

void coverage_add(struct coverage *all, const struct coverage *part);
bool coverage_is_empty(const struct coverage *coverage);
/*
 * "Checked 8 switches and 133 cables (cabling, rates, error counters) as of 2026-03-01 03:00:00."
 * Of a whole fabric, it goes on to say what only `routes` checks.
 */
void coverage_add_sentence(struct text *out, const struct coverage *coverage);
