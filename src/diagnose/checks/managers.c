/* There should be one master SM, every SM should answer, and its log should end well. */
#include "diagnose/managers.h"
#include "base/units.h"
#include "diagnose/checks/checks.h"
#include "diagnose/checks/falls.h"
#include "diagnose/finding_spots.h"
#include "diagnose/incidents/incident_words.h"
#include "fabric/port.h"

#define CHECK "subnet managers"

static void
report_several(struct findings *findings, const port_list *masters)
{
	struct finding *finding = finding_add(findings, FINDING_SEVERAL_MASTERS, SEVERITY_ERROR,
					      "each has a subnet manager that claims to be master");

	finding_at_ports(finding, masters);
}

static bool
is_cut_off(const struct fabric *fabric)
{
	const struct port *local = fabric->local;

	return local && local->number && port_state_name(local) && !port_is_up(local);
}

/* The SM that the ports obey may lie behind a node that does not answer. */
static bool
may_be_out_of_sight(struct fabric *fabric)
{
	if (!fabric->local || port_sm_lid(fabric->local) <= 0 || master_sm_port(fabric))
		return false;
	each_node (node, fabric)
		each_port (port, node)
			if (port->gap != GAP_NONE)
				return true;
	return false;
}

static void
report_none(struct checkup *checkup, const port_list *managers)
{
	struct findings *findings = &checkup->findings;
	struct finding *finding = finding_add(findings, FINDING_NO_MASTER, SEVERITY_ERROR,
					      managers->count ? "no master subnet manager answers"
							      : "no subnet manager is running");

	finding->place = "the fabric";
	vec_each (port, managers) {
		const char *failure = manager_failure(*port);
		const char *state =
			name_of(sm_state_names, (uint64_t)manager_field(*port, SM_INFO_STATE));

		finding_add_end(finding, *port);
		if (failure)
			finding_explain(findings, finding,
					"%s claims to run one, but SMInfo %s: it may be hung.",
					(*port)->node->brief_name, failure);
		else
			finding_explain(findings, finding, "The one on %s is in the state %s.",
					(*port)->node->brief_name, state ? state : "?");
	}
	finding_explain(
		findings, finding,
		"Without a master, new links stay inactive and failed ones are not routed around.");
	checkup->no_master = finding;
}

static void
report_mute(struct findings *findings, const port_list *managers)
{
	vec_each (port, managers)
		if (manager_failure(*port))
			finding_at_node(finding_add(findings, FINDING_MUTE_MANAGER,
						    SEVERITY_WARNING,
						    "its subnet manager's SMInfo %s",
						    manager_failure(*port)),
					(*port)->node);
}

/* No reading of the fabric shows a fault in the SM's settings, nor what came after that reading. */
static bool
is_only_in_log(const struct checkup *checkup, const struct incident *incident)
{
	const struct past_event *first = incident->events[0];

	if (!first->logged || incident->end_us != STILL_LASTS)
		return false;
	return first->logged->is_of_settings || (incident->start_us > fabric_now(checkup->fabric) &&
						 incident_tone(incident) >= TONE_WARNING);
}

/* Of a flapping cable between switches, upstream's log has only a trap for each change. */
static void
report_traps(struct checkup *checkup, struct incident *incident)
{
	enum { CHANGES_OF_TWO_FALLS = 4 };
	struct findings *findings = &checkup->findings;
	const struct event *latest = NULL;
	unsigned changes = 0;

	for (size_t i = 0; incident->kind == INCIDENT_OTHER && i < incident->event_count; i++) {
		const struct logged_event *logged = incident->events[i]->logged;

		if (logged && logged->is_link_trap && !logged->cause &&
		    falls_remember(checkup, logged->event.at_us)) {
			latest = &logged->event;
			changes++;
		}
	}
	if (changes < CHANGES_OF_TWO_FALLS)
		return;

	struct finding *finding = finding_add(findings, FINDING_SM_LOG, SEVERITY_WARNING,
					      "a cable may be flapping: %s", latest->message);

	finding->place = "OpenSM's log";
	finding->key = hash_number(finding_key(finding->kind, latest->kind), latest->place.id);
	finding->weight = changes;
	finding_explain(findings, finding, "It did so in %u sweeps, last at %s.", changes,
			event_date(checkup->fabric->events.logged.guessed, latest->at_us).text);
}

static void
report_logged(struct checkup *checkup)
{
	struct guessed_years guessed = checkup->fabric->events.logged.guessed;
	struct findings *findings = &checkup->findings;

	for (size_t i = 0; i < checkup->incidents.count; i++) {
		struct incident *incident = checkup->incidents.list[i];

		report_traps(checkup, incident);
		if (!is_only_in_log(checkup, incident))
			continue;

		struct finding *finding =
			finding_add(findings, FINDING_SM_LOG, SEVERITY_WARNING, "%s",
				    incident_message(incident, &checkup->scratch));

		finding->place = "OpenSM's log";
		finding->key = finding_key(finding->kind, finding->what);
		finding_explain(findings, finding, "It began at %s.",
				event_date(guessed, incident->start_us).text);
		if (event_year_is_guessed(guessed, incident->start_us))
			finding_explain(findings, finding,
					"Nothing tells the log's year, so that may be long past.");
	}
}

static void
conclude(struct checkup *checkup)
{
	struct findings *findings = &checkup->findings;
	port_list managers = { 0 }, masters = { 0 };
	bool known = managers_find(checkup->fabric, &managers);

	vec_each (port, &managers) {
		int64_t state = manager_field(*port, SM_INFO_STATE);

		known &= state >= 0 || manager_failure(*port);
		if (state == SM_MASTER)
			vec_push(&masters, *port);
	}
	if (masters.count > 1)
		report_several(findings, &masters);
	if (masters.count)
		report_mute(findings, &managers);
	else if (!known)
		findings_skip(findings, CHECK, false,
			      fabric_can_ask(checkup->fabric) ? "They have not been asked yet."
							      : NOT_IN_FILE);
	else if (is_cut_off(checkup->fabric))
		findings_skip(findings, CHECK, true, "Our own port has no link.");
	else if (may_be_out_of_sight(checkup->fabric))
		findings_skip(findings, CHECK, true,
			      "The master may be behind a node that does not answer.");
	else
		report_none(checkup, &managers);
	report_logged(checkup);
	vec_free(&managers);
	vec_free(&masters);
}

const struct check manager_check = { .conclude = conclude };
