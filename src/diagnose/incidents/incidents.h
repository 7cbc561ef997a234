/*
 * Incidents: the things that happened, of which events are the evidence. They are worked out when
 * they are asked for, and each event belongs to exactly one. doc/watching.md gives the rules.
 */
#pragma once

#include "diagnose/incidents/history.h"

enum incident_kind {
	INCIDENT_SWITCH_OUTAGE,
	INCIDENT_HOST_RESTART, /* while it lasts, the host is off */
	INCIDENT_LINKS,	       /* some links of one node fell together, but not all */
	INCIDENT_CABLE,	       /* it fell alone, once or again and again */
	INCIDENT_ARRIVAL,      /* links came up that were not seen to fall */
	INCIDENT_SM,
	INCIDENT_OTHER, /* it goes by the kind of its first event */
};

struct link_fall;

struct incident {
	enum incident_kind kind;
	int64_t start_us, end_us; /* as they were noticed; the end may be STILL_LASTS */

	struct node *node;  /* the switch, or an adapter of the host; NULL for other kinds */
	unsigned chips;	    /* of a switch that has several, those that were down */
	unsigned links;	    /* that the device had up until then */
	bool is_whole;	    /* all of those fell */
	bool has_one_cable; /* and that was only one, so it may be the cable that failed */

	const struct past_event **events; /* oldest first, and never empty */
	size_t event_count;
	struct link_fall **falls; /* oldest first */
	size_t fall_count;
	const char *message; /* NULL until incident_message() has made it */
};

struct incidents {
	struct incident **list; /* by their first events, oldest first */
	size_t count;
	const struct past_event *events; /* all that they were made from */
	struct incident **of_event;	 /* in the same order */
	size_t event_count;
	struct link_fall **falls; /* of them all, oldest first */
	size_t fall_count;
};

/* All that is returned lives in `arena`, and points into the history and the fabric. */
struct incidents incidents_find(struct fabric *fabric, const struct history *history,
				struct arena *arena);

/* The same for the adapters of one host, and for the chips of one switch. */
uint64_t machine_key(const struct node *node);

bool incident_overlaps(const struct incident *incident, int64_t from_us, int64_t until_us);
/* Whether it befell the port, its cable, or the device at either end of that. */
bool incident_touches_port(const struct incident *incident, const struct port *port);
/* The same for the node or any of its ports. */
bool incident_touches_node(const struct incident *incident, const struct node *node);
