/* A device that restarted is one finding, and one that is starting is no worse than one that is
 * off. */
#include "base/units.h"
#include "diagnose/checks/checks.h"
#include "diagnose/checks/falls.h"
#include "diagnose/incidents/incident_words.h"
#include "fabric/past.h"
#include "fabric/port.h"

enum { MOST_SWITCH_RESTARTS = 3 };

/* The recent outages of one switch or host. */
struct restarts {
	struct incident *latest;
	unsigned ended;
	bool is_off, may_be_starting;
	bool befell_job;	 /* whose span is being judged */
	struct finding *finding; /* which explains what is wrong while it is off, or starting */
};

struct outages {
	struct map by_device;
	VEC(struct restarts *) list;
};

static bool
is_lasting(const struct incident *incident)
{
	return incident->end_us == STILL_LASTS;
}

static struct brief
date_of(const struct checkup *checkup, int64_t time_us)
{
	return event_date(checkup->fabric->events.logged.guessed, time_us);
}

static void
count_outages(struct checkup *checkup, struct outages *outages)
{
	for (size_t i = 0; i < checkup->incidents.count; i++) {
		struct incident *incident = checkup->incidents.list[i];

		if (!incident->links && incident->kind != INCIDENT_SWITCH_OUTAGE)
			continue;
		if (!falls_remember(checkup, incident->end_us))
			continue;

		struct restarts *restarts =
			map_get(&outages->by_device, machine_key(incident->node));

		if (!restarts) {
			restarts = arena_alloc(&checkup->scratch, sizeof *restarts);
			map_put(&outages->by_device, machine_key(incident->node), restarts);
			vec_push(&outages->list, restarts);
		}
		restarts->latest = incident;
		restarts->befell_job |= fabric_span_has(checkup->fabric, incident->start_us);
		if (!is_lasting(incident) || !incident->node->lost)
			restarts->ended++;
	}
}

static struct finding *
at_device(struct checkup *checkup, struct finding *finding, const struct incident *incident)
{
	const struct host *host = shape_host_of(checkup->shape, incident->node);

	if (host)
		vec_each (adapter, &host->adapters)
			finding_add_end(finding, *adapter);
	else
		vec_push(&finding->ends, (struct target){ incident->node, NULL });
	finding->place = arena_string(&checkup->findings.arena, incident_device_name(incident));
	finding->key = finding_key(finding->kind, finding->place);
	return finding;
}

static const char *
restart_words(const struct incident *incident)
{
	if (!incident->is_whole)
		return "many of its links fell together";
	if (is_switch(incident->node))
		return incident->has_one_cable ? "was down or cut off" : "was down";
	return incident->has_one_cable ? "probably restarted" : "restarted";
}

static struct finding *
report_restarts(struct checkup *checkup, const struct restarts *restarts)
{
	const struct incident *latest = restarts->latest;
	struct findings *findings = &checkup->findings;
	bool is_too_often =
		latest->kind != INCIDENT_HOST_RESTART && restarts->ended > MOST_SWITCH_RESTARTS;
	struct finding *finding = finding_add(
		findings, FINDING_RESTARTED,
		is_too_often || restarts->befell_job ? SEVERITY_WARNING : SEVERITY_NOTE, "%s %s %s",
		restart_words(latest),
		restarts->ended == 1 ? "once"
				     : arena_printf(&checkup->scratch, "%u times", restarts->ended),
		falls_span_words(checkup));

	finding->weight = restarts->ended;
	if (!is_lasting(latest) && latest->end_us - latest->start_us >= SECOND)
		finding_explain(findings, finding, "Last at %s, for %s.",
				date_of(checkup, latest->start_us).text,
				format_age(latest->end_us - latest->start_us).text);
	else
		finding_explain(findings, finding, "Last at %s.",
				date_of(checkup, latest->start_us).text);
	return at_device(checkup, finding, latest);
}

static struct finding *
report_lost_switch(struct checkup *checkup, const struct incident *incident)
{
	struct findings *findings = &checkup->findings;
	int64_t lasted_us = checkup->history.until_us - incident->start_us;
	struct finding *finding = NULL;

	vec_each (each, &findings->list)
		if ((*each)->kind == FINDING_MISSING_SWITCH && (*each)->subject == incident->node)
			finding = *each;
	if (!finding)
		finding = finding_at_node(finding_add(findings, FINDING_MISSING_SWITCH,
						      SEVERITY_WARNING,
						      "the switch can no longer be reached"),
					  incident->node);
	finding_explain(findings, finding, "It has been down since %s%s.",
			date_of(checkup, incident->start_us).text,
			lasted_us >= LONGEST_RESTART_US ? ", which is longer than a restart takes"
							: "");
	if (lasted_us >= LONGEST_RESTART_US)
		finding->severity = SEVERITY_ERROR;
	return finding;
}

static struct finding *
report_host_off(struct checkup *checkup, const struct incident *incident)
{
	struct finding *finding =
		finding_add(&checkup->findings, FINDING_HOST_OFF, SEVERITY_NOTE,
			    "off or starting since %s", date_of(checkup, incident->start_us).text);

	return at_device(checkup, finding, incident);
}

