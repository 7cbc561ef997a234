/*
 * What ibnetdiscover's texts say, gathered before the model is built: a line may mention a node
 * long before another tells how many ports it has.
 */
#pragma once

#include "store/import/import.h"

/* Numbers are -1 and GUIDs 0 where the file does not say. */
struct listed_node {
	uint64_t guid, system_guid;
	enum node_type type; /* 0 if unknown */
	int port_count, vendor, device, enhanced_port0;
	unsigned highest_port; /* that any line mentions */
	unsigned first_line;
	bool guid_is_a_ports; /* the node's own is unknown */
	uint64_t guid_base;   /* then, that port's GUID less its number */
	struct slice description;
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
	struct listed_end near, far; /* far.node is NULL if there is no cable */
	struct rate rate;
	int basic_speed, vl_cap; /* of the near end, from --full */
	unsigned number;
};

struct topology_builder { /* set `import`, and zero the rest */
	struct import *import;
	VEC(struct listed_node *) nodes;
	VEC(struct listed_port) lines;
	struct map by_guid;
	struct arena arena;
};

#define LISTED_END ((struct listed_end){ .lid = -1, .lmc = -1 })
#define LISTED_PORT \
	((struct listed_port){ LISTED_END, LISTED_END, .basic_speed = -1, .vl_cap = -1 })

/* Adds a node, which by_guid finds unless `guid` is 0. */
struct listed_node *builder_add_node(struct topology_builder *builder, uint64_t guid);
/* The first description given stays. */
void builder_describe(struct topology_builder *builder, struct listed_node *node,
		      struct slice description);
void builder_add_port(struct topology_builder *builder, struct listed_port line);
/* Builds the model, and frees the builder. */
void builder_finish(struct topology_builder *builder);

/* "4xHDR", "4x QDR" or "4x ???". False if there is no width, or a speed that we do not know. */
bool scan_rate(const char **at, struct rate *rate);
