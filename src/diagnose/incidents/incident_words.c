#include "diagnose/incidents/incident_words.h"

#include "base/units.h"
#include "diagnose/incidents/link_falls.h"
#include "fabric/names.h"

enum { MOST_SM_EVENTS_TOLD = 3 };

/* In OpenSM's log, traps come before what they tell of. */
static const struct past_event *
leading_past_event(const struct incident *incident)
{
	for (size_t i = 0; i < incident->event_count; i++)
		if (!has_logged_cause(incident->events[i]))
			return incident->events[i];
	return incident->events[0];
}

static const struct event *
leading_event(const struct incident *incident)
{
	return &leading_past_event(incident)->event;
}

const char *
incident_kind_name(const struct incident *incident)
{
	static const char *const names[] = {
		[INCIDENT_SWITCH_OUTAGE] = "switch-outage",
		[INCIDENT_HOST_RESTART] = "host-restart",
		[INCIDENT_LINKS] = "links",
		[INCIDENT_CABLE] = "cable",
		[INCIDENT_ARRIVAL] = "arrival",
		[INCIDENT_SM] = "sm",
	};

	if (incident->kind != INCIDENT_OTHER)
		return names[incident->kind];

	const struct past_event *leading = leading_past_event(incident);

	if (leading->logged && leading->logged->is_of_lost_switch)
		return names[INCIDENT_SWITCH_OUTAGE];
	return leading->event.kind;
}

static bool
lasts(const struct incident *incident)
{
	return incident->end_us == STILL_LASTS;
}

static const struct past_event *
latest_odd_return(const struct incident *incident)
{
	for (size_t i = incident->fall_count; i > 0; i--)
		if (incident->falls[i - 1]->odd_return)
			return incident->falls[i - 1]->odd_return;
	return NULL;
}

/* Each plane of a cable tells of the same fall, so those of the first are counted. */
static unsigned
times_fallen(const struct incident *incident)
{
	unsigned times = 0;

	for (size_t i = 0; i < incident->fall_count; i++)
		if (link_fall_is_at(incident->falls[i], incident->falls[0]->port))
			times += incident->falls[i]->times;
	return times;
}

static enum tone
worst_tone(const struct incident *incident)
{
	enum tone worst = TONE_PLAIN;

	for (size_t i = 0; i < incident->event_count; i++)
		if (incident->events[i]->event.tone >= TONE_WARNING)
			worst = MAX(worst, incident->events[i]->event.tone);
	return worst;
}

enum tone
incident_tone(const struct incident *incident)
{
	switch (incident->kind) {
	case INCIDENT_HOST_RESTART:
		return latest_odd_return(incident) ? TONE_WARNING : TONE_PLAIN;
	case INCIDENT_CABLE:
		return lasts(incident) || times_fallen(incident) > 1 ? TONE_ERROR : TONE_WARNING;
	case INCIDENT_SWITCH_OUTAGE:
	case INCIDENT_LINKS:
		return lasts(incident) ? TONE_ERROR : TONE_WARNING;
	case INCIDENT_ARRIVAL:
		return TONE_GOOD;
	default:
		return worst_tone(incident);
	}
}

const char *
incident_device_name(const struct incident *incident)
{
	const struct node *node = incident->node;

	if (!node->host || (is_switch(node) && incident->chips < 2))
		return node->brief_name;
	return node->host;
}

/* A link may have fallen again as its device started, which makes it no second link. */
static size_t
count_links(const struct incident *incident, bool only_down)
{
	struct map links = { 0 };

	for (size_t i = 0; i < incident->fall_count; i++) {
		struct link_fall *fall = incident->falls[i];

		if (fall->times && (!only_down || fall->up_us == STILL_LASTS))
			map_put(&links, (uintptr_t)fall->port + (uintptr_t)fall->far, fall);
	}

	size_t count = links.count;

	map_free(&links);
	return count;
}

static bool
is_coming_back(const struct incident *incident)
{
	for (size_t i = 0; lasts(incident) && i < incident->fall_count; i++)
		if (incident->falls[i]->evidence == FALL_SEEN &&
		    incident->falls[i]->up_us != STILL_LASTS)
			return true;
	return false;
}

static void
add_some_links(struct text *out, const struct incident *incident)
{
	size_t links = count_links(incident, false), down = count_links(incident, true);

	text_printf(out, "%zu links of %s fell together", links, incident_device_name(incident));
	if (down == links)
		text_add(out, ", and are down now");
	else if (down)
		text_printf(out, ", and %zu %s down now", down, down == 1 ? "is" : "are");
}

