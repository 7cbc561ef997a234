/*
 * What an administrator sees in a topology: boxes, hosts, tiers, pods and rails. All of it is
 * inferred from cables, system GUIDs and names. Every list is in the order of names.
 * See also cables.h for planes, and pattern.h for where missing cables should lead.
 */
#pragma once

#include "base/slice.h"
#include "fabric/scope/scope.h"

enum { NO_TIER, TIER_LEAF, TIER_SPINE, TIER_CORE, MOST_TIERS = 5 };
enum { MOST_PLANES = 4, MOST_RAILS = 32 };

typedef VEC(struct shape_switch *) switch_list;
typedef VEC(struct host *) host_list;

/* Switch chips that are one product. Most have one chip. */
struct switch_box {
	const char *name;    /* "core01"; that of its first chip if the chips do not share one */
	const char *product; /* "MCS8500", from the description; or NULL */
	node_list chips;
	switch_list switches; /* more than one in a director */
	bool has_planes;      /* its chips are the planes of one XDR switch */
};

/* All the cables from one switch to another. */
struct trunk {
	struct shape_switch *to;
	unsigned cables;
};

/* An uplink that a switch should have. */
struct missing_cable {
	struct shape_switch *upper; /* as upper_switch() gives it; NULL if it is gone or unknown */
	struct port *from, *to;	    /* where it was, or where like cables are; either may be NULL */
	struct absent_switch *absence; /* the switch that it led to, if that is gone */
	bool was_cabled;	       /* the port's history tells of it, and the peers do not */
};

typedef VEC(struct missing_cable) missing_cable_list;

/* A switch as people count them: one chip, or all the planes of an XDR switch. */
struct shape_switch {
	const char *name;
	struct node *node;		  /* its first chip */
	struct node *planes[MOST_PLANES]; /* if box->has_planes; NULL where a chip is absent */
	struct switch_box *box;
	unsigned index; /* in shape->switches */
	unsigned tier;	/* NO_TIER, or from TIER_LEAF up */
	VEC(struct trunk) trunks;
	unsigned adapters, uplinks, downlinks; /* cables to hosts, to a higher tier, to a lower */

	struct peer_group *peers; /* NULL unless it has an uplink */
	/* It has far fewer uplinks and hosts than its peers, as a leaf for login nodes has. */
	bool is_small;
	unsigned uplinks_forgone; /* by a small one: how many it has fewer than its peers */
	unsigned missing_uplinks; /* the one count that every view gives */
	/* Where they belong. It is longer if some cable leads to the wrong upper switch. */
	missing_cable_list missing;
	struct pod *pod;   /* of a leaf or a spine; else NULL */
	struct rail *rail; /* of a leaf; or NULL */
};

/* Peer switches: those of one tier that hang under the same upper switches. */
struct peer_group {
	unsigned tier;
	switch_list members;
	/* The pattern: the usual cables to each. A director is here once: see upper_switch(). */
	VEC(struct trunk) uppers;
	unsigned usual_uplinks;	 /* their sum */
	unsigned usual_adapters; /* the median */
};

/* Leaves under the same spines, with those spines. Rails that share hosts are in one pod. */
struct pod {
	unsigned number; /* from 1 */
	switch_list leaves, spines;
	host_list hosts; /* each host is in one pod only: that of its first adapter */
	unsigned unnamed_adapters;
};

/* Hosts whose names differ only in their digits. */
struct host_family {
	host_list hosts;
	/* The commonest number, or that of the slots that most of the hosts have, if it is higher.
	 */
	unsigned usual_adapters;
	bool is_uniform; /* most of the hosts have that number, or have each of that many slots */
};

/* Adapters that share a host word. */
struct host {
	const char *name;
	port_list adapters; /* one port for each cable */
	struct host_family *family;
	struct pod *pod; /* or NULL */
};

/* The leaves that take the same adapter of like hosts. */
struct rail {
	unsigned number;  /* from 1 */
	const char *name; /* of that adapter: "mlx5_2", or "HCA-3, mlx5_2" where hosts differ */
	switch_list leaves;
};

/* Hosts share a leaf on every rail but this one, where their like have one too. */
struct absent_leaf {
	struct rail *rail;
	switch_list siblings; /* their leaves on the other rails */
	host_list hosts;
};

enum proof {
	PROOF_COUNTERS,	 /* the ports have had a link */
	PROOF_GAP,	 /* ports and names skip its place, and no counters are at hand */
	PROOF_SPARE_GAP, /* the same, but the ports have carried nothing: it may be yet to come */
};

/* One or more switches that are gone from among the same neighbours. */
struct absent_switch {
	unsigned tier; /* NO_TIER: it may be only cables, between switches of one tier */
	unsigned count;
	enum proof proof;
	bool was_seen;		  /* each of the links went down while we watched */
	port_list ports;	  /* the dark ports that led there, switch by switch */
	VEC(const char *) names;  /* guessed from the neighbours'; there may be more or fewer */
	struct peer_group *group; /* that it was a member of, if the ports are of upper switches */
};

struct shape {
	switch_list switches;
	VEC(struct switch_box *) boxes;
	unsigned tier_count;		   /* 0 for a torus, a dragonfly or the like */
	switch_list tiers[MOST_TIERS + 1]; /* by tier, NO_TIER included */
	VEC(struct peer_group *) peer_groups;
	VEC(struct pod *) pods;
	host_list hosts;
	node_list unnamed; /* adapters with factory descriptions, or none */
	node_list routers;
	VEC(struct rail *) rails; /* none, or at least two */
	VEC(struct absent_leaf) absent_leaves;
	VEC(struct absent_switch *) absences; /* other than those leaves */
	port_list vacated_ports; /* dark, and have had a link, but to no switch that is missed */
	size_t cable_count;
	size_t inner_link_count; /* inside boxes, and to aggregation nodes */

	struct node_role *roles; /* by node index; use the functions below */
	struct map rail_by_slot;
	size_t node_count;
	uint64_t revision;
	struct shape *whole; /* if this is a part of it, with `scope`; else both are NULL */
	struct fabric_scope *scope;
	unsigned holders, steps_taken;
	struct arena arena;
};

/*
 * The shape of the fabric as it is now. It is worked out again only if the fabric has changed, and
 * that frees the one before, unless it is held. Work that takes several steps holds its own.
 */
struct shape *shape_of(struct fabric *fabric);
struct shape *shape_hold(struct fabric *fabric);
void shape_release(struct shape *shape); /* NULL is fine */

/*
 * Does a part of shape_of()'s work, and returns whether all is done. A change to the fabric undoes
 * it, so the explorer takes no replies while a shape is under way.
 */
bool shape_advance(struct fabric *fabric, struct time_slice slice);
bool shape_is_under_way(const struct fabric *fabric);

/* These give NULL or 0 for a node of another kind, or one that is lost or newer than the shape. */
struct shape_switch *shape_switch_of(const struct shape *shape, const struct node *node);
struct host *shape_host_of(const struct shape *shape, const struct node *node);
unsigned shape_tier_of(const struct shape *shape, const struct node *node);
unsigned shape_plane_of(const struct shape *shape, const struct node *node); /* from 1 */

/* The same for ports that have one place in their hosts, by name: "mlx5_2", and the port of it. */
uint64_t shape_slot_of(const struct shape *shape, const struct port *adapter);
struct rail *shape_rail_of(const struct shape *shape,
			   const struct port *adapter); /* of that slot */

/* "leaf" or "leaves", "spine", "core", "tier 4 switch"; "switch" for NO_TIER. */
const char *tier_word(unsigned tier, size_t count);
