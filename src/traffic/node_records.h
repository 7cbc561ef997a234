/* The NodeRecords in a reply of the SA. */
#pragma once

#include "traffic/listed_mad.h"

struct node_record {
	uint16_t lid;
	const uint8_t *info, *description; /* a NodeInfo and a NodeDescription */
};

/* Calls `visit` with each whole one. Any other MAD has none. */
void node_records_each(const struct listed_mad *mad,
		       void (*visit)(void *context, const struct node_record *record),
		       void *context);
