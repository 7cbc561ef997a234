#include "diagnose/routing/fate.h"

#include "fabric/names.h"
#include "fabric/port.h"
#include "fabric/record.h"

enum fate
cable_fate(const struct port *port)
{
	if (port->peer)
		return cable_is_inactive(port) ? FATE_INACTIVE : FATE_FORWARDED;
	if (port_is_up(port) || port->node->twin || (port->info && !port->info->has_bytes))
		return FATE_UNSEEN;
	return FATE_DOWN;
}

enum fate
entry_fate(const struct node *node, int out, const struct port *to)
{
	if (out < 0)
		return FATE_UNREAD;
	if (out == NO_ROUTE)
		return FATE_NO_ENTRY;
	if (out)
		return FATE_NO_SUCH_PORT;
	return to == &node->ports[0] ? FATE_DELIVERED : FATE_WRONG_NODE;
}

static void
describe_exit(struct text *text, enum fate fate, const struct port *port, const char *name)
{
	const char *state = port_state_name(lesser_end(port));

	text_printf(text, "%s sends them to port %u, ", name, port->number);
	if (fate == FATE_DOWN && port->last_peer)
		text_printf(text, "whose link to %s went down", port->last_peer->node->brief_name);
	else if (fate == FATE_DOWN)
		text_add(text, "which has no link");
	else if (fate == FATE_INACTIVE)
		text_printf(text, "whose link is %s rather than Active", state ? state : "?");
	else if (fate == FATE_UNSEEN)
		text_add(text, port->gap == GAP_MUTE ? "behind which nothing answers"
						     : "behind which nothing is known");
	else if (port->peer)
		text_printf(text, "which leads %sto %s", fate == FATE_LOOP ? "back " : "",
			    port->peer->node->brief_name);
	else
		text_add(text, "which is the switch itself");
}

void
fate_describe_at(struct text *text, enum fate fate, const struct node *at, int out,
		 const char *name)
{
	if (fate == FATE_UNREAD)
		text_printf(text, "the table of %s could not be read", name);
	else if (fate == FATE_NO_LID)
		text_printf(text, "%s has no LID, which only a subnet manager can give", name);
	else if (fate == FATE_NO_ENTRY)
		text_printf(text, "%s has no route for them", name);
	else if (fate == FATE_NO_SUCH_PORT)
		text_printf(text, "%s sends them to port %d, which it does not have", name, out);
	else
		describe_exit(text, fate, &at->ports[out], name);
}

void
fate_describe(struct text *text, enum fate fate, const struct node *at, int out)
{
	fate_describe_at(text, fate, at, out, at->brief_name);
}
