/* No switch should be gone. A port that has had a link to something else is worth a note. */
#include "diagnose/checks/checks.h"
#include "fabric/dark.h"
#include "fabric/names.h"

static const char *
place_of(struct checkup *checkup, const struct absent_switch *absence)
{
	struct text place = { 0 };
	const struct port *first = absence->ports.items[0];

	if (absence->names.count == absence->count) {
		vec_each (name, &absence->names) {
			text_separate(&place, name == vec_last(&absence->names) ? " and " : ", ");
			text_printf(&place, "%s%s", place.length ? "" : "probably ", *name);
		}
	} else {
		text_printf(
			&place, "behind %s",
			cable_end_phrase(shape_switch_of(checkup->shape, first->node), first).text);
		if (absence->ports.count > 1)
			text_printf(&place, " and %zu more", absence->ports.count - 1);
	}

	const char *kept = arena_string(&checkup->findings.arena, text_string(&place));

	text_free(&place);
	return kept;
}

static struct finding *
add_finding(struct findings *findings, const struct absent_switch *absence)
{
	const char *word = tier_word(absence->tier, absence->count);
	enum severity severity = SEVERITY_WARNING;
	const char *verb = absence->count == 1 ? "is" : "are";

	if (absence->tier == NO_TIER)
		return finding_add(findings, FINDING_MISSING_SWITCH, severity,
				   "a switch is missing, or cables between switches are");
	if (absence->proof == PROOF_SPARE_GAP) {
		severity = SEVERITY_NOTE;
		verb = "may be";
	}
	if (absence->count == 1)
		return finding_add(findings, FINDING_MISSING_SWITCH, severity, "a %s %s missing",
				   word, verb);
	return finding_add(findings, FINDING_MISSING_SWITCH, severity, "%u %s %s missing",
			   absence->count, word, verb);
}

static const char *const proof_words[] = {
	[PROOF_COUNTERS] = "These ports have carried traffic, and have no link now.",
	[PROOF_GAP] = "The switches' names skip a number where these ports have no link.",
	[PROOF_SPARE_GAP] =
		"The switches' names skip a number where these ports have no link. They "
		"have carried nothing since their counters were cleared.",
};

static void
report_absence(struct checkup *checkup, const struct absent_switch *absence)
{
	struct findings *findings = &checkup->findings;
	struct finding *finding = add_finding(findings, absence);
	struct map ports = { 0 };

	finding_explain(findings, finding, "%s", proof_words[absence->proof]);
	finding_at_ports(finding, &absence->ports);
	finding->key = 0; /* so that another switch has another ID */
	finding->place = place_of(checkup, absence);
	finding->names_absent_device = absence->names.count == absence->count;
	finding->weight = absence->count;
	vec_each (port, &absence->ports)
		map_put(&ports, (uintptr_t)*port, *port);
	/* It is the cause of missing uplinks only where it explains all that a switch lacks. */
	vec_each (other, &findings->list) {
		bool explains = (*other)->kind == FINDING_FEWER_UPLINKS && (*other)->vacant.count &&
				(double)(*other)->vacant.count >= (*other)->weight;

		vec_each (port, &(*other)->vacant)
			explains &= map_get(&ports, (uintptr_t)*port) != NULL;
		if (explains)
			(*other)->cause = finding;
	}
	map_free(&ports);
}

/* A link that we saw go down, and an adapter that its host lacks, have findings of their own. */
static void
note_vacated_ports(struct checkup *checkup)
{
	struct map told = { 0 };
	port_list ports = { 0 };

	vec_each (finding, &checkup->findings.list)
		vec_each (end, &(*finding)->expected)
			map_put(&told, (uintptr_t)end->port, *finding);
	vec_each (port, &checkup->shape->vacated_ports)
		if (!(*port)->last_peer && !map_get(&told, (uintptr_t)*port))
			vec_push(&ports, *port);
	findings_fold(&checkup->findings, FINDING_HOST_OFF, &ports,
		      "down after carrying traffic, so a host is off or its cable was moved");
	vec_free(&ports);
	map_free(&told);
}

static bool
has_unread_dark_port(const struct checkup *checkup)
{
	vec_each (at, &checkup->shape->switches) {
		if (!scope_has_node(checkup->findings.scope, (*at)->node))
			continue;
		each_port (port, (*at)->node)
			if (dark_history(port) == HISTORY_UNKNOWN)
				return true;
	}
	return false;
}

/* With no upper switch in sight, a silent neighbour may hide that a dark port was an uplink. */
static bool
may_be_cut_off(const struct checkup *checkup)
{
	if (checkup->shape->tier_count > TIER_LEAF)
		return false;
	vec_each (vacated, &checkup->shape->vacated_ports)
		each_port (port, (*vacated)->node)
			if (port->gap == GAP_MUTE)
				return true;
	return false;
}

static void
conclude(struct checkup *checkup)
{
	vec_each (absence, &checkup->shape->absences)
		if (!(*absence)->was_seen)
			report_absence(checkup, *absence);
	note_vacated_ports(checkup);
	if (may_be_cut_off(checkup))
		findings_skip(&checkup->findings, "missing switches", true,
			      "No upper switch is in sight, and a neighbour does not answer.");
	if (checkup->shape->tier_count <= TIER_LEAF || !has_unread_dark_port(checkup))
		return;
	if (!fabric_can_ask(checkup->fabric))
		findings_skip(&checkup->findings, "ports that lost their link", false, NOT_IN_FILE);
	else if (checkup->watching)
		findings_skip(&checkup->findings, "ports that lost their link", false,
			      "Not all of their counters have been read yet.");
}

const struct check absence_check = { .conclude = conclude };
