/* Every link that is up should be Active, steady and agreed on, with a node that answers. */
#include "diagnose/checks/checks.h"
#include "diagnose/checks/falls.h"
#include "diagnose/finding_spots.h"
#include "diagnose/present_hosts.h"
#include "fabric/meter.h"
#include "fabric/names.h"
#include "fabric/port.h"

struct links {
	size_t cables, with_state, with_settings, inactive;
	port_list loopbacks;
	struct present_hosts hosts;
};

static void
check_state(struct checkup *checkup, struct port *port)
{
	struct links *links = checkup->state;
	int64_t lesser = port_field(lesser_end(port), PORT_INFO_STATE);

	links->with_state += lesser >= 0;
	if (lesser < 0 || lesser >= PORT_ACTIVE)
		return;
	links->inactive++;
	/* That is the SM's answer to a mute node, which has a finding of its own. */
	if (port->node->mute || port->peer->node->mute)
		return;
	if (checkup->no_master && !port_lid(checkup->fabric->local ? checkup->fabric->local : port))
		return;

	const char *name = name_of(port_state_names, (uint64_t)lesser);

	finding_at_cable(&checkup->findings,
			 finding_add(&checkup->findings, FINDING_LINK_INACTIVE, SEVERITY_ERROR,
				     "up, but %s rather than Active", name ? name : "?"),
			 port);
}

static void
add_disagreement(struct text *out, const struct port *port, const char *title,
		 const struct name *names, unsigned bit, unsigned width)
{
	int64_t here = port_field(port, bit, width), far = port_field(port->peer, bit, width);

	if (here <= 0 || far <= 0 || here == far)
		return;

	const char *here_name = name_of(names, (uint64_t)here);
	const char *far_name = name_of(names, (uint64_t)far);

	text_separate(out, ", and on ");
	text_printf(out, "%s, %s against %s", title, here_name ? here_name : "?",
		    far_name ? far_name : "?");
}

/* Until the SM has armed both ends, their settings are only defaults. */
static void
check_settings(struct checkup *checkup, struct port *port)
{
	struct links *links = checkup->state;
	struct text settings = { 0 };

	links->with_settings += port_field(port, PORT_INFO_NEIGHBOR_MTU) >= 0;
	if (port_field(port, PORT_INFO_STATE) < PORT_ARMED ||
	    port_field(port->peer, PORT_INFO_STATE) < PORT_ARMED)
		return;
	add_disagreement(&settings, port, "the MTU", mtu_names, PORT_INFO_NEIGHBOR_MTU);
	add_disagreement(&settings, port, "the VLs", vl_count_names, PORT_INFO_OPERATIONAL_VLS);
	if (settings.length)
		finding_at_cable(&checkup->findings,
				 finding_add(&checkup->findings, FINDING_LINK_MISMATCH,
					     SEVERITY_WARNING, "the ends disagree on %s",
					     settings.data),
				 port);
	text_free(&settings);
}

/* One fall is what a restart looks like, so it is a warning only while it is fresh. */
static void
check_flaps(struct checkup *checkup, struct port *port, const struct port *far)
{
	unsigned flaps = falls_of_link(checkup, port, far);
	bool fresh = (!checkup->watching && !checkup->fabric->past) ||
		     falls_befell_job(checkup, port) ||
		     port_counter_rate(port, COUNTER_LINK_DOWNED) > 0 ||
		     port_counter_rate(far, COUNTER_LINK_DOWNED) > 0;
	const char *when = falls_span_words(checkup);
	struct finding *finding;

	if (flaps > 1)
		finding = finding_add(&checkup->findings, FINDING_FLAPPING, SEVERITY_ERROR,
				      "flapping, down %u times %s", flaps, when);
	else if (flaps && port->peer)
		finding = finding_add(&checkup->findings, FINDING_FLAPPING,
				      fresh ? SEVERITY_WARNING : SEVERITY_NOTE,
				      "went down and came back once %s", when);
	else
		return;
	finding_at_cable(&checkup->findings, finding, port)->weight = flaps;
	falls_explain(checkup, finding, port);
}

static void
check_fallen(struct checkup *checkup, struct port *port)
{
	struct links *links = checkup->state;
	struct port *far = port->last_peer;

	/* Where both ends are still in sight, one speaks for the cable. */
	if (far->last_peer == port && !far->node->lost && compare_ports(&far, &port) < 0)
		return;

	/* A host that was running a job is unlikely to have been switched off. */
	bool is_off = far->node->lost && !falls_befell_job(checkup, port) &&
		      is_host_off(&links->hosts, checkup->fabric, far->node);
	struct finding *finding =
		finding_add(&checkup->findings, FINDING_LINK_DOWN,
			    is_off ? SEVERITY_NOTE : SEVERITY_WARNING, "the link to %s went down%s",
			    port_phrase(far).text, is_off ? ", and the host is probably off" : "");

	finding_add_end(finding_at_cable(&checkup->findings, finding, port), far);
	check_flaps(checkup, port, far);
}

