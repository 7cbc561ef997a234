#include "command/explain/parties.h"

#include <inttypes.h>

#include "diagnose/hosts.h"
#include "diagnose/routing/adaptive.h"
#include "fabric/name_match.h"
#include "fabric/names.h"
#include "fabric/port.h"

static bool
has_port(const port_list *ports, const struct port *port)
{
	vec_each (each, ports)
		if (*each == port)
			return true;
	return false;
}

bool
party_has_node(const struct party *party, const struct node *node)
{
	vec_each (adapter, &party->adapters)
		if (*adapter == node)
			return true;
	return false;
}

/* An adapter that was lost counts too, since its loss may be the very cause. */
static void
find_host(struct party *party, const struct fabric *fabric, const char *host)
{
	struct word_set words = { 0 };

	party->name = host;
	word_set_add(&words, host, strlen(host));
	vec_each (node, &fabric->nodes) {
		if (is_switch(*node) || !name_match_host(&words, *node))
			continue;
		vec_push(&party->adapters, *node);
		each_port (port, *node)
			if (port_far_end(port))
				vec_push(&party->ports, port);
	}
	vec_sort(&party->ports, compare_ports);
	word_set_free(&words);
}

static void
find_lid(struct party *party, struct fabric *fabric, unsigned lid)
{
	struct port *port = fabric_port_by_lid(fabric, lid);

	if (!port || is_switch(port->node))
		return;
	party->name = port->node->host ? port->node->host : port->node->brief_name;
	vec_push(&party->ports, port);
	vec_each (node, &fabric->nodes)
		if (is_same_machine(*node, port->node))
			vec_push(&party->adapters, *node);
}

static bool
is_meant(const struct port *port, const char *adapter, unsigned number)
{
	return !strcmp(adapter_word(port->node), adapter) && (!number || port->number == number);
}

/* Adapters that go by names such as HCA-1 cannot be told apart, so then all of them stay. */
static void
choose_adapter(struct party *party, const char *adapter, unsigned number)
{
	bool is_there = false, has_device_names = false;

	vec_each (port, &party->ports) {
		is_there |= is_meant(*port, adapter, number);
		has_device_names |= strchr(adapter_word((*port)->node), '_') != NULL;
	}
	party->lacks_adapter = !is_there && has_device_names;
	if (is_there)
		vec_keep(port, &party->ports, is_meant(*port, adapter, number));
}

void
parties_find(struct inquiry *inquiry, struct fabric *fabric)
{
	const struct job_error *error = inquiry->error;
	struct party *host = &inquiry->host, *peer = &inquiry->peer;

	if (!host->adapters.count && error->host[0]) {
		find_host(host, fabric, error->host);
		if (error->adapter[0])
			choose_adapter(host, error->adapter, error->port);
	}
	if (peer->adapters.count)
		return;
	if (error->peer_lid)
		find_lid(peer, fabric, error->peer_lid);
	else if (error->peer_host[0])
		find_host(peer, fabric, error->peer_host);

	/* NCCL keeps to one rail where it can. */
	if (peer->ports.count > 1 && error->adapter[0]) {
		choose_adapter(peer, error->adapter, error->port);
		peer->is_presumed = peer->ports.count == 1;
	}
}

static void
add_guid(struct text *filter, const struct node *node)
{
	text_separate(filter, ",");
	text_printf(filter, "0x%016" PRIx64, node->guid);
}

void
parties_add_to_filter(const struct inquiry *inquiry, struct text *filter)
{
	vec_each (adapter, &inquiry->host.adapters)
		add_guid(filter, *adapter);
	vec_each (adapter, &inquiry->peer.adapters)
		add_guid(filter, *adapter);
}

static void
drop_trips(struct inquiry *inquiry)
{
	vec_each (trip, &inquiry->trips)
		for (unsigned way = 0; way < WAY_COUNT; way++)
			vec_free(&trip->ways[way].hops);
	vec_free(&inquiry->trips);
}

static void
add_trip(struct inquiry *inquiry, struct forwarding *forwarding, struct port *near,
	 struct port *far, struct need *need)
{
	/* With an LMC, each of the peer's LIDs may take another path. */
	int lid = inquiry->error->peer_lid ? (int)inquiry->error->peer_lid : port_lid(far);
	struct round_trip trip = { .ways = { { near, far, .lid = lid },
					     { far, near, .lid = port_lid(near) } } };

