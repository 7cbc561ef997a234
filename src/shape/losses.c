/*
 * What all peers have lost alike leaves no difference between them, but it leaves dark ports that
 * have had a link. A cable leaves one at each end. So what is dark only on the lower switches led
 * to an upper switch that is gone, and what is dark only on the upper ones to a lower switch.
 */
#include "shape/parts.h"
#include "shape/pattern.h"
#include "shape/port_roles.h"

/* The dark ports of a switch that nothing has explained so far. */
struct unexplained {
	port_list ports[ROLE_COUNT];
	unsigned had_uplinks; /* those that it has, and the dark ones */
};

struct losses {
	struct shape *shape;
	struct unexplained *of; /* by the index of a switch */
};

static port_list *
ports_of(const struct losses *losses, const struct shape_switch *at, enum port_role role)
{
	return &losses->of[at->index].ports[role];
}

static bool
take(port_list *ports, const struct port *port)
{
	size_t before = ports->count;

	vec_keep(each, ports, *each != port);
	return ports->count < before;
}

static struct port *
take_first(port_list *ports)
{
	struct port *first = ports->count ? ports->items[0] : NULL;

	take(ports, first);
	return first;
}

static void
move_all(port_list *from, port_list *to)
{
	vec_each (port, from)
		vec_push(to, *port);
	from->count = 0;
}

static void
collect(struct losses *losses, const struct shape_switch *at)
{
	each_port (port, at->node)
		if (end_history(losses->shape, port) == HISTORY_USED)
			vec_push(ports_of(losses, at, likely_role(losses->shape, port)), port);
	losses->of[at->index].had_uplinks =
		at->uplinks + (unsigned)ports_of(losses, at, ROLE_UP)->count;
}

/* The end of a missing cable: the port that the pattern expects, if that has had a link. */
static bool
take_expected(struct losses *losses, const struct port *port)
{
	bool was_there = false;

	for (enum port_role role = 0; port && role < ROLE_COUNT; role++)
		was_there |= take(
			ports_of(losses, shape_switch_of(losses->shape, port->node), role), port);
	return was_there;
}

/* The switches that an entry of a pattern stands for: one, or a director's chips. */
static switch_list
chips_of(const struct shape_switch *lower, struct shape_switch **upper)
{
	if ((*upper)->box != lower->box)
		return (*upper)->box->switches;
	return (switch_list){ .items = upper, .count = 1 };
}

static size_t
count_far_ends(const struct losses *losses, const struct shape_switch *lower,
	       struct shape_switch *upper)
{
	switch_list chips = chips_of(lower, &upper);
	size_t count = 0;

	vec_each (chip, &chips)
		if ((*chip)->tier == lower->tier + 1)
			count += ports_of(losses, *chip, ROLE_DOWN)->count;
	return count;
}

static struct port *
take_far_end(struct losses *losses, const struct shape_switch *lower, struct shape_switch *upper)
{
	switch_list chips = chips_of(lower, &upper);

	vec_each (chip, &chips)
		if ((*chip)->tier == lower->tier + 1 && ports_of(losses, *chip, ROLE_DOWN)->count)
			return take_first(ports_of(losses, *chip, ROLE_DOWN));
	return NULL;
}

static void
explain_by_pattern(struct losses *losses, struct shape_switch *lower)
{
	vec_each (cable, &lower->missing) {
		if (!take_expected(losses, cable->from) && !cable->from)
			cable->from = take_first(ports_of(losses, lower, ROLE_UP));
		if (!take_expected(losses, cable->to) && !cable->to && cable->from &&
		    dark_history(cable->from) == HISTORY_USED)
			take_far_end(losses, lower, cable->upper);
	}
}

static void
add_lost_uplink(struct losses *losses, struct shape_switch *lower, struct missing_cable cable)
{
	cable.was_cabled = true;
	arena_push(&losses->shape->arena, &lower->missing, cable);
	lower->missing_uplinks++;
	lower->uplinks_forgone = 0;
}

/* The most uplinks that more than half of the members have had. */
static unsigned
usual_had(const struct losses *losses, const struct peer_group *group)
{
	VEC(unsigned) counts = { 0 };

	vec_each (member, &group->members)
		vec_push(&counts, losses->of[(*member)->index].had_uplinks);
	vec_sort(&counts, compare_unsigned);

	unsigned usual = counts.count ? counts.items[(counts.count - 1) / 2] : 0;

	vec_free(&counts);
	return usual;
}

