#include "store/import/capture/replay.h"

#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "mad/bits.h"
#include "store/import/capture/reply_query.h"
#include "traffic/node_records.h"

/* A request nearer than this to the end may have had its reply after the capture stopped. */
#define REPLY_DUE_US SECOND

static bool
is_smp(const struct listed_mad *mad)
{
	return mad->bytes[1] == CLASS_SMP || mad->bytes[1] == CLASS_DIRECTED_SMP;
}

/* The payload of an SMP or of a MAD for counters; NULL if it is neither, or is not whole. */
static const uint8_t *
data_of(const struct listed_mad *mad)
{
	if (mad->role == ROLE_OTHER || mad->bytes[0] != BASE_INFINIBAND ||
	    !listed_mad_has(mad, BIT_OF(MAD_ATTRIBUTE) / 8, 2) ||
	    !listed_mad_has(mad, BIT_OF(MAD_MODIFIER) / 8, 4))
		return NULL;
	if (is_smp(mad) && listed_mad_has(mad, SMP_DATA_AT, SMP_DATA_SIZE))
		return mad->bytes + SMP_DATA_AT;
	if (mad->bytes[1] == CLASS_PMA &&
	    listed_mad_has(mad, MAD_SIZE - PMA_DATA_SIZE, PMA_DATA_SIZE))
		return mad->bytes + MAD_SIZE - PMA_DATA_SIZE;
	return NULL;
}

static bool
is_answer(const struct listed_mad *mad)
{
	return mad->bytes[3] == (METHOD_GET | METHOD_RESPONSE) && !mad_status(mad->bytes);
}

static bool
is_about_node_info(const struct listed_mad *mad)
{
	return is_smp(mad) && bits_get(mad->bytes, MAD_ATTRIBUTE) == node_info.id;
}

static int64_t
time_of(const struct replay *r, const struct listed_mad *mad)
{
	return r->start_us ? r->start_us + mad->at_us : 0;
}

static void
store(struct replay *r, struct query query, struct answer answer)
{
	struct import *import = r->import;
	uint8_t data[PMA_DATA_SIZE];

	if (!record_attempt(query) &&
	    !import_within(import, ++import->records, MOST_FILE_RECORDS, "attributes"))
		return;
	if (answer.data) {
		answer.data = memcpy(data, answer.data, query.attribute->size);
		attribute_blank_keys(query.attribute, data);
	}
	record_store(import->fabric, query, &answer);
}

/* The port at which a NodeInfo was read, of a node that is added if it is new; or NULL. */
static struct port *
meet_node(struct replay *r, const uint8_t *info, int64_t at_us)
{
	if (!node_info_is_plausible(info, true))
		return NULL;

	struct node *node = fabric_node(r->import->fabric, bits_get(info, NODE_INFO_GUID));

	if (!node)
		node = import_node(r->import, bits_get(info, NODE_INFO_GUID),
				   (enum node_type)bits_get(info, NODE_INFO_TYPE),
				   (unsigned)bits_get(info, NODE_INFO_PORTS));
	if (!node || node->type != bits_get(info, NODE_INFO_TYPE) ||
	    node->port_count != bits_get(info, NODE_INFO_PORTS))
		return NULL;

	struct port *arrival = &node->ports[bits_get(info, NODE_INFO_LOCAL_PORT)];
	struct query query = port_query(end_port(arrival), &node_info);

	if (!record_find(query))
		store(r, query, (struct answer){ .data = info, .at_us = at_us });
	return arrival;
}

static void
take_node_record(void *context, const struct node_record *record)
{
	struct replay *r = context;
	struct port *arrival = meet_node(r, record->info, 0);
	struct draft info = { 0 };

	if (!arrival)
		return;
	store(r, node_query(arrival->node, &node_description),
	      (struct answer){ .data = record->description });
	if (port_lid(arrival) >= 0)
		return;
	draft_set(&info, PORT_INFO_LID, record->lid);
	import_record(r->import, port_query(end_port(arrival), &port_info), &info);
}

