#include "live/follow.h"

#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "live/aftermath.h"
#include "live/backoff.h"
#include "live/discover.h"
#include "live/state.h"

/* What the first discovery finds is not news, nor is the silence after our own port has gone. */
#define announce(fabric, ...) \
	do { \
		if ((fabric)->discovered && !ask_status(fabric)->broken) \
			event_add((fabric), __VA_ARGS__); \
	} while (0)

#define FRESH_ENOUGH_US (SECOND / 4) /* a PortInfo that is younger is not read again */
/* An SM's activity count that falls from above this has only wrapped round. */
#define ACTIVITY_NEAR_WRAP (UINT32_MAX - UINT32_MAX / 16)

enum { MOST_PROBES_AFTER_REROUTING = 3 };

static bool
is_known(struct rate rate)
{
	return rate.lanes && rate.speed != SPEED_UNKNOWN;
}

static bool
differ(struct rate a, struct rate b)
{
	return is_known(a) && is_known(b) && (a.lanes != b.lanes || a.speed != b.speed);
}

static size_t
count_reachable(const struct fabric *fabric)
{
	size_t count = 0;

	each_node (node, fabric)
		count++;
	return count;
}

/* Whatever went unanswered may have been asked along the route that has just been given up. */
static void
reroute(struct fabric *fabric)
{
	reach_update(fabric);
	each_node (node, fabric) {
		node->retried = false;
		if (node->suspect)
			discover_revisit(fabric, node);
		each_port (port, node)
			if (port->gap == GAP_MUTE && port->silences < MOST_PROBES_AFTER_REROUTING)
				discover_probe(fabric, port);
	}
}

static void
mark_down(const struct fabric *fabric, struct port *end, struct rate last_rate)
{
	if (fabric->discovered && !end->fall_counted && end->flaps < UINT16_MAX)
		end->flaps++;
	end->awaits_link_downed = !end->fall_counted;
	end->fall_counted = false;
	end->was_down = true;
	end->last_rate = last_rate;
}

void
follow_link_down(struct fabric *fabric, struct port *port, const char *what_happened)
{
	struct port *peer = port->peer;
	size_t reachable = count_reachable(fabric);
	struct rate far_rate = port_rate(peer);

	announce(fabric, "link-down", TONE_ERROR, jump_to_port(port), "the link from %s to %s %s",
		 port_phrase(port).text, port_phrase(peer).text, what_happened);
	mark_down(fabric, port, far_rate);
	if (peer != port)
		mark_down(fabric, peer, far_rate);
	fabric_unlink(fabric, port);
	reroute(fabric);
	aftermath_link_fell(fabric, port, peer);

	size_t lost = reachable - count_reachable(fabric);
	const struct node *first = port->node->lost ? port->node : peer->node;

	if (lost == 1)
		announce(fabric, "node-lost", TONE_ERROR, jump_to_node(first),
			 "%s can no longer be reached", first->brief_name);
	else if (lost)
		announce(fabric, "node-lost", TONE_ERROR, jump_to_node(first),
			 "%s and %zu more behind it can no longer be reached", first->brief_name,
			 lost - 1);
	if (!peer->node->lost && fabric->spreading)
		discover_read(fabric, port_query(peer, &port_info));
}

void
follow_link_up(struct fabric *fabric, struct port *from, struct port *arrival, bool node_is_new)
{
	bool is_news = from->was_down || arrival->was_down;
	bool returns = from->last_peer == arrival;

	from->was_down = arrival->was_down = false;
	fabric_link(fabric, from, arrival);
	backoff_forget(arrival->node);
	aftermath_link_rose(fabric, from, arrival);
	/* A new node is announced once its name has come. */
	if (!is_news || node_is_new)
		return;

	struct rate rate = port_rate(from);
	if (returns && differ(rate, from->last_rate))
		announce(fabric, "link-up", TONE_WARNING, jump_to_port(from),
			 "the link from %s to %s came back at %s; it was %s",
			 port_phrase(from).text, port_phrase(arrival).text, format_rate(rate).text,
			 format_rate(from->last_rate).text);
	else
		announce(fabric, "link-up", TONE_GOOD, jump_to_port(from),
			 "the link from %s to %s came %s at %s", port_phrase(from).text,
			 port_phrase(arrival).text, returns ? "back" : "up",
			 format_rate(rate).text);
}

