#include "fabric/event.h"

#include <ctype.h>
#include <string.h>

#include "fabric/names.h"
#include "fabric/port.h"

static struct jump
far_end_of(struct fabric *fabric, struct jump place)
{
	struct node *node;
	struct port *port;

	if (!fabric_locate(fabric, place, &node, &port) || !port || !port_far_end(port))
		return (struct jump){ 0 };
	return jump_to_port(port_far_end(port));
}

void
event_add(struct fabric *fabric, const char *kind, enum tone tone, struct jump place,
	  const char *format, ...)
{
	struct events *events = &fabric->events;
	struct text message = { 0 };

	/* A recording has its own, and replaying it is no news. */
	if (fabric->past)
		return;
	text_add_arguments(&message, format);
	if (!events->ring)
		events->ring = xcalloc(EVENT_CAPACITY, sizeof *events->ring);

	struct event *event = &events->ring[events->total++ % EVENT_CAPACITY];

	free(event->message);
	*event = (struct event){ fabric->clock(), kind,		tone,
				 place,		  message.data, far_end_of(fabric, place) };
}

/* A recording keeps the number only as the end of the message: "LinkDownedCounter +1,024". */
unsigned
event_counted_falls(const struct event *event)
{
	const char *at = strrchr(event->message, '+');
	unsigned times = 0;

	for (; at && *at; at++)
		if (isdigit((unsigned char)*at))
			times = MIN(times * 10 + (unsigned)(*at - '0'), UINT16_MAX);
	return MAX(times, 1);
}

bool
event_year_is_guessed(struct guessed_years guessed, int64_t at_us)
{
	return guessed.until_us && at_us >= guessed.from_us && at_us <= guessed.until_us;
}

struct brief
event_date(struct guessed_years guessed, int64_t at_us)
{
	struct brief date = format_date(at_us);

	if (event_year_is_guessed(guessed, at_us))
		memset(date.text, '?', strcspn(date.text, "-"));
	return date;
}

uint64_t
events_oldest(const struct events *events)
{
	return events->total > EVENT_CAPACITY ? events->total - EVENT_CAPACITY : 0;
}

const struct event *
events_get(const struct events *events, uint64_t number)
{
	if (number < events_oldest(events) || number >= events->total)
		return NULL;
	return &events->ring[number % EVENT_CAPACITY];
}

void
events_free(struct events *events)
{
	for (size_t i = 0; events->ring && i < EVENT_CAPACITY; i++)
		free(events->ring[i].message);
	free(events->ring);
	vec_free(&events->logged.notes);
	*events = (struct events){ 0 };
}
