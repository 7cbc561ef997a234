/*
 * What a text says of nodes and cables, gathered before the model is built: a line may mention a
 * node long before another tells what it is, or how many ports it has.
 */
#pragma once

#include "store/import/import.h"
#include "store/import/link_words.h"

enum { MOST_ADAPTER_PORTS = 4 };

/* Numbers are -1 and GUIDs 0 where the file does not say. */
struct listed_node {
	uint64_t guid, system_guid;
	enum node_type type; /* 0 if unknown */
	int port_count, vendor, device, enhanced_port0;
	int64_t revision;
	unsigned lowest_port, highest_port; /* that any line mentions */
	bool is_described;		    /* it is more than the far end of a cable */
	bool is_partly_listed;		    /* it may have cables that no line gives */
	bool guid_is_a_ports;		    /* the node's own is unknown */
	bool has_down_port, has_planes, type_is_guessed;
	struct slice description;
	struct listed_node *same_as; /* it has turned out to be another port of this adapter */
	struct node *built;
};

/* What one line says of one port. A switch's GUID and LID go to its port 0. */
struct listed_end {
	struct listed_node *node;
	unsigned port;
	uint64_t guid;
	int lid, lmc;
	struct slice label;
};

struct listed_port {
	struct listed_end near, far; /* far.node is NULL if no cable is known */
	struct rate rate;
	struct rate could_be;				     /* both ends support this */
	int state, physical_state, basic_speed, vl_cap, mtu; /* of the near end */
	unsigned number;				     /* of the line; 0 for the latest */
};

struct listing { /* set `import`, and zero the rest */
	struct import *import;
	VEC(struct listed_node *) nodes;
	VEC(struct listed_port) lines;
	struct map by_guid;
	struct arena arena;
};

#define LISTED_END ((struct listed_end){ .lid = -1, .lmc = -1 })
#define LISTED_PORT \
	((struct listed_port){ LISTED_END, LISTED_END, .state = -1, .physical_state = -1, \
			       .basic_speed = -1, .vl_cap = -1, .mtu = -1 })

/* Adds a node, which by_guid finds unless `guid` is 0. */
struct listed_node *listing_add_node(struct listing *listing, uint64_t guid);
/* The node with this GUID, added if it is new. */
struct listed_node *listing_node(struct listing *listing, uint64_t guid);
/* Sets end->node, for a file that knows nodes only by end->guid, the GUID of a port. */
void listing_place(struct listing *listing, struct listed_end *end, struct slice description);
/* The same seed gives the same GUID in every file, unless another node has it. */
void listing_make_up_guid(struct listing *listing, struct listed_node *node, uint64_t seed);
/* The first description given stays. */
void listing_describe(struct listing *listing, struct listed_node *node, struct slice description);
void listing_add_port(struct listing *listing, struct listed_port line);
struct slice listing_keep(struct listing *listing, struct slice slice, size_t most);

/* After the last line: infers the types that no line gives, and joins the ports of an adapter. */
void listing_settle(struct listing *listing);
/* The same, where each port of a switch has a line. Returns a switch that lacks some, or NULL. */
const struct listed_node *listing_count_ports(struct listing *listing);
void listing_free(struct listing *listing);
