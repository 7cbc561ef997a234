#include "diagnose/routing/impact.h"

#include "diagnose/hosts.h"
#include "fabric/names.h"
#include "fabric/port.h"

static void
add_to_bundle(const struct impact *impact, struct bundle *bundle, const struct port *port)
{
	double rate = rate_bits_a_second(cable_rate(impact->forwarding.shape, port));

	bundle->links++;
	bundle->bits_a_second =
		rate && bundle->bits_a_second >= 0 ? bundle->bits_a_second + rate : -1;
}

static int
height_of(const struct impact *impact, const struct port *port)
{
	return is_switch(port->node) ? (int)shape_tier_of(impact->forwarding.shape, port->node)
				     : -1;
}

/* Where the cable in question waits for an SM, so do the others, and they count as they will. */
static bool
could_replace(const struct port *port, const struct port *cable)
{
	return cable_fate(port) == FATE_FORWARDED ||
	       (cable_fate(port) == FATE_INACTIVE && cable_fate(cable) == FATE_INACTIVE);
}

/* Of the planes of an XDR cable that end on one node, one counts for them all. */
static bool
is_counted(const struct impact *impact, const struct port *port)
{
	const struct port *first = cable_end_of(impact->forwarding.shape, port).first;

	return !first || first == port || first->node != port->node;
}

static bool
are_one_switch(const struct impact *impact, const struct node *a, const struct node *b)
{
	const struct shape_switch *whole = shape_switch_of(impact->forwarding.shape, a);

	return a == b || (whole && whole == shape_switch_of(impact->forwarding.shape, b));
}

static void
measure_bundles(struct impact *impact, struct port *end)
{
	struct port *lower = impact->lower =
		height_of(impact, end) <= height_of(impact, end->peer) ? end : end->peer;
	port_list siblings = { 0 };

	if (!is_switch(lower->node) && lower->node->host)
		host_ports(impact->forwarding.fabric, lower->node->host, &siblings);
	else
		each_port (port, lower->node)
			vec_push(&siblings, port);
	vec_each (each, &siblings) {
		const struct port *port = *each;

		if (!could_replace(port, lower) || !is_counted(impact, port))
			continue;
		if (port->node == lower->node &&
		    are_one_switch(impact, port->peer->node, lower->peer->node))
			add_to_bundle(impact, &impact->parallel, port);
		if (height_of(impact, lower) < height_of(impact, lower->peer) &&
		    height_of(impact, port) < height_of(impact, port->peer))
			add_to_bundle(impact, &impact->upward, port);
	}
	vec_free(&siblings);
}

/* What one end of the cable can still reach without it, unless that includes the other end. */
struct side {
	bool *has_switch; /* by node */
	size_t switches;
	port_list hosts;
	const struct port *end;
};

static bool
is_on_cable(const struct shape *shape, const struct port *port, const struct port *end)
{
	const struct port *first = cable_end_of(shape, port).first;

	return first == cable_end_of(shape, end).first ||
	       first == cable_end_of(shape, end->peer).first;
}

static struct side
side_of(const struct forwarding *forwarding, struct port *end)
{
	const struct shape *shape = forwarding->shape;
	struct side side = { xcalloc(forwarding->fabric->nodes.count, sizeof(bool)), .end = end };
	node_list queue = { 0 };

	if (is_switch(end->node))
		vec_push(&queue, end->node);
	else if (is_host_port(end))
		vec_push(&side.hosts, end);
	side.has_switch[end->node->index] = is_switch(end->node);
	for (; side.switches < queue.count && !side.has_switch[end->peer->node->index];
	     side.switches++) {
		each_port (port, queue.items[side.switches]) {
			/* Hosts' packets keep to their plane, and stay off the management links. */
			if (!could_replace(port, end) || is_fnm_port(shape, port) ||
			    is_on_cable(shape, port, end))
				continue;

			struct node *far = port->peer->node;

			if (is_host_port(port->peer))
				vec_push(&side.hosts, port->peer);
			if (is_switch(far) && !side.has_switch[far->index]) {
				side.has_switch[far->index] = true;
				vec_push(&queue, far);
			}
		}
	}
	vec_each (chip, &queue) {
		const struct shape_switch *whole = shape_switch_of(shape, *chip);

		for (size_t at = 0; whole && at < MOST_PLANES; at++)
			if (whole->planes[at])
				side.has_switch[whole->planes[at]->index] = true;
	}
	vec_free(&queue);
	return side;
}

static bool
side_holds(const struct side *side, const struct port *port)
{
	if (!port || port == side->end || port == side->end->peer)
		return port == side->end;
	return side->has_switch[(port->number && port->peer ? port->peer : port)->node->index];
}

static void
side_free(struct side *side)
{
	free(side->has_switch);
	vec_free(&side->hosts);
}

