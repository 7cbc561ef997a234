/* The demo's fabric: a two-level fat tree, with its routes, its traffic and its planted faults. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "mad/link.h"
#include "mad/pma.h"

enum role { ROLE_SPINE, ROLE_LEAF, ROLE_AGGREGATION, ROLE_GPU, ROLE_CPU, ROLE_STORE, ROLE_SERVICE };

enum { DEMO_MOST_NODES = 128, DEMO_SWITCH_PORTS = 41, DEMO_WAVES = 6, DEMO_MLID = 0xc000 };

struct demo_port {
	struct demo_node *node;
	struct demo_port *peer;
	unsigned number;
	struct rate rate;
	bool flaps, in_multicast_tree, has_weak_lane, has_dead_cable;
	double peaks[DEMO_WAVES]; /* bits a second sent, at the crest of each wave of traffic */
	double held_back; /* the share of its flows' data that a full link further on keeps out */
	double symbol_errors_a_second;
	uint64_t old_counts[COUNTER_COUNT];
};

struct demo_node {
	enum role role;
	char description[64];
	uint64_t guid, system_guid;
	uint16_t lid, device;
	unsigned port_count;
	enum speed best_speed;
	bool has_old_firmware;
	int sm_priority; /* 0 if no SM runs here */
	struct demo_port ports[DEMO_SWITCH_PORTS + 1];
	uint8_t routes[DEMO_MOST_NODES + 1]; /* by LID */
};

struct demo_world {
	struct demo_node nodes[DEMO_MOST_NODES]; /* a node's LID is one more than its index */
	size_t count;
	struct demo_node *local; /* runs the master SM too */
	double seconds;		 /* since the demo began */
};

static inline bool
demo_is_switch(const struct demo_node *node)
{
	return node->role <= ROLE_LEAF;
}

void demo_build(struct demo_world *world);
struct demo_node *demo_node_named(struct demo_world *world, const char *description);
unsigned demo_flaps_so_far(const struct demo_world *world, const struct demo_port *port);
bool demo_port_is_up(const struct demo_world *world, const struct demo_port *port);
/* The port by which a packet for `to` leaves `at`; NULL once it is there. */
struct demo_port *demo_next_port(struct demo_node *at, const struct demo_node *to);

void demo_plan_traffic(struct demo_world *world);
uint64_t demo_counter(const struct demo_world *world, const struct demo_port *port,
		      enum counter counter);

/* The agents fill in a reply's payload, and return its status. */
uint16_t demo_answer_smp(const struct demo_world *world, const struct demo_port *arrival,
			 uint16_t attribute, uint32_t modifier, uint8_t *data);
uint16_t demo_answer_pma(const struct demo_world *world, const struct demo_node *node,
			 uint16_t attribute, uint8_t *data);
uint16_t demo_answer_vendor(const struct demo_world *world, const struct demo_node *node,
			    uint8_t *mad);
uint16_t demo_answer_sa(struct demo_world *world, uint8_t *mad, size_t *size);
