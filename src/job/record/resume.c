#include "job/record/resume.h"

#include "base/units.h"
#include "diagnose/diff/diff.h"
#include "fabric/port.h"
#include "store/recording/recording.h"

enum { MOST_CHANGES_TOLD = EVENT_CAPACITY / 2 };

/* The live fabric's node for a recorded one. If it is gone, it is added as lost, under its name. */
static struct node *
live_node(struct fabric *fabric, const struct node *old)
{
	struct node *node = fabric_node(fabric, old->guid);

	if (node)
		return node;
	node = fabric_add_node(fabric, old->guid, old->type, old->port_count);
	node->lost = true;
	vec_each (each, &old->records) {
		const struct record *record = *each;

		if (record->has_bytes &&
		    (record->attribute == &node_info || record->attribute == &node_description))
			record_store(fabric,
				     (struct query){ node, record->attribute, record->port, 0 },
				     &(struct answer){ .data = record->bytes,
						       .at_us = record->read_at_us });
	}
	return node;
}

/* Its node is gone, or is the same one and has no known cable there now. */
static bool
is_vacant_now(const struct fabric *fabric, const struct port *old)
{
	const struct node *node = fabric_node(fabric, old->node->guid);

	if (old->node->twin)
		return false;
	if (!node)
		return true;
	return node->port_count == old->node->port_count && !node->ports[old->number].peer;
}

static const struct port *
latest_peer(const struct port *port)
{
	return port->peer ? port->peer : port->last_peer;
}

/* A restart must change no verdict, so a cable stays missing until one of its ports has another. */
static void
remember_cable(struct fabric *fabric, const struct port *old)
{
	const struct port *old_far = latest_peer(old);

	if (!old_far || !is_vacant_now(fabric, old) || !is_vacant_now(fabric, old_far))
		return;
	/* The far port has had another cable since. */
	if (latest_peer(old_far) != old)
		return;

	struct port *port = &live_node(fabric, old->node)->ports[old->number];
	struct port *far = &live_node(fabric, old_far->node)->ports[old_far->number];
	bool is_in_sight = !port->node->lost || !far->node->lost;

	port->last_peer = far;
	/* The link is still up if the node behind it has only fallen silent. */
	port->was_down = is_in_sight && !port_is_up(port) && !port_is_up(far);
	port->last_rate = port_rate(old);
}

static struct jump
place_of(const struct change *change)
{
	const struct change_end *end = &change->ends[0];

	if (change->jump.kind || !change->end_count)
		return change->jump;
	if (end->port < 0)
		return (struct jump){ JUMP_NODE, .id = end->guid };
	return (struct jump){ JUMP_PORT, (unsigned)end->port, .id = end->guid };
}

static void
tell_changes(struct fabric *old, struct fabric *fabric)
{
	struct changes changes = { 0 };

	diff_fabrics(old, fabric, &changes);
	event_add(fabric, "recorder-resumed", TONE_PLAIN, (struct jump){ 0 },
		  "nothing was recorded since %s; %s change%s meanwhile%s",
		  format_date(old->taken_us).text,
		  changes.list.count ? format_count(changes.list.count).text : "no",
		  plural(changes.list.count),
		  changes.list.count > MOST_CHANGES_TOLD ? ", of which the worst follow" : "");
	if (old->taken_us > time_of_day_us())
		event_add(
			fabric, "clock-stepped", TONE_PLAIN, (struct jump){ 0 },
			"this host's clock is behind the last round; the order of rounds is kept");
	for (size_t i = 0; i < MIN(changes.list.count, MOST_CHANGES_TOLD); i++) {
		const struct change *change = &changes.list.items[i];

		event_add(fabric, change_kind_name(change->kind), change->tone, place_of(change),
			  "while the recorder was away: %s", change->message);
	}
	changes_free(&changes);
}

bool
resume_recording(struct database *db, struct fabric *fabric, struct error *err)
{
	struct fabric *old = recording_attach(db, false, NULL, fabric->names, err);

	if (!old)
		return err->kind == ERROR_NOT_FOUND;
	tell_changes(old, fabric);
	vec_each (node, &old->nodes)
		each_port (port, *node)
			remember_cable(fabric, port);
	fabric_free(old);
	return true;
}