/* Nodes are made ahead of the rest, since a node may be asked for other things before its GUID. */
static void
meet_nodes(struct replay *r, const struct listed_mad *mad)
{
	const uint8_t *data = data_of(mad);

	r->latest_us = MAX(r->latest_us, mad->at_us);
	if (data && is_answer(mad) && is_about_node_info(mad))
		meet_node(r, data, time_of(r, mad));
	node_records_each(mad, take_node_record, r);
}

/* The port by which a route leaves the node that it has reached at `at`; NULL if none can. */
static struct port *
way_on(const struct replay *r, struct port *at, unsigned number)
{
	if (!at || number > at->node->port_count)
		return NULL;

	struct port *port = &at->node->ports[number];

	return can_leave_by(r->import->fabric, port) ? port : NULL;
}

/* Where a route ends, by the cables, and where those are not known, by its own NodeInfo. */
static struct port *
arrival_by(const struct replay *r, const uint8_t *path, unsigned hops)
{
	unsigned followed;
	struct port *at = route_follow(r->import->fabric, path, hops, &followed);

	if (at && followed == hops)
		return at;
	return text_map_get(&r->arrivals, (const char *)path, hops + 1);
}

static struct port *
last_port_of(const struct replay *r, const struct mad_place *route)
{
	if (!route->path || !route->hops)
		return NULL;
	return way_on(r, arrival_by(r, route->path, route->hops - 1), route->path[route->hops]);
}

static void
take_cable(struct replay *r, const struct mad_place *route, struct port *arrival)
{
	struct fabric *fabric = r->import->fabric;
	struct port *from = last_port_of(r, route);

	text_map_put(&r->arrivals, (const char *)route->path, route->hops + 1, arrival);
	if (!route->hops && !fabric->local)
		fabric->local = arrival;
	/* Only a switch's port can be looped back to itself. */
	if (!from || !arrival->number || (from == arrival && !is_switch(from->node)))
		return;
	if (from->peer != arrival && (from->peer || arrival->peer))
		r->has_lost_cable = true;
	fabric_link(fabric, from, arrival);
}

/* The end port that the MAD asks, or that answers with it; or NULL. */
static struct port *
end_port_of(const struct replay *r, const struct mad_place *place)
{
	const struct mad_place *known = place_resolve(place);
	struct port *port = NULL;

	if (known->port_guid)
		port = fabric_port_by_guid(r->import->fabric, known->port_guid);
	else if (known->path)
		port = arrival_by(r, known->path, known->hops);
	return port ? end_port(port) : NULL;
}

static void
take_link_state(struct replay *r, struct port *port)
{
	if (port_field(port, PORT_INFO_STATE) != PORT_DOWN)
		return;
	port->gap = GAP_NONE;
	if (!port->peer)
		return;
	fabric_unlink(r->import->fabric, port);
	r->has_lost_cable = true;
}

static void
take_records(struct replay *r, const struct listed_mad *mad, struct answer answer)
{
	struct port *end = end_port_of(r, mad->node);

	r->queries.count = 0;
	if (end)
		reply_query_find(mad->bytes, data_of(mad), end, &r->queries);
	if (r->queries.count > 1)
		r->repeats += r->queries.count;
	if (!import_within(r->import, r->repeats, MOST_FILE_RECORDS, "attributes"))
		return;
	answer.at_us = time_of(r, mad);
	vec_each (query, &r->queries) {
		store(r, *query, answer);
		if (query->attribute == &port_info && answer.data)
			take_link_state(r, &query->node->ports[query->port]);
	}
}

static bool
has_timed_out(const struct replay *r, const struct listed_mad *request)
{
	return request->outcome == MAD_UNANSWERED && r->latest_us - request->at_us >= REPLY_DUE_US;
}

