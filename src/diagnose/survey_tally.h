/* Counting the values that a surveyed field has. */
#pragma once

#include "base/slice.h"
#include "base/text_map.h"
#include "diagnose/survey_field.h"
#include "fabric/scope/scope.h"

struct value {
	const struct field_tally *tally;
	const char *raw, *text; /* raw is NULL for what is worked out from several fields */
	port_list ports;
	/* Only values of one group should agree: those of one PSID, for example. */
	const char *group;
	size_t rank; /* by rarity, and among equals by its first port */
	bool is_odd; /* another of its group is at least as common, or is newer firmware */
};

typedef VEC(struct value *) value_list;

struct field_tally {
	struct surveyed of;
	const char *name;
	const struct map *chosen; /* the nodes that FILTER matches; NULL for all */
	bool is_of_nodes;
	bool is_of_cables;  /* so that aggregation and management links are left out */
	bool is_by_far_end; /* only switch ports count, and those to adapters apart */
	bool has_odd_values;
	value_list values; /* rarest first */
	size_t known, lacking;
	port_list unknown;
	struct text_map by_key;
	size_t nodes_counted;
};

struct survey_source {
	struct fabric *fabric;
	const struct fabric_scope *scope; /* NULL for the whole fabric */
	struct arena *arena;		  /* for the values */
};

/* Asks for what one node adds to the tally. */
void field_tally_want(const struct field_tally *tally, const struct survey_source *source,
		      struct node *node, struct need *need);
/* Returns whether all are counted. */
bool field_tally_advance(struct field_tally *tally, const struct survey_source *source,
			 const node_list *nodes, struct time_slice slice);
void field_tally_free(struct field_tally *tally);