static void
add_switch(struct text *out, const struct incident *incident)
{
	const char *name = incident_device_name(incident), *verb = lasts(incident) ? "is" : "was";

	if (incident->has_one_cable)
		text_printf(out, "%s %s down or cut off: the only link to it fell", name, verb);
	else if (incident->chips > 1)
		text_printf(out, "%u chips of %s %s down", incident->chips, name,
			    lasts(incident) ? "are" : "were");
	else if (incident->links)
		text_printf(out, "%s %s down, and with it %u link%s", name, verb, incident->links,
			    plural(incident->links));
	else
		text_printf(out, "%s %s down", name, verb);
}

static void
add_host(struct text *out, const struct incident *incident)
{
	const char *name = incident_device_name(incident);

	if (incident->has_one_cable && lasts(incident))
		text_printf(out, "%s is probably off: its only link is down", name);
	else if (incident->has_one_cable)
		text_printf(out, "%s probably restarted: its only link fell and came back", name);
	else if (lasts(incident))
		text_printf(out, "%s is off: its %u links fell together", name, incident->links);
	else
		text_printf(out, "%s restarted: its %u links fell and came back together", name,
			    incident->links);
}

static void
add_outage(struct text *out, const struct incident *incident)
{
	if (!incident->is_whole)
		add_some_links(out, incident);
	else if (is_coming_back(incident))
		text_printf(out, "%s is coming back, with %zu of its %u links still down",
			    incident_device_name(incident), count_links(incident, true),
			    incident->links);
	else if (incident->kind == INCIDENT_HOST_RESTART)
		add_host(out, incident);
	else
		add_switch(out, incident);
}

static void
add_cable(struct text *out, const struct incident *incident)
{
	const struct link_fall *first = incident->falls[0];
	const struct port *port = first->port, *far = first->far;
	unsigned times = times_fallen(incident);

	/* Either end may have told of it, and a cable should always read the same. */
	if (far && (is_switch(far->node) == is_switch(port->node) ? compare_ports(&far, &port) < 0
								  : is_switch(far->node))) {
		far = first->port;
		port = first->far;
	}
	text_add(out, port_phrase(port).text);
	if (far)
		text_printf(out, " to %s", port_phrase(far).text);
	if (times > 1)
		text_printf(out, " fell %u times%s", times,
			    lasts(incident) ? ", and is down now" : "");
	else if (first->outage && first->outage->is_whole)
		text_printf(out, " did not come back with %s", incident_device_name(first->outage));
	else if (lasts(incident))
		text_add(out, " fell, and is down now");
	else
		text_add(out, first->odd_return ? " fell" : " fell and came back");
}

/* Where not all are told, a handover matters more than the start of an SM that came before it. */
static bool
has_bad_news_to_choose(const struct incident *incident, size_t most)
{
	return incident->kind == INCIDENT_SM && incident->event_count > most &&
	       worst_tone(incident) >= TONE_WARNING;
}

static void
add_first_events(struct text *out, const struct incident *incident, size_t most)
{
	const struct event *leading = leading_event(incident);
	bool only_bad = has_bad_news_to_choose(incident, most);
	size_t told = 0, more = 0;

	for (size_t i = 0; i < incident->event_count; i++) {
		const struct past_event *past = incident->events[i];

		if (has_logged_cause(past) && &past->event != leading)
			continue;
		if (told == most || (only_bad && past->event.tone < TONE_WARNING))
			more++;
		else
			text_printf(out, "%s%s", told++ ? "; " : "", past->event.message);
	}
	if (more)
		text_printf(out, " (and %s more event%s)", format_count(more).text, plural(more));
}

/* A new node is announced once its name has come, which is after its links. */
static void
add_arrival(struct text *out, const struct incident *incident)
{
	const struct event *told = leading_event(incident);
	size_t more = incident->fall_count - 1;

	for (size_t i = incident->event_count; i > 0; i--)
		if (!strcmp(incident->events[i - 1]->event.kind, "node-new"))
			told = &incident->events[i - 1]->event;
	text_add(out, told->message);
	if (more)
		text_printf(out, ", and %s more link%s came up", format_count(more).text,
			    plural(more));
}

static void
add_message(struct text *out, const struct incident *incident)
{
	const struct past_event *odd_return = latest_odd_return(incident);

	if (incident->node)
		add_outage(out, incident);
	else if (incident->kind == INCIDENT_CABLE)
		add_cable(out, incident);
	else if (incident->kind == INCIDENT_ARRIVAL)
		add_arrival(out, incident);
	else if (incident->kind == INCIDENT_SM)
		add_first_events(out, incident, MOST_SM_EVENTS_TOLD);
	else if (incident->event_count == 2 && incident->events[1]->event.tone == TONE_GOOD)
		add_first_events(out, incident, 2);
	else
		add_first_events(out, incident, 1);
	if (odd_return)
		text_printf(out, "; %s", odd_return->event.message);
}

const char *
incident_message(struct incident *incident, struct arena *arena)
{
	struct text message = { 0 };

	if (!incident->message) {
		add_message(&message, incident);
		incident->message = arena_take(arena, &message);
	}
	return incident->message;
}
