/* Congestion, named by its roots. diagnose/jams finds them, and this words them. */
#include "diagnose/checks/checks.h"
#include "diagnose/finding_spots.h"
#include "diagnose/hosts.h"
#include "diagnose/jams/jams.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/traffic.h"

enum { MOST_PORTS_NAMED = 3, MOST_BYTES_OF_HOSTS = 100 };

struct congestion {
	struct queues queues;
	size_t saturated; /* switch ports whose PortXmitWait is stuck */
	const struct port *first_saturated;
};

static bool
wait_is_saturated(const struct port *port)
{
	struct reading reading;

	return port->meter && port_counter_rate(port, COUNTER_XMIT_WAIT) < 0 &&
	       port_reading(port, &reading) && reading.saturated & COUNTER_BIT(COUNTER_XMIT_WAIT);
}

static void
measure(struct checkup *checkup, struct node *node)
{
	struct congestion *congestion = checkup->state;

	if (!fabric_has_rates(checkup->fabric))
		return;
	queues_measure(&congestion->queues, checkup->fabric, node);
	if (!is_switch(node))
		return;
	each_port (port, node) {
		if (!port->peer || !wait_is_saturated(port) ||
		    !scope_has_port(checkup->findings.scope, port))
			continue;
		if (!congestion->saturated)
			congestion->first_saturated = port;
		congestion->saturated++;
	}
}

static void
route_from_hosts(struct checkup *checkup, struct node *node)
{
	queues_route_from_hosts(&((struct congestion *)checkup->state)->queues, node);
}

static void
route_the_rest(struct checkup *checkup, struct node *node)
{
	queues_route_the_rest(&((struct congestion *)checkup->state)->queues, node);
}

/* "40% of the time", or in ticks where their worth is unknown. */
static void
add_stall(struct text *out, double stalled, double ticks)
{
	if (stalled >= NOTABLE_STALL)
		text_printf(out, "%s of the time", format_share(stalled).text);
	else
		text_printf(out, "%s ticks a second, an unknown share of the time",
			    format_scaled(ticks).text);
}

static void
describe_root(struct text *out, const struct jam *jam)
{
	double load = port_load(jam->root, OUTBOUND);

	if (jam->kind == JAM_FULL_LINK) {
		text_printf(out, "The link is %s full in this direction.", format_share(load).text);
		return;
	}
	text_add(out, "The port is stalled ");
	add_stall(out, port_stalled(jam->root), port_counter_rate(jam->root, COUNTER_XMIT_WAIT));
	if (load >= 0)
		text_printf(out, ", while the link is %s full", format_share(load).text);
	if (jam->kind == JAM_SLOW_RECEIVER)
		text_add(out, ". A narrow PCIe link in the host is a usual cause.");
	else
		text_add(out, ". Short bursts, another VL or a credit loop can do that.");
}

static void
describe_switch_ports(struct text *out, const struct jam *jam)
{
	struct text names = { 0 };
	size_t count = 0;
	double stalled = -1, ticks = 0;

	vec_each (port, &jam->held_ports) {
		if (!is_switch((*port)->node))
			continue;
		stalled = MAX(stalled, port_stalled(*port));
		ticks = MAX(ticks, port_counter_rate(*port, COUNTER_XMIT_WAIT));
		if (count < MOST_PORTS_NAMED) {
			text_separate(&names, ", ");
			text_add(&names, port_phrase(*port).text);
		}
		count++;
	}
	if (!count)
		return;
	text_printf(out, " It %s %s", jam->held_is_guessed ? "may stall" : "stalls", names.data);
	if (count > MOST_PORTS_NAMED)
		text_printf(out, " and %s more", format_count(count - MOST_PORTS_NAMED).text);
	text_add(out, count > 1 ? ", up to " : ", ");
	add_stall(out, stalled, ticks);
	text_add(out, jam->lacks_routes ? " (by the cabling; no fixed routes are known)." : ".");
	text_free(&names);
}

static void
describe_hosts(struct text *out, const struct jam *jam)
{
	if (!jam->held_hosts.count)
		return;
	text_add(out, jam->hosts_are_guessed ? " It may hold up " : " It holds up ");
	add_host_list(out, &jam->held_hosts, MOST_BYTES_OF_HOSTS);
	if (jam->stalled < NOTABLE_STALL && jam->kind == JAM_FULL_LINK &&
	    jam->held_hosts.count == jam->held_ports.count) {
		text_add(out, ", by up to ");
		add_stall(out, -1, jam->ticks);
	}
	text_add(out, ".");
}

