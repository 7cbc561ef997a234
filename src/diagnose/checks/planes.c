/* An XDR cable should have all its planes, alike; an XDR switch its chips, joined in a ring. */
#include <stdio.h>

#include "diagnose/checks/checks.h"
#include "diagnose/finding_spots.h"
#include "fabric/port.h"
#include "fabric/record.h"

enum { RING_PORTS = 2 };

struct planes {
	struct map lacking_chips; /* by switch: the finding about it */
};

static struct finding *
at_whole_cable(struct checkup *checkup, struct finding *finding, struct port *port)
{
	const struct shape *shape = checkup->shape;
	struct node *far = port->peer->node;
	struct phrase near_end = cable_end_phrase(shape_switch_of(shape, port->node), port);
	struct arena *arena = &checkup->findings.arena;

	finding_at_cable(&checkup->findings, finding, port);
	if (is_switch(far))
		finding->place = arena_printf(
			arena, "%s to %s", near_end.text,
			cable_end_phrase(shape_switch_of(shape, far), port->peer).text);
	else
		finding->place = arena_printf(arena, "%s to %s", near_end.text, far->brief_name);
	return finding;
}

static void
check_chips(struct checkup *checkup, const struct shape_switch *whole)
{
	struct planes *state = checkup->state;
	struct text list = { 0 };
	size_t count = 0;

	for (unsigned at = 0; at < MOST_PLANES; at++)
		if (!whole->planes[at])
			text_printf(&list, "%s%u", count++ ? ", " : "", at + 1);
	if (count) {
		struct finding *finding =
			finding_add(&checkup->findings, FINDING_MISSING_SWITCH, SEVERITY_WARNING,
				    "missing the switch chip%s of plane%s %s", plural(count),
				    plural(count), list.data);

		finding_at_switch(&checkup->findings, finding, whole)->weight = (double)count;
		for (unsigned at = 0; at < MOST_PLANES; at++)
			if (!whole->planes[at])
				finding_add_part(finding, at);
		map_put(&state->lacking_chips, (uintptr_t)whole, finding);
	}
	text_free(&list);
}

static void
report_ring(struct checkup *checkup, struct port *port, const char *what)
{
	finding_at_cable(&checkup->findings,
			 finding_add(&checkup->findings, FINDING_INTERNAL_LINK, SEVERITY_WARNING,
				     "%s", what),
			 port)
		->weight = 1;
}

static bool
is_ring_link(const struct shape *shape, const struct port *port)
{
	return is_fnm_port(shape, port) && is_inner_link(shape, port) &&
	       is_fnm_port(shape, port->peer);
}

static void
check_ring_links(struct checkup *checkup, const struct node *chip, double fastest)
{
	const struct shape *shape = checkup->shape;

	each_port (port, chip) {
		if (!port->peer || !is_fnm_port(shape, port))
			continue;

		double rate = rate_bits_a_second(port_rate(port));

		if (shape_plane_of(shape, port->peer->node) && !is_fnm_port(shape, port->peer))
			report_ring(checkup, port,
				    "an FNM management port is joined to a data port");
		else if (is_ring_link(shape, port) && is_first_end(port) && rate && rate < fastest)
			report_ring(checkup, port,
				    "an FNM management link is slower than the others");
	}
}

/* A source that shows none of the ring's links says nothing about it. */
static void
check_ring(struct checkup *checkup, const struct shape_switch *whole)
{
	struct text loose = { 0 };
	uint64_t loose_chips = 0;
	double fastest = 0;
	unsigned ends = 0;

	vec_each (chip, &whole->box->chips) {
		unsigned own = 0;

		each_port (port, *chip) {
			if (!is_ring_link(checkup->shape, port))
				continue;
			own++;
			fastest = MAX(fastest, rate_bits_a_second(port_rate(port)));
		}
		ends += MIN(own, RING_PORTS);
		if (own < RING_PORTS) {
			loose_chips += (*chip)->guid;
			text_separate(&loose, ", ");
			text_add(&loose, (*chip)->brief_name);
		}
	}
	vec_each (chip, &whole->box->chips)
		check_ring_links(checkup, *chip, fastest);
	if (ends && loose.length && whole->box->chips.count == MOST_PLANES) {
		struct finding *finding =
			finding_add(&checkup->findings, FINDING_INTERNAL_LINK, SEVERITY_WARNING,
				    "the FNM management ring is open");

		finding_at_switch(&checkup->findings, finding, whole)->weight =
			RING_PORTS * MOST_PLANES - ends;
		finding_add_part(finding, loose_chips);
		finding_explain(&checkup->findings, finding, "These chips lack a link of it: %s.",
				loose.data);
	}
	text_free(&loose);
}

static struct finding *
lacking_chip_at(const struct checkup *checkup, const struct port *port)
{
	const struct planes *state = checkup->state;

	return map_get(&state->lacking_chips,
		       (uintptr_t)shape_switch_of(checkup->shape, port->node));
}