static void
check_gap(struct findings *findings, struct port *port)
{
	static const char *const faults[] = {
		[GAP_MUTE] = "no reply from the node behind it",
		[GAP_TOO_FAR] = "the node behind it is more than 63 hops away",
		[GAP_NONSENSE] = "the node behind it gives a NodeInfo that cannot be true",
	};
	struct finding *finding =
		finding_add(findings, FINDING_MUTE_NODE, SEVERITY_ERROR, "%s", faults[port->gap]);

	finding_add_end(finding, port);
	if (port->last_peer)
		finding_explain(findings, finding, "The cable led to %s.",
				port_phrase(port->last_peer).text);
	finding_explain(findings, finding, "The link is up; nothing beyond it was checked.");
}

static bool
is_unread(const struct port *port)
{
	return record_failure(port->info) && !port->info->has_bytes;
}

static void
check_answers(struct findings *findings, struct node *node)
{
	size_t unread = 0;

	if (node->mute) {
		finding_at_node(finding_add(findings, FINDING_MUTE_NODE, SEVERITY_ERROR,
					    "no longer answers, though its link is up"),
				node);
		return;
	}
	for (unsigned number = 0; number <= node->port_count; number++)
		unread += is_unread(&node->ports[number]);
	if (!unread)
		return;

	struct finding *finding =
		finding_add(findings, FINDING_MUTE_NODE, SEVERITY_WARNING,
			    "gives no PortInfo for %zu port%s", unread, plural(unread));

	finding_at_node(finding, node);
	for (unsigned number = 0; number <= node->port_count; number++)
		if (is_unread(&node->ports[number]))
			finding_add_part(finding, number);
}

static void
visit(struct checkup *checkup, struct node *node)
{
	struct links *links = checkup->state;

	check_answers(&checkup->findings, node);
	each_port (port, node) {
		if (port->gap > GAP_PROBING)
			check_gap(&checkup->findings, port);
		else if (!port->peer && port->last_peer)
			check_fallen(checkup, port);
		if (!port->peer || !is_first_end(port))
			continue;
		links->cables++;
		if (port->peer->node == node)
			vec_push(&links->loopbacks, port);
		check_state(checkup, port);
		check_settings(checkup, port);
		check_flaps(checkup, port, port->peer);
	}
}

/* For a check of its own cable it is a link that is down, as it is from the switch's side. */
static void
check_local_port(struct checkup *checkup)
{
	struct findings *findings = &checkup->findings;
	struct port *local = checkup->fabric->local;
	struct finding *finding;

	if (!local || !local->number || port_is_up(local) || !port_state_name(local))
		return;
	if (checkup->only_cables)
		finding = finding_add(findings, FINDING_LINK_DOWN, SEVERITY_WARNING,
				      "the port is %s", port_state_name(local));
	else
		finding = finding_add(findings, FINDING_LINK_DOWN, SEVERITY_ERROR,
				      "our own port is %s, so nothing beyond it was checked",
				      port_state_name(local));
	/* This is all that we see of a restart of our own switch. */
	if (falls_may_soon_return(checkup, local))
		finding->severity = SEVERITY_WARNING;
	finding_at_cable(findings, finding, local);
}

static void
conclude(struct checkup *checkup)
{
	const struct links *links = checkup->state;
	struct findings *findings = &checkup->findings;

	check_local_port(checkup);
	if (checkup->no_master && links->inactive)
		finding_explain(findings, checkup->no_master, "%s of %s links are not Active.",
				format_count(links->inactive).text,
				format_count(links->cables).text);
	if (links->loopbacks.count)
		finding_at_ports(finding_add(findings, FINDING_LOOPBACK, SEVERITY_NOTE,
					     "a cable leads back to the same node"),
				 &links->loopbacks);
	if (fabric_can_ask(checkup->fabric) || !links->cables)
		return;
	if (!links->with_state)
		findings_skip(findings, "link states", false, NOT_IN_FILE);
	if (!links->with_settings)
		findings_skip(findings, "MTU and VLs", false, NOT_IN_FILE);
}

static void
release(void *state)
{
	struct links *links = state;

	vec_free(&links->loopbacks);
	present_hosts_free(&links->hosts);
}

const struct check link_check = { sizeof(struct links), { visit }, conclude, release };
