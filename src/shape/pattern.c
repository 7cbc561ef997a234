#include "shape/pattern.h"

#include "shape/cables.h"
#include "shape/parts.h"

struct shape_switch *
upper_switch(const struct shape_switch *lower, struct shape_switch *upper)
{
	return upper->box == lower->box ? upper : upper->box->switches.items[0];
}

/* The upper switch that a port of `lower` leads to, or led to; else NULL. */
static struct shape_switch *
upper_behind(const struct shape *shape, const struct shape_switch *lower, const struct port *far)
{
	struct shape_switch *upper = far ? shape_switch_of(shape, far->node) : NULL;

	return upper && upper->tier > lower->tier ? upper_switch(lower, upper) : NULL;
}

static bool
is_free(const struct shape *shape, const struct port *port)
{
	return !cable_end_of(shape, port).linked;
}

/* The ports that some member uses for this upper switch, and that no member uses for another. */
static unsigned
reserved_ports(const struct shape *shape, const struct peer_group *group,
	       const struct shape_switch *upper)
{
	bool for_upper[MOST_PORTS + 1] = { 0 }, for_other[MOST_PORTS + 1] = { 0 };
	unsigned count = 0;

	vec_each (member, &group->members) {
		each_port (port, (*member)->node) {
			if (upper_behind(shape, *member, port->peer) == upper)
				for_upper[port->number] = true;
			else if (port->peer)
				for_other[port->number] = true;
		}
	}
	for (unsigned number = 1; number <= MOST_PORTS; number++)
		count += for_upper[number] && !for_other[number];
	return count;
}

/* Whether the ports that the member has on other upper switches are its own or free on this one. */
static bool
has_place_kept(const struct shape *shape, const struct shape_switch *member,
	       const struct shape_switch *upper, unsigned cables)
{
	bool elsewhere[MOST_PORTS + 1] = { 0 };
	unsigned kept = 0;

	each_port (port, member->node) {
		const struct shape_switch *far = upper_behind(shape, member, port->peer);

		if (far && far != upper)
			elsewhere[port->peer->number] = true;
	}
	each_port (port, upper->node) {
		bool is_own = port->peer && shape_switch_of(shape, port->peer->node) == member;

		if (is_own && !elsewhere[port->number])
			return false;
		kept += elsewhere[port->number] && (is_own || !port->peer);
	}
	return kept >= cables;
}

unsigned
pattern_with_gaps(const struct shape *shape, const struct peer_group *group,
		  const struct trunk *usual, unsigned most)
{
	size_t with_place = 0, cabled_with_place = 0;

	if (usual->to->box->switches.count == 1) {
		vec_each (member, &group->members) {
			if (!has_place_kept(shape, *member, usual->to, most))
				continue;
			with_place++;
			vec_each (trunk, &(*member)->trunks)
				cabled_with_place += trunk->to == usual->to;
		}
	}
	if (cabled_with_place && with_place * 2 >= group->members.count)
		return most;
	if (!usual->cables)
		return 0;
	return MAX(usual->cables, MIN(reserved_ports(shape, group, usual->to), most));
}

/* The free port with the most votes, which are then spent; or NULL. */
static struct port *
take_port(const struct shape *shape, struct node *node, unsigned *votes)
{
	struct port *best = NULL;

	each_port (port, node)
		if (votes[port->number] > (best ? votes[best->number] : 0) && is_free(shape, port))
			best = port;
	if (best)
		votes[best->number] = 0;
	return best;
}

/* Peers use the same ports for one upper switch, and upper switches the same for one lower. */
static void
add_missing(const struct shape *shape, const struct shape_switch *lower, struct shape_switch *upper,
	    unsigned count, missing_cable_list *missing)
{
	unsigned near[MOST_PORTS + 1] = { 0 }, far[MOST_PORTS + 1] = { 0 };
	bool is_director = upper->box != lower->box && upper->box->switches.count > 1;

	vec_each (peer, &lower->peers->members)
		each_port (port, (*peer)->node)
			near[port->number] += upper_behind(shape, *peer, port->peer) == upper;
	each_port (port, lower->node)
		if (upper_behind(shape, lower, port->peer) && !is_director)
			far[port->peer->number]++;
	each_port (port, lower->node) {
		if (count && upper_behind(shape, lower, port->last_peer) == upper &&
		    is_free(shape, port)) {
			vec_push(missing, (struct missing_cable){ upper, port, port->last_peer });
			near[port->number] = far[port->last_peer->number] = 0;
			count--;
		}
	}
	for (; count; count--) {
		struct port *from = take_port(shape, lower->node, near);

		vec_push(missing,
			 (struct missing_cable){ upper, from, take_port(shape, upper->node, far) });
	}
}

void
pattern_missing_uplinks(const struct shape *shape, const struct shape_switch *lower,
			missing_cable_list *missing)
{
	if (!lower->peers)
		return;
	vec_each (usual, &lower->peers->uppers) {
		unsigned cables = 0;

		vec_each (trunk, &lower->trunks)
			if (trunk->to->tier > lower->tier &&
			    upper_switch(lower, trunk->to) == usual->to)
				cables += trunk->cables;
		if (cables < usual->cables)
			add_missing(shape, lower, usual->to, usual->cables - cables, missing);
	}
}

void
pattern_vacant_ports(const struct shape *shape, const struct absent_leaf *absent, port_list *ports)
{
	const struct peer_group *group = absent->siblings.items[0]->peers;
	unsigned taken[MOST_PORTS + 1] = { 0 }, highest = 0;
	size_t before = ports->count;

	/* Where each rail has spines of its own, the siblings' spines are not the absent leaf's. */
	if (!group || (*vec_last(&absent->siblings))->peers != group)
		return;
	vec_each (upper, &group->uppers) {
		each_port (port, upper->to->node) {
			taken[port->number] += port->peer != NULL;
			if (port->peer && shape_tier_of(shape, port->peer->node) == TIER_LEAF)
				highest = MAX(highest, port->number);
		}
	}
	vec_each (upper, &group->uppers)
		each_port (port, upper->to->node)
			if (port->number < highest && !taken[port->number])
				vec_push(ports, port);
	if (ports->count - before != group->usual_uplinks)
		ports->count = before;
}
