/* A bounded timeline of what changed while we watched. */
#pragma once

#include "base/memory.h"
#include "base/units.h"
#include "print/look.h"

#define STILL_LASTS INT64_MAX

enum { EVENT_CAPACITY = 2048 };

struct event {
	int64_t at_us;
	const char *kind; /* static: "link-down" and so on */
	enum tone tone;
	struct jump place;
	char *message;
	struct jump far; /* where the cable at that port led then; nowhere if unknown */
};

/* One that OpenSM's log tells of. */
struct logged_event {
	struct event event;
	const char *name; /* of its node, which the fabric may lack; NULL if it has none */
	int64_t until_us; /* the end of what it began, or its last repeat; may be STILL_LASTS */
	const struct logged_event *cause; /* the one whose incident it is part of; or NULL */
	bool is_of_settings;		  /* the routing engine or the partition file */
	bool is_of_lost_switch; /* even if the fabric lacks it, as a live one does while it is off
				 */
	bool is_link_trap;
	bool is_echo; /* a trap or an error: more may follow, and a fall may explain it */
};

/* The stretch that holds the logs whose year is only a guess; all zeroes if there is none. */
struct guessed_years {
	int64_t from_us, until_us;
};

struct logged_events {		   /* the list and the strings are in the fabric's arena */
	struct logged_event *list; /* oldest first */
	size_t count;
	int64_t until_us; /* of the last line; 0 if there is no log */
	struct guessed_years guessed;
	VEC(const char *) notes;
};

struct events { /* all zeroes is empty */
	struct event *ring;
	uint64_t total; /* ever added; they are numbered from 0 */
	struct logged_events logged;
};

struct fabric;

void event_add(struct fabric *fabric, const char *kind, enum tone tone, struct jump place,
	       const char *format, ...) PRINTF_LIKE(5);
/* How many falls a "link-flapped" tells of. */
unsigned event_counted_falls(const struct event *event);

bool event_year_is_guessed(struct guessed_years guessed, int64_t at_us);
/* As format_date(), but a guessed year is "????". */
struct brief event_date(struct guessed_years guessed, int64_t at_us);

uint64_t events_oldest(const struct events *events);
const struct event *events_get(const struct events *events, uint64_t number); /* or NULL */
void events_free(struct events *events);
