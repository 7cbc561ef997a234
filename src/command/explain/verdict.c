#include "command/explain/verdict.h"

#include "base/units.h"
#include "command/explain/blind_spots.h"
#include "command/explain/parties.h"
#include "diagnose/incidents/incident_words.h"
#include "diagnose/incidents/link_falls.h"
#include "fabric/names.h"

/* What a piece of evidence amounts to. The weightiest gives the verdict. */
enum weight { HARMLESS, SUSPECT, CAUSE, PEER_WENT_DOWN };

struct hearing {
	struct inquiry *inquiry;
	const struct evidence *evidence;
	const struct scene *scene;
	struct period period; /* in which the cause of this error must lie */
	enum weight weight;
	struct text words; /* of the weightiest evidence, without a full stop */
};

/* True if it is the weightiest so far. The caller then words it. */
static bool
outweighs(struct hearing *hearing, enum weight weight)
{
	if (weight <= hearing->weight)
		return false;
	hearing->weight = weight;
	text_clear(&hearing->words);
	return true;
}

static bool
may_have_passed(const struct inquiry *inquiry, enum nearness nearness)
{
	return nearness >= ON_PATH || (nearness == BETWEEN && !inquiry->path_is_known);
}

/* A stamp drops the fraction of its second. */
static bool
is_after_error(const struct hearing *hearing, int64_t time_us)
{
	return time_us >= hearing->period.until_us + SECOND;
}

/* What was noticed after the error may have happened before it, by up to a round. */
static bool
may_be_in_period(const struct hearing *hearing, int64_t noticed_us)
{
	return noticed_us >= hearing->period.from_us &&
	       !is_after_error(hearing, noticed_us - hearing->scene->session->fabric->round_us);
}

/* The log gives a peer that the fabric cannot place, so it may be any host. */
static bool
may_have_cut_off_unknown_peer(const struct hearing *hearing, const struct incident *incident,
			      const struct link_fall *fall)
{
	const struct inquiry *inquiry = hearing->inquiry;
	const struct job_error *error = inquiry->error;

	if (inquiry->peer.name || (!error->peer_address[0] && !error->peer_lid) ||
	    !hearing->scene->error_us)
		return false;
	return incident->kind == INCIDENT_SWITCH_OUTAGE || !is_switch(fall->port->node) ||
	       (fall->far && !is_switch(fall->far->node));
}

/* Until it has lasted a while, the fall of a host's only cable looks the same as its crash. */
static bool
may_be_crash_of_peer(const struct inquiry *inquiry, const struct incident *incident,
		     const struct link_fall *fall)
{
	const struct party *peer = &inquiry->peer;

	return incident->kind == INCIDENT_CABLE && incident->fall_count == 1 &&
	       fall->up_us == STILL_LASTS && peer->adapters.count == 1 && peer->ports.count == 1 &&
	       link_fall_is_at(fall, peer->ports.items[0]);
}

static enum weight
weight_of_fall(const struct hearing *hearing, const struct incident *incident,
	       const struct link_fall *fall)
{
	const struct inquiry *inquiry = hearing->inquiry;
	enum nearness nearness = nearness_of_port(inquiry, fall->port);
	bool is_peer_off = incident->kind == INCIDENT_HOST_RESTART &&
			   party_has_node(&inquiry->peer, incident->node);

	if (fall->far)
		nearness = MAX(nearness, nearness_of_port(inquiry, fall->far));
	/* No event tells of the cables behind a switch that was lost. */
	vec_each (port, &inquiry->host.ports)
		if (incident->kind == INCIDENT_SWITCH_OUTAGE &&
		    incident_touches_port(incident, *port))
			nearness = MAX(nearness, nearness_of_port(inquiry, *port));
	vec_each (port, &inquiry->peer.ports)
		if (incident->kind == INCIDENT_SWITCH_OUTAGE &&
		    incident_touches_port(incident, *port))
			nearness = MAX(nearness, nearness_of_port(inquiry, *port));

	/* The SM routes around an older fall, unless it is at an end. */
	bool was_still_down = (nearness == AT_AN_END || is_peer_off) &&
			      fall->down_us < hearing->period.from_us &&
			      fall->up_us >= hearing->period.from_us;

	if (!was_still_down && !may_be_in_period(hearing, fall->down_us))
		return HARMLESS;
	if (nearness < ON_PATH && may_have_cut_off_unknown_peer(hearing, incident, fall))
		return SUSPECT;
	/* A link that fell is in no table any more, and only a recording has the tables of before.
	 */
	if (nearness == ELSEWHERE ||
	    (hearing->scene->timing == TIMING_RECORDED && !may_have_passed(inquiry, nearness)))
		return HARMLESS;
	if (!hearing->scene->error_us || is_after_error(hearing, fall->down_us))
		return SUSPECT;
	if (is_peer_off)
		return PEER_WENT_DOWN;
	if (may_be_crash_of_peer(inquiry, incident, fall))
		return SUSPECT;
	return nearness >= ON_PATH ? CAUSE : SUSPECT;
}

