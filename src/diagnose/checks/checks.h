/* What the checks of a checkup share. Each has a file, and keeps its own state. */
#pragma once

#include "diagnose/checks/checkup.h"
#include "diagnose/checks/places.h"
#include "diagnose/incidents/incidents.h"
#include "shape/cables.h"

enum { MOST_VISITS = 3 };

#define NOT_IN_FILE "The file does not hold the data."

struct checkup {
	struct fabric *fabric;
	const struct thresholds *thresholds;
	bool watching, only_cables;
	bool gave_way;	   /* to keys, while the shape was worked out */
	size_t node_count; /* when it began; it starts again if that changes */
	struct node **sorted;
	struct shape *shape;
	struct findings findings;
	struct arena scratch;	   /* lives as long as the pass */
	struct finding *no_master; /* which explains missing LIDs and inactive links; or NULL */

	struct history history; /* these four are set by falls_prepare() */
	struct incidents incidents;
	struct map falls_by_port, starting_devices;
	const struct incident *fresh_outage; /* the latest that has only just begun or ended */

	size_t check, visit, node; /* how far it has come */
	void *state;		   /* of the current check */
};

/* Each visit sees every node before the next begins. Anything may be NULL. */
struct check {
	size_t state_size; /* zeroed at first */
	void (*visits[MOST_VISITS])(struct checkup *checkup, struct node *node);
	void (*conclude)(struct checkup *checkup);
	void (*release)(void *state);
};

extern const struct check physical_check, manager_check, identity_check, link_check, rate_check,
	error_check, congestion_check, uplink_check, host_check, rail_check, plane_check,
	absence_check, cause_check, outage_check, coverage_check;

/* Returns `array`, or if that is NULL, `size` zeroed bytes for each node. */
void *checkup_per_node(struct checkup *checkup, void *array, size_t size);
