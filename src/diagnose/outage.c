#include "diagnose/outage.h"

#include "base/natural_order.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "shape/cables.h"

/* The parts that the other switches form without it are numbered from FIRST_PART. */
enum { UNREACHED, SWITCHED_OFF, FIRST_PART };

struct search {
	struct outage *outage;
	struct fabric *fabric;
	uint32_t *parts;	 /* by node index, for switches */
	VEC(size_t) host_ports;	 /* by part */
	uint32_t main_part;	 /* UNREACHED if none has most of the hosts */
	bool awaits_a_manager;	 /* none of its links is Active, so links count as they will be */
	VEC(struct port *) edge; /* the far ends of its cables to other switches */
};

/* Hosts' packets stay off the management links of an XDR switch. */
static bool
carries_data(const struct search *search, const struct port *port)
{
	return port->peer && !is_fnm_port(search->outage->shape, port) &&
	       (search->awaits_a_manager || !cable_is_inactive(port));
}

static bool
is_reached(const struct search *search, const struct node *node)
{
	return search->parts[node->index] != UNREACHED;
}

static void
reach(struct search *search, node_list *queue, struct node *node, uint32_t part)
{
	if (!node || !is_switch(node) || is_reached(search, node))
		return;
	search->parts[node->index] = part;
	vec_push(queue, node);
}

static void
explore_part(struct search *search, struct node *start)
{
	uint32_t part = (uint32_t)search->host_ports.count;
	node_list queue = { 0 };
	size_t hosts = 0;

	reach(search, &queue, start, part);
	for (size_t i = 0; i < queue.count; i++) {
		const struct shape_switch *whole =
			shape_switch_of(search->outage->shape, queue.items[i]);

		for (size_t plane = 0; whole && plane < MOST_PLANES; plane++)
			reach(search, &queue, whole->planes[plane], part);
		each_port (port, queue.items[i]) {
			if (!port->peer || is_reached(search, port->peer->node) ||
			    !carries_data(search, port))
				continue;
			reach(search, &queue, port->peer->node, part);
			if (is_host_port(port->peer))
				hosts++;
		}
	}
	vec_push(&search->host_ports, hosts);
	vec_free(&queue);
}

static void
switch_off(struct search *search)
{
	const node_list *chips = &search->outage->box->chips;

	search->awaits_a_manager = true;
	vec_each (chip, chips)
		search->parts[(*chip)->index] = SWITCHED_OFF;
	vec_each (chip, chips)
		each_port (port, *chip)
			if (port->peer && !cable_is_inactive(port))
				search->awaits_a_manager = false;
	vec_each (chip, chips)
		each_port (port, *chip)
			if (carries_data(search, port) && is_switch(port->peer->node) &&
			    search->parts[port->peer->node->index] != SWITCHED_OFF)
				vec_push(&search->edge, port->peer);
}

/* The hosts of a part with no majority have lost most of their peers, so they too are cut off. */
static void
find_parts(struct search *search)
{
	size_t all = 0;

	while (search->host_ports.count < FIRST_PART)
		vec_push(&search->host_ports, 0);
	vec_each (end, &search->edge)
		if (search->parts[(*end)->node->index] == UNREACHED)
			explore_part(search, (*end)->node);
	vec_each (hosts, &search->host_ports) {
		all += *hosts;
		if (*hosts)
			search->outage->parts++;
	}
	for (uint32_t part = FIRST_PART; part < search->host_ports.count; part++)
		if (search->host_ports.items[part] > all / 2)
			search->main_part = part;
}

/* The part of the switch that an end port is, or is cabled to. */
static uint32_t
part_of(const struct search *search, const struct port *port)
{
	if (!is_switch(port->node))
		port = port->peer;
	return port ? search->parts[port->node->index] : UNREACHED;
}

static bool
is_cut_off(const struct search *search, const struct port *port)
{
	uint32_t part = port ? part_of(search, port) : UNREACHED;

	return part != UNREACHED && part != search->main_part;
}

static unsigned
count_links_left(const struct search *search, struct node *adapter)
{
	const struct host *host = shape_host_of(search->outage->shape, adapter);
	port_list own = { 0 };
	unsigned left = 0;

	each_port (port, adapter)
		if (stands_for_cable(search->outage->shape, port))
			vec_push(&own, port);
	vec_each (port, host ? &host->adapters : &own)
		if (carries_data(search, *port) && search->main_part != UNREACHED &&
		    part_of(search, *port) == search->main_part)
			left++;
	vec_free(&own);
	return left;
}

