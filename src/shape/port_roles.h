/* What a switch's port leads to, and what a dark one led to. */
#pragma once

#include "fabric/dark.h"
#include "shape/shape.h"

enum port_role {
	ROLE_NONE,
	ROLE_TO_HOST,
	ROLE_UP,
	ROLE_DOWN,
	ROLE_LEVEL,    /* to a switch of the same tier, or of a fabric without tiers */
	ROLE_BUILT_IN, /* to the switch's own aggregation node or router */
	ROLE_COUNT
};

/* The history of a whole cable end. On XDR, only the first plane's port has one. */
enum dark_history end_history(const struct shape *shape, const struct port *port);

/* By its cable, or the one that it was seen to have; else ROLE_NONE. */
enum port_role known_role(const struct shape *shape, const struct port *port);
/* The switch that the port's cable leads to, or NULL. */
struct shape_switch *switch_behind(const struct shape *shape, const struct port *port);

/* What the port of that number leads to on like switches; ROLE_NONE if too few have a link. */
enum port_role role_on_like_switches(const struct shape *shape, const struct port *port);
/* What the SM last set a dark port up for, where its HoqLife tells. */
enum far_end { FAR_END_UNKNOWN, FAR_END_HOST, FAR_END_SWITCH };
enum far_end far_end_by_setting(const struct shape *shape, const struct port *port);
/* For a dark port that has had a link. It is an inference, unless known_role() tells. */
enum port_role likely_role(struct shape *shape, const struct port *port);

/* The nearest port with a known role, downwards for a `step` of -1 or upwards for 1; or NULL. */
struct port *cabled_neighbour(const struct shape *shape, const struct port *port, int step);