/* The cable may just have gone down, so the port itself is asked. */
void
follow_silent_probe(struct fabric *fabric, struct port *port)
{
	if (!fabric->spreading || port->node->lost)
		return;
	if (port->gap == GAP_MUTE && port->silences == 1)
		announce(fabric, "node-mute", TONE_ERROR, jump_to_port(port), "%s",
			 gap_phrase(port).text);
	discover_read(fabric, port_query(port, &port_info));
}

/* Silence may mean the node or the route to it; the port before it will tell which. */
static void
follow_silence(struct fabric *fabric, struct port *port)
{
	struct node *node = port->node;
	struct port *upstream = upstream_port(fabric, port);

	if (node->mute || node->lost)
		return;
	if (upstream && !node->suspect)
		upstream->silences = 0;
	node->suspect = true;
	if (upstream && fabric->spreading)
		discover_read(fabric, port_query(upstream, &port_info));
}

/* Counters are read far more often than PortInfo, so their silence is the first sign of a loss. */
void
follow_slow_agent(struct fabric *fabric, struct port *port)
{
	struct port *upstream = upstream_port(fabric, port);
	struct need need = { fabric->clock() - FRESH_ENOUGH_US, .priority = PRIORITY_NORMAL };

	if (!live_state(fabric)->is_watched || port->node->lost || port->node->mute ||
	    port->node->suspect)
		return;
	if (upstream)
		record_want(fabric, port_query(upstream, &port_info), &need);
	record_want(fabric, port_query(end_port(port), &port_info), &need);
}

void
follow_sign_of_life(struct fabric *fabric, struct node *node)
{
	bool retries = node->suspect && !node->retried;

	if (node->mute) {
		fabric->revision++;
		announce(fabric, "node-back", TONE_GOOD, jump_to_node(node), "%s answers again",
			 node->brief_name);
		each_port (port, node)
			if (port->peer)
				port->silences = 0;
	}
	if (node->mute || retries) {
		backoff_forget(node);
		discover_revisit(fabric, node);
	}
	node->retried |= retries;
	node->mute = node->suspect = false;
}

/* The port is up. A node may ignore one request only, so it is mute if a probe fails as well. */
static void
blame_far_node(struct fabric *fabric, struct port *port)
{
	struct node *far = port->peer->node;

	if (!far->suspect || upstream_port(fabric, port->peer) != port)
		return;
	if (!port->silences) {
		discover_probe(fabric, port);
		return;
	}
	far->suspect = false;
	far->mute = true;
	fabric->revision++;
	announce(fabric, "node-mute", TONE_ERROR, jump_to_node(far),
		 "%s has stopped answering, though the link from %s is up", far->brief_name,
		 port_phrase(port).text);
	if (is_switch(far))
		reroute(fabric);
}

static void
follow_end_port(struct fabric *fabric, struct port *port, const struct before *before)
{
	const char *name = port->node->brief_name;
	int64_t sm_lid = port_sm_lid(port);
	bool has_sm = port_capabilities(port) & CAP_IS_SM;
	bool had_sm = before->capabilities & CAP_IS_SM;

	if (port_lid(port) != before->lid || port_field(port, PORT_INFO_STATE) != before->state)
		backoff_forget(port->node);
	if (before->lid > 0 && port_lid(port) != before->lid)
		announce(fabric, "lid-changed", TONE_WARNING, jump_to_port(port),
			 "%s changed from LID %d to %d", name, before->lid, port_lid(port));
	if (has_sm && !had_sm)
		announce(fabric, "sm-started", TONE_PLAIN, jump_to_port(port),
			 "a subnet manager started on %s", name);
	if (had_sm && !has_sm)
		announce(fabric, "sm-stopped", TONE_WARNING, jump_to_port(port),
			 "a subnet manager stopped on %s", name);
	if (port == end_port(fabric->local) && sm_lid != before->sm_lid) {
		const struct port *master = master_sm_port(fabric);

		if (master)
			announce(fabric, "sm-changed", TONE_WARNING, jump_to_port(master),
				 "the master SM is now %s, at LID %d", master->node->brief_name,
				 (int)sm_lid);
		else
			announce(fabric, "sm-changed", TONE_WARNING, jump_to_port(port),
				 "the master SM is now at LID %d", (int)sm_lid);
	}
}

