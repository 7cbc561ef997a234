/* What can be compared between two ports: groups of named values, each read from one port. */
#pragma once

#include "live/ask.h"

struct trait {
	uint64_t key; /* the same trait has the same key on every port; a list is sorted by it */
	const char *name, *value;
	bool is_individual; /* such as a GUID or a count, so that unlike values are no difference */
	bool counts_errors;
	const struct record *record; /* with `field`, where it comes from; else NULL */
	const struct field *field;
};

enum reading_extent {
	EXTENT_NONE,
	EXTENT_PART, /* a file gives only some of its fields */
	EXTENT_WHOLE,
	EXTENT_ABSENT, /* the port has no such attribute */
};

struct traits {
	struct port *port;
	struct arena *arena; /* for the strings */
	enum reading_extent extent;
	VEC(struct trait) list;
};

enum group_use {
	GROUP_ALWAYS,
	GROUP_WITH_REGISTERS, /* it takes vendor MADs */
	GROUP_IF_NAMED,	      /* it is large and unlike on any two switches, or repeats others */
};

struct trait_group {
	const char *name;		   /* "PortInfo" */
	const char *page;		   /* the word by which `compare --only` chooses it */
	const char *prefix;		   /* goes before a trait's name for people; may be NULL */
	const struct attribute *attribute; /* whose blocks `list` is given; NULL with `read` */
	void (*list)(struct traits *traits, const query_list *blocks);
	const struct attribute *also_wants; /* `list` finds it in the model; may be NULL */
	const char *if_missing; /* the value of a trait that only the other port has; or NULL */
	enum group_use use;
	bool at_far_end;
	bool is_evidence; /* all its traits are individual, so an answer is whole without it */
	void (*read)(struct fabric *fabric, struct need *need, struct traits *traits);
};

const struct trait_group *trait_group_at(size_t index); /* NULL past the last */
/* Asks for what the group needs, and fills in `traits` once nothing of it is waiting. */
void traits_read(struct fabric *fabric, const struct trait_group *group, struct need *need,
		 struct traits *traits);