static void
word_incident(struct hearing *hearing, struct incident *incident, int64_t noticed_us)
{
	int64_t before_us = hearing->period.until_us - noticed_us;
	const char *message = incident_message(incident, hearing->evidence->arena);

	if (!hearing->scene->error_us)
		text_printf(&hearing->words, "%s (noticed at %s)", message,
			    format_date(noticed_us).text);
	else
		text_printf(&hearing->words, "%s (noticed %s %s the error)", message,
			    format_age(llabs(before_us)).text,
			    is_after_error(hearing, noticed_us) ? "after" : "before");
}

static bool
hear_falls(struct hearing *hearing, struct incident *incident)
{
	bool bears = false;

	for (size_t i = incident->fall_count; i-- > 0;) {
		enum weight weight = weight_of_fall(hearing, incident, incident->falls[i]);

		bears |= weight != HARMLESS;
		if (!outweighs(hearing, weight))
			continue;
		word_incident(hearing, incident, incident->falls[i]->down_us);
		if (may_be_crash_of_peer(hearing->inquiry, incident, incident->falls[i]))
			text_add(&hearing->words, ". It is too soon to tell that cable's fault "
						  "from a crash of the peer");
		hearing->inquiry->peer_down_is_guessed =
			weight == PEER_WENT_DOWN && incident->has_one_cable;
	}
	return bears;
}

static bool
is_near(const struct hearing *hearing, struct jump place)
{
	const struct inquiry *inquiry = hearing->inquiry;
	struct node *node;
	struct port *port;

	if (!inquiry->between ||
	    !fabric_locate(hearing->scene->session->fabric, place, &node, &port))
		return false;
	if (port)
		return may_have_passed(inquiry, nearness_of_port(inquiry, port));
	return scope_has_node(inquiry->between, node);
}

/* A new SM may route anew, and a silent node or rising errors may lose packets. */
static bool
hear_events(struct hearing *hearing, struct incident *incident)
{
	bool bears = false;

	for (size_t i = incident->event_count; i-- > 0;) {
		const struct event *event = &incident->events[i]->event;

		if (!may_be_in_period(hearing, event->at_us) ||
		    (incident->kind != INCIDENT_SM && !is_near(hearing, event->place)))
			continue;
		bears = true;
		if (event->tone >= TONE_WARNING && outweighs(hearing, SUSPECT))
			word_incident(hearing, incident, event->at_us);
	}
	return bears;
}

static void
hear_incidents(struct hearing *hearing)
{
	const struct incidents *incidents = &hearing->evidence->incidents;

	for (size_t i = 0; i < incidents->count && hearing->period.until_us; i++) {
		struct incident *incident = incidents->list[i];

		if (incident->end_us < hearing->period.from_us && incident->fall_count)
			continue;
		if (incident->fall_count ? hear_falls(hearing, incident)
					 : hear_events(hearing, incident))
			vec_push(&hearing->inquiry->incidents, incident);
	}
}

/* What each kind of finding does to packets. One that is not listed only slows them, if that. */
enum harm {
	NO_LOSS,
	PAST_LOSS, /* it lost some when it came about, or at some time that is not known */
	MAY_LOSE,
	LOSES,
};

