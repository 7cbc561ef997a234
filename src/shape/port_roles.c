/*
 * Switches are cabled alike, and their cables of one kind lie side by side. So a dark port led
 * where the same port of like switches leads, or else where its own neighbours do.
 */
#include "shape/port_roles.h"

#include "fabric/port.h"
#include "shape/cables.h"
#include "shape/parts.h"
#include "shape/series.h"

/* So many hosts that are off, each on the same port of its leaf, would be too much of a chance. */
enum { LEAST_WITNESSES = 3 };
/* The links of like switches say nothing of a port that is dark on this many times as many. */
enum { OUTVOTED_FACTOR = 2 };
/* OpenSM's defaults for leaf_head_of_queue_lifetime and head_of_queue_lifetime. */
enum { HOQ_LIFE_TO_HOST = 16, HOQ_LIFE_TO_SWITCH = 18 };

enum dark_history
end_history(const struct shape *shape, const struct port *port)
{
	if (port->peer || is_fnm_port(shape, port))
		return HISTORY_NOT_DARK;

	struct cable_end end = cable_end_of(shape, port);
	unsigned first = 0;

	while (first + 1 < end.plane_count && !end.planes[first])
		first++;
	if (end.linked || (end.planes[first] && end.planes[first]->number != port->number))
		return HISTORY_NOT_DARK;
	return dark_history(port);
}

struct shape_switch *
switch_behind(const struct shape *shape, const struct port *port)
{
	return port->peer ? shape_switch_of(shape, port->peer->node) : NULL;
}

enum port_role
known_role(const struct shape *shape, const struct port *port)
{
	const struct port *far = port->peer ? port->peer : port->last_peer;

	if (!far)
		return ROLE_NONE;
	if (is_aggregation_node(far->node) || is_fnm_port(shape, port))
		return ROLE_BUILT_IN;
	if (!is_switch(far->node))
		return ROLE_TO_HOST;
	if (far->node->lost)
		return ROLE_NONE;

	unsigned own = shape_tier_of(shape, port->node), theirs = shape_tier_of(shape, far->node);

	if (own == theirs)
		return ROLE_LEVEL;
	return theirs > own ? ROLE_UP : ROLE_DOWN;
}

static const struct port *
same_port_of(const struct shape_switch *other, const struct port *port)
{
	if (other->node->port_count != port->node->port_count)
		return NULL;
	return &other->node->ports[port->number];
}

static size_t
count_used(const struct shape *shape, const switch_list *switches, const struct port *port)
{
	size_t used = 0;

	vec_each (other, switches) {
		const struct port *same = same_port_of(*other, port);

		if (same && end_history(shape, same) == HISTORY_USED)
			used++;
	}
	return used;
}

static enum port_role
vote(const struct shape *shape, const switch_list *switches, const struct port *port)
{
	size_t votes[ROLE_COUNT] = { 0 };
	enum port_role best = ROLE_TO_HOST;

	vec_each (other, switches) {
		const struct port *same = same_port_of(*other, port);

		if (same && same->peer)
			votes[known_role(shape, same)]++;
	}
	for (enum port_role role = ROLE_TO_HOST; role < ROLE_COUNT; role++)
		if (votes[role] > votes[best])
			best = role;
	if (votes[best] * OUTVOTED_FACTOR < count_used(shape, switches, port))
		return ROLE_NONE;
	return votes[best] ? best : ROLE_NONE;
}

enum port_role
role_on_like_switches(const struct shape *shape, const struct port *port)
{
	const struct shape_switch *at = shape_switch_of(shape, port->node);
	enum port_role role = at->peers ? vote(shape, &at->peers->members, port) : ROLE_NONE;

	return role ? role : vote(shape, &shape->tiers[at->tier], port);
}

struct port *
cabled_neighbour(const struct shape *shape, const struct port *port, int step)
{
	for (int number = port->number + step; number > 0 && number <= port->node->port_count;
	     number += step) {
		struct port *next = &port->node->ports[number];
		enum port_role role = known_role(shape, next);

		if (role && role != ROLE_BUILT_IN)
			return next;
	}
	return NULL;
}

/* What lies to one side of a dark port. */
struct side {
	const struct port *port; /* its cabled neighbour, or NULL */
	enum port_role role;
	unsigned spares; /* ports in between that have had no link */
};

static struct side
side_of(const struct shape *shape, const struct port *port, int step)
{
	struct side side = { cabled_neighbour(shape, port, step), ROLE_NONE, MOST_PORTS };

	if (!side.port)
		return side;
	side.role = known_role(shape, side.port);
	side.spares = 0;
	for (const struct port *between = port + step; between != side.port; between += step)
		if (dark_history(between) != HISTORY_USED)
			side.spares++;
	return side;
}

/* One host that is off darkens the same port of as many leaves as it has adapters. */
static bool
is_dark_on_many_leaves(const struct shape *shape, const struct port *port,
		       const struct port *beside)
{
	const struct peer_group *group = shape_switch_of(shape, port->node)->peers;
	const struct host *host = beside->peer ? shape_host_of(shape, beside->peer->node) : NULL;
	size_t adapters = host ? MAX(host->adapters.count, 1) : 1;
	size_t used = group ? count_used(shape, &group->members, port) : 0;

	return group && used >= LEAST_WITNESSES * adapters && used * 2 > group->members.count;
}

static bool
has_hosts_among_uplinks(const struct shape *shape, const struct node *node)
{
	bool after_uplink = false, after_host = false;

	each_port (port, node) {
		enum port_role role = known_role(shape, port);

		if (role == ROLE_UP && after_host)
			return true;
		after_host |= after_uplink && role == ROLE_TO_HOST;
		after_uplink |= role == ROLE_UP;
	}
	return false;
}