static bool
has_far_end(const struct losses *losses, const struct shape_switch *lower)
{
	vec_each (upper, &lower->peers->uppers)
		if (count_far_ends(losses, lower, upper->to))
			return true;
	return false;
}

/*
 * A cable that was moved leaves a dark port too, and so does a host among the uplinks. Neither
 * leaves the switch with fewer uplinks than its peers have had.
 */
static void
drop_what_is_no_loss(struct losses *losses, const struct shape_switch *lower, unsigned usual)
{
	port_list *ports = ports_of(losses, lower, ROLE_UP), candidates = { 0 };
	unsigned accounted = lower->uplinks + lower->missing_uplinks;

	move_all(ports, &candidates);
	for (size_t left = candidates.count; left--;) {
		struct port *port = candidates.items[candidates.count - 1 - left];
		bool is_usual_port = role_on_like_switches(losses->shape, port) == ROLE_UP;
		/* The ports that peers still use are the likeliest to have been moved from. */
		size_t preferred = is_usual_port ? left : 0;

		if (accounted + ports->count + preferred < usual || port->last_peer ||
		    (!is_usual_port && has_far_end(losses, lower)))
			vec_push(ports, port);
		else if (!is_usual_port)
			vec_push(ports_of(losses, lower, ROLE_TO_HOST), port);
	}
	vec_free(&candidates);
}

static size_t
count_victims(const struct losses *losses, const struct peer_group *group)
{
	size_t victims = 0;

	vec_each (member, &group->members)
		if (ports_of(losses, *member, ROLE_UP)->count > 0)
			victims++;
	return victims;
}

/* The same cable of every trunk to an upper switch leaves a dark port there for each member. */
static void
pair_ends(struct losses *losses, const struct peer_group *group)
{
	const struct shape_switch *first = group->members.items[0];

	vec_each (upper, &group->uppers) {
		size_t victims = count_victims(losses, group);
		size_t rounds = victims ? count_far_ends(losses, first, upper->to) / victims : 0;

		vec_each (member, &group->members) {
			port_list *near = ports_of(losses, *member, ROLE_UP);

			for (size_t i = 0; i < rounds && near->count && !near->items[0]->last_peer;
			     i++)
				add_lost_uplink(
					losses, *member,
					(struct missing_cable){
						upper->to, take_first(near),
						.to = take_far_end(losses, first, upper->to) });
		}
	}
}

/* Its ends are known where the cable was seen to go down. */
static void
pair_known_ends(struct losses *losses, struct shape_switch *lower)
{
	each_port (port, lower->node) {
		if (!port->last_peer || known_role(losses->shape, port) != ROLE_UP ||
		    !take(ports_of(losses, lower, ROLE_UP), port))
			continue;

		struct shape_switch *upper = shape_switch_of(losses->shape, port->last_peer->node);

		take_expected(losses, port->last_peer);
		add_lost_uplink(losses, lower,
				(struct missing_cable){ upper_switch(lower, upper), port,
							.to = port->last_peer });
	}
}

static bool
serves_pod(const struct shape_switch *upper, const struct pod *pod)
{
	vec_each (trunk, &upper->trunks)
		if (trunk->to->tier < upper->tier && trunk->to->pod == pod)
			return true;
	return false;
}

/* A spine with no uplink left has no peers. Its cores are those that no longer reach its pod. */
static void
pair_without_peers(struct losses *losses, struct shape_switch *lower)
{
	port_list *near = ports_of(losses, lower, ROLE_UP);

	if (lower->peers || lower->tier != TIER_SPINE)
		return;
	pair_known_ends(losses, lower);
	vec_each (upper, &losses->shape->tiers[TIER_CORE]) {
		port_list *far = ports_of(losses, *upper, ROLE_DOWN);

		while (near->count && far->count && !serves_pod(*upper, lower->pod))
			add_lost_uplink(losses, lower,
					(struct missing_cable){ upper_switch(lower, *upper),
								take_first(near),
								.to = take_first(far) });
	}
}

