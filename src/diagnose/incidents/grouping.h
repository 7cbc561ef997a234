/* What the steps of incidents_find() share: the falls, looked up by port, cable and device. */
#pragma once

#include "diagnose/incidents/link_falls.h"

/* The links of a device that has just started may take this long to come up and settle. */
#define SETTLING_US (180 * SECOND)

typedef VEC(struct link_fall *) fall_list;

/* A switch chip, or a host with all of its adapters. */
struct device {
	struct node *node;		/* the first that was met */
	port_list ports;		/* empty until grouping_ports_of() */
	fall_list falls;		/* oldest first */
	VEC(struct incident *) outages; /* by their starts */
};

struct grouping {
	struct fabric *fabric;
	struct arena *arena; /* of the result */
	int64_t now_us;
	int64_t lateness_us; /* how long after it happened a fall may be noticed */
	size_t incident_count;

	fall_list falls; /* oldest first */
	VEC(struct device *) devices;
	VEC(fall_list *) lists;
	struct map device_by_key, falls_by_port;
	bool has_listed_ports;
	struct arena scratch;
};

void grouping_begin(struct grouping *grouping, struct fabric *fabric, int64_t now_us,
		    struct arena *arena);
void grouping_free(struct grouping *grouping);

struct incident *grouping_new_incident(struct grouping *grouping, enum incident_kind kind,
				       int64_t start_us);
/* The fall becomes part of the incident, which grows to span it. */
void grouping_join(struct incident *incident, struct link_fall *fall);

/* Files a new fall under its ports and devices. */
void grouping_add_fall(struct grouping *grouping, struct link_fall *fall);
/* These return NULL where no link has fallen. */
const fall_list *grouping_falls_at(const struct grouping *grouping, const struct port *port);
struct device *grouping_device_of(const struct grouping *grouping, const struct node *node);
/* The latest that had begun by then. */
struct link_fall *grouping_fall_before(const fall_list *falls, int64_t time_us);
/* The latest outage of the node's device that had begun by then. */
struct incident *grouping_outage_before(const struct grouping *grouping, const struct node *node,
					int64_t time_us);
/* Until when it kept its device from work. One that only lost some links for good works on. */
int64_t grouping_outage_end(const struct incident *outage);
const port_list *grouping_ports_of(struct grouping *grouping, struct device *device);
