/*
 * A few paths are enough to prove a loop: one for each of the suspect's cables. To rule out every
 * loop takes them all, or, where the SL depends only on the two switches, a few for each such pair.
 */
#include "diagnose/routing/vl_loop.h"

#include "diagnose/partitions.h"
#include "diagnose/routing/path_qos.h"
#include "fabric/port.h"
#include "live/sa.h"

/* The paths are about those that an MPI job on 128 hosts asks for as it starts. */
enum { MOST_PATHS = 16384, MOST_SL_TABLES = 32768, PAIRS_COMPARED = 2, ITEMS_AHEAD = 64 };

/* Where a switch's hosts are among the endpoints. */
struct host_span {
	const struct endpoint *first, *last; /* NULL if it has none */
};

/* Does one item of a stage. It is called again for as long as it adds to need->waiting. */
typedef void item_fn(struct vl_search *search, size_t index, struct need *need);

static struct host_span *
span_of(const struct vl_search *search, const struct node *node)
{
	const struct forwarding *forwarding = search->forwarding;

	return &search->spans[forwarding->by_node[node->index] - forwarding->tables];
}

static struct host_span *
span_around(const struct vl_search *search, const struct endpoint *endpoint)
{
	return span_of(search, endpoint->channel->port->node);
}

static bool
is_base_lid(const struct endpoint *endpoint)
{
	return endpoint->lid == port_lid(endpoint->port);
}

static void
list_endpoints(struct vl_search *search)
{
	const struct forwarding *forwarding = search->forwarding;

	for (size_t i = 0; i < forwarding->channel_count; i++) {
		const struct channel *channel = &forwarding->channels[i];
		struct port *host = channel->far;

		if (!is_host_port(host) || channel->fate != FATE_FORWARDED ||
		    !is_unicast_lid(port_lid(host)))
			continue;
		for (unsigned offset = 0; offset < port_lid_count(host); offset++)
			vec_push(&search->endpoints,
				 (struct endpoint){ host, channel,
						    (uint16_t)(port_lid(host) + (int)offset) });
	}
	search->spans = xcalloc(forwarding->switches.count, sizeof *search->spans);
	for (size_t i = 0; i < search->endpoints.count; i++) {
		const struct endpoint *endpoint = &search->endpoints.items[i];
		struct host_span *span = span_around(search, endpoint);

		if (!span->first)
			span->first = endpoint;
		if (is_base_lid(endpoint))
			span->last = endpoint;
	}
}

/* The caller frees the hops. There are none if the sender's cable has moved meanwhile. */
static struct path
trace(const struct vl_search *search, struct flow flow)
{
	struct path path = { flow.from->port, flow.to->port, .lid = flow.to->lid };

	if (path.from->peer == flow.from->channel->port)
		forwarding_trace(search->forwarding, &path, NULL);
	return path;
}

/* A host whose packets for the LID come to this switch, or NULL. They must not go in circles. */
static const struct endpoint *
find_sender(const struct vl_search *search, const struct switch_table *table, unsigned lid)
{
	const struct endpoint *sender = span_of(search, table->node)->first;

	for (unsigned number = 1; !sender && number <= table->node->port_count; number++) {
		const struct channel *back = &table->channels[number];

		if (back->next && back->fate == FATE_FORWARDED &&
		    lft_port(back->next->node, lid) == back->far->number)
			sender = find_sender(search, back->next, lid);
	}
	return sender;
}

/* Returns false if no host's packets go from the one port on to the other. */
static bool
add_witness(struct vl_search *search, const struct port *port, const struct port *next)
{
	const struct switch_table *table = search->forwarding->by_node[port->node->index];

	vec_each (to, &search->endpoints) {
		if (lft_port(port->node, to->lid) != port->number ||
		    lft_port(next->node, to->lid) != next->number)
			continue;

		struct path onward = { &port->node->ports[0], to->port, .lid = to->lid };

		forwarding_trace(search->forwarding, &onward, NULL);
		vec_free(&onward.hops);

		const struct endpoint *from =
			onward.fate == FATE_LOOP ? NULL : find_sender(search, table, to->lid);

		if (from) {
			vec_push(&search->witnesses, (struct flow){ from, to });
			return true;
		}
	}
	return false;
}

static const struct sa_path *
ask_sa(struct vl_search *search, struct flow flow, struct need *need)
{
	struct path_question question = { flow.from->lid, .to_lid = flow.to->lid };
	const struct sa_path *path = sa_want_path(search->forwarding->fabric, question, need);

	if (sa_path_record(path))
		search->sls |= (uint16_t)(1 << sa_path_sl(path));
	return path;
}

/* As sl_vl(), and wants the table. A VL that the port drops is DROPPING_VL. */
static int
vl_at_hop(const struct vl_search *search, const struct path *path, size_t hop, int sl,
	  struct need *need)
{
	struct port *out = path->hops.items[hop];
	unsigned in = path_qos_in_port(path, hop);
	int vl_count = arbitration_vl_count(out);

