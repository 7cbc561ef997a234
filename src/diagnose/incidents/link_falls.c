#include "diagnose/incidents/link_falls.h"

#include <string.h>

#include "diagnose/incidents/grouping.h"
#include "fabric/names.h"
#include "fabric/port.h"

/* A counter's rise has the port read, and the link may be found down: that is still one fall. */
#define ONE_FALL_US (2 * SECOND)
/* Two cables that were swapped come up one after the other. */
#define ONE_RETURN_US (60 * SECOND)

/* A link trains again as the firmware, the boot loader and the driver each take the adapter. */
enum { MOST_FALLS_A_RESTART = 3 };

struct sighting {
	const struct past_event *past;
	int64_t at_us;
	struct node *node;
	struct port *port, *far; /* either may be NULL */
};

static struct link_fall *
latest_at(const struct grouping *grouping, const struct port *port)
{
	const fall_list *falls = grouping_falls_at(grouping, port);

	return falls ? *vec_last(falls) : NULL;
}

static bool
is_open(const struct link_fall *fall)
{
	return fall && fall->up_us == STILL_LASTS;
}

/* The planes of a cable have one port number on the chips of a switch, and share an adapter. */
static uint64_t
cable_end_key(const struct port *port)
{
	const struct node *node = port->node;

	if (!is_switch(node))
		return hash_bytes(0, &node->guid, sizeof node->guid);
	return hash_bytes(machine_key(node), &port->number, sizeof port->number);
}

static struct link_fall *
add_fall(struct grouping *grouping, const struct sighting *seen, enum fall_evidence evidence)
{
	struct link_fall *fall = arena_alloc(grouping->arena, sizeof *fall);

	*fall = (struct link_fall){ seen->port,	 seen->far,   evidence,
				    seen->at_us, seen->at_us, .times = 1 };
	fall->cable = cable_end_key(fall->port) + (fall->far ? cable_end_key(fall->far) : 0);
	if (evidence == FALL_SEEN)
		fall->up_us = STILL_LASTS;
	if (evidence == FALL_UNKNOWN)
		fall->times = 0;
	grouping_add_fall(grouping, fall);
	return fall;
}

/* Returns the fall at that port, if its return is news or was only just seen from the far end. */
static struct link_fall *
close_at(struct grouping *grouping, const struct port *port, int64_t at_us)
{
	struct link_fall *fall = latest_at(grouping, port);

	if (is_open(fall))
		fall->up_us = MAX(at_us, fall->down_us);
	if (!fall || fall->evidence != FALL_SEEN || at_us - fall->up_us > ONE_RETURN_US)
		return NULL;
	return fall;
}

static struct link_fall *
read_link_down(struct grouping *grouping, const struct sighting *seen)
{
	struct link_fall *fall = latest_at(grouping, seen->port);

	if (fall && fall->evidence == FALL_COUNTED &&
	    llabs(seen->at_us - fall->down_us) <= ONE_FALL_US) {
		fall->evidence = FALL_SEEN;
		fall->up_us = STILL_LASTS;
		return fall;
	}
	/* A log tells of each end. A watch tells once, so there the return was missed. */
	if (is_open(fall) && seen->at_us - fall->down_us <= grouping->lateness_us)
		return fall;
	close_at(grouping, seen->port, seen->at_us);
	return add_fall(grouping, seen, FALL_SEEN);
}

static struct link_fall *
read_link_flapped(struct grouping *grouping, const struct sighting *seen)
{
	close_at(grouping, seen->port, seen->at_us);

	struct link_fall *fall = add_fall(grouping, seen, FALL_COUNTED);

	fall->times = event_counted_falls(&seen->past->event);
	return fall;
}

static struct link_fall *
read_link_up(struct grouping *grouping, const struct sighting *seen)
{
	struct link_fall *fall = close_at(grouping, seen->port, seen->at_us);
	struct link_fall *far_fall = close_at(grouping, seen->far, seen->at_us);
	bool has_moved = fall != far_fall && seen->far;

	close_at(grouping, &seen->node->ports[0], seen->at_us);
	if (seen->far)
		close_at(grouping, &seen->far->node->ports[0], seen->at_us);
	if (!fall)
		fall = far_fall;
	if (!fall)
		return add_fall(grouping, seen, FALL_UNKNOWN);
	if (has_moved || seen->past->event.tone == TONE_WARNING)
		fall->odd_return = seen->past;
	return fall;
}

/* An event about a whole node stands for its one port, or for port 0 of a switch. */
static struct sighting
at_main_port(const struct sighting *seen)
{
	struct sighting at_port = *seen;

	if (!at_port.port) {
		at_port.port = node_main_port(seen->node);
		at_port.far = port_far_end(at_port.port);
	}
	return at_port;
}

/* An SM that starts does not log the ports that it finds, so one may be lost twice in a row. */
static void
close_missed_return(struct grouping *grouping, const struct sighting *seen)
{
	struct link_fall *fall = latest_at(grouping, at_main_port(seen).port);

	if (is_open(fall) && fall->cut_off == seen->node &&
	    seen->at_us - fall->down_us > SETTLING_US)
		fall->up_us = fall->down_us;
}

