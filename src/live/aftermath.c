#include "live/aftermath.h"

#include "fabric/names.h"
#include "fabric/port.h"
#include "live/ask.h"
#include "live/state.h"

#define SHORTEST_PAUSE_US SECOND
/* The links of a node that has died are found down in one go, which takes only one look around. */
#define ONE_LOOK_AROUND_US SECOND

/* The pause is this share of the time since the change, so a length is right to about as much. */
enum { PAUSE_SHARE = 4 };

struct followed_port {
	struct port *port;
	int64_t changed_us, due_us;
	bool needs_look; /* whatever the model says of it */
};

static struct followed_port *
entry_of(struct fabric *fabric, struct port *port)
{
	struct followed_port *entry =
		map_get(&live_state(fabric)->followed_by_port, (uintptr_t)port);

	if (!entry) {
		entry = arena_alloc(&fabric->arena, sizeof *entry);
		map_put(&live_state(fabric)->followed_by_port, (uintptr_t)port, entry);
	}
	if (!entry->port) {
		*entry = (struct followed_port){ port, .due_us = INT64_MAX };
		vec_push(&live_state(fabric)->followed_ports, entry);
	}
	return entry;
}

static void
follow(struct fabric *fabric, struct port *port)
{
	struct followed_port *entry = entry_of(fabric, port);

	entry->changed_us = fabric->clock();
	entry->due_us = MIN(entry->due_us, entry->changed_us + SHORTEST_PAUSE_US);
}

static void
look_now(struct fabric *fabric, struct port *port)
{
	struct followed_port *entry = entry_of(fabric, port);

	entry->due_us = fabric->clock();
	entry->needs_look = true;
}

/* A node that may be dead is not asked, since each try would take a timeout: its neighbours are. */
static void
look_from_outside(struct fabric *fabric, struct node *node)
{
	vec_each (part, &fabric->nodes) {
		if (*part != node && (is_switch(node) || !is_same_machine(*part, node)))
			continue;
		(*part)->looked_around_us = fabric->clock();
		each_port (port, *part)
			if (port->peer &&
			    (is_switch(port->peer->node) || port->peer == fabric->local))
				look_now(fabric, port->peer);
	}
}

static bool
was_just_looked_around(const struct fabric *fabric, const struct node *node)
{
	return node->looked_around_us &&
	       fabric->clock() - node->looked_around_us < ONE_LOOK_AROUND_US;
}

void
aftermath_link_fell(struct fabric *fabric, struct port *port, struct port *far)
{
	if (!live_state(fabric)->is_watched)
		return;
	follow(fabric, port);
	if (was_just_looked_around(fabric, far->node))
		return;
	look_from_outside(fabric, far->node);
	if (was_just_looked_around(fabric, port->node))
		return;
	port->node->looked_around_us = fabric->clock();
	each_port (other, port->node)
		if (other->peer)
			look_now(fabric, other);
}

static bool
has_other_link(const struct port *arrival)
{
	each_port (port, arrival->node)
		if (port != arrival && port->peer)
			return true;
	return false;
}

/* A host's adapters are asked about from their switches, and a switch is asked itself. */
static void
await_other_links(struct fabric *fabric, struct node *node)
{
	vec_each (part, &fabric->nodes) {
		if (*part != node && !is_same_machine(*part, node))
			continue;
		each_port (port, *part) {
			if (port->peer || !port->last_peer)
				continue;

			struct port *asked =
				*part == node && is_switch(node) ? port : port->last_peer;

			follow(fabric, asked);
			if (asked != port)
				look_now(fabric, asked);
		}
	}
}

void
aftermath_link_rose(struct fabric *fabric, struct port *from, struct port *arrival)
{
	if (!live_state(fabric)->is_watched)
		return;
	follow(fabric, from);
	follow(fabric, arrival);
	if (!has_other_link(arrival))
		await_other_links(fabric, arrival->node);
}

static bool
awaits_sm(const struct port *port)
{
	if (!port->number)
		return port_lid(port) == 0;
	return port->peer && port_field(port, PORT_INFO_STATE) != PORT_ACTIVE;
}

void
aftermath_port_changed(struct fabric *fabric, struct port *port)
{
	const struct followed_port *entry =
		map_get(&live_state(fabric)->followed_by_port, (uintptr_t)port);

	if (entry && entry->port && !awaits_sm(port) && (port->peer || !port->number))
		live_state(fabric)->ports_set_up++;
	if (!live_state(fabric)->is_watched || !awaits_sm(port))
		return;
	follow(fabric, port);
	if (port->peer)
		follow(fabric, port->peer);
}

/* A link that stays down is left to the watch, once that looks at it as often. */
static bool
is_worth_asking(const struct followed_port *entry, int64_t pause_us, int64_t longest_us)
{
	const struct port *port = entry->port;

	if (port->node->lost || port->node->mute)
		return false;
	if (entry->needs_look || awaits_sm(port))
		return true;
	return port->number && !port->peer && port->gap != GAP_MUTE && pause_us < longest_us;
}

int64_t
aftermath_advance(struct fabric *fabric, size_t most, int64_t longest_us)
{
	int64_t now_us = fabric->clock(), next_us = INT64_MAX;

	/* Asking may add to the list. */
	for (size_t i = 0; i < live_state(fabric)->followed_ports.count; i++) {
		struct followed_port *entry = live_state(fabric)->followed_ports.items[i];
		int64_t pause_us =
			MAX((now_us - entry->changed_us) / PAUSE_SHARE, SHORTEST_PAUSE_US);

		if (entry->due_us <= now_us && !is_worth_asking(entry, pause_us, longest_us)) {
			entry->port = NULL;
			continue;
		}
		if (entry->due_us <= now_us && most) {
			most--;
			entry->needs_look = false;
			entry->due_us = now_us + MIN(pause_us, longest_us);
			record_want(fabric, port_query(entry->port, &port_info),
				    &(struct need){ now_us, .priority = PRIORITY_NORMAL });
		}
		next_us = MIN(next_us, entry->due_us);
	}
	vec_keep(entry, &live_state(fabric)->followed_ports, (*entry)->port);
	return next_us;
}

uint64_t
aftermath_ports_set_up(struct fabric *fabric)
{
	return live_state(fabric)->ports_set_up;
}