/* The one switch of that tier that has lost all its downlinks; else NULL. */
static struct shape_switch *
only_bare_upper(const struct losses *losses, unsigned tier)
{
	struct shape_switch *found = NULL;

	vec_each (upper, &losses->shape->tiers[tier]) {
		if ((*upper)->downlinks || !ports_of(losses, *upper, ROLE_DOWN)->count)
			continue;
		if (found)
			return NULL;
		found = *upper;
	}
	return found;
}

/* Such a switch is not gone: it is still reached from above. */
static void
pair_with_bare_upper(struct losses *losses, const struct peer_group *group)
{
	struct shape_switch *upper = only_bare_upper(losses, group->tier + 1);
	port_list *far = upper ? ports_of(losses, upper, ROLE_DOWN) : NULL;
	size_t near_ends = 0;

	vec_each (member, &group->members)
		near_ends += ports_of(losses, *member, ROLE_UP)->count;
	if (!far || far->count != near_ends)
		return;
	vec_each (member, &group->members)
		for (struct port *port; (port = take_first(ports_of(losses, *member, ROLE_UP)));)
			add_lost_uplink(losses, *member,
					(struct missing_cable){ upper_switch(*member, upper), port,
								.to = take_first(far) });
}

/* All the members' unexplained uplinks led to upper switches that are gone. */
static void
lose_uppers(struct losses *losses, const switch_list *members, unsigned width)
{
	port_list ports = { 0 };
	size_t most = 0;

	vec_each (member, members) {
		most = MAX(most, ports_of(losses, *member, ROLE_UP)->count);
		move_all(ports_of(losses, *member, ROLE_UP), &ports);
	}
	if (!ports.count)
		return;

	struct absent_switch *absence = absence_add(losses->shape, members->items[0]->tier + 1,
						    &ports, width, PROOF_COUNTERS);

	absence->count = width ? MAX((unsigned)most / width, 1) : 1;
	vec_each (port, &ports)
		add_lost_uplink(losses, shape_switch_of(losses->shape, (*port)->node),
				(struct missing_cable){ .from = *port,
							.to = (*port)->last_peer,
							.absence = absence });
	vec_free(&ports);
}

static bool
tier_has_hosts(const struct shape *shape, unsigned tier)
{
	vec_each (at, &shape->tiers[tier])
		if ((*at)->adapters)
			return true;
	return false;
}

/* A small leaf has few uplinks. They are on ports that no spine uses, where no spine has hosts. */
static bool
suit_small_switch(const struct shape *shape, const port_list *ports, unsigned upper_tier)
{
	size_t unusual = 0;

	vec_each (port, ports)
		if (role_on_like_switches(shape, *port) == ROLE_NONE)
			unusual++;
	return unusual > 1 && !tier_has_hosts(shape, upper_tier);
}

/* Fewer dark ports than most of one switch's uplinks are hosts that are off, or moved cables. */
static void
lose_lowers(struct losses *losses, struct peer_group *group)
{
	const struct shape_switch *first = group->members.items[0];
	port_list ports = { 0 };
	size_t witnesses = 0, usual = MAX(group->usual_uplinks, 1);

	vec_each (upper, &group->uppers) {
		if (count_far_ends(losses, first, upper->to) > 0)
			witnesses++;
		for (struct port *port; (port = take_far_end(losses, first, upper->to));)
			vec_push(&ports, port);
	}
	if ((ports.count * 2 > usual && witnesses * 2 > group->uppers.count) ||
	    suit_small_switch(losses->shape, &ports, group->tier + 1)) {
		struct absent_switch *absence =
			absence_add(losses->shape, group->tier, &ports, pattern_trunk_width(group),
				    PROOF_COUNTERS);

		absence->count = (unsigned)MAX((ports.count + usual / 2) / usual, 1);
		absence->group = group;
	} else {
		vec_each (port, &ports)
			vec_push(ports_of(losses, shape_switch_of(losses->shape, (*port)->node),
					  ROLE_TO_HOST),
				 *port);
	}
	vec_free(&ports);
}