	path_qos_want_sl_table(search->forwarding->fabric, out, in, need);

	int vl = sl_vl(out, in, (unsigned)sl);

	return vl_count > 0 && vl >= vl_count ? DROPPING_VL : vl;
}

/* The VL on which the flow leaves by that port; -1 if unknown. */
static int
vl_of_flow(struct vl_search *search, struct flow flow, const struct port *port, struct need *need)
{
	int sl = sa_path_sl(ask_sa(search, flow, need)), vl = -1;
	struct path path = trace(search, flow);

	for (size_t hop = 0; sl >= 0 && hop < path.hops.count; hop++)
		if (path.hops.items[hop] == port)
			vl = vl_at_hop(search, &path, hop, sl, need);
	vec_free(&path.hops);
	return vl;
}

/* The suspect holds if, on each of its cables, what arrives waits on the VL of what goes on. */
static bool
witnesses_agree(struct vl_search *search, uint16_t *vls, struct need *need)
{
	size_t count = search->witnesses.count;
	bool agree = count == search->suspect->ports.count;

	for (size_t i = 0; count == search->suspect->ports.count && i < count; i++) {
		const struct port *port = search->suspect->ports.items[i];
		struct flow before = search->witnesses.items[(i + count - 1) % count];
		int arriving = vl_of_flow(search, before, port, need);
		int going_on = vl_of_flow(search, search->witnesses.items[i], port, need);

		if (arriving == going_on && arriving >= 0 && arriving != DROPPING_VL)
			*vls |= (uint16_t)(1 << arriving);
		else
			agree = false;
	}
	return agree;
}

/* A switch has one for each pair of ports, but only the senders' count among those of hosts. */
static size_t
count_sl_tables(const struct vl_search *search)
{
	size_t tables = 0;

	each_table (table, search->forwarding) {
		size_t links = 0;
		size_t senders = search->goes_by_switches ? MIN(table->hosts, 1U) : table->hosts;

		for (unsigned number = 1; number <= table->node->port_count; number++)
			if (table->channels[number].next)
				links++;
		tables += (links + senders) * links;
	}
	return tables;
}

static void
choose_senders(struct vl_search *search)
{
	vec_each (endpoint, &search->endpoints)
		if (is_base_lid(endpoint))
			vec_push(&search->senders, endpoint);
	search->goes_by_switches = search->senders.count * search->endpoints.count > MOST_PATHS;
	if (search->goes_by_switches) {
		search->senders.count = 0;
		vec_each (at, &search->forwarding->with_hosts)
			if (search->spans[*at].first)
				vec_push(&search->senders, search->spans[*at].first);
	}

	size_t senders = search->senders.count;

	if ((search->goes_by_switches && senders * senders * PAIRS_COMPARED > MOST_PATHS) ||
	    count_sl_tables(search) > MOST_SL_TABLES)
		search->verdict = VL_TOO_MANY_PATHS;
	else
		search->dependencies = dependencies_new(search->forwarding, DROPPING_VL);
	search->stage = search->goes_by_switches ? VL_COMPARING_PAIRS : VL_FOLLOWING_FLOWS;
}

static bool
sa_has_failed(struct vl_search *search)
{
	vec_each (flow, &search->witnesses) {
		struct path_question question = { flow->from->lid, .to_lid = flow->to->lid };
		const struct sa_path *path = sa_path_find(search->forwarding->fabric, question);

		if (!path || sa_path_is_unanswered(path))
			return true;
	}
	return false;
}

static void
ask_witnesses(struct vl_search *search, struct need *need)
{
	uint16_t vls = 0;
	bool agree = witnesses_agree(search, &vls, need);

	if (need->waiting)
		return;
	if (agree) {
		vec_each (port, &search->suspect->ports)
			vec_push(&search->loop.ports, *port);
		search->loop.vls = vls;
		search->verdict = VL_LOOP;
	} else if (sa_has_failed(search)) {
		search->verdict = VL_NO_SLS;
	} else {
		choose_senders(search);
	}
}

/* lash and torus-2QoS go by the two switches. dfsssp does not, which two pairs soon show. */
static void
compare_pairs(struct vl_search *search, size_t index, struct need *need)
{
	size_t count = search->senders.count;
	const struct host_span *from = span_around(search, search->senders.items[index / count]);
	const struct host_span *to = span_around(search, search->senders.items[index % count]);

	if (from == to)
		return;

	int first = sa_path_sl(ask_sa(search, (struct flow){ from->first, to->first }, need));
	int last = sa_path_sl(ask_sa(search, (struct flow){ from->last, to->last }, need));

	if (need->waiting)
		return;
	if (first < 0 || last < 0)
		search->verdict = VL_NO_SLS;
	else if (first != last)
		search->verdict = VL_TOO_MANY_PATHS;
}

/* The SA also refuses a path that we may not see, so its refusal alone does not rule traffic out.
 */
