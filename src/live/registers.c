#include "live/registers.h"

#include "fabric/physical/device.h"
#include "fabric/physical/module.h"
#include "fabric/port.h"

#define RETRY_AFTER_US (60 * SECOND)

/* Reasons are told apart by their addresses. */
static const char no_reply[] = "The device does not reply to that request.";
static const char unsupported[] = "The device's firmware does not support that request.";

bool
takes_a_cable(const struct port *port)
{
	return port->number && !is_aggregation_link(port);
}

static const char *
obstacle(const struct fabric *fabric, const struct port *port)
{
	const struct port *local = fabric->local;

	if (!fabric_can_ask(fabric))
		return NULL;
	if (port->node->lost)
		return "The node can no longer be reached.";
	if (!scheduler_transport(fabric->scheduler)->carries_gmps)
		return "The local port carries SMPs only, and registers need general management "
		       "packets.";
	if (local && (port_lid(local) == 0 || port_field(local, PORT_INFO_STATE) == PORT_INIT))
		return "Registers are addressed by LID, and no subnet manager has set our port up.";
	if (!is_switch(port->node) && port != local &&
	    (!port->peer || port_field(port, PORT_INFO_STATE) != PORT_ACTIVE))
		return "An adapter can be asked only while its port is Active; ask the switch at "
		       "the far end.";
	if (!is_unicast_lid(port_lid(port)))
		return "Registers are addressed by LID, and this port has none that we know.";
	return NULL;
}

enum freshness { AS_NEEDED, OF_ANY_AGE };

static const struct record *
want(struct fabric *fabric, struct query query, enum freshness freshness, struct need *need)
{
	const struct record *tried = record_attempt(query);
	struct port *port =
		query.port ? &query.node->ports[query.port] : node_main_port(query.node);
	struct need own = { need->since_us, need->priority, .insists = need->insists };

	if (tried && freshness == OF_ANY_AGE &&
	    (tried->has_bytes || tried->outcome == OUTCOME_REFUSED))
		own.since_us = 0;
	else if (record_failure(tried) && !need->insists)
		own.since_us -= RETRY_AFTER_US;
	if (!fabric_can_ask(fabric) ||
	    (tried && tried->was_tried && record_tried_at_us(tried) >= own.since_us) ||
	    obstacle(fabric, port) || register_bar(fabric, query.node, query.attribute))
		return record_find(query);

	const struct record *record = record_want(fabric, query, &own);

	need->waiting += own.waiting;
	return record;
}

/* The map, in PLIB, gives the IB port of each of a switch's local port numbers. */
static bool
awaits_whole_map(struct node *node)
{
	const struct record *last =
		record_attempt(register_query_at(node, &plib, register_local_ports(node)));

	return last && last->is_queued;
}

/* For many ports, the whole map costs little more, and waits for no other switch. */
static bool
has_few_ports_asked(struct node *node)
{
	enum { FEW = 8 };
	unsigned count = 0;

	each_port (port, node)
		if (record_attempt(register_query(port, &pddr_module)))
			count++;
	return count <= FEW;
}

/*
 * Switches of one model mostly number their ports alike, so the far switch's map tells which one
 * entry to ask for. Only this switch's own answer is used. Returns whether that is awaited.
 */
static bool
want_entry_as_at_far_end(struct fabric *fabric, struct port *port, struct need *need)
{
	struct node *node = port->node, *far = port->peer ? port->peer->node : NULL;

	if (!far || port->number > far->port_count ||
	    node_field(far, NODE_INFO_DEVICE) != node_field(node, NODE_INFO_DEVICE) ||
	    !has_few_ports_asked(node))
		return false;
	if (awaits_whole_map(far)) {
		need->waiting++;
		return true;
	}

	unsigned likely = register_local_port(&far->ports[port->number]);
	size_t waiting = need->waiting;

	if (likely)
		want(fabric, register_query_at(node, &plib, likely), OF_ANY_AGE, need);
	return need->waiting > waiting;
}