static const enum harm harms[FINDING_KIND_COUNT] = {
	[FINDING_NO_MASTER] = MAY_LOSE,		 [FINDING_SEVERAL_MASTERS] = MAY_LOSE,
	[FINDING_DUPLICATE_GUID] = MAY_LOSE,	 [FINDING_DUPLICATE_LID] = MAY_LOSE,
	[FINDING_MUTE_NODE] = MAY_LOSE,		 [FINDING_FLAPPING] = PAST_LOSS,
	[FINDING_LINK_DOWN] = PAST_LOSS,	 [FINDING_HOST_INACTIVE] = MAY_LOSE,
	[FINDING_LINK_INACTIVE] = MAY_LOSE,	 [FINDING_NO_LID] = MAY_LOSE,
	[FINDING_ERRORS_RISING] = LOSES,	 [FINDING_SYMBOL_BER] = MAY_LOSE,
	[FINDING_SYMBOL_ERRORS] = MAY_LOSE,	 [FINDING_MISSING_PLANE] = PAST_LOSS,
	[FINDING_LINK_MISMATCH] = MAY_LOSE,	 [FINDING_ERRORS_SATURATED] = MAY_LOSE,
	[FINDING_ERRORS_HIGH] = PAST_LOSS,	 [FINDING_LINK_DOWNS_HIGH] = PAST_LOSS,
	[FINDING_OVER_THRESHOLD] = PAST_LOSS,	 [FINDING_DISCARDS] = MAY_LOSE,
	[FINDING_DISCARDS_HIGH] = PAST_LOSS,	 [FINDING_MISSING_SWITCH] = PAST_LOSS,
	[FINDING_MISSING_DOWNLINKS] = PAST_LOSS, [FINDING_FEWER_UPLINKS] = PAST_LOSS,
	[FINDING_MISSING_ADAPTER] = PAST_LOSS,	 [FINDING_INTERNAL_LINK] = PAST_LOSS,
	[FINDING_RESTARTED] = PAST_LOSS,	 [FINDING_HOST_OFF] = PAST_LOSS,
};

static enum harm
harm_of(const struct finding *finding)
{
	enum harm harm = NO_LOSS;

	for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
		if (finding->kinds[kind])
			harm = MAX(harm, harms[kind]);
	return harm;
}

static bool
lacks_its_adapter(const struct party *party, const struct finding *finding)
{
	vec_each (end, &finding->ends)
		if (party->lacks_adapter && party_has_node(party, end->node))
			return finding->kinds[FINDING_MISSING_ADAPTER];
	return false;
}

static enum nearness
nearness_of_finding(const struct inquiry *inquiry, const struct finding *finding)
{
	enum nearness nearness = ELSEWHERE;

	if (lacks_its_adapter(&inquiry->host, finding) ||
	    lacks_its_adapter(&inquiry->peer, finding))
		return AT_AN_END;
	if (!finding->ends.count || finding->kinds[FINDING_NO_MASTER] ||
	    finding->kinds[FINDING_SEVERAL_MASTERS])
		return BETWEEN;
	vec_each (end, &finding->ends) {
		if (end->port)
			nearness = MAX(nearness, nearness_of_port(inquiry, end->port));
		else if (scope_has_node(inquiry->between, end->node))
			nearness = MAX(nearness, BETWEEN);
	}
	vec_each (port, &finding->vacant)
		nearness = MAX(nearness, nearness_of_port(inquiry, *port));
	return nearness;
}

static bool
is_of_ports_alone(const struct finding *finding)
{
	vec_each (end, &finding->ends)
		if (!end->port)
			return false;
	return finding->ends.count && !finding->kinds[FINDING_NO_MASTER] &&
	       !finding->kinds[FINDING_SEVERAL_MASTERS];
}

static enum weight
weight_of_finding(const struct hearing *hearing, const struct finding *finding,
		  enum nearness nearness)
{
	enum timing timing = hearing->scene->timing;
	bool is_of_its_time = timing == TIMING_RECORDED || timing == TIMING_PRESENT;
	bool is_own = lacks_its_adapter(&hearing->inquiry->host, finding);
	enum harm harm = harm_of(finding);

	if (harm == NO_LOSS || finding->severity == SEVERITY_NOTE)
		return HARMLESS;
	/* Only the host's own adapter is named. The peer may never have used the one that it lacks.
	 */
	if (nearness == AT_AN_END && finding->kinds[FINDING_MISSING_ADAPTER])
		return timing == TIMING_PRESENT && is_own ? CAUSE : SUSPECT;
	/* A recording tells when that was, as an incident. */
	if (harm == PAST_LOSS)
		return timing == TIMING_RECORDED || timing == TIMING_SEARCHED ? HARMLESS : SUSPECT;
	if (is_of_ports_alone(finding) && !may_have_passed(hearing->inquiry, nearness))
		return HARMLESS;
	if (harm == LOSES && finding->severity == SEVERITY_ERROR && nearness >= ON_PATH &&
	    is_of_its_time)
		return CAUSE;
	return SUSPECT;
}

