/* Keeping a live fabric current: what is in view every interval, and the rest in turn under a cap.
 */
#pragma once

#include "fabric/record.h"

/* A walk over every port, which rests when it gets round faster than its period. */
struct sweep {
	size_t node;
	unsigned port;
	unsigned rounds;
	int64_t started_us; /* 0 while it rests */
	int64_t due_us;
	int64_t took_us; /* the latest whole round */
};

struct watch_pace {
	int64_t interval_us;
	int most_mads_a_second;
	bool is_thorough; /* for long intervals: errors and fallen links each round, not in turns */
};

/* How often something is read. A fabric's size decides it for all but the first. */
enum cadence { CADENCE_LINK, CADENCE_EMPTY_PORT, CADENCE_IDENTITY, CADENCE_COUNT };

struct watch { /* set the first two, and zero the rest */
	struct fabric *fabric;
	const struct watch_pace *pace;
	bool paused;

	struct sweep counters, topology;
	double credit, topology_credit, aftermath_credit; /* MADs that may be asked for now */
	unsigned periods[CADENCE_COUNT]; /* in rounds; 0 before the first has been counted */
	size_t counts[CADENCE_COUNT], linked_ports; /* so far in this round */
	bool adapter_is_gone;
	unsigned pkey_changes;
	int64_t local_check_us; /* when the adapter and the key files are next looked at */
	uint64_t charged;
	int64_t ticked_us;
	int64_t renewed_us; /* when it last ran, neither paused nor without its adapter */
};

/* Queues what is due. Returns when it next wants to be called; INT64_MAX for never. */
int64_t watch_tick(struct watch *watch);
/* The port is in view: asks first for its counters, and perhaps its PortInfo, if they are old. */
void watch_focus(struct watch *watch, struct port *port, bool with_state);