/* Returns the port's local number; 0 while that is awaited, or if it cannot be had. */
static unsigned
want_local_port(struct fabric *fabric, struct port *port, struct need *need)
{
	struct node *node = port->node;
	unsigned local = register_local_port(port);

	if (local)
		return local;
	if (awaits_whole_map(node))
		need->waiting++;
	else if (!want_entry_as_at_far_end(fabric, port, need))
		for (unsigned number = 1; number <= register_local_ports(node); number++)
			want(fabric, register_query_at(node, &plib, number), OF_ANY_AGE, need);
	return 0;
}

/* A switch is asked by the IB port. Firmware that refuses that is asked again by its own number. */
static const struct record *
want_of_port(struct fabric *fabric, struct port *port, const struct attribute *attribute,
	     struct need *need)
{
	struct query query = register_query(port, attribute);
	const struct record *tried = record_attempt(query);

	if (fabric_can_ask(fabric) && is_switch(port->node) && tried && !tried->has_bytes &&
	    !tried->needs_plain_request && tried->outcome == OUTCOME_REFUSED &&
	    (record_status(tried) & STATUS_CODE_MASK) == STATUS_BAD_VALUE &&
	    want_local_port(fabric, port, need)) {
		struct record *again = record_place(fabric, query);

		again->needs_plain_request = true;
		again->was_tried = false;
	}
	return want(fabric, query, AS_NEEDED, need);
}

/* PCAM is first in the node's queue, so it is known in time, and nothing needs to wait for it. */
static bool
want_capabilities(struct fabric *fabric, struct port *port, struct need *need)
{
	if (!want(fabric, register_query(port, &general_info), OF_ANY_AGE, need))
		return false;
	want(fabric, register_query(port, &pcam), OF_ANY_AGE, need);
	return true;
}

void
cable_want(struct fabric *fabric, struct port *port, enum cable_detail detail, struct need *need)
{
	if (!takes_a_cable(port) || obstacle(fabric, port) ||
	    !want_capabilities(fabric, port, need))
		return;
	want_of_port(fabric, port, &pddr_module, need);
	if (detail == CABLE_IDENTITY)
		return;

	struct module module = module_of(port);

	if (port_is_up(port)) {
		want_of_port(fabric, port, &ppcnt_error_rates, need);
		want_of_port(fabric, port, &pddr_operation, need);
	}
	/* Most ports that are down are empty, and have no more to tell. */
	if (detail == CABLE_WHOLE || (!port_is_up(port) && module.record))
		want_of_port(fabric, port, &pddr_status, need);
	if (detail == CABLE_WHOLE || port_is_up(port) || module.record)
		want_of_port(fabric, port, &pddr_link_down, need);
	if (detail == CABLE_WHOLE && port_is_up(port)) {
		want_of_port(fabric, port, &ppcnt_histogram, need);
		want_of_port(fabric, port, &pphcr, need);
	}
	if (module.lane_count && want_local_port(fabric, port, need))
		want(fabric, register_query(port, &pmlp), OF_ANY_AGE, need);
}

void
firmware_want(struct fabric *fabric, struct node *node, struct need *need)
{
	want(fabric, node_query(node, &general_info), AS_NEEDED, need);
}

void
device_want(struct fabric *fabric, struct node *node, bool whole, struct need *need)
{
	firmware_want(fabric, node, need);
	want(fabric, register_query(node->ports, &mtmp), AS_NEEDED, need);
	if (!whole || !is_switch(node))
		return;
	want(fabric, register_query(node->ports, &msgi), OF_ANY_AGE, need);
	want(fabric, register_query(node->ports, &mfcr), OF_ANY_AGE, need);

	struct fans fans = device_fans(node);

	if (fans.count)
		want(fabric, register_query(node->ports, &fore), AS_NEEDED, need);
	for (unsigned i = 0; i < fans.count; i++)
		want(fabric, register_query_at(node, &mfsm, fans.list[i].tachometer), AS_NEEDED,
		     need);
}