static void
hear_findings(struct hearing *hearing)
{
	struct inquiry *inquiry = hearing->inquiry;

	if (!inquiry->between || !hearing->evidence->findings)
		return;
	vec_each (each, &hearing->evidence->findings->list) {
		const struct finding *finding = *each;
		enum nearness nearness = nearness_of_finding(inquiry, finding);

		if (nearness == ELSEWHERE || finding->severity == SEVERITY_NOTE)
			continue;
		/* It would only repeat, as a bare GUID, that an end has lost its link. */
		if (finding->kind == FINDING_MISSING_HOST)
			continue;
		vec_push(&inquiry->findings, (struct near_finding){ finding, nearness });
		if (outweighs(hearing, weight_of_finding(hearing, finding, nearness)))
			text_add(&hearing->words, finding->message);
	}
}

static bool
is_reachable(const struct path *path)
{
	return !path->from->node->lost && !path->to->node->lost;
}

/* A recording's round comes a little after the error, and a host that is gone may be off. */
static void
hear_paths(struct hearing *hearing)
{
	const struct inquiry *inquiry = hearing->inquiry;
	bool is_sure = hearing->scene->timing == TIMING_PRESENT && inquiry->trips.count == 1;

	vec_each (trip, &inquiry->trips) {
		for (const struct path *path = trip->ways; path < trip->ways + WAY_COUNT; path++) {
			enum weight weight = is_sure && is_reachable(path) ? CAUSE : SUSPECT;

			if (!is_fault(path->fate) || !outweighs(hearing, weight))
				continue;
			text_printf(&hearing->words, "packets from %s to %s are lost, as ",
				    path->from->node->brief_name, path->to->node->brief_name);
			fate_describe(&hearing->words, path->fate, path->at, path->out);
		}
	}
}

/* An adapter's own word that its link fell needs no recording. */
static void
hear_port_errors(struct hearing *hearing)
{
	const struct inquiry *inquiry = hearing->inquiry;
	const struct job_error *error = inquiry->error;

	vec_each (event, &hearing->evidence->log->port_errors) {
		bool is_own = event->host[0] && !strcmp(event->host, error->host);
		bool is_peers = event->host[0] && !strcmp(event->host, error->peer_host);
		bool is_timed = event->time_us && error->time_us;
		bool is_on_rail = event->adapter[0] && !strcmp(event->adapter, error->adapter);
		const struct party *party = is_own ? &inquiry->host : &inquiry->peer;
		bool is_sure = is_on_rail && party->adapters.count &&
			       (is_timed || error->status == STATUS_PORT_ERROR);

		if (!is_own && !is_peers)
			continue;
		if (is_timed && (event->time_us < hearing->period.from_us ||
				 is_after_error(hearing, event->time_us)))
			continue;
		if (outweighs(hearing, is_sure ? CAUSE : SUSPECT))
			text_printf(&hearing->words, "the log says that the link of %s on %s fell",
				    event->adapter[0] ? event->adapter : "an adapter", event->host);
	}
}

static void
conclude(struct hearing *hearing)
{
	struct inquiry *inquiry = hearing->inquiry;
	struct text *reason = &inquiry->reason, blind = { 0 };

	if (hearing->weight >= CAUSE) {
		inquiry->verdict = hearing->weight == CAUSE ? VERDICT_FABRIC : VERDICT_PEER_DOWN;
		text_printf(reason, "%s.", hearing->words.data);
		return;
	}
	blind_spots_add(&blind, inquiry, hearing->evidence);
	inquiry->verdict = VERDICT_UNKNOWN;
	if (hearing->weight == SUSPECT) {
		text_printf(reason, "This may be the cause: %s.", hearing->words.data);
	} else if (!blind.length) {
		inquiry->verdict = VERDICT_NOTHING_FOUND;
		text_printf(reason,
			    "No link between them fell or had errors rising. A process that has "
			    "died is just as silent, so see what %s printed before.",
			    inquiry->peer.name ? inquiry->peer.name : "the peer");
	}
	if (blind.length) {
		text_separate(reason, " ");
		text_add(reason, blind.data);
	}
	text_free(&blind);
}

void
verdict_reach(struct inquiry *inquiry, const struct evidence *evidence)
{
	const struct scene *scene = evidence->scene;
	struct hearing hearing = { inquiry, evidence, scene, .period = scene->period };

	/* Each error has its own second, a little after that of the first. */
	if (scene->error_us && inquiry->error->time_us)
		hearing.period.until_us = inquiry->error->time_us;
	hear_incidents(&hearing);
	hear_paths(&hearing);
	hear_findings(&hearing);
	hear_port_errors(&hearing);
	conclude(&hearing);
	text_free(&hearing.words);
}