/* If the cable is all that joins two parts, the smaller one counts as cut off. */
static void
find_cut_off(struct impact *impact)
{
	struct fabric *fabric = impact->forwarding.fabric;
	struct port *upper = impact->lower->peer;
	struct side near = side_of(&impact->forwarding, impact->lower), far = { 0 },
		    *smaller = &near;

	if (!near.has_switch[upper->node->index]) {
		if (near.switches) {
			far = side_of(&impact->forwarding, upper);
			smaller = far.hosts.count < near.hosts.count ? &far : &near;
		}
		vec_each (host, &smaller->hosts)
			vec_push(&impact->cut_off, *host);
		vec_sort(&impact->cut_off, compare_by_rank);
		impact->switches_cut_off = smaller->switches;
		impact->cuts_us_off = side_holds(smaller, fabric->local);
		impact->cuts_sm_off = side_holds(smaller, master_sm_port(fabric));
	}
	side_free(&near);
	side_free(&far);
}

void
impact_init(struct impact *impact, struct fabric *fabric, struct port *port)
{
	*impact = (struct impact){ .crossings = { { .from = port }, { .from = port->peer } } };
	forwarding_init(&impact->forwarding, fabric);
	for (size_t i = 0; i < COUNT(impact->crossings); i++)
		impact->crossings[i].is_source =
			xcalloc(impact->forwarding.switches.count + 1, sizeof(bool));
	measure_bundles(impact, port);
	find_cut_off(impact);
}

static enum fate
fate_from(const struct forwarding *forwarding, uint32_t at)
{
	return forwarding_decision(forwarding, forwarding->ends[at]).fate;
}

static bool
passes(const struct forwarding *forwarding, uint32_t at, uint32_t through)
{
	while (at != through && at != forwarding->ends[at])
		at = forwarding->nexts[at];
	return at == through;
}

/* How many host ports send to the current LID by this end. */
static uint64_t
count_senders(const struct forwarding *forwarding, struct crossing *crossing)
{
	const struct port *from = crossing->from, *owner = forwarding->owner;
	const struct switch_table *table =
		forwarding->by_node[(is_switch(from->node) ? from : from->peer)->node->index];
	uint32_t first = table ? (uint32_t)(table - forwarding->tables) : NOWHERE;
	bool arrives = table ? fate_from(forwarding, first) == FATE_DELIVERED : from->peer == owner;
	uint64_t senders = 0;

	if (!is_switch(from->node))
		return is_host_port(from) && from != owner && arrives;
	if (!table || !arrives || forwarding_decision(forwarding, first).out != from->number)
		return 0;
	vec_each (source, &forwarding->with_hosts) {
		if (!passes(forwarding, *source, first))
			continue;
		table = &forwarding->tables[*source];

		unsigned hosts = table->hosts;

		/* A host does not send to itself. */
		if (owner->peer->node == table->node)
			hosts--;
		crossing->is_source[*source] |= hosts > 0;
		senders += hosts;
	}
	return senders;
}

static bool
loses_track(const struct forwarding *forwarding)
{
	vec_each (stop, &forwarding->last_stops) {
		enum fate fate = fate_from(forwarding, *stop);

		if (fate != FATE_UNREAD && fate != FATE_UNSEEN)
			continue;
		vec_each (source, &forwarding->with_hosts)
			if (forwarding->ends[*source] == *stop)
				return true;
	}
	return false;
}

static void
follow_lid(struct impact *impact)
{
	const struct forwarding *forwarding = &impact->forwarding;

	impact->incomplete = impact->incomplete || loses_track(forwarding);
	for (size_t i = 0; i < COUNT(impact->crossings); i++) {
		struct crossing *crossing = &impact->crossings[i];
		port_list *destinations = &crossing->destinations;
		uint64_t senders = count_senders(forwarding, crossing);

		crossing->routes += senders;
		if (senders &&
		    (!destinations->count || *vec_last(destinations) != forwarding->owner))
			vec_push(destinations, forwarding->owner);
	}
}

static void
list_sources(const struct forwarding *forwarding, struct crossing *crossing)
{
	if (!is_switch(crossing->from->node) && crossing->routes)
		vec_push(&crossing->sources, crossing->from);
	each_table (table, forwarding)
		if (crossing->is_source[table - forwarding->tables])
			each_port (port, table->node)
				if (port != crossing->from && is_host_port(port->peer))
					vec_push(&crossing->sources, port->peer);
	vec_sort(&crossing->sources, compare_by_rank);
	vec_sort(&crossing->destinations, compare_by_rank);
}

bool
impact_advance(struct impact *impact, struct time_slice slice)
{
	const struct forwarding *forwarding = &impact->forwarding;
	bool can_follow =
		forwarding->lid || !forwarding->switches.count || forwarding_has_tables(forwarding);

	impact->incomplete |= !can_follow;
	while (can_follow && forwarding_next(&impact->forwarding)) {
		if (impact->forwarding.to_host)
			follow_lid(impact);
		if (slice_is_over(slice))
			return false;
	}
	for (size_t i = 0; i < COUNT(impact->crossings); i++)
		list_sources(&impact->forwarding, &impact->crossings[i]);
	return true;
}

void
impact_free(struct impact *impact)
{
	forwarding_free(&impact->forwarding);
	for (size_t i = 0; i < COUNT(impact->crossings); i++) {
		vec_free(&impact->crossings[i].sources);
		vec_free(&impact->crossings[i].destinations);
		free(impact->crossings[i].is_source);
	}
	vec_free(&impact->cut_off);
}