	for (unsigned way = 0; way < WAY_COUNT; way++) {
		forwarding_trace(forwarding, &trip.ways[way], need);
		/* A job chooses its own SL, so the SA's would say nothing about it. */
		trip.qos[way].sl = -1;
	}
	vec_push(&inquiry->trips, trip);
}

void
parties_trace(struct inquiry *inquiry, struct forwarding *forwarding, struct need *need)
{
	const struct party *host = &inquiry->host, *peer = &inquiry->peer;
	bool to_all = host->ports.count == 1 || peer->ports.count == 1;

	drop_trips(inquiry);
	if (host->lacks_adapter || peer->lacks_adapter)
		return;
	vec_each (near, &host->ports)
		vec_each (far, &peer->ports)
			if (to_all || is_same_rail(*near, *far))
				add_trip(inquiry, forwarding, *near, *far, need);
}

static void
list_hops(const struct inquiry *inquiry, port_list *hops)
{
	vec_each (trip, &inquiry->trips)
		for (unsigned way = 0; way < WAY_COUNT; way++)
			vec_each (hop, &trip->ways[way].hops)
				vec_push(hops, *hop);
}

void
parties_remember_hops(struct inquiry *inquiry)
{
	list_hops(inquiry, &inquiry->hops_before);
}

static bool
follows_tables_alone(const struct inquiry *inquiry)
{
	const struct path *ways = inquiry->trips.items->ways;
	node_list switches = { 0 };

	round_trips_list_switches(inquiry->trips.items, 1, &switches);

	bool is_static = adaptive_of(&switches).state == ADAPTIVE_OFF;

	vec_free(&switches);
	return is_static && ways[FORWARD].fate == FATE_DELIVERED &&
	       ways[BACK].fate == FATE_DELIVERED;
}

void
parties_settle(struct inquiry *inquiry, struct fabric *fabric)
{
	struct text words = { 0 };
	struct error unused; /* GUIDs are always a FILTER */

	inquiry->path_is_known = inquiry->trips.count == 1 && !inquiry->peer.is_presumed &&
				 follows_tables_alone(inquiry);
	vec_each (port, &inquiry->host.ports)
		add_guid(&words, (*port)->node);
	/* The rail is only presumed, so the peer's other adapters may have had a part. */
	if (inquiry->peer.is_presumed)
		vec_each (adapter, &inquiry->peer.adapters)
			add_guid(&words, *adapter);
	else
		vec_each (port, &inquiry->peer.ports)
			add_guid(&words, (*port)->node);

	struct filter *filter = words.length ? filter_new(fabric, words.data, &unused) : NULL;

	if (filter)
		inquiry->between = scope_new(fabric, filter);
	filter_free(filter);
	text_free(&words);
}

static bool
has_cable(const port_list *ports, const struct port *port)
{
	return has_port(ports, port) || has_port(ports, port_far_end(port));
}

static bool
is_only_cable_of(const struct party *party, const struct port *port)
{
	return party->ports.count == 1 && !party->lacks_adapter && has_cable(&party->ports, port);
}

enum nearness
nearness_of_port(const struct inquiry *inquiry, const struct port *port)
{
	if (is_only_cable_of(&inquiry->host, port) || is_only_cable_of(&inquiry->peer, port))
		return AT_AN_END;
	if (inquiry->trips.count == 1) {
		const struct path *ways = inquiry->trips.items->ways;

		if (has_cable(&inquiry->hops_before, port) ||
		    has_cable(&ways[FORWARD].hops, port) || has_cable(&ways[BACK].hops, port))
			return ON_PATH;
	}
	return inquiry->between && scope_depends_on(inquiry->between, port) ? BETWEEN : ELSEWHERE;
}

static void
party_free(struct party *party)
{
	vec_free(&party->adapters);
	vec_free(&party->ports);
}

void
inquiry_free(struct inquiry *inquiry)
{
	party_free(&inquiry->host);
	party_free(&inquiry->peer);
	scope_free(inquiry->between);
	drop_trips(inquiry);
	vec_free(&inquiry->hops_before);
	vec_free(&inquiry->findings);
	vec_free(&inquiry->incidents);
	text_free(&inquiry->reason);
}
