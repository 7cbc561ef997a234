/* Cables that are gone, new, moved or swapped, and those that run differently. */
#include "diagnose/diff/diff_parts.h"
#include "fabric/made_up.h"
#include "fabric/names.h"
#include "fabric/port.h"

struct cabling {
	struct comparison *comparison;
	struct side *old, *now;
	port_list missing;    /* first ends of the old cables that the newer fabric lacks */
	struct map explained; /* the ends, on either side, of cables that a sentence has covered */
};

static bool
is_explained(const struct cabling *cabling, const struct port *port)
{
	return map_get(&cabling->explained, (uintptr_t)port);
}

static void
explain(struct cabling *cabling, struct port *port)
{
	map_put(&cabling->explained, (uintptr_t)port, port);
	map_put(&cabling->explained, (uintptr_t)port->peer, port->peer);
}

/* Without GUIDs, each port of an adapter may pass for a node, and only one of them has a match. */
static bool
looks_the_same(const struct port *a, const struct port *b)
{
	return (is_made_up_guid(a->node->guid) || is_made_up_guid(b->node->guid)) &&
	       a->number == b->number && !strcmp(a->node->name, b->node->name);
}

static bool
is_on_both_sides(const struct side *side, const struct port *port)
{
	const struct port *same = counterpart(side, port);

	return same && same->peer &&
	       (same->peer == counterpart(side, port->peer) ||
		looks_the_same(same->peer, port->peer));
}

static void
tell_link(struct cabling *cabling, enum change_kind kind, enum tone tone, const struct port *now,
	  const char *before, const char *after)
{
	change_add(cabling->comparison, kind, tone, "the link from %s to %s went from %s to %s",
		   port_phrase(now).text, port_phrase(now->peer).text, before, after);
	change_set_what(cabling->comparison, "it went from %s to %s", before, after);
	change_add_port(cabling->comparison, cabling->now, now);
	change_add_port(cabling->comparison, cabling->now, now->peer);
}

/* FDR10 passes for QDR where the vendor's attribute was not asked for. */
static bool
may_be_fdr10(const struct side *side, enum speed speed, enum speed other)
{
	return speed == SPEED_QDR && other == SPEED_FDR10 && side->fabric->skip_mellanox_port_info;
}

/* The end that is further from Active speaks for the link. */
static int64_t
link_state(const struct port *port)
{
	return MIN(port_field(port, PORT_INFO_STATE), port_field(port->peer, PORT_INFO_STATE));
}

static void
compare_link(struct cabling *cabling, const struct port *old, const struct port *now)
{
	struct rate before = port_rate(old), after = port_rate(now);
	int64_t state_before = link_state(old), state_after = link_state(now);

	if (before.lanes && after.lanes && before.lanes != after.lanes)
		tell_link(cabling, CHANGE_WIDTH,
			  after.lanes < before.lanes ? TONE_WARNING : TONE_PLAIN, now,
			  width_name(before.lanes), width_name(after.lanes));
	if (before.speed && after.speed && before.speed != after.speed &&
	    !may_be_fdr10(cabling->old, before.speed, after.speed) &&
	    !may_be_fdr10(cabling->now, after.speed, before.speed))
		tell_link(cabling, CHANGE_SPEED,
			  after.speed < before.speed ? TONE_WARNING : TONE_PLAIN, now,
			  speed_name(before.speed), speed_name(after.speed));
	if (MIN(state_before, state_after) > 0 && MAX(state_before, state_after) <= PORT_ACTIVE &&
	    state_before != state_after)
		tell_link(cabling, CHANGE_STATE,
			  state_after < state_before ? TONE_WARNING : TONE_PLAIN, now,
			  name_of(port_state_names, (uint64_t)state_before),
			  name_of(port_state_names, (uint64_t)state_after));
}

/* The same port in the newer fabric, if it has another cable, that is still to be explained. */
static struct port *
recabled(const struct cabling *cabling, const struct port *old)
{
	struct port *now = counterpart(cabling->old, old);

	if (!now || !now->peer || is_explained(cabling, old) || is_explained(cabling, now))
		return NULL;
	return now;
}

/* Two cables were swapped if `a` leads where some `b` did, and `b` where `a` did. */
static void
try_swap(struct cabling *cabling, struct port *a)
{
	struct port *a_now = recabled(cabling, a);
	struct port *taken = a_now ? counterpart(cabling->now, a_now->peer) : NULL;

	if (!taken || !taken->peer)
		return;

	struct port *b = taken->peer, *b_now = recabled(cabling, b);

	if (!b_now || b == a || b == a->peer || b_now->peer != counterpart(cabling->old, a->peer))
		return;
	change_add(cabling->comparison, CHANGE_CABLES_SWAPPED, TONE_WARNING,
		   "two cables were swapped: %s now leads to %s, and %s to %s",
		   port_phrase(a_now).text, port_phrase(a_now->peer).text, port_phrase(b_now).text,
		   port_phrase(b_now->peer).text);
	change_set_what(cabling->comparison,
			"its cable was swapped with that of %s, and now leads to %s",
			port_phrase(b_now).text, port_phrase(a_now->peer).text);

	struct port *ends[] = { a_now, a_now->peer, b_now, b_now->peer };

	for (size_t i = 0; i < COUNT(ends); i++) {
		change_add_port(cabling->comparison, cabling->now, ends[i]);
		explain(cabling, ends[i]);
	}
	explain(cabling, a);
	explain(cabling, b);
	compare_link(cabling, a, a_now);
	compare_link(cabling, b, b_now);
}

