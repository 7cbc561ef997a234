#include "job/record/recorder.h"

#include "base/units.h"
#include "diagnose/managers.h"
#include "fabric/counters.h"
#include "job/record/resume.h"
#include "live/aftermath.h"

#define LEAST_CLOCK_STEP_US (2 * SECOND)
#define LOOK_AGAIN_US (20 * MILLISECOND)
#define LONGEST_GRACE_US (5 * SECOND)
#define SHORTEST_STALL_US (10 * SECOND)

/* Events get a round of their own, but at most so many in an interval. */
enum { MOST_ROUNDS_AN_INTERVAL = 12 };

static const struct jump nowhere;

bool
recorder_start(struct recorder *recorder, struct watch *watch, struct database *db,
	       int64_t most_bytes, struct error *err)
{
	struct fabric *fabric = watch->fabric;

	*recorder = (struct recorder){ watch,
				       db,
				       writer_new(db, fabric, most_bytes, err),
				       .events_taken = events_oldest(&fabric->events),
				       .watch_rounds = watch->counters.rounds,
				       .after_gap = true };
	landmarks_add(&recorder->marks, fabric);
	if (recorder->writer)
		event_add(fabric, "recorder-started", TONE_PLAIN, nowhere,
			  "recording started on %s: %s links, a round every %s", fabric->origin,
			  format_count(fabric->link_count).text,
			  format_seconds((double)watch->pace->interval_us / SECOND).text);
	return recorder->writer;
}

static void
take_events(struct recorder *recorder)
{
	struct fabric *fabric = recorder->watch->fabric;
	const struct events *events = &fabric->events;

	for (; recorder->events_taken < events->total; recorder->events_taken++) {
		const struct event *event = events_get(events, recorder->events_taken);

		if (event)
			writer_add_event(recorder->writer, event);
		recorder->has_events = true;
	}
	/* It is no event, but until the next round the file would show these ports as Initialize.
	 */
	recorder->has_events |= recorder->ports_set_up != aftermath_ports_set_up(fabric);
	recorder->ports_set_up = aftermath_ports_set_up(fabric);
}

/* Our own clock never steps, so over months it would part from the one that people read. */
static void
follow_time_of_day(struct recorder *recorder)
{
	struct fabric *fabric = recorder->watch->fabric;
	int64_t step_us = time_of_day_us() - system_clock() - recorder->shift_us;

	if (fabric->clock != system_clock || llabs(step_us) < LEAST_CLOCK_STEP_US)
		return;
	recorder->shift_us += step_us;
	recorder->after_gap = true;
	event_add(fabric, "clock-stepped", TONE_PLAIN, nowhere,
		  "this host's clock was set %s by %s", step_us < 0 ? "back" : "forward",
		  format_age(llabs(step_us)).text);
}

/* Our own cable has just been moved, and it is too soon to tell where to. */
static bool
is_in_new_place(const struct recorder *recorder)
{
	const struct fabric *fabric = recorder->watch->fabric;

	return fabric->nodes.count > recorder->nodes_checked && fabric->pending_for_discovery &&
	       (fabric->link_count <= 1 ||
		landmarks_compare(&recorder->marks, fabric) != SAME_FABRIC);
}

static bool
check_fabric(struct recorder *recorder, struct error *err)
{
	const struct fabric *fabric = recorder->watch->fabric;

	if (landmarks_compare(&recorder->marks, fabric) == OTHER_FABRIC)
		return landmarks_refuse(recorder->db->path, fabric->origin, err);
	recorder->nodes_checked = fabric->nodes.count;
	/* A lone neighbour is let in, but proves nothing. */
	if (fabric->link_count > 1)
		landmarks_add(&recorder->marks, fabric);
	return true;
}