static bool
is_kept_apart(const struct vl_search *search, struct flow flow, struct need *need)
{
	struct reachability reach = partitions_between(search->forwarding->fabric, flow.from->port,
						       flow.to->port, need);
	bool is_apart = reach.is_known && !reach.usable.count;

	vec_free(&reach.usable);
	return is_apart;
}

/* The first hop leaves a host and the last reaches one, so neither can be in a loop. */
static void
add_waits(struct vl_search *search, const struct path *path, int sl, struct need *need)
{
	const struct forwarding *forwarding = search->forwarding;
	const struct channel *held = NULL;
	int held_vl = -1;

	for (size_t hop = 1; hop < path->hops.count; hop++) {
		const struct port *out = path->hops.items[hop];
		const struct channel *channel =
			&forwarding->by_node[out->node->index]->channels[out->number];
		int vl = channel->next ? vl_at_hop(search, path, hop, sl, need) : DROPPING_VL;

		if (vl == DROPPING_VL)
			return;
		if (vl < 0 && !need->waiting)
			search->verdict = VL_NO_TABLES;
		if (held_vl >= 0 && vl >= 0 && !need->waiting)
			dependencies_add_by_vl(search->dependencies,
					       channel_index(forwarding, held), (unsigned)held_vl,
					       out->number, (unsigned)vl);
		held = channel;
		held_vl = vl;
	}
}

static void
follow_flow(struct vl_search *search, size_t index, struct need *need)
{
	size_t count = search->endpoints.count;
	const struct endpoint *from = search->senders.items[index / count];
	const struct endpoint *to = &search->endpoints.items[index % count];
	const struct host_span *far_hosts = span_around(search, to);

	if (span_around(search, from) == far_hosts)
		return;

	struct flow flow = { from, to };
	struct flow asked = { from, search->goes_by_switches ? far_hosts->first : to };
	const struct sa_path *answer = ask_sa(search, asked, need);

	if (need->waiting || (sa_path_is_refused(answer) && is_kept_apart(search, flow, need)))
		return;
	if (!sa_path_record(answer)) {
		if (!need->waiting)
			search->verdict = VL_NO_SLS;
		return;
	}

	struct path path = trace(search, flow);

	if (path.fate != FATE_LOOP)
		add_waits(search, &path, sa_path_sl(answer), need);
	vec_free(&path.hops);
}

static bool
item_waits(struct vl_search *search, item_fn *item, size_t index, const struct need *need)
{
	struct need own = { need->since_us, .priority = need->priority };

	item(search, index, &own);
	return own.waiting;
}

/* Does the next item. If that must wait, a few more are begun, so that their requests overlap. */
static void
step_through(struct vl_search *search, item_fn *item, size_t count, struct need *need)
{
	if (search->settled == count) {
		search->asked = search->settled = 0;
		search->stage++;
	} else if (item_waits(search, item, search->settled, need)) {
		search->asked = MAX(search->asked, search->settled + 1);
		while (search->asked < MIN(count, search->settled + ITEMS_AHEAD))
			item_waits(search, item, search->asked++, need);
		need->waiting++;
	} else {
		search->settled++;
	}
}

static void
find_next_witness(struct vl_search *search)
{
	const port_list *ports = &search->suspect->ports;
	size_t at = search->witnesses.count;

	if (at == ports->count ||
	    !add_witness(search, ports->items[at], ports->items[(at + 1) % ports->count]))
		search->stage = VL_ASKING_WITNESSES;
}

static void
step(struct vl_search *search, struct time_slice slice, struct need *need)
{
	size_t senders = search->senders.count;

	switch (search->stage) {
	case VL_LISTING:
		list_endpoints(search);
		search->stage = VL_FINDING_WITNESSES;
		break;
	case VL_FINDING_WITNESSES:
		find_next_witness(search);
		break;
	case VL_ASKING_WITNESSES:
		ask_witnesses(search, need);
		break;
	case VL_COMPARING_PAIRS:
		step_through(search, compare_pairs, senders * senders, need);
		break;
	case VL_FOLLOWING_FLOWS:
		step_through(search, follow_flow, senders * search->endpoints.count, need);
		break;
	case VL_SEARCHING:
		if (dependencies_find_cycle(search->dependencies, slice, &search->loop))
			search->verdict = search->loop.ports.count ? VL_LOOP : VL_NO_LOOP;
		break;
	}
}

void
vl_search_advance(struct vl_search *search, struct time_slice slice, struct need *need)
{
	struct need own = { need->since_us, .priority = need->priority };

	while (search->verdict == VL_UNDECIDED && !own.waiting && !slice_is_over(slice))
		step(search, slice, &own);
	if (search->verdict == VL_UNDECIDED)
		need->waiting += own.waiting;
}

void
vl_search_free(struct vl_search *search)
{
	vec_free(&search->loop.ports);
	vec_free(&search->endpoints);
	vec_free(&search->senders);
	vec_free(&search->witnesses);
	free(search->spans);
	dependencies_free(search->dependencies);
}