/* A Set that fails says nothing of what the attribute holds. */
static void
take_failed_get(struct replay *r, const struct listed_mad *get)
{
	size_t reply;

	if (is_about_node_info(get)) {
		struct port *from = last_port_of(r, get->node);

		if (from && !from->peer && port_is_up(from) && has_timed_out(r, get))
			from->gap = GAP_MUTE;
	} else if (has_timed_out(r, get)) {
		take_records(r, get, (struct answer){ .outcome = OUTCOME_TIMED_OUT });
	} else if (get->outcome == MAD_REFUSED && mad_list_find(r->list, get->pair, &reply)) {
		uint16_t status = mad_status(mad_list_at(r->list, reply)->bytes);

		take_records(r, get, (struct answer){ OUTCOME_REFUSED, .status = status });
	}
}

static void
take_mad(struct replay *r, const struct listed_mad *mad)
{
	const uint8_t *data = data_of(mad);

	if (!data || !mad->node)
		return;
	if (mad->bytes[3] == METHOD_GET)
		take_failed_get(r, mad);
	if (!is_answer(mad))
		return;
	if (!is_about_node_info(mad)) {
		take_records(r, mad, (struct answer){ .data = data });
		return;
	}

	struct port *arrival = meet_node(r, data, time_of(r, mad));

	if (arrival && mad->node->path)
		take_cable(r, mad->node, arrival);
}

void
replay_advance(struct replay *r)
{
	for (; r->met < mad_list_count(r->list); r->met++)
		meet_nodes(r, mad_list_at(r->list, r->met));
	for (; r->taken < mad_list_settled(r->list); r->taken++)
		take_mad(r, mad_list_at(r->list, r->taken));
	mad_list_drop(r->list, r->taken);
}

static bool
was_read(const struct port *port)
{
	return port_field(port, PORT_INFO_STATE) >= 0;
}

static bool
has_cable(const struct node *node)
{
	each_port (port, node)
		if (port->peer)
			return true;
	return false;
}

/* An adapter's other ports may be on another fabric, so only those with a cable count. */
static void
find_what_lacks(struct import *import, struct node *node)
{
	if (!node->description)
		import_partial(import, "no reply in it gives the name of %s", node->name);
	if (!has_cable(node) && !(import->fabric->local && import->fabric->local->node == node))
		import_partial(import, "no reply in it shows a cable of %s", node->brief_name);
	for (unsigned number = is_switch(node) ? 0 : 1; number <= node->port_count; number++) {
		struct port *port = &node->ports[number];
		bool matters = is_switch(node) || port->peer || port == import->fabric->local;

		if (matters && !was_read(port))
			import_partial(import, "no reply in it describes %s",
				       port_phrase(port).text);
		else if (matters && number && !port->peer && port_is_up(port))
			import_partial(import, "no reply in it tells what is behind %s",
				       port_phrase(port).text);
		if (number && !port->peer && (!was_read(port) || port_is_up(port)))
			node->partly_listed = true;
	}
}

/* A node that has lost its cables has left, but one that never showed any may well be there. */
static bool
had_cable(const struct node *node)
{
	each_port (port, node)
		if (port->peer || port->last_peer)
			return true;
	return false;
}

static void
drop_departed(struct fabric *fabric)
{
	each_node (node, fabric)
		if (!had_cable(node))
			return;
	reach_update(fabric);
}

void
replay_finish(struct replay *r)
{
	struct import *import = r->import;
	struct fabric *fabric = import->fabric;

	if (r->start_us)
		fabric->taken_us = r->start_us + r->latest_us;
	if (r->has_lost_cable) {
		fabric_note(fabric, "cables changed during %s, and the latest are shown",
			    import->name);
		drop_departed(fabric);
	}
	reach_find_routes(fabric);
	if (!fabric->local)
		import_partial(import, "it does not hold the start of a sweep");
	each_node (node, fabric)
		find_what_lacks(import, node);
	text_map_free(&r->arrivals);
	vec_free(&r->queries);
}
