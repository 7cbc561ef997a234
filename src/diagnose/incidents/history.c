#include "diagnose/incidents/history.h"

#include "fabric/names.h"
#include "fabric/past.h"

/* A log's events are numbered from here, so that they are told from those of the fabric itself. */
enum { FIRST_LOGGED_ID = 1000000000 };

struct past_event
history_logged_event(const struct fabric *fabric, size_t index)
{
	const struct logged_event *logged = &fabric->events.logged.list[index];

	return (struct past_event){ logged->event, FIRST_LOGGED_ID + (int64_t)index,
				    .name = logged->name, .logged = logged };
}

struct past_event
history_live_event(struct fabric *fabric, uint64_t number, struct arena *arena)
{
	struct past_event past = { *events_get(&fabric->events, number), .id = (int64_t)number };
	struct node *node;
	struct port *port;

	/* The ring may drop it while a page still shows it. */
	past.event.message = arena_string(arena, past.event.message);
	if (fabric_locate(fabric, past.event.place, &node, &port))
		past.name = node->name;
	return past;
}

static struct history
read_live(struct fabric *fabric, struct arena *arena)
{
	uint64_t oldest = events_oldest(&fabric->events);
	size_t count = (size_t)(fabric->events.total - oldest);
	struct past_event *events = arena_alloc(arena, count * sizeof *events);

	for (size_t i = 0; i < count; i++)
		events[i] = history_live_event(fabric, oldest + i, arena);

	bool lacks_recent =
		oldest && events[0].event.at_us > fabric_now(fabric) - FALLS_REMEMBERED_US;

	return (struct history){ events, count, fabric_now(fabric),
				 .is_whole = fabric_can_ask(fabric) && !lacks_recent };
}

static bool
read_own(struct fabric *fabric, enum history_reach reach, struct arena *arena,
	 struct history *history, struct error *err)
{
	struct recording *recording = recording_of(fabric);

	if (!recording) {
		*history = read_live(fabric, arena);
		return true;
	}

	const past_event_list *all = recording_events(recording, err);
	const struct round *last = recording_shown(recording);
	size_t count = 0;

	if (!all)
		return false;
	if (reach == HISTORY_TO_END)
		last = vec_last(recording_rounds(recording));
	while (count < all->count && all->items[count].round <= last->id)
		count++;
	*history = (struct history){ arena_copy(arena, all->items, count * sizeof *all->items),
				     count, last->time_us, .is_whole = true };
	return true;
}

/* Merges the log's events up to `until_us` with the fabric's own, by time. */
static void
add_logged(const struct fabric *fabric, int64_t until_us, struct arena *arena,
	   struct history *history)
{
	const struct logged_events *logged = &fabric->events.logged;
	struct past_event *merged =
		arena_alloc(arena, (history->count + logged->count) * sizeof *merged);
	size_t own = 0, count = 0;

	for (size_t i = 0; i < logged->count && logged->list[i].event.at_us <= until_us; i++) {
		while (own < history->count &&
		       history->events[own].event.at_us <= logged->list[i].event.at_us)
			merged[count++] = history->events[own++];
		merged[count++] = history_logged_event(fabric, i);
	}
	while (own < history->count)
		merged[count++] = history->events[own++];
	history->events = merged;
	history->count = count;
	history->until_us = MAX(history->until_us, MIN(logged->until_us, until_us));
}

bool
history_read(struct fabric *fabric, enum history_reach reach, struct arena *arena,
	     struct history *history, struct error *err)
{
	const struct recording *recording = recording_of(fabric);
	bool is_cut = recording && reach == HISTORY_TO_MOMENT_SHOWN &&
		      recording_shown(recording)->id != vec_last(recording_rounds(recording))->id;

	if (!read_own(fabric, reach, arena, history, err))
		return false;
	if (fabric->events.logged.until_us)
		add_logged(fabric, is_cut ? history->until_us : INT64_MAX, arena, history);
	return true;
}