/* Adds an end of a cable that is no longer there, and what it led to if it is now empty. */
static void
add_vacated(struct cabling *cabling, const struct port *old)
{
	const struct port *now = counterpart(cabling->old, old);
	struct change_end *end = change_add_port(cabling->comparison, cabling->old, old);

	if (now && !now->peer)
		end->was = arena_string(&cabling->comparison->changes->arena,
					old->peer->node->brief_name);
}

/* A cable has moved if its end `fixed` has stayed, and leads somewhere else. */
static void
try_move(struct cabling *cabling, struct port *fixed)
{
	struct port *now = recabled(cabling, fixed);

	if (!now)
		return;
	/* On a switch, a node that left or came tells more than the port does. */
	if (is_switch(fixed->node) && (!cabling->old->match[fixed->peer->node->index] ||
				       !cabling->now->match[now->peer->node->index]))
		return;
	change_add(cabling->comparison, CHANGE_CABLE_MOVED, TONE_WARNING,
		   "the cable of %s moved from %s to %s", port_phrase(now).text,
		   port_phrase(fixed->peer).text, port_phrase(now->peer).text);
	change_set_what(cabling->comparison, "its cable moved from %s to %s",
			port_phrase(fixed->peer).text, port_phrase(now->peer).text);
	change_add_port(cabling->comparison, cabling->now, now);
	change_add_port(cabling->comparison, cabling->now, now->peer);
	add_vacated(cabling, fixed->peer);
	explain(cabling, fixed);
	explain(cabling, now);
	compare_link(cabling, fixed, now);
}

static bool
other_side_knows(const struct side *side, const struct port *port)
{
	const struct port *same = counterpart(side, port);

	return same && is_cabling_known(same);
}

static void
tell_one_sided(struct cabling *cabling, struct side *side, const struct port *port)
{
	const struct node *far = port->peer->node;
	bool is_old = side == cabling->old;

	if (is_explained(cabling, port) ||
	    (!other_side_knows(side, port) && !other_side_knows(side, port->peer)))
		return;

	/* An adapter that came or went with its cable needs no sentence of its own. */
	bool with_node = !fabric_may_lack_parts(side->other->fabric) && !is_switch(far) &&
			 !side->match[far->index] && !side->told[far->index];
	const char *fate = is_old ? "gone" : "new";
	struct comparison *comparison = cabling->comparison;
	struct text node_too = { 0 };

	if (with_node) {
		side->told[far->index] = true;
		text_printf(&node_too, ", and so is %s", far->brief_name);
	}
	change_add(comparison, is_old ? CHANGE_CABLE_GONE : CHANGE_CABLE_NEW,
		   is_old ? TONE_ERROR : TONE_PLAIN, "the cable from %s to %s is %s%s",
		   port_phrase(port).text, port_phrase(port->peer).text, fate,
		   text_string(&node_too));
	change_set_what(comparison, "the cable is %s%s", fate,
			with_node ? ", and so is the adapter" : "");
	text_free(&node_too);
	if (is_old) {
		add_vacated(cabling, port);
		add_vacated(cabling, port->peer);
	} else {
		change_add_port(comparison, side, port);
		change_add_port(comparison, side, port->peer);
	}
}

static port_list
list_cables(struct fabric *fabric)
{
	struct node *const *sorted = fabric_sorted(fabric);
	port_list ends = { 0 };

	for (size_t i = 0; i < fabric->nodes.count; i++)
		each_port (port, sorted[i])
			if (is_first_end(port))
				vec_push(&ends, port);
	return ends;
}

void
compare_cables(struct comparison *comparison)
{
	struct cabling cabling = { comparison, &comparison->old, .now = &comparison->now };
	port_list before = list_cables(cabling.old->fabric),
		  after = list_cables(cabling.now->fabric);

	vec_each (port, &before) {
		if (is_on_both_sides(cabling.old, *port))
			compare_link(&cabling, *port, counterpart(cabling.old, *port));
		else
			vec_push(&cabling.missing, *port);
	}
	/* People say that a host moved, not its switch, so the adapters' ends are tried first. */
	vec_each (port, &cabling.missing)
		try_swap(&cabling, (*port)->peer);
	vec_each (port, &cabling.missing)
		if (!is_switch((*port)->peer->node))
			try_move(&cabling, (*port)->peer);
	vec_each (port, &cabling.missing) {
		try_move(&cabling, *port);
		try_move(&cabling, (*port)->peer);
	}
	vec_each (port, &cabling.missing)
		tell_one_sided(&cabling, cabling.old, *port);
	vec_each (port, &after)
		if (!is_on_both_sides(cabling.now, *port))
			tell_one_sided(&cabling, cabling.now, *port);
	vec_free(&before);
	vec_free(&after);
	vec_free(&cabling.missing);
	map_free(&cabling.explained);
}
