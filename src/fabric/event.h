/* A bounded timeline of what changed while we watched. */
#pragma once

#include "base/error.h"
#include "print/look.h"

enum { EVENT_CAPACITY = 2048 };

struct event {
	int64_t at_us;
	const char *kind; /* static: "link-down" and so on */
	enum tone tone;
	struct jump place;
	char *message;
	struct jump far; /* where the cable at that port led then; nowhere if unknown */
};

struct events { /* all zeroes is empty */
	struct event *ring;
	uint64_t total; /* ever added; they are numbered from 0 */
};

struct fabric;

void event_add(struct fabric *fabric, const char *kind, enum tone tone, struct jump place,
	       const char *format, ...) PRINTF_LIKE(5);
/* How many falls a "link-flapped" tells of. */
unsigned event_counted_falls(const struct event *event);

uint64_t events_oldest(const struct events *events);
const struct event *events_get(const struct events *events, uint64_t number); /* or NULL */
void events_free(struct events *events);