/* An adapter's link comes up some time before it answers. */
static bool
has_silent_link(const struct node *node)
{
	each_port (port, node)
		if (port->last_peer && port->last_peer->gap == GAP_MUTE)
			return true;
	return false;
}

static void
report(struct checkup *checkup, struct restarts *restarts)
{
	const struct incident *latest = restarts->latest;
	struct finding *restarted = restarts->ended ? report_restarts(checkup, restarts) : NULL;

	restarts->is_off = is_lasting(latest) && latest->is_whole && latest->node->lost;
	if (!restarts->is_off) {
		restarts->may_be_starting = falls_is_starting(checkup, latest->node);
		restarts->finding = restarted;
		return;
	}
	restarts->may_be_starting =
		checkup->history.until_us - latest->start_us < LONGEST_RESTART_US;
	if (is_switch(latest->node))
		restarts->finding = report_lost_switch(checkup, latest);
	else if (!latest->has_one_cable || has_silent_link(latest->node))
		restarts->finding = report_host_off(checkup, latest);
}

static bool
comes_with_starting(const struct finding *finding)
{
	switch (finding->kind) {
	case FINDING_MUTE_NODE:
	case FINDING_HOST_INACTIVE:
	case FINDING_LINK_INACTIVE:
	case FINDING_NO_LID:
		return true;
	default:
		return false;
	}
}

static bool
explains(const struct restarts *restarts, const struct finding *finding)
{
	if (!restarts || !restarts->finding)
		return false;
	if (comes_with_starting(finding))
		return restarts->may_be_starting;
	return restarts->is_off && finding->kind == FINDING_LINK_DOWN && !finding->cause &&
	       finding->severity >= restarts->finding->severity;
}

static const struct restarts *
cause_at(const struct outages *outages, const struct finding *finding, const struct node *node)
{
	const struct restarts *restarts = map_get(&outages->by_device, machine_key(node));

	return explains(restarts, finding) ? restarts : NULL;
}

static const struct restarts *
cause_of(const struct outages *outages, const struct finding *finding)
{
	const struct restarts *cause = NULL;

	vec_each (end, &finding->ends) {
		const struct port *silent =
			end->port && end->port->gap ? end->port->last_peer : NULL;
		const struct restarts *own = cause_at(outages, finding, end->node);

		if (!own && silent)
			own = cause_at(outages, finding, silent->node);
		/* A finding that sums up many places is excused only if each of them is. */
		if (!own && finding->lists_ends)
			return NULL;
		if (!cause)
			cause = own;
	}
	return cause;
}

/* The port of the SM that our own port obeys, even if its node is lost; or NULL. */
static const struct port *
last_master(const struct fabric *fabric)
{
	int64_t lid = fabric->local ? port_sm_lid(fabric->local) : 0;

	vec_each (node, &fabric->nodes)
		for (unsigned number = 0; lid > 0 && number <= (*node)->port_count; number++)
			if (port_lid(&(*node)->ports[number]) == lid)
				return &(*node)->ports[number];
	return NULL;
}

static bool
has_restarting_end(const struct checkup *checkup, const struct port *port)
{
	const struct port *far = port_far_end(port);

	return falls_may_soon_return(checkup, port) ||
	       falls_may_be_restarting(checkup, port->node) ||
	       (far && falls_may_be_restarting(checkup, far->node));
}

/* The SM goes out of sight with its host, its switch or ours, and is given as long to return. */
static void
excuse_missing_master(struct checkup *checkup)
{
	struct finding *no_master = checkup->no_master;
	const struct port *master = no_master ? last_master(checkup->fabric) : NULL;

	if (!master || (!has_restarting_end(checkup, master) &&
			!has_restarting_end(checkup, checkup->fabric->local)))
		return;
	finding_explain(&checkup->findings, no_master,
			"The master was on %s, and it or a switch on the way may be restarting.",
			master->node->brief_name);
	vec_each (each, &checkup->findings.list)
		if (*each == no_master || (*each)->cause == no_master)
			(*each)->severity = MAX((*each)->severity, SEVERITY_WARNING);
}

static void
conclude(struct checkup *checkup)
{
	struct outages *outages = checkup->state;

	count_outages(checkup, outages);
	vec_each (restarts, &outages->list)
		report(checkup, *restarts);
	excuse_missing_master(checkup);
	vec_each (each, &checkup->findings.list) {
		struct finding *finding = *each;
		const struct restarts *cause = cause_of(outages, finding);

		if (!cause || (checkup->no_master && finding->cause == checkup->no_master))
			continue;
		finding->cause = cause->finding;
		if (comes_with_starting(finding))
			finding->severity = MAX(finding->severity, is_switch(cause->latest->node)
									   ? SEVERITY_WARNING
									   : SEVERITY_NOTE);
	}
}

static void
release(void *state)
{
	struct outages *outages = state;

	map_free(&outages->by_device);
	vec_free(&outages->list);
}

const struct check outage_check = { sizeof(struct outages), .conclude = conclude,
				    .release = release };