static void
check_count(struct checkup *checkup, const struct cable_end *near, const struct cable_end *far)
{
	unsigned planes = MIN(near->plane_count, far->plane_count);
	unsigned linked = MAX(near->linked, far->linked), count = 0, chipless = 0;
	struct port *port = near->first;
	struct text list = { 0 };

	if (linked >= planes)
		return;
	for (unsigned at = 0; at < planes; at++)
		if (!far->planes[at] || !far->planes[at]->peer)
			text_printf(&list, "%s%u", count++ ? ", " : "", at + 1);

	struct finding *finding =
		finding_add(&checkup->findings, FINDING_MISSING_PLANE, SEVERITY_WARNING,
			    "degraded cable, with plane%s %s of %u down", plural(count),
			    text_string(&list), planes);
	double lane = rate_bits_a_second(port_rate(port));

	at_whole_cable(checkup, finding, port)->weight = planes - linked;
	if (lane)
		finding_explain(&checkup->findings, finding, "It carries %s instead of %s.",
				format_bit_rate(lane * linked).text,
				format_bit_rate(lane * planes).text);
	for (unsigned at = 0; at < planes; at++) {
		struct port *own = near->planes[at], *other = far->planes[at];

		if (!own || !other)
			chipless++;
		if (!own || !other || own->peer || other->peer)
			continue;
		finding_explain(&checkup->findings, finding, "Expected: %s to %s.",
				port_phrase(own).text, port_phrase(other).text);
		vec_push(&finding->expected, (struct target){ own->node, own });
	}
	if (chipless >= planes - linked) {
		finding->cause = lacking_chip_at(checkup, port);
		if (!finding->cause)
			finding->cause = lacking_chip_at(checkup, port->peer);
	}
	text_free(&list);
}

static bool
differ_in_pkeys(const struct port *a, const struct port *b)
{
	const struct record *first = record_find(port_query(a, &pkey_table));
	const struct record *second = record_find(port_query(b, &pkey_table));

	return first && second && memcmp(first->bytes, second->bytes, pkey_table.size);
}

/* With a GUID for each, the SM rightly takes the planes for so many ports. */
static bool
are_separate_ports(const struct cable_end *end)
{
	for (unsigned at = 0; at < end->plane_count; at++)
		for (unsigned other = 0; other < at; other++)
			if (end->planes[at]->peer && end->planes[other]->peer &&
			    end->planes[at]->guid == end->planes[other]->guid)
				return false;
	return true;
}

/* How a plane differs from the first of its end, or NULL. Rates and states have their own checks.
 */
static const char *
difference(const struct shape *shape, const struct cable_end *end, unsigned at)
{
	const struct port *port = end->planes[at], *first = end->first;

	if (!port || !port->peer || !first->peer)
		return NULL;

	struct cable_end far = cable_end_of(shape, port->peer);

	if (far.first != cable_end_of(shape, first->peer).first)
		return "the planes lead to different ports";
	if (far.plane_count == end->plane_count && far.planes[at] != port->peer)
		return "a plane is joined to another plane";
	if (is_switch(port->node) || are_separate_ports(end))
		return NULL;
	if (is_unicast_lid(port_lid(port)) && is_unicast_lid(port_lid(first)) &&
	    port_lid(port) != port_lid(first))
		return "the planes have different LIDs";
	if (port->guid && first->guid && port->guid != first->guid)
		return "the planes have different port GUIDs";
	return differ_in_pkeys(port, first) ? "the planes have different P_Keys" : NULL;
}

static void
check_alike(struct checkup *checkup, const struct cable_end *end)
{
	for (unsigned at = 0; at < end->plane_count; at++) {
		const char *what = difference(checkup->shape, end, at);
		struct text link = { 0 };

		if (!what)
			continue;

		struct finding *finding = finding_add(&checkup->findings, FINDING_PLANE_MISMATCH,
						      SEVERITY_WARNING, "%s", what);

		at_whole_cable(checkup, finding,
			       is_switch(end->first->node) ? end->first : end->first->peer)
			->weight = 1;
		add_cable_phrase(&link, end->planes[at]);
		finding_explain(&checkup->findings, finding, "See plane %u, from %s.", at + 1,
				link.data);
		text_free(&link);
		return;
	}
}

static void
visit_switch(struct checkup *checkup, struct node *node)
{
	const struct shape_switch *whole = shape_switch_of(checkup->shape, node);

	if (!whole || whole->node != node || !whole->box->has_planes)
		return;
	check_chips(checkup, whole);
	check_ring(checkup, whole);
}

static void
visit_cables(struct checkup *checkup, struct node *node)
{
	each_port (port, node) {
		struct cable_end near = cable_end_of(checkup->shape, port);

		if (near.plane_count == 1 || near.first != port)
			continue;

		struct cable_end far = cable_end_of(checkup->shape, port->peer);

		check_alike(checkup, &near);
		if (is_cable_start(checkup->shape, port))
			check_count(checkup, &near, &far);
	}
}

static uint64_t
cable_key(const struct shape *shape, const struct port *port)
{
	const struct shape_switch *whole = shape_switch_of(shape, port->node);
	struct cable_end end = cable_end_of(shape, port);
	char number[8];

	snprintf(number, sizeof number, "%u", (end.planes[0] ? end.planes[0] : port)->number);
	return finding_key((whole ? whole->node : port->node)->guid, number);
}

/* What any check found on one plane is about the whole cable, which keeps its ID if one goes. */
static void
conclude(struct checkup *checkup)
{
	const struct shape *shape = checkup->shape;

	vec_each (each, &checkup->findings.list) {
		struct finding *finding = *each;
		const struct port *port = finding->ends.count ? finding->ends.items[0].port : NULL;

		if (!port || !finding->subject ||
		    (finding->subject != port && finding->subject != port->peer))
			continue;

		struct cable_end end = cable_end_of(shape, port);

		if (end.plane_count == 1 || !end.first)
			continue;
		port = is_cable_start(shape, end.first) ? end.first : end.first->peer;
		finding->subject = port;
		finding->key = cable_key(shape, port);
	}
}

static void
release(void *state)
{
	map_free(&((struct planes *)state)->lacking_chips);
}

const struct check plane_check = {
	sizeof(struct planes), { visit_switch, visit_cables }, conclude, release
};
