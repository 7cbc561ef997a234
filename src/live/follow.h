/* What each answer means for the topology: where to look next, and what has changed. */
#pragma once

#include "fabric/record.h"

/* What the model held just before an answer replaced a record's bytes. */
struct before {
	bool had_bytes, up;
	int lid, flaps;
	int64_t state, sm_lid;
	uint32_t capabilities;
	struct rate rate;
	const char *name;
	bool was_silent;
	int64_t sm_state, sm_activity;
};

struct before follow_remember(const struct record *record);
void follow_record(struct fabric *fabric, struct record *record, const struct before *before);

/* These change the cable in the model, and note the event. */
void follow_link_up(struct fabric *fabric, struct port *from, struct port *arrival,
		    bool node_is_new);
void follow_link_down(struct fabric *fabric, struct port *port, const char *what_happened);

void follow_sign_of_life(struct fabric *fabric, struct node *node);
void follow_silent_probe(struct fabric *fabric, struct port *port);

/* A GMP to the port is overdue. */
void follow_slow_agent(struct fabric *fabric, struct port *port);
