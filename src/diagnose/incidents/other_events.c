#include "diagnose/incidents/other_events.h"

#include <string.h>

#include "base/parse.h"
#include "fabric/names.h"
#include "fabric/port.h"

#define REPEATS_WITHIN_US (3600 * SECOND)
#define ONE_HANDOVER_US (120 * SECOND)
/* The changes that a recorder finds when it resumes are told at one go. */
#define ONE_RESUMPTION_US SECOND

enum rule_flags {
	FOLLOWS_FALL = 1 << 0, /* a fall or a restart at its place would cause it */
	AT_ANY_END = 1 << 1,   /* so would that of any link of its switch */
	FABRIC_WIDE = 1 << 2,  /* many at one time have one cause, wherever they are */
	BEGINS = 1 << 3,       /* it lasts until an event that ends it */
	ENDS = 1 << 4,
};

/* Events of one topic and place make one incident. A kind that is not here is its own topic. */
static const struct rule {
	const char *kind, *topic;
	enum rule_flags flags;
} rules[] = {
	{ "node-mute", "mute", FOLLOWS_FALL | BEGINS },
	{ "node-back", "mute", FOLLOWS_FALL | ENDS },
	{ "agent-silent", "agent", FOLLOWS_FALL | BEGINS },
	{ "agent-back", "agent", FOLLOWS_FALL | ENDS },
	{ "adapter-lost", "adapter", BEGINS },
	{ "adapter-back", "adapter", ENDS },
	{ "errors-rising", "errors", FOLLOWS_FALL },
	{ "link-changed", "rate", FOLLOWS_FALL },
	{ "link-inactive", "inactive", FOLLOWS_FALL | FABRIC_WIDE },
	{ "link-trap", "trap", FOLLOWS_FALL | AT_ANY_END },
	{ "counters-cleared", "cleared", FOLLOWS_FALL | FABRIC_WIDE },
	{ "lid-changed", "lid", FOLLOWS_FALL | FABRIC_WIDE },
	{ "node-renamed", "renamed", FOLLOWS_FALL | FABRIC_WIDE },
};

struct topics {
	struct grouping *grouping;
	struct map latest;   /* by topic and place */
	struct incident *sm; /* the latest of these two */
	struct incident *resumption;
	struct jump mute_sm; /* which makes the SM's incident last; or nowhere */
};

static struct rule
rule_of(const struct event *event)
{
	for (const struct rule *rule = rules; rule < rules + COUNT(rules); rule++)
		if (!strcmp(rule->kind, event->kind))
			return *rule;
	return (struct rule){ event->kind, event->kind, 0 };
}

/* What a device does just before it is missed, and while it starts, is part of its outage. */
static bool
is_around(const struct grouping *grouping, int64_t end_us, int64_t at_us, int64_t settling_us)
{
	return at_us - end_us <= MAX(settling_us, grouping->lateness_us);
}

static struct incident *
cause_at_device(const struct grouping *grouping, const struct node *node, int64_t at_us)
{
	struct incident *outage =
		grouping_outage_before(grouping, node, at_us + grouping->lateness_us);

	if (!outage || outage->kind == INCIDENT_LINKS ||
	    !is_around(grouping, grouping_outage_end(outage), at_us, SETTLING_US))
		return NULL;
	return outage;
}

static struct incident *
cause_among(const struct grouping *grouping, const fall_list *falls, int64_t at_us)
{
	const struct link_fall *fall = grouping_fall_before(falls, at_us + grouping->lateness_us);

	return fall && is_around(grouping, fall->up_us, at_us, 0) ? fall->incident : NULL;
}

static struct incident *
cause_of(struct grouping *grouping, const struct event *event, enum rule_flags flags)
{
	struct node *node;
	struct port *port;

	if (!(flags & FOLLOWS_FALL) || !fabric_locate(grouping->fabric, event->place, &node, &port))
		return NULL;

	const struct device *device = grouping_device_of(grouping, node);
	struct incident *cause = cause_at_device(grouping, node, event->at_us);

	if (!port && !is_switch(node))
		port = node_main_port(node);
	if (!cause && port && port_far_end(port))
		cause = cause_at_device(grouping, port_far_end(port)->node, event->at_us);
	if (!cause && port)
		cause = cause_among(grouping, grouping_falls_at(grouping, port), event->at_us);
	if (!cause && device && flags & AT_ANY_END)
		cause = cause_among(grouping, &device->falls, event->at_us);
	return cause;
}

static struct incident *
extend_or_begin(struct grouping *grouping, struct incident *latest, enum incident_kind kind,
		int64_t at_us, int64_t within_us)
{
	if (!latest || at_us - latest->end_us > within_us)
		return grouping_new_incident(grouping, kind, at_us);
	latest->end_us = MAX(latest->end_us, at_us);
	return latest;
}

static bool
is_same_place(struct jump a, struct jump b)
{
	return a.kind && b.kind && a.id == b.id;
}