static void
explain_group(struct losses *losses, struct peer_group *group)
{
	unsigned usual = usual_had(losses, group);

	vec_each (member, &group->members) {
		pair_known_ends(losses, *member);
		drop_what_is_no_loss(losses, *member, usual);
	}
	pair_ends(losses, group);
	pair_with_bare_upper(losses, group);
	if (count_victims(losses, group) * 2 > group->members.count)
		lose_uppers(losses, &group->members, pattern_trunk_width(group));
	vec_each (member, &group->members)
		for (struct port *port; (port = take_first(ports_of(losses, *member, ROLE_UP)));)
			add_lost_uplink(
				losses, *member,
				(struct missing_cable){ .from = port, .to = port->last_peer });
	lose_lowers(losses, group);
}

/* Whether a cable to another switch is on a port that no like switch uses for one. */
static bool
has_odd_cable(const struct shape *shape, const struct shape_switch *at, bool only_level)
{
	each_port (port, at->node) {
		size_t alike = 0;

		if (!switch_behind(shape, port) ||
		    (only_level && known_role(shape, port) != ROLE_LEVEL))
			continue;
		vec_each (other, &shape->tiers[at->tier])
			if (port->number <= (*other)->node->port_count &&
			    switch_behind(shape, &(*other)->node->ports[port->number]))
				alike++;
		if (alike == 1)
			return true;
	}
	return false;
}

/* Switches with no downlink left are above no peer group, as when a pod loses all its leaves. */
static void
lose_all_lowers(struct losses *losses, unsigned upper_tier)
{
	port_list ports = { 0 };
	const struct peer_group *like = NULL;

	vec_each (upper, &losses->shape->tiers[upper_tier])
		move_all(ports_of(losses, *upper, ROLE_DOWN), &ports);
	if (!ports.count)
		return;
	vec_each (group, &losses->shape->peer_groups)
		if ((*group)->tier + 1 == upper_tier &&
		    (!like || (*group)->members.count > like->members.count))
			like = *group;

	size_t usual = like ? MAX(like->usual_uplinks, 1) : ports.count;

	absence_add(losses->shape, upper_tier - 1, &ports, 0, PROOF_COUNTERS)->count =
		(unsigned)MAX((ports.count + usual / 2) / usual, 1);
	vec_free(&ports);
}

/* What is left is on switches that have no uplink or downlink any more, or fits no tier. */
static void
explain_rest(struct losses *losses)
{
	struct shape *shape = losses->shape;
	port_list level = { 0 };

	for (unsigned tier = TIER_LEAF; tier <= MIN(shape->tier_count, MOST_TIERS - 1); tier++)
		lose_uppers(losses, &shape->tiers[tier], 0);
	for (unsigned tier = TIER_SPINE; tier <= shape->tier_count; tier++)
		lose_all_lowers(losses, tier);
	vec_each (at, &shape->switches) {
		port_list *ports = ports_of(losses, *at, ROLE_LEVEL);
		bool has_like_switches = shape->tiers[(*at)->tier].count > 2;

		/* One dark port beside a cable on an odd port is where that cable was before. */
		if (ports->count > 1 ||
		    (ports->count && !(has_like_switches && has_odd_cable(shape, *at, true))))
			move_all(ports, &level);
		vec_each (port, ports_of(losses, *at, ROLE_TO_HOST)) {
			if (far_end_by_setting(shape, *port) == FAR_END_SWITCH &&
			    !has_odd_cable(shape, *at, false))
				vec_push(&level, *port);
			else
				arena_push(&shape->arena, &shape->vacated_ports, *port);
		}
	}
	if (level.count)
		absence_add(shape, NO_TIER, &level, 0, PROOF_COUNTERS);
	vec_free(&level);
}

void
losses_find(struct shape *shape)
{
	struct losses losses = { shape, xcalloc(shape->switches.count + 1, sizeof *losses.of) };

	vec_each (at, &shape->switches)
		collect(&losses, *at);
	vec_each (at, &shape->switches)
		explain_by_pattern(&losses, *at);
	vec_each (at, &shape->switches)
		pair_without_peers(&losses, *at);
	vec_each (group, &shape->peer_groups)
		explain_group(&losses, *group);
	explain_rest(&losses);
	for (size_t i = 0; i < shape->switches.count; i++)
		for (enum port_role role = 0; role < ROLE_COUNT; role++)
			vec_free(&losses.of[i].ports[role]);
	free(losses.of);
}
