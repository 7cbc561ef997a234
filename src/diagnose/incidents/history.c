#include "diagnose/incidents/history.h"

#include "fabric/names.h"
#include "fabric/past.h"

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

bool
history_read(struct fabric *fabric, enum history_reach reach, struct arena *arena,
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
