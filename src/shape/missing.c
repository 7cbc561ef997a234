/* The uplinks that a switch lacks of the pattern of its peers, as far as they are possible. */
#include "shape/cables.h"
#include "shape/parts.h"
#include "shape/pattern.h"
#include "shape/port_roles.h"

/* Whether no peer has all the usual cables to it, so that only gaps among the ports tell. */
static bool
is_known_only_by_gaps(const struct peer_group *group, const struct shape_switch *upper)
{
	unsigned most = 0;

	vec_each (peer, &group->members)
		most = MAX(most, pattern_cables_to(*peer, upper));
	vec_each (usual, &group->uppers)
		if (usual->to == upper)
			return most < usual->cables;
	return false;
}

static bool
has_left_a_gap(const struct shape_switch *lower, const struct missing_cable *cable)
{
	return cable->from || (cable->to && is_known_only_by_gaps(lower->peers, cable->upper));
}

static unsigned
free_ports(const struct shape *shape, const struct shape_switch *at)
{
	unsigned count = 0;

	each_port (port, at->node)
		if (!cable_end_of(shape, port).linked && !is_fnm_port(shape, port))
			count++;
	return count;
}

static bool
has_only_spare_ports(const struct shape *shape, const struct shape_switch *at)
{
	each_port (port, at->node)
		if (port->gap || end_history(shape, port) == HISTORY_UNKNOWN ||
		    end_history(shape, port) == HISTORY_USED)
			return false;
	return true;
}

static bool
is_possible(const struct shape *shape, const struct shape_switch *lower,
	    const struct missing_cable *cable)
{
	if (is_known_only_by_gaps(lower->peers, cable->upper) && has_only_spare_ports(shape, lower))
		return false;
	if (cable->upper->box == lower->box)
		return free_ports(shape, cable->upper) > 0;
	vec_each (chip, &cable->upper->box->switches)
		if (free_ports(shape, *chip))
			return true;
	return false;
}

/*
 * Where uplinks do not divide evenly, each peer doubles another one, and the pattern has them all.
 * So a switch is held to more than any peer has only as far as it has free ports where they do not.
 */
static unsigned
usual_uplinks(const struct shape_switch *lower, missing_cable_list *cables)
{
	unsigned most = 0, with_port = 0;

	vec_each (peer, &lower->peers->members)
		most = MAX(most, (*peer)->uplinks);
	vec_each (cable, cables)
		if (has_left_a_gap(lower, cable))
			with_port++;

	unsigned usual = MIN(lower->peers->usual_uplinks, MAX(most, lower->uplinks + with_port));

	if (lower->uplinks + with_port >= usual)
		vec_keep(cable, cables, has_left_a_gap(lower, cable));
	return usual;
}

static void
find_missing(struct shape *shape, struct shape_switch *lower)
{
	missing_cable_list cables = { 0 };

	pattern_missing_uplinks(shape, lower, &cables);
	vec_keep(cable, &cables, is_possible(shape, lower, cable));

	unsigned usual = usual_uplinks(lower, &cables);
	unsigned room = MIN(free_ports(shape, lower), (unsigned)cables.count);

	if (usual > lower->uplinks && lower->is_small) {
		lower->uplinks_forgone = usual - lower->uplinks;
	} else if (usual > lower->uplinks && room) {
		lower->missing_uplinks = MIN(usual - lower->uplinks, room);
		vec_each (cable, &cables)
			arena_push(&shape->arena, &lower->missing, *cable);
	}
	vec_free(&cables);
}

void
missing_uplinks_find(struct shape *shape)
{
	vec_each (at, &shape->switches)
		if ((*at)->peers && (*at)->uplinks < (*at)->peers->usual_uplinks)
			find_missing(shape, *at);
}
