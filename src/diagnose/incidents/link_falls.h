/* The events of a link, paired: it went down, and it came back. */
#pragma once

#include "diagnose/incidents/incidents.h"

enum fall_evidence {
	FALL_SEEN,    /* the link was found down */
	FALL_COUNTED, /* it was up again by then, and only LinkDownedCounter told */
	FALL_UNKNOWN, /* only its coming up was seen */
};

struct link_fall {
	struct port *port; /* port 0 for a switch that was lost without word of its links */
	struct port *far;  /* NULL if unknown */
	enum fall_evidence evidence;
	int64_t down_us, up_us; /* the same unless it was seen; up_us may be STILL_LASTS */
	unsigned times;		/* a counter may tell of several */
	uint64_t cable; /* the same for the planes of one cable, which are links of their own */
	struct node *cut_off;	/* the end that could no longer be reached; or NULL */
	bool has_restarted_end; /* one end's counters were cleared with it */
	/* The event of its return, if that was at another rate or to another port; else NULL. */
	const struct past_event *odd_return;

	struct incident *incident;
	struct incident *outage; /* that it fell with, though it may have outlasted it; or NULL */
};

struct grouping;

/* Files the falls in `grouping`, and sets `fall_of_event` for the events that tell of one. */
void link_falls_read(struct grouping *grouping, const struct past_event *events, size_t count,
		     struct link_fall **fall_of_event);

static inline bool
link_fall_is_at(const struct link_fall *fall, const struct port *port)
{
	return fall->port == port || fall->far == port;
}

/* With one cable, a restart is only a guess, and a bad cable must not hide behind it for ever. */
enum { MOST_GUESSED_RESTARTS = 3 };

static inline bool
link_fall_is_guessed_restart(const struct link_fall *fall)
{
	return fall->outage && fall->outage->has_one_cable && fall->outage->falls[0] == fall;
}

/* The falls that the restart of a device does not explain. */
unsigned link_fall_own_times(const struct link_fall *fall);
