/* The events of a fabric, wherever they are kept. */
#pragma once

#include "store/recording/recording.h"

/* How far a recording is read. */
enum history_reach { HISTORY_TO_MOMENT_SHOWN, HISTORY_TO_END };

struct history {
	const struct past_event *events; /* oldest first */
	size_t count;
	int64_t until_us; /* nothing is known of later times */
	bool is_whole;	  /* it has every fall of the last 24 hours that the ports have counted */
};

/* What is returned lives in `arena`. Only a recording can fail. */
bool history_read(struct fabric *fabric, enum history_reach reach, struct arena *arena,
		  struct history *history, struct error *err);

/* The event of that number in the fabric's own ring, with a copy of its message in `arena`. */
struct past_event history_live_event(struct fabric *fabric, uint64_t number, struct arena *arena);
/* The event at that place in fabric->events.logged. */
struct past_event history_logged_event(const struct fabric *fabric, size_t index);

/* Whether OpenSM's log shows the event to be part of another's incident. */
static inline bool
has_logged_cause(const struct past_event *past)
{
	return past->logged && past->logged->cause;
}