/* Both ends see a change to their cable; the one that sees it first tells. */
static void
follow_cable(struct fabric *fabric, struct port *port, const struct before *before)
{
	struct port *peer = port->peer;
	struct rate rate = port_rate(port);
	int64_t state = port_field(port, PORT_INFO_STATE);

	if (differ(rate, before->rate) && differ(rate, port_rate(peer))) {
		bool slower = rate_bits_a_second(rate) < rate_bits_a_second(before->rate);

		announce(fabric, "link-changed", slower ? TONE_WARNING : TONE_GOOD,
			 jump_to_port(port), "the link from %s to %s changed from %s to %s",
			 port_phrase(port).text, port_phrase(peer).text,
			 format_rate(before->rate).text, format_rate(rate).text);
		discover_read(fabric, port_query(peer, &port_info));
	}
	/* An SM takes down the links to a node that has gone mute, which is no further news. */
	if (before->state == PORT_ACTIVE && state != PORT_ACTIVE && !peer->node->mute &&
	    port_field(peer, PORT_INFO_STATE) == PORT_ACTIVE) {
		announce(fabric, "link-inactive", TONE_WARNING, jump_to_port(port),
			 "the link from %s to %s is up, but no longer Active",
			 port_phrase(port).text, port_phrase(peer).text);
		discover_read(fabric, port_query(peer, &port_info));
		discover_probe(fabric, port);
	}
}

/* FDR10 looks like QDR in PortInfo. */
static void
ask_about_fdr10(struct fabric *fabric, struct port *port, const struct before *before)
{
	struct query query = port_query(port, &mellanox_port_info);
	enum speed speed = link_best(0, port_speeds(port, LINK_ACTIVE)).speed;

	if ((speed == SPEED_QDR || speed == SPEED_FDR10) && !fabric->skip_mellanox_port_info &&
	    (!before->up || !record_attempt(query)) &&
	    has_mellanox_port_info((uint32_t)node_field(port->node, NODE_INFO_VENDOR),
				   (uint16_t)node_field(port->node, NODE_INFO_DEVICE)))
		discover_read(fabric, query);
}

/* Of a port that is up without a known peer. A mute one gets a new try when its state changes. */
static bool
is_worth_probing(const struct port *port, const struct before *before)
{
	if (port->gap == GAP_MUTE)
		return before->had_bytes && before->state != port_field(port, PORT_INFO_STATE);
	return port->gap == GAP_NONE;
}

static void
follow_link_state(struct fabric *fabric, struct port *port, const struct before *before)
{
	if (port_field(port, PORT_INFO_PHYSICAL_STATE) != PHYSICAL_LINK_UP) {
		/* Recovering from errors, a link stays logically up. */
		if (port_field(port, PORT_INFO_STATE) > PORT_DOWN && port->peer)
			return;
		if (!port->probing)
			port->gap = GAP_NONE;
		port->silences = port->contradictions = 0;
		port->was_down = true;
		if (port->peer) {
			struct port *peer = port->peer;

			follow_link_down(fabric, port, "went down");
			if (is_known(before->rate))
				port->last_rate = peer->last_rate = before->rate;
		}
		return;
	}
	port->fall_counted = false;
	ask_about_fdr10(fabric, port, before);
	if (port->peer) {
		port->peer->contradictions = 0;
		blame_far_node(fabric, port);
		if (port->peer && before->up && fabric->spreading)
			follow_cable(fabric, port, before);
	} else if (fabric->spreading && is_worth_probing(port, before)) {
		discover_probe(fabric, port);
	} else if (port->gap != GAP_PROBING) {
		port->was_down = false;
	}
}

static void
follow_port_info(struct fabric *fabric, struct port *port, const struct before *before)
{
	struct node *node = port->node;

	if (!port->number && fabric->spreading && !node->twin)
		each_port (external, node)
			if (!external->info)
				discover_read(fabric, port_query(external, &port_info));
	if (port->info->outcome != OUTCOME_ANSWERED || node->lost)
		return;
	if (port == end_port(port) && before->had_bytes)
		follow_end_port(fabric, port, before);
	if (port->number)
		follow_link_state(fabric, port, before);
	if (port_field(port, PORT_INFO_STATE) != before->state || port_lid(port) != before->lid)
		aftermath_port_changed(fabric, port);
}