static bool
is_in_upper_half(const struct port *port)
{
	return port->number > port->node->port_count / 2;
}

static size_t
count_used_ports(const struct shape *shape, const struct node *node)
{
	size_t used = 0;

	each_port (port, node)
		if (end_history(shape, port) == HISTORY_USED)
			used++;
	return used;
}

/* Whether a port between the uplinks and the other cables was the first uplink. */
static bool
was_first_uplink(struct shape *shape, const struct port *port, const struct port *uplink,
		 const struct port *other)
{
	const struct peer_group *group = shape_switch_of(shape, port->node)->peers;
	const struct shape_switch *upper = switch_behind(shape, uplink);
	struct series series = upper ? series_of(upper) : (struct series){ 0 };

	if (upper && group && count_used_ports(shape, upper->node) >= group->members.count)
		return true;
	if (is_in_upper_half(uplink) != is_in_upper_half(other))
		return is_in_upper_half(port) == is_in_upper_half(uplink);
	if (series.name && uplink > port)
		return !series_starts_at(shape, series) && series_absent_name(shape, series, -1);
	return is_dark_on_many_leaves(shape, port, other);
}

/*
 * A leaf that has lost every uplink is all that we see of its fabric, and looks like a fabric of
 * one switch. Its hosts then fill one half of its ports, and the other half is dark.
 */
static bool
was_uplink_of_lone_leaf(const struct shape *shape, const struct port *port)
{
	bool is_half_used = true;

	each_port (other, port->node) {
		bool is_same_half = is_in_upper_half(other) == is_in_upper_half(port);

		if (known_role(shape, other) == ROLE_BUILT_IN)
			continue;
		if (is_same_half && other->peer)
			return false;
		if (is_same_half)
			is_half_used &= dark_history(other) == HISTORY_USED;
		else if (!other->peer)
			is_half_used = false;
	}
	return is_half_used || is_named_for_tier(shape_switch_of(shape, port->node), TIER_LEAF);
}

static enum port_role
role_by_neighbours(struct shape *shape, const struct port *port, struct side below,
		   struct side above)
{
	const struct shape_switch *at = shape_switch_of(shape, port->node);
	struct side nearer = below.spares <= above.spares ? below : above;

	if (!at->trunks.count)
		return was_uplink_of_lone_leaf(shape, port) ? ROLE_UP : ROLE_TO_HOST;
	if (below.spares == above.spares && below.role == ROLE_UP)
		return was_first_uplink(shape, port, below.port, above.port) ? ROLE_UP : above.role;
	if (below.spares == above.spares && above.role == ROLE_UP)
		return was_first_uplink(shape, port, above.port, below.port) ? ROLE_UP : below.role;
	if (nearer.role != ROLE_TO_HOST)
		return nearer.role;
	/* The few hosts of a spine say little about the port beside them. */
	if (at->tier > TIER_LEAF)
		return ROLE_DOWN;
	if ((nearer.spares || has_hosts_among_uplinks(shape, port->node)) &&
	    is_dark_on_many_leaves(shape, port, nearer.port))
		return ROLE_UP;
	return ROLE_TO_HOST;
}

static enum port_role
infer_role(struct shape *shape, const struct port *port)
{
	struct side below = side_of(shape, port, -1), above = side_of(shape, port, 1);

	if (below.role == ROLE_UP && above.role == ROLE_UP &&
	    !has_hosts_among_uplinks(shape, port->node))
		return ROLE_UP;

	enum port_role role = role_on_like_switches(shape, port);

	return role ? role : role_by_neighbours(shape, port, below, above);
}

static enum far_end
far_end_of_life(int64_t life)
{
	if (life == HOQ_LIFE_TO_HOST)
		return FAR_END_HOST;
	return life == HOQ_LIFE_TO_SWITCH ? FAR_END_SWITCH : FAR_END_UNKNOWN;
}

/*
 * The SM gives ports to hosts a shorter HoqLife than ports to switches, and leaves down ports
 * alone. The value is believed only if the switch's linked ports bear the rule out, and its spare
 * ports show that this is not simply what a port without a link has.
 */
enum far_end
far_end_by_setting(const struct shape *shape, const struct port *port)
{
	int64_t life = port_field(port, PORT_INFO_HOQ_LIFE);
	bool has_spare = false;

	each_port (other, port->node) {
		int64_t other_life = port_field(other, PORT_INFO_HOQ_LIFE);

		if (dark_history(other) == HISTORY_SPARE) {
			if (other_life == life)
				return FAR_END_UNKNOWN;
			has_spare = true;
		} else if (other->peer && known_role(shape, other) != ROLE_BUILT_IN &&
			   port_field(other, PORT_INFO_STATE) == PORT_ACTIVE) {
			enum far_end far =
				is_switch(other->peer->node) ? FAR_END_SWITCH : FAR_END_HOST;

			if (far_end_of_life(other_life) != far)
				return FAR_END_UNKNOWN;
		}
	}
	return has_spare ? far_end_of_life(life) : FAR_END_UNKNOWN;
}

enum port_role
likely_role(struct shape *shape, const struct port *port)
{
	enum port_role role = known_role(shape, port);

	if (role)
		return role;
	if (!port->last_peer && far_end_by_setting(shape, port) == FAR_END_HOST)
		return ROLE_TO_HOST;
	role = infer_role(shape, port);
	/* It was seen to lead to a switch, which is lost and so has no tier. */
	if (port->last_peer && role == ROLE_TO_HOST)
		return shape_tier_of(shape, port->node) == TIER_LEAF ? ROLE_UP : ROLE_DOWN;
	return role;
}
