#include "shape/pattern.h"

#include "shape/cables.h"
#include "shape/parts.h"

struct shape_switch *
upper_switch(const struct shape_switch *lower, struct shape_switch *upper)
{
	return upper->box == lower->box ? upper : upper->box->switches.items[0];
}

unsigned
pattern_cables_to(const struct shape_switch *lower, const struct shape_switch *upper)
{
	unsigned cables = 0;

	vec_each (trunk, &lower->trunks)
		if (trunk->to->tier > lower->tier && upper_switch(lower, trunk->to) == upper)
			cables += trunk->cables;
	return cables;
}

unsigned
pattern_trunk_width(const struct peer_group *group)
{
	size_t uppers = MAX(group->uppers.count, 1);

	return MAX((unsigned)((group->usual_uplinks + uppers / 2) / uppers), 1);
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
		if (for_upper[number] && !for_other[number])
			count++;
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
		if (elsewhere[port->number] && (is_own || !port->peer))
			kept++;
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
				if (trunk->to == usual->to)
					cabled_with_place++;
		}
	}
	if (cabled_with_place && with_place * 2 >= group->members.count)
		return most;
	if (!usual->cables)
		return 0;
	return MAX(usual->cables, MIN(reserved_ports(shape, group, usual->to), most));
}

/* Who the ports of one number lead to, across like switches. */
struct port_uses {
	const struct shape_switch *user[MOST_PORTS + 1];
	bool is_shared[MOST_PORTS + 1];
};

static void
note_use(struct port_uses *uses, unsigned number, const struct shape_switch *user)
{
	uses->is_shared[number] |= !user || (uses->user[number] && uses->user[number] != user);
	uses->user[number] = user;
}

/* How many switches have `width` ports in a row, which serve no other, and no further port. */
static size_t
blocks_of(const struct port_uses *uses, unsigned width)
{
	size_t blocks = 0;

	for (unsigned first = 1; first + width - 1 <= MOST_PORTS; first++) {
		unsigned inside = 0, all = 0;

		for (unsigned number = 1; uses->user[first] && number <= MOST_PORTS; number++) {
			if (uses->user[number] != uses->user[first])
				continue;
			all++;
			if (number >= first && number < first + width && !uses->is_shared[number])
				inside++;
		}
		if (inside == width && all == width)
			blocks++;
	}
	return blocks;
}

unsigned
pattern_block_width(const struct shape *shape, const struct peer_group *group, unsigned most)
{
	struct port_uses near = { 0 }, far = { 0 };
	size_t uppers = group->uppers.count, members = group->members.count;

	vec_each (member, &group->members) {
		each_port (port, (*member)->node) {
			const struct shape_switch *upper = upper_behind(shape, *member, port->peer);

			if (port->peer)
				note_use(&near, port->number, upper);
			if (upper)
				note_use(&far, port->peer->number, *member);
		}
	}
	for (unsigned width = most + 1; width < 2 * most; width++) {
		size_t to_uppers = blocks_of(&near, width), to_members = blocks_of(&far, width);

		/* A cable that was moved to the next port widens one block at each end. */
		if (to_uppers * 2 >= uppers && to_members * 2 >= members &&
		    (to_uppers + to_members) * 2 > uppers + members)
			return width;
	}
	return most;
}

static int
compare_numbers(const void *a, const void *b)
{
	return COMPARE((*(struct port *const *)a)->number, (*(struct port *const *)b)->number);
}

/* Up to `count` free ports with the most votes, in the order in which a trunk is cabled. */
static port_list
elect_ports(const struct shape *shape, struct node *node, unsigned *votes, unsigned count)
{
	port_list elected = { 0 };

	while (elected.count < count) {
		struct port *best = NULL;

		each_port (port, node)
			if (votes[port->number] > (best ? votes[best->number] : 0) &&
			    is_free(shape, port))
				best = port;
		if (!best)
			break;
		votes[best->number] = 0;
		vec_push(&elected, best);
	}
	vec_sort(&elected, compare_numbers);
	return elected;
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
			if (upper_behind(shape, *peer, port->peer) == upper)
				near[port->number]++;
	each_port (port, lower->node)
		if (upper_behind(shape, lower, port->peer) && !is_director)
			far[port->peer->number]++;
	each_port (port, lower->node) {
		if (count && upper_behind(shape, lower, port->last_peer) == upper &&
		    is_free(shape, port)) {
			vec_push(missing,
				 (struct missing_cable){ upper, port, .to = port->last_peer });
			near[port->number] = far[port->last_peer->number] = 0;
			count--;
		}
	}

	port_list from = elect_ports(shape, lower->node, near, count);
	port_list to = elect_ports(shape, upper->node, far, count);

	for (size_t i = 0; i < count; i++)
		vec_push(missing,
			 (struct missing_cable){ upper, i < from.count ? from.items[i] : NULL,
						 .to = i < to.count ? to.items[i] : NULL });
	vec_free(&from);
	vec_free(&to);
}

void
pattern_missing_uplinks(const struct shape *shape, const struct shape_switch *lower,
			missing_cable_list *missing)
{
	if (!lower->peers)
		return;
	vec_each (usual, &lower->peers->uppers) {
		unsigned cables = pattern_cables_to(lower, usual->to);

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
			if (port->peer)
				taken[port->number]++;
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
