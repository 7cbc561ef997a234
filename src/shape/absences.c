/*
 * Switches that are gone, and what they were called. Where no counters tell, one still shows if the
 * ports skip its place and the names of its neighbours skip its number.
 */
#include "shape/parts.h"
#include "shape/pattern.h"
#include "shape/port_roles.h"
#include "shape/series.h"

/* The name that the switch behind a dark port would have, counting on from one side; or NULL. */
static const char *
name_from_side(struct shape *shape, const struct port *port, unsigned tier, int width, int side)
{
	const struct port *near = cabled_neighbour(shape, port, side);
	const struct port *far = cabled_neighbour(shape, port, -side);
	const struct shape_switch *from = near ? switch_behind(shape, near) : NULL;
	const struct shape_switch *to = far ? switch_behind(shape, far) : NULL;

	if (!from || from->tier != tier)
		return NULL;

	long rise = 0, steps = (abs(port->number - near->number) - 1) / width + 1;
	struct series series = to ? series_between(from, to, &rise) : (struct series){ 0 };

	if (series.name && steps < labs(rise))
		return series_absent_name(shape, series, rise > 0 ? steps : -steps);
	series = series_of(from);
	if (side > 0 && series_starts_at(shape, series))
		return NULL;
	return series_absent_name(shape, series, -side * steps);
}

static bool
has_name(const struct absent_switch *absence, const char *name)
{
	vec_each (known, &absence->names)
		if (!strcmp(*known, name))
			return true;
	return false;
}

struct absent_switch *
absence_add(struct shape *shape, unsigned tier, const port_list *ports, unsigned width,
	    enum proof proof)
{
	struct absent_switch *absence = arena_alloc(&shape->arena, sizeof *absence);

	*absence = (struct absent_switch){
		.tier = tier, .count = 1, .proof = proof, .was_seen = true
	};
	vec_each (port, ports) {
		const char *name = NULL;

		arena_push(&shape->arena, &absence->ports, *port);
		absence->was_seen &= (*port)->last_peer != NULL;
		if (!width || (*port)->node != ports->items[0]->node)
			continue;
		for (int side = -1; side <= 1 && !name; side += 2)
			name = name_from_side(shape, *port, tier, (int)width, side);
		if (name && !has_name(absence, name))
			arena_push(&shape->arena, &absence->names, name);
	}
	arena_push(&shape->arena, &shape->absences, absence);
	return absence;
}

/* Whether `count` switches would just fill the ports before this one, and no counter knows them. */
static bool
fits_before(const struct shape *shape, const struct port *port, long count, unsigned width)
{
	if (count * width >= port->number)
		return false;
	for (long back = 1; back <= count * width; back++) {
		enum dark_history history = end_history(shape, port - back);

		if (history != HISTORY_UNKNOWN && history != HISTORY_SPARE)
			return false;
	}
	return true;
}

/* How many switches are skipped before the one behind `port`. `before` may be NULL. */
static long
count_skipped(struct shape *shape, const struct port *before, const struct port *port,
	      unsigned width)
{
	const struct shape_switch *far = switch_behind(shape, port);
	struct series series = series_of(far);
	long rise = series.number;

	if (before)
		series = series_between(far, switch_behind(shape, before), &rise);

	long count = labs(rise) - 1, back = before && rise > 0 ? 1 : -1;

	if (!series.name || count < 1 || !fits_before(shape, port, count, width) ||
	    (before && port - before - 1 != count * width))
		return 0;
	for (long step = 1; step <= count; step++)
		if (!series_absent_name(shape, series, step * back))
			return 0;
	return count;
}

/* Adds the ports of `at` that switches of that tier would take. */
static void
find_skipped_ports(struct shape *shape, const struct shape_switch *at, unsigned tier,
		   unsigned width, port_list *ports)
{
	const struct port *before = NULL;
	size_t start = ports->count, gaps = 0, neighbours = 0;

	each_port (port, at->node) {
		const struct shape_switch *far = switch_behind(shape, port);

		if (!far || far->tier != tier)
			continue;
		if (before && port == before + 1) {
			if (far != switch_behind(shape, before))
				neighbours++;
		} else if (!port[-1].peer) {
			long count = count_skipped(shape, before, port, width);

			if (count > 0)
				gaps++;
			for (long back = count * width; back > 0; back--)
				vec_push(ports, port - back);
		}
		before = port;
	}
	/* A site may use every other port and every other number. */
	if (gaps > neighbours + 1)
		ports->count = start;
}