static bool
write_round(struct recorder *recorder, bool ends_sweep, unsigned flags, struct error *err)
{
	struct fabric *fabric = recorder->watch->fabric;

	if (!(flags & ROUND_IS_LAST) && is_in_new_place(recorder))
		return true;
	if (!check_fabric(recorder, err))
		return false;
	if (!recorder->rounds && !resume_recording(recorder->db, fabric, err))
		return false;
	if (flags & ROUND_IS_LAST)
		event_add(fabric, "recorder-stopped", TONE_PLAIN, nowhere, "recording stopped");
	follow_time_of_day(recorder);
	take_events(recorder);
	if (recorder->after_gap)
		flags |= ROUND_AFTER_GAP;
	if (fabric_is_made_up(fabric))
		flags |= ROUND_OF_DEMO;
	if (ask_status(fabric)->broken)
		flags |= ROUND_LACKS_ADAPTER;
	if (recorder->keeps_routes && recorder->routes.read_revision != fabric->revision)
		flags |= ROUND_HAS_OLD_ROUTES;

	struct round_note note = { fabric->clock(), recorder->shift_us,
				   recorder->watch->pace->interval_us, ends_sweep, flags };

	if (!writer_add_round(recorder->writer, &note, err))
		return false;
	recorder->rounds++;
	recorder->written_us = note.time_us;
	recorder->has_events = false;
	recorder->after_gap = ask_status(fabric)->broken;
	if (ends_sweep) {
		recorder->sweeps++;
		recorder->swept_us = 0;
		recorder->watch_rounds = recorder->watch->counters.rounds;
	}
	return true;
}

/* The watch asks them seldom, and an SM that restarts between two looks leaves little trace. */
static void
ask_managers(struct recorder *recorder, int64_t now_us)
{
	struct fabric *fabric = recorder->watch->fabric;
	port_list managers = { 0 };

	if (now_us < recorder->managers_due_us || ask_status(fabric)->broken)
		return;
	recorder->managers_due_us = now_us + MAX(recorder->watch->pace->interval_us, SECOND);
	managers_find(fabric, &managers);
	managers_want(fabric, &managers, &(struct need){ now_us, .priority = PRIORITY_NORMAL });
	vec_free(&managers);
}

/* A round waits a little for the replies that are on their way. */
static bool
is_settled(const struct recorder *recorder, int64_t waited_us)
{
	return ask_is_idle(recorder->watch->fabric) ||
	       waited_us >= MIN(recorder->watch->pace->interval_us / 2, LONGEST_GRACE_US);
}

bool
recorder_tick(struct recorder *recorder, int64_t *due_us, struct error *err)
{
	struct watch *watch = recorder->watch;
	int64_t now_us = watch->fabric->clock(), interval_us = watch->pace->interval_us;
	int64_t extra_us = recorder->written_us + interval_us / MOST_ROUNDS_AN_INTERVAL;

	/* The process was stopped, or starved. */
	recorder->after_gap |=
		now_us - recorder->ticked_us > MAX(stale_after_us(interval_us), SHORTEST_STALL_US);
	recorder->ticked_us = now_us;
	take_events(recorder);
	if (recorder->swept_us && is_settled(recorder, now_us - recorder->swept_us)) {
		if (!write_round(recorder, true, 0, err))
			return false;
	} else if (recorder->has_events && recorder->rounds && now_us >= extra_us &&
		   is_settled(recorder, now_us - recorder->event_us)) {
		if (!write_round(recorder, false, 0, err))
			return false;
	}
	if (!recorder->has_events)
		recorder->event_us = now_us;
	ask_managers(recorder, now_us);
	*due_us = watch_tick(watch);
	if (recorder->keeps_routes) {
		int64_t routes_us = route_watch_tick(&recorder->routes, watch);

		*due_us = MIN(*due_us, routes_us);
	}
	if (!recorder->swept_us && watch->counters.rounds != recorder->watch_rounds)
		recorder->swept_us = now_us;
	if (recorder->swept_us || recorder->has_events || !ask_is_idle(watch->fabric))
		*due_us = MIN(*due_us, now_us + LOOK_AGAIN_US);
	return true;
}

bool
recorder_finish(struct recorder *recorder, struct error *err)
{
	return write_round(recorder, recorder->swept_us, ROUND_IS_LAST, err);
}

void
recorder_free(struct recorder *recorder)
{
	landmarks_free(&recorder->marks);
	writer_free(recorder->writer);
	recorder->writer = NULL;
}
