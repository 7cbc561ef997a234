#include "diagnose/checks/falls.h"

#include "base/units.h"
#include "diagnose/incidents/link_falls.h"
#include "fabric/past.h"
#include "fabric/port.h"

/* From its first link coming up until a device has its driver, and the SM has set it up. */
#define STARTING_US (300 * SECOND)

enum { MOST_TIMES_TOLD = 10, DATE_LENGTH = 10 };

/* A port's falls, newest first. */
struct listed_fall {
	const struct link_fall *fall;
	struct listed_fall *earlier;
};

bool
falls_remember(const struct checkup *checkup, int64_t time_us)
{
	return time_us > checkup->history.until_us - FALLS_REMEMBERED_US ||
	       fabric_span_has(checkup->fabric, time_us);
}

static void
list_at(struct checkup *checkup, const struct port *port, const struct link_fall *fall)
{
	struct listed_fall *listed = arena_alloc(&checkup->scratch, sizeof *listed);

	*listed = (struct listed_fall){ fall, map_get(&checkup->falls_by_port, (uintptr_t)port) };
	map_put(&checkup->falls_by_port, (uintptr_t)port, listed);
}

static bool
has_just_ended(const struct checkup *checkup, const struct incident *outage)
{
	if (outage->end_us == STILL_LASTS)
		return !outage->node->lost;
	return checkup->history.until_us - outage->end_us < STARTING_US;
}

static bool
is_fresh(const struct checkup *checkup, const struct incident *outage)
{
	int64_t changed_us = outage->end_us == STILL_LASTS ? outage->start_us : outage->end_us;

	return checkup->history.until_us - changed_us < STARTING_US;
}

bool
falls_is_starting(const struct checkup *checkup, const struct node *node)
{
	return map_get(&checkup->starting_devices, machine_key(node));
}

static bool
is_within_a_restart(const struct checkup *checkup, int64_t start_us, int64_t end_us)
{
	return end_us == STILL_LASTS && checkup->history.until_us - start_us < LONGEST_RESTART_US;
}

bool
falls_may_be_restarting(const struct checkup *checkup, const struct node *node)
{
	for (size_t i = 0; i < checkup->incidents.count; i++) {
		const struct incident *incident = checkup->incidents.list[i];

		if (incident->is_whole && machine_key(incident->node) == machine_key(node) &&
		    is_within_a_restart(checkup, incident->start_us, incident->end_us))
			return true;
	}
	return falls_is_starting(checkup, node);
}

void
falls_prepare(struct checkup *checkup)
{
	struct error err;

	if (!history_read(checkup->fabric, HISTORY_TO_MOMENT_SHOWN, &checkup->scratch,
			  &checkup->history, &err)) {
		findings_skip(&checkup->findings, "incidents", true, "%s", err.message);
		return;
	}
	checkup->incidents = incidents_find(checkup->fabric, &checkup->history, &checkup->scratch);
	for (size_t i = 0; i < checkup->incidents.count; i++) {
		struct incident *incident = checkup->incidents.list[i];

		if (incident->is_whole && has_just_ended(checkup, incident))
			map_put(&checkup->starting_devices, machine_key(incident->node), incident);
		if (incident->is_whole && is_fresh(checkup, incident))
			checkup->fresh_outage = incident;
	}
	for (size_t i = 0; i < checkup->incidents.fall_count; i++) {
		const struct link_fall *fall = checkup->incidents.falls[i];

		if (!fall->times || !falls_remember(checkup, fall->down_us))
			continue;
		list_at(checkup, fall->port, fall);
		if (fall->far && fall->far != fall->port)
			list_at(checkup, fall->far, fall);
	}
}

static const struct listed_fall *
latest_at(const struct checkup *checkup, const struct port *port)
{
	return map_get(&checkup->falls_by_port, (uintptr_t)port);
}

bool
falls_may_soon_return(const struct checkup *checkup, const struct port *port)
{
	const struct listed_fall *latest = latest_at(checkup, port);

	return latest && is_within_a_restart(checkup, latest->fall->down_us, latest->fall->up_us);
}