static void
extend_to_logged_end(const struct grouping *grouping, struct incident *incident,
		     const struct logged_event *logged)
{
	if (logged->until_us > grouping->now_us)
		incident->end_us = STILL_LASTS;
	else
		incident->end_us = MAX(incident->end_us, logged->until_us);
}

static struct incident *
add_sm_event(struct topics *topics, const struct past_event *past)
{
	const struct event *event = &past->event;
	bool ends_silence =
		is_same_place(event->place, topics->mute_sm) || !strcmp(event->kind, "sm-changed");

	if (topics->mute_sm.kind && ends_silence) {
		topics->mute_sm = (struct jump){ 0 };
		topics->sm->end_us = MAX(event->at_us, topics->sm->start_us);
	}
	topics->sm = extend_or_begin(topics->grouping, topics->sm, INCIDENT_SM, event->at_us,
				     ONE_HANDOVER_US + topics->grouping->lateness_us);
	if (!strcmp(event->kind, "sm-mute") && event->place.kind) {
		topics->mute_sm = event->place;
		topics->sm->end_us = STILL_LASTS;
	}
	if (past->logged)
		extend_to_logged_end(topics->grouping, topics->sm, past->logged);
	return topics->sm;
}

static uint64_t
key_of(const struct event *event, struct rule rule)
{
	uint64_t place[] = { event->place.id, event->place.port };

	if (rule.flags & FABRIC_WIDE)
		return hash_string(rule.topic);
	return hash_bytes(hash_string(rule.topic), place, sizeof place);
}

/* Nothing will tell of the end of a silence behind a port, or of one whose node has gone since. */
static bool
is_over_by_now(struct fabric *fabric, const struct event *event)
{
	struct node *node;
	struct port *port;

	if (strcmp(event->kind, "node-mute") || event->at_us > fabric_now(fabric) ||
	    !fabric_locate(fabric, event->place, &node, &port))
		return false;
	return port ? port->gap != GAP_MUTE : !node->mute;
}

static struct incident *
add_event(struct topics *topics, const struct event *event)
{
	struct grouping *grouping = topics->grouping;
	struct rule rule = rule_of(event);
	uint64_t key = key_of(event, rule);
	struct incident *incident = map_get(&topics->latest, key);

	if (rule.flags & ENDS && incident) {
		incident->end_us = MAX(event->at_us, incident->start_us);
		return incident;
	}

	struct incident *cause = cause_of(grouping, event, rule.flags);
	int64_t within_us = rule.flags & FABRIC_WIDE ? grouping->lateness_us : REPEATS_WITHIN_US;

	if (cause)
		return cause;
	if (!event->place.kind || rule.flags & BEGINS)
		within_us = 0;
	incident = extend_or_begin(grouping, incident, INCIDENT_OTHER, event->at_us, within_us);
	if (rule.flags & BEGINS && !is_over_by_now(grouping->fabric, event))
		incident->end_us = STILL_LASTS;
	map_put(&topics->latest, key, incident);
	return incident;
}

/* The reader of the log has found the causes that the log shows, and how long each thing lasted. */
static struct incident *
add_logged_event(struct topics *topics, const struct past_event *past)
{
	const struct event *event = &past->event;
	struct rule rule = rule_of(event);
	uint64_t key = key_of(event, rule);
	struct incident *incident = NULL;

	if (past->logged->is_echo && recording_of(topics->grouping->fabric))
		incident = cause_of(topics->grouping, event, rule.flags);
	if (incident)
		return incident;
	incident = past->logged->is_echo ? map_get(&topics->latest, key) : NULL;
	incident = extend_or_begin(topics->grouping, incident, INCIDENT_OTHER, event->at_us,
				   REPEATS_WITHIN_US);
	extend_to_logged_end(topics->grouping, incident, past->logged);
	if (past->logged->is_echo)
		map_put(&topics->latest, key, incident);
	return incident;
}

void
other_events_group(struct grouping *grouping, struct incidents *found)
{
	struct topics topics = { .grouping = grouping };

	for (size_t i = 0; i < found->event_count; i++) {
		const struct event *event = &found->events[i].event;

		if (found->of_event[i] || has_logged_cause(&found->events[i]))
			continue;
		if (!strcmp(event->kind, "recorder-resumed"))
			topics.resumption =
				grouping_new_incident(grouping, INCIDENT_OTHER, event->at_us);
		if (topics.resumption && !found->events[i].logged &&
		    llabs(event->at_us - topics.resumption->start_us) <= ONE_RESUMPTION_US &&
		    strcmp(event->kind, "recorder-stopped"))
			found->of_event[i] = topics.resumption;
		else if (starts_with(event->kind, "sm-"))
			found->of_event[i] = add_sm_event(&topics, &found->events[i]);
		else if (found->events[i].logged)
			found->of_event[i] = add_logged_event(&topics, &found->events[i]);
		else
			found->of_event[i] = add_event(&topics, event);
	}
	map_free(&topics.latest);
}