/* A watch has just told of the last link that led there. A log may tell of no link at all. */
static struct link_fall *
read_node_lost(struct grouping *grouping, const struct sighting *seen)
{
	const struct device *device = grouping_device_of(grouping, seen->node);
	struct link_fall *fall = NULL;

	if (seen->past->logged)
		close_missed_return(grouping, seen);
	if (!is_switch(seen->node))
		fall = latest_at(grouping, at_main_port(seen).port);
	if (!is_open(fall) && device)
		fall = *vec_last(&device->falls);
	if (!is_open(fall) ||
	    (fall->port->node != seen->node && (!fall->far || fall->far->node != seen->node))) {
		struct sighting at_port = at_main_port(seen);

		fall = add_fall(grouping, &at_port, FALL_SEEN);
	}
	fall->cut_off = seen->node;
	return fall;
}

/* A log tells of each port of an adapter by itself, so none comes back with another. */
static bool
returns_with_logged(const struct sighting *seen, const struct port *port)
{
	if (seen->port)
		return port == seen->port;
	return !port_far_end(port) || is_switch(port_far_end(port)->node);
}

/* It may be a node that was lost, or one in the place of another. */
static struct link_fall *
read_node_new(struct grouping *grouping, const struct sighting *seen)
{
	struct link_fall *closed = NULL;
	struct sighting at_port = at_main_port(seen);

	for (unsigned number = 0; number <= seen->node->port_count; number++) {
		struct port *port = &seen->node->ports[number];

		if (seen->past->logged && !returns_with_logged(seen, port))
			continue;

		struct link_fall *own = close_at(grouping, port, seen->at_us);
		struct link_fall *other = close_at(grouping, port_far_end(port), seen->at_us);

		if (other && !own)
			other->odd_return = seen->past;
		if (!closed)
			closed = own ? own : other;
	}
	if (closed)
		return closed;
	/* A new switch belongs with whatever brought up the link by which it was found. */
	each_port (port, seen->node)
		if (!at_port.far && port_far_end(port)) {
			at_port.port = port;
			at_port.far = port_far_end(port);
		}
	return add_fall(grouping, &at_port, FALL_UNKNOWN);
}

static const struct reader {
	const char *kind;
	struct link_fall *(*read)(struct grouping *grouping, const struct sighting *seen);
	bool needs_port;
} readers[] = {
	{ "link-down", read_link_down, true },	     { "link-up", read_link_up, true },
	{ "link-flapped", read_link_flapped, true }, { "node-lost", read_node_lost, false },
	{ "node-new", read_node_new, false },
};

static const struct reader *
reader_of(const struct event *event)
{
	for (const struct reader *reader = readers; reader < readers + COUNT(readers); reader++)
		if (!strcmp(reader->kind, event->kind))
			return reader;
	return NULL;
}

static bool
locate(struct fabric *fabric, const struct past_event *past, struct sighting *seen)
{
	struct node *far_node;

	*seen = (struct sighting){ past, .at_us = past->event.at_us };
	if (!fabric_locate(fabric, past->event.place, &seen->node, &seen->port))
		return false;
	/* Version 0.1 did not record the far end, nor does a log give it. */
	if (seen->port && !fabric_locate(fabric, past->event.far, &far_node, &seen->far))
		seen->far = port_far_end(seen->port);
	return true;
}

/* No event tells of a link that came back while the recorder was away, or with a whole switch. */
static void
close_those_that_are_up(struct grouping *grouping, const struct past_event *events, size_t count)
{
	const struct fabric *fabric = grouping->fabric;
	size_t later = 0;

	vec_each (each, &grouping->falls) {
		struct link_fall *fall = *each;
		bool is_up =
			fall->port->number ? fall->port->peer != NULL : !fall->port->node->lost;

		if (!is_open(fall) || !is_up || fall->down_us > fabric_now(fabric))
			continue;
		while (later < count && (events[later].event.at_us <= fall->down_us ||
					 strcmp(events[later].event.kind, "recorder-resumed")))
			later++;
		fall->up_us = later < count ? events[later].event.at_us : fall->down_us;
	}
}

/*
 * An adapter that restarts begins its counters again, which a cable's fall leaves alone. Within a
 * round, either may be noticed first.
 */
static void
mark_restarts(struct grouping *grouping, const struct past_event *events, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct sighting seen;

		if (strcmp(events[i].event.kind, "counters-cleared") ||
		    !locate(grouping->fabric, &events[i], &seen) || is_switch(seen.node))
			continue;

		const fall_list *falls = grouping_falls_at(grouping, seen.port);
		struct link_fall *fall = grouping_fall_before(falls, seen.at_us);

		if (!fall || seen.at_us - fall->up_us > grouping->lateness_us)
			fall = grouping_fall_before(falls, seen.at_us + grouping->lateness_us);
		if (!fall || seen.at_us - fall->up_us > grouping->lateness_us)
			continue;
		/* Counters that were cleared before the link was seen down say nothing of that. */
		if (fall->down_us <= seen.at_us || fall->evidence == FALL_COUNTED)
			fall->has_restarted_end = true;
	}
}

void
link_falls_read(struct grouping *grouping, const struct past_event *events, size_t count,
		struct link_fall **fall_of_event)
{
	for (size_t i = 0; i < count; i++) {
		const struct reader *reader = reader_of(&events[i].event);
		struct sighting seen;

		if (reader && !has_logged_cause(&events[i]) &&
		    locate(grouping->fabric, &events[i], &seen) &&
		    (seen.port || !reader->needs_port))
			fall_of_event[i] = reader->read(grouping, &seen);
	}
	close_those_that_are_up(grouping, events, count);
	mark_restarts(grouping, events, count);
}

unsigned
link_fall_own_times(const struct link_fall *fall)
{
	return fall->outage ? fall->times - MIN(fall->times, MOST_FALLS_A_RESTART) : fall->times;
}
