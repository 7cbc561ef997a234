/* Where a port that is down or silent would lead, going by the switches that are cabled alike. */
#pragma once

#include "fabric/fabric.h"

struct port_set {
	uint64_t bits[4];
};

static inline void
port_set_add(struct port_set *set, unsigned number)
{
	set->bits[number / 64] |= UINT64_C(1) << number % 64;
}

static inline bool
port_set_has(const struct port_set *set, unsigned number)
{
	return set->bits[number / 64] >> number % 64 & 1;
}

/* A cable that has gone down still belongs where it was. */
static inline const struct port *
far_end(const struct port *port)
{
	return port->peer ? port->peer : port->last_peer;
}

struct layouts;

/* How every switch is cabled now. */
struct layouts *layouts_new(const struct fabric *fabric);
void layouts_free(struct layouts *layouts);
/*
 * The switch's ports that have no known far end, and may be uplinks. A port is left out only if
 * the switches that are cabled alike use its number, and all of them for a cable downwards.
 */
struct port_set layouts_possible_uplinks(const struct layouts *layouts, const struct node *node,
					 bool is_leaf);