static void
follow_description(struct fabric *fabric, struct node *node, const struct before *before)
{
	const struct port *upstream = upstream_port(fabric, node_main_port(node));

	if (!before->had_bytes && upstream)
		announce(fabric, "node-new", TONE_GOOD, jump_to_node(node), "%s appeared behind %s",
			 node->brief_name, port_phrase(upstream).text);
	else if (before->had_bytes && before->name != node->name)
		announce(fabric, "node-renamed", TONE_PLAIN, jump_to_node(node),
			 "%s is now called %s", before->name, node->name);
}

static void
follow_manager(struct fabric *fabric, const struct record *record, const struct before *before)
{
	const struct node *node = record_node(record);
	int64_t state = record_field(record, SM_INFO_STATE);
	const char *state_name = name_of(sm_state_names, (uint64_t)state);

	if (!before->had_bytes || node->mute || node->suspect)
		return;
	if (record_field(record, SM_INFO_ACTIVITY) < before->sm_activity &&
	    before->sm_activity < ACTIVITY_NEAR_WRAP)
		announce(fabric, "sm-restarted", TONE_WARNING, jump_to_node(node),
			 "the subnet manager on %s has restarted: its activity count began again",
			 node->brief_name);
	if (record->outcome == OUTCOME_TIMED_OUT && !before->was_silent)
		announce(fabric, "sm-mute", TONE_ERROR, jump_to_node(node),
			 "the subnet manager on %s has stopped answering", node->brief_name);
	else if (record->outcome == OUTCOME_ANSWERED &&
		 (before->was_silent || state != before->sm_state))
		announce(fabric, "sm-state", TONE_PLAIN, jump_to_node(node),
			 "the subnet manager on %s %s %s", node->brief_name,
			 before->was_silent ? "answers again, as" : "is now",
			 state_name ? state_name : "?");
}

/* LinkDownedCounter has risen, so the link may have come back at another rate, or elsewhere. */
static void
follow_counters(struct fabric *fabric, const struct record *record, const struct before *before)
{
	struct port *port =
		&record_node(record)->ports[MIN(record->port, record_node(record)->port_count)];

	if (port->flaps == before->flaps)
		return;
	discover_read(fabric, port_query(port, &port_info));
	discover_probe(fabric, port);
}

static struct port *
port_described(const struct record *record)
{
	struct node *node = record_node(record);

	if (record->attribute != &port_info || record->port > node->port_count)
		return NULL;
	return &node->ports[record->port];
}

struct before
follow_remember(const struct record *record)
{
	const struct port *port = port_described(record);
	struct before before = { .had_bytes = record->has_bytes,
				 .name = record_node(record)->name };

	before.was_silent = record->outcome == OUTCOME_TIMED_OUT;
	if (record->port <= record_node(record)->port_count)
		before.flaps = record_node(record)->ports[record->port].flaps;
	if (record->attribute == &sm_info) {
		before.sm_state = record_field(record, SM_INFO_STATE);
		before.sm_activity = record_field(record, SM_INFO_ACTIVITY);
	}
	if (port && record->has_bytes) {
		before.up = port_field(port, PORT_INFO_PHYSICAL_STATE) == PHYSICAL_LINK_UP;
		before.lid = port_lid(port);
		before.state = port_field(port, PORT_INFO_STATE);
		before.sm_lid = port_sm_lid(port);
		before.capabilities = port_capabilities(port);
		before.rate = port_rate(port);
	}
	return before;
}

void
follow_record(struct fabric *fabric, struct record *record, const struct before *before)
{
	struct port *port = port_described(record);
	struct node *node = record_node(record);
	bool is_description = record->attribute == &node_description;

	if (record->attribute->class != CLASS_SMP) {
		follow_counters(fabric, record, before);
		return;
	}
	/* Devices ignore attributes that they lack, so only silence on these two means anything. */
	if (record->outcome == OUTCOME_TIMED_OUT && port && (port->peer || is_switch(node)))
		follow_silence(fabric, port);
	else if (record->outcome == OUTCOME_TIMED_OUT && (port || is_description))
		follow_silence(fabric, node_main_port(node));
	else if (record->outcome == OUTCOME_ANSWERED)
		follow_sign_of_life(fabric, node);
	if (port)
		follow_port_info(fabric, port, before);
	else if (is_description && record->outcome == OUTCOME_ANSWERED)
		follow_description(fabric, node, before);
	else if (record->attribute == &sm_info)
		follow_manager(fabric, record, before);
}