static void
describe_other_roots(struct text *out, const struct jam *jam)
{
	size_t count = jam->other_roots.count;

	if (!count)
		return;
	text_add(out, " Some of these may instead wait for another full link: ");
	for (size_t i = 0; i < MIN(count, MOST_PORTS_NAMED); i++)
		text_printf(out, "%s%s", i ? ", " : "",
			    port_phrase(jam->other_roots.items[i]).text);
	if (count > MOST_PORTS_NAMED)
		text_printf(out, " or %s more", format_count(count - MOST_PORTS_NAMED).text);
	text_add(out, ".");
}

static const char *
start_words(const struct jam *jam)
{
	if (jam->stalled < NOTABLE_STALL || jam->root_is_guessed)
		return "may start here";
	return jam->other_roots.count ? "starts here, and perhaps elsewhere too" : "starts here";
}

/* A jam bears on every job that it holds up, wherever its root is. */
static bool
holds_up_scope(const struct jam *jam, const struct fabric_scope *scope)
{
	vec_each (port, &jam->held_ports)
		if (scope_has_port(scope, *port))
			return true;
	return !jam->is_traced;
}

/* Counters outside a scope are not read, so a port there may be the true root. */
static bool
leads_to_unread_ports(const struct jam *jam, const struct fabric_scope *scope)
{
	if (jam->kind != JAM_UNEXPLAINED)
		return false;
	each_port (port, jam->root->peer->node)
		if (port->peer && !scope_has_port(scope, port) &&
		    port_counter_rate(port, COUNTER_XMIT_WAIT) < 0)
			return true;
	return false;
}

static struct finding *
report_jam(struct findings *findings, struct jam *jam)
{
	static const char *const causes[] = {
		[JAM_SLOW_RECEIVER] = "the port waits for a slow receiver",
		[JAM_FULL_LINK] = "the link is full",
		[JAM_UNEXPLAINED] = "nothing beyond explains it",
	};
	bool leaves_scope = leads_to_unread_ports(jam, findings->scope);
	const char *cause =
		leaves_scope ? "what lies beyond is outside the scope" : causes[jam->kind];

	jam->root_is_guessed |= leaves_scope;

	struct text evidence = { 0 };
	struct finding *finding =
		finding_add(findings, FINDING_CONGESTION,
			    jam->stalled >= HEAVY_STALL ? SEVERITY_WARNING : SEVERITY_NOTE,
			    "congestion %s: %s", start_words(jam), cause);

	finding_at_cable(findings, finding, jam->root);
	finding->jam = jam;
	/* Files of known findings hold ticks, which at one place double when the share does. */
	finding->weight = jam->ticks;
	finding->is_in_scope = findings->scope && holds_up_scope(jam, findings->scope);
	describe_root(&evidence, jam);
	if (leaves_scope)
		text_add(&evidence,
			 " So can a root beyond; `problems` without a scope looks there.");
	describe_switch_ports(&evidence, jam);
	describe_hosts(&evidence, jam);
	describe_other_roots(&evidence, jam);
	if (!jam->is_traced)
		text_add(&evidence, " There are too many jams to list what each holds up.");
	finding->evidence = arena_take(&findings->arena, &evidence);
	return finding;
}

/* The findings of one cable are merged, but its two directions hold up different hosts. */
static void
keep_directions_apart(struct finding *finding, const struct queues *queues)
{
	struct port *root = finding->jam->root;
	const struct queue *opposite = queue_at(queues, root->peer);

	if (!opposite || !opposite->is_root || finding->subject == root)
		return;
	finding->subject = root;
	finding->key =
		hash_number(hash_end((struct target){ root->node, root }), FINDING_CONGESTION);
}

static void
conclude(struct checkup *checkup)
{
	struct congestion *congestion = checkup->state;
	struct findings *findings = &checkup->findings;
	struct jams jams = jams_find(&congestion->queues, checkup->shape, &findings->arena);

	vec_each (jam, &jams.list)
		keep_directions_apart(report_jam(findings, *jam), &congestion->queues);
	findings_fold(findings, FINDING_CONGESTION, &jams.suspects,
		      "full, and may add to a jam that starts elsewhere");
	if (congestion->saturated)
		findings_skip(findings,
			      arena_printf(&findings->arena, "congestion at %s port%s",
					   format_count(congestion->saturated).text,
					   plural(congestion->saturated)),
			      false, "PortXmitWait is saturated. One is %s.",
			      port_phrase(congestion->first_saturated).text);
	jams_free(&jams);
}

static void
release(void *state)
{
	queues_free(&((struct congestion *)state)->queues);
}

const struct check congestion_check = {
	sizeof(struct congestion), { measure, route_from_hosts, route_the_rest }, conclude, release
};