/* Returns NULL unless most of the witnesses skip the same number of ports. */
static struct absent_switch *
find_skipped(struct shape *shape, const switch_list *witnesses, unsigned tier, unsigned width)
{
	port_list ports = { 0 };
	size_t agreeing = 0, fewest = MOST_PORTS;
	enum proof proof = PROOF_SPARE_GAP;
	struct absent_switch *absence = NULL;

	vec_each (at, witnesses) {
		size_t before = ports.count;

		find_skipped_ports(shape, *at, tier, width, &ports);
		if (ports.count == before)
			continue;
		agreeing++;
		fewest = MIN(fewest, ports.count - before);
	}
	vec_each (port, &ports)
		if (dark_history(*port) == HISTORY_UNKNOWN)
			proof = PROOF_GAP;
	if (agreeing * 2 > witnesses->count) {
		absence = absence_add(shape, tier, &ports, width, proof);
		absence->count = (unsigned)fewest / width;
	}
	vec_free(&ports);
	return absence;
}

static bool
is_expected(const struct shape_switch *lower, const struct port *port)
{
	vec_each (cable, &lower->missing)
		if (cable->from == port)
			return true;
	return false;
}

static void
find_skipped_around(struct shape *shape, struct peer_group *group)
{
	unsigned width = pattern_trunk_width(group);
	struct absent_switch *upper = find_skipped(shape, &group->members, group->tier + 1, width);
	switch_list uppers = { 0 };

	for (size_t i = 0; upper && upper->proof == PROOF_GAP && i < upper->ports.count; i++) {
		struct port *port = upper->ports.items[i];
		struct shape_switch *lower = shape_switch_of(shape, port->node);

		if (is_expected(lower, port))
			continue;
		arena_push(&shape->arena, &lower->missing,
			   (struct missing_cable){ .from = port, .absence = upper });
		lower->missing_uplinks++;
	}
	vec_each (trunk, &group->uppers)
		vec_push(&uppers, trunk->to);

	struct absent_switch *lower = find_skipped(shape, &uppers, group->tier, width);

	if (lower)
		lower->group = group;
	vec_free(&uppers);
}

static bool
has_leaf_of_rail(const struct peer_group *group, const struct rail *rail)
{
	vec_each (leaf, &group->members)
		if ((*leaf)->rail == rail)
			return true;
	return false;
}

/*
 * The rails know more of an absent leaf: which hosts it should have. Gaps are discounted first, as
 * they are the older losses, and must not hide a new one.
 */
static void
discount_leaves_of_rails(const struct shape *shape, const struct peer_group *group)
{
	unsigned told = 0;

	vec_each (absent, &shape->absent_leaves)
		if (has_leaf_of_rail(group, absent->rail))
			told++;
	for (size_t i = shape->absences.count; i--;) {
		struct absent_switch *absence = shape->absences.items[i];
		unsigned same = absence->group == group ? MIN(told, absence->count) : 0;

		absence->count -= same;
		told -= same;
	}
}

/* The one absence of that tier that upper switches show, or that lower ones do; else NULL. */
static struct absent_switch *
only_absence(const struct shape *shape, unsigned tier, bool from_above)
{
	struct absent_switch *found = NULL;

	vec_each (absence, &shape->absences) {
		if ((*absence)->tier != tier || ((*absence)->group != NULL) != from_above)
			continue;
		if (found)
			return NULL;
		found = *absence;
	}
	return found;
}

/* A spine is missed both by its leaves and by its cores. */
static void
join_both_sides(struct shape *shape, unsigned tier)
{
	struct absent_switch *below = only_absence(shape, tier, false);
	struct absent_switch *above = only_absence(shape, tier, true);

	if (!below || !above || below->count != above->count || below->proof != above->proof)
		return;
	vec_each (port, &above->ports)
		arena_push(&shape->arena, &below->ports, *port);
	below->was_seen &= above->was_seen;
	vec_keep(absence, &shape->absences, *absence != above);
}

void
absences_find(struct shape *shape)
{
	vec_each (group, &shape->peer_groups) {
		find_skipped_around(shape, *group);
		discount_leaves_of_rails(shape, *group);
	}
	for (unsigned tier = TIER_SPINE; tier < shape->tier_count; tier++)
		join_both_sides(shape, tier);
	vec_keep(absence, &shape->absences, (*absence)->count > 0);
}
