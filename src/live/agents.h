/* Asking performance agents for counters, and why some cannot be asked or do not answer. */
#pragma once

#include "fabric/meter.h"
#include "live/ask.h"

/* Asks what the agent supports, and then for the counters. Does nothing if there is an obstacle. */
void counters_want(struct fabric *fabric, struct port *port, struct need *need);
/* The same, but leaves out the traffic if that takes a MAD of its own. */
void counters_want_errors(struct fabric *fabric, struct port *port, struct need *need);

/* A sentence on why the port's counters cannot be asked for, such as a missing SM; or NULL. */
const char *counters_obstacle(const struct fabric *fabric, const struct port *port);
/* The same, or else why the latest try failed; or NULL. */
const char *counters_trouble(const struct fabric *fabric, const struct port *port);

/* Many ports' troubles, counted by reason. */
struct cause {
	const char *reason; /* static, so its address tells causes apart */
	const struct port *first;
	size_t count;
};

typedef VEC(struct cause) cause_list;

void causes_add(cause_list *causes, const struct port *port, const char *reason);

/* For ask.c: the agent has said what it supports, so what waited on that can go. */
void counters_agent_known(struct fabric *fabric, const struct record *agent);
