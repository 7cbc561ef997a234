/* What a switch lacks of the pattern of its peers, and where the missing cables should lead. */
#pragma once

#include "shape/shape.h"

/* What stands for `upper` in a pattern. A director counts as one switch, under its first chip. */
struct shape_switch *upper_switch(const struct shape_switch *lower, struct shape_switch *upper);

/* `upper` is as upper_switch() gives it. */
unsigned pattern_cables_to(const struct shape_switch *lower, const struct shape_switch *upper);
/* The usual cables to most of the upper switches; at least 1. */
unsigned pattern_trunk_width(const struct peer_group *group);

/*
 * Adds each usual uplink that the switch does not have. A cable that leads to the wrong upper
 * switch is missing here too, though `uplinks` counts it. The caller frees the list.
 */
void pattern_missing_uplinks(const struct shape *shape, const struct shape_switch *lower,
			     missing_cable_list *missing);

/*
 * Adds the spines' ports that an absent leaf would take: those that are free on most of its pod's
 * spines, among ports that lead to leaves. Adds none if they would not suit exactly one leaf.
 */
void pattern_vacant_ports(const struct shape *shape, const struct absent_leaf *absent,
			  port_list *ports);