static void
list_cut_off(struct search *search)
{
	struct outage *outage = search->outage;
	struct node *const *sorted = fabric_sorted(search->fabric);

	for (size_t i = 0; i < search->fabric->nodes.count; i++)
		each_port (port, sorted[i])
			if (is_host_port(port) && is_cut_off(search, port) &&
			    stands_for_cable(outage->shape, port))
				vec_push(&outage->ports,
					 (struct hit_port){ port,
							    .loses_link = part_of(search, port) ==
									  SWITCHED_OFF,
							    .links_left = count_links_left(
								    search, sorted[i]) });
	vec_each (each, &outage->shape->switches)
		if ((*each)->box != outage->box && is_cut_off(search, &(*each)->node->ports[0]))
			outage->switches_cut_off++;
	outage->cuts_us_off = is_cut_off(search, search->fabric->local);
	outage->cuts_sm_off = is_cut_off(search, master_sm_port(search->fabric));
}

/* The host's port that was last seen at the end of this cable, and is nowhere now; or NULL. */
static struct port *
down_host_behind(const struct search *search, const struct port *port,
		 const struct fabric *baseline)
{
	struct port *far = port->peer ? NULL : port_far_end_since(port, baseline);

	if (!far || far->node->type != NODE_CA || is_aggregation_node(far->node))
		return NULL;

	const struct node *now = fabric_node(search->fabric, far->node->guid);
	bool has_moved = now && far->number <= now->port_count && now->ports[far->number].peer;

	return has_moved ? NULL : far;
}

static int
compare_hits(const void *left, const void *right)
{
	const struct hit_port *a = left, *b = right;

	return compare_ports(&a->port, &b->port);
}

/* A host that is only restarting would come back, and take jobs, while the switch is off. */
static void
list_down(struct search *search, const struct fabric *baseline)
{
	VEC(struct hit_port) down = { 0 };

	each_node (node, search->fabric) {
		if (!is_switch(node) || !is_cut_off(search, &node->ports[0]))
			continue;
		each_port (port, node) {
			struct hit_port hit = { down_host_behind(search, port, baseline),
						.loses_link = part_of(search, port) == SWITCHED_OFF,
						.is_down = true };

			if (hit.port)
				vec_push(&down, hit);
		}
	}
	vec_sort(&down, compare_hits);
	vec_each (hit, &down)
		vec_push(&search->outage->ports, *hit);
	vec_free(&down);
}

static int
direction_of(const struct shape *shape, const struct port *port)
{
	return COMPARE(shape_tier_of(shape, port->peer->node), shape_tier_of(shape, port->node));
}

static void
add_rate(double *sum, double rate)
{
	*sum = rate > 0 && *sum >= 0 ? *sum + rate : -1;
}

static struct neighbour
measure_neighbour(const struct search *search, const struct switch_box *box, int direction)
{
	const struct shape *shape = search->outage->shape;
	struct neighbour neighbour = { box, .direction = direction };

	vec_each (chip, &box->chips) {
		each_port (port, *chip) {
			if (!carries_data(search, port) || !is_switch(port->peer->node) ||
			    is_inner_link(shape, port) || !stands_for_cable(shape, port) ||
			    direction_of(shape, port) != direction)
				continue;

			double rate = rate_bits_a_second(cable_rate(shape, port));

			neighbour.links++;
			add_rate(&neighbour.bits_a_second, rate);
			if (search->parts[port->peer->node->index] == SWITCHED_OFF)
				continue;
			neighbour.links_left++;
			add_rate(&neighbour.bits_left, rate);
		}
	}
	return neighbour;
}

/* Those that keep the smallest share of their links come first. */
static int
compare_neighbours(const void *left, const void *right)
{
	const struct neighbour *a = left, *b = right;
	int by_share = COMPARE(a->links_left * b->links, b->links_left * a->links);

	return by_share ? by_share : compare_naturally(a->box->name, b->box->name);
}

static void
list_neighbours(struct search *search)
{
	struct outage *outage = search->outage;

	vec_each (end, &search->edge) {
		const struct shape_switch *at = shape_switch_of(outage->shape, (*end)->node);
		int direction = direction_of(outage->shape, *end);
		bool is_new = at;

		vec_each (known, &outage->neighbours)
			if (at && known->box == at->box && known->direction == direction)
				is_new = false;
		if (is_new)
			vec_push(&outage->neighbours,
				 measure_neighbour(search, at->box, direction));
	}
	vec_sort(&outage->neighbours, compare_neighbours);
}

void
outage_find(struct outage *outage, struct fabric *fabric, const struct fabric *baseline,
	    const struct shape *shape, const struct switch_box *box)
{
	struct search search = { outage, fabric,
				 .parts = xcalloc(fabric->nodes.count, sizeof *search.parts) };

	*outage = (struct outage){ shape, .box = box };
	switch_off(&search);
	find_parts(&search);
	list_cut_off(&search);
	list_down(&search, baseline);
	list_neighbours(&search);
	free(search.parts);
	vec_free(&search.host_ports);
	vec_free(&search.edge);
}

void
outage_free(struct outage *outage)
{
	vec_free(&outage->ports);
	vec_free(&outage->neighbours);
}