bool
falls_befell_job(const struct checkup *checkup, const struct port *port)
{
	for (const struct listed_fall *each = latest_at(checkup, port); each; each = each->earlier)
		if (fabric_span_has(checkup->fabric, each->fall->down_us))
			return true;
	return false;
}

static bool
doubts_guesses(const struct listed_fall *latest)
{
	unsigned guesses = 0;

	for (const struct listed_fall *each = latest; each; each = each->earlier)
		if (link_fall_is_guessed_restart(each->fall))
			guesses++;
	return guesses > MOST_GUESSED_RESTARTS;
}

static unsigned
own_times(const struct link_fall *fall, bool doubts)
{
	return doubts && link_fall_is_guessed_restart(fall) ? fall->times
							    : link_fall_own_times(fall);
}

static unsigned
counted_at(const struct port *port)
{
	return MAX(port->flaps, port->peer ? port->peer->flaps : 0);
}

/* Without their times, falls that all links of a device share are taken for its restarts. */
static unsigned
shared_falls(struct checkup *checkup, const struct node *node)
{
	const struct host *host = shape_host_of(checkup->shape, node);
	unsigned least = UINT16_MAX;
	size_t links = 0;

	if (host)
		vec_each (adapter, &host->adapters) {
			least = MIN(least, counted_at(*adapter));
			/* The planes of one cable fall together too. */
			if (!links || (*adapter)->node != node)
				links++;
		}
	if (is_switch(node))
		each_port (port, node)
			if (port->peer && is_switch(port->peer->node)) {
				least = MIN(least, counted_at(port));
				links++;
			}
	return links > 1 ? least : 0;
}

unsigned
falls_of_link(struct checkup *checkup, const struct port *port, const struct port *far)
{
	const struct listed_fall *latest = latest_at(checkup, port);
	unsigned counted = MAX(port->flaps, far->flaps), told = 0, own = 0;
	bool doubts = doubts_guesses(latest);

	for (const struct listed_fall *each = latest; each; each = each->earlier) {
		told += each->fall->times;
		own += own_times(each->fall, doubts);
	}
	if (checkup->history.is_whole || counted <= told)
		return own;

	unsigned shared = MAX(shared_falls(checkup, port->node), shared_falls(checkup, far->node));

	return MAX(own, counted - MIN(counted, MAX(shared, told - own)));
}

static void
add_time(struct text *times, struct brief date, unsigned count, struct brief *before)
{
	bool is_same_day = !strncmp(date.text, before->text, DATE_LENGTH);

	text_separate(times, ", ");
	text_add(times, is_same_day ? date.text + DATE_LENGTH + 1 : date.text);
	if (count > 1)
		text_printf(times, " (%u times)", count);
	*before = date;
}

void
falls_explain(struct checkup *checkup, struct finding *finding, const struct port *port)
{
	const struct listed_fall *each = latest_at(checkup, port);
	const struct link_fall *told[MOST_TIMES_TOLD];
	bool doubts = doubts_guesses(each), has_more = false;
	struct text times = { 0 };
	struct brief before = { "" };
	size_t count = 0;

	for (; each && !has_more; each = each->earlier) {
		if (!own_times(each->fall, doubts))
			continue;
		has_more = count == MOST_TIMES_TOLD;
		if (!has_more)
			told[count++] = each->fall;
	}
	if (!count || fabric_can_ask(checkup->fabric))
		return;
	while (count--)
		add_time(&times,
			 event_date(checkup->fabric->events.logged.guessed, told[count]->down_us),
			 own_times(told[count], doubts), &before);
	finding_explain(&checkup->findings, finding, "%s at %s.",
			has_more ? "The latest falls were noticed" : "Noticed", times.data);
	text_free(&times);
}

const char *
falls_span_words(const struct checkup *checkup)
{
	const struct history *history = &checkup->history;

	if (fabric_span_has(checkup->fabric, history->until_us - FALLS_REMEMBERED_US))
		return "while the job ran";
	if (history->count && (!fabric_can_ask(checkup->fabric) ||
			       !falls_remember(checkup, history->events[0].event.at_us)))
		return "in 24 hours";
	return checkup->watching ? "since ibscope started" : "between two readings";
}
