#include "shape/pattern.h"

#include "shape/cables.h"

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
