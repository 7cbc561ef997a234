/*
 * What ibnetdiscover's texts say, gathered before the model is built: a line may mention a node
 * long before another tells how many ports it has.
 */
#pragma once

#include "store/import/import.h"

/* Numbers are -1 and GUIDs 0 where the file does not say. */
struct sketch_node {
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
struct sketch_end {
	struct sketch_node *node;
	unsigned port;
	uint64_t guid;
	int lid, lmc;
	struct slice label;
};

struct sketch_line {
	struct sketch_end near, far; /* far.node is NULL if there is no cable */
	struct rate rate;
	int basic_speed, vl_cap; /* of the near end, from --full */
	unsigned number;
};

struct sketch { /* set `import`, and zero the rest */
	struct import *import;
	VEC(struct sketch_node *) nodes;
	VEC(struct sketch_line) lines;
	struct map by_guid;
	struct arena arena;
};

#define SKETCH_END ((struct sketch_end){ .lid = -1, .lmc = -1 })
#define SKETCH_LINE \
	((struct sketch_line){ SKETCH_END, SKETCH_END, .basic_speed = -1, .vl_cap = -1 })

/* Adds a node, which by_guid finds unless `guid` is 0. */
struct sketch_node *sketch_add_node(struct sketch *sketch, uint64_t guid);
/* The first description given stays. */
void sketch_describe(struct sketch *sketch, struct sketch_node *node, struct slice description);
void sketch_add_line(struct sketch *sketch, struct sketch_line line);
/* Builds the model, and frees the sketch. */
void sketch_build(struct sketch *sketch);

/* "4xHDR", "4x QDR" or "4x ???". False if there is no width, or a speed that we do not know. */
bool scan_rate(const char **at, struct rate *rate);