struct register_trouble
register_failure(const struct record *record)
{
	struct register_trouble trouble = { .is_partial = true };

	if (record->outcome == OUTCOME_TIMED_OUT) {
		trouble.reason = no_reply;
	} else if (record->outcome == OUTCOME_GARBLED) {
		trouble.reason = "The reply came back garbled.";
	} else if (record->outcome == OUTCOME_UNSENT) {
		trouble.reason = "The local port would not send the request.";
	} else if (record_status(record) & STATUS_BUSY) {
		trouble.reason = "The device stayed busy.";
	} else if ((record_status(record) & STATUS_CODE_MASK) == STATUS_BAD_VALUE) {
		trouble = (struct register_trouble){ .reason = "The device refused the request." };
	} else {
		trouble = (struct register_trouble){ .reason = unsupported };
	}
	return trouble;
}

static struct register_trouble
trouble_of_general_info(const struct fabric *fabric, const struct port *port)
{
	const struct record *record = record_attempt(register_query(port, &general_info));

	if (!record || !record_failure(record))
		return (struct register_trouble){ 0 };
	if (record->outcome == OUTCOME_REFUSED)
		return (struct register_trouble){ "The device refuses NVIDIA's GeneralInfo.", true,
						  false };
	if (record->outcome != OUTCOME_TIMED_OUT)
		return (struct register_trouble){ register_failure(record).reason, true, true };
	if (fabric_can_ask(fabric) && scheduler_transport(fabric->scheduler)->is_limited_member)
		return (struct register_trouble){ "Our port is a limited member of the default "
						  "partition, and only full members answer one.",
						  true, true };
	return (struct register_trouble){ "The device does not reply to NVIDIA's GeneralInfo: it "
					  "may lack it, or want a VS_Key (--keys).",
					  true, true };
}

/* Other tools' files hold only some registers, so only the main ones are missed. */
static struct register_trouble
trouble_of_file(const struct attribute *attribute)
{
	if (attribute != &general_info && attribute != &pddr_module &&
	    attribute != &ppcnt_error_rates && attribute != &msgi)
		return (struct register_trouble){ 0 };
	return (struct register_trouble){
		.reason = "The file does not hold that; `save --deep` keeps it."
	};
}

struct register_trouble
register_trouble(const struct fabric *fabric, const struct port *port,
		 const struct attribute *attribute)
{
	static const struct register_trouble bars[] = {
		[BAR_OTHER_MAKER] = { "It is not an NVIDIA device, so it is not asked.", true,
				      false },
		[BAR_NO_CAPABILITY] = { "The device does not announce register access, so it is "
					"not asked.",
					true, false },
		[BAR_NO_FEATURE] = { "The device does not list that among its features.", false,
				     false },
		[BAR_UNSUPPORTED] = { unsupported, false, false },
		[BAR_IGNORED] = { no_reply, false, true },
		[BAR_KEY] = { "The device answers GeneralInfo but no register, so it is asked no "
			      "more. It "
			      "probably wants a VS_Key: give the folder of the SM's guid2vskey "
			      "with --keys.",
			      true, true },
	};
	const struct record *record = record_attempt(register_query(port, attribute));

	if (record && record->has_bytes && !record_failure(record))
		return (struct register_trouble){ 0 };
	if (!fabric_can_ask(fabric) && !record_attempt(register_query(port, &general_info)))
		return trouble_of_file(attribute);

	enum register_bar bar = register_bar(fabric, port->node, attribute);
	const char *in_the_way = obstacle(fabric, port);

	if (bar != BAR_OTHER_MAKER && in_the_way)
		return (struct register_trouble){ in_the_way, true,
						  port_is_up(port) || is_switch(port->node) };
	if (bar == BAR_NO_GENERAL_INFO || (!bar && attribute == &general_info))
		return trouble_of_general_info(fabric, port);
	if (bar)
		return bars[bar];
	if (record && record_failure(record))
		return register_failure(record);
	if (!fabric_can_ask(fabric))
		return trouble_of_file(attribute);
	return (struct register_trouble){ 0 };
}
