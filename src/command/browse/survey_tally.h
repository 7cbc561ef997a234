/* Counting the values that a surveyed field has. */
#pragma once

#include "command/browse/survey_field.h"
#include "job/command.h"

struct value {
	const struct tally *tally;
	const char *raw, *text; /* raw is NULL for what is worked out from several fields */
	port_list ports;
	uint64_t group; /* only values of one group should agree: those of one PSID, for example */
	size_t order;	/* of its first port */
	bool is_odd;	/* another of its group is at least as common */
};

typedef VEC(struct value *) value_list;

struct tally {
	struct surveyed of;
	const char *name;
	bool is_of_nodes;
	bool is_of_cables;  /* so that the links to aggregation nodes are left out */
	bool is_by_far_end; /* only switch ports count, and those to adapters apart */
	bool has_odd_values;
	value_list values; /* rarest first */
	size_t known, lacking;
	port_list unknown;
};

/* Asks for what one node adds to the tally. */
void tally_want(const struct tally *tally, struct job *job, struct node *node, struct need *need);
/* The values live in the job's arena. */
void tally_count(struct tally *tally, struct job *job, const node_list *nodes);
void tally_free(struct tally *tally);
