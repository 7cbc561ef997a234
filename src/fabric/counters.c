/* Asking for counters, and choosing the widest of each. meter.c turns readings into rates. */
#include "fabric/counters.h"

#include "fabric/port.h"
#include "mad/bits.h"

#define ALL_COUNTERS (COUNTER_BIT(COUNTER_COUNT) - 1)
#define TRAFFIC (COUNTER_BIT(COUNTER_UNICAST_XMIT) - 1)
#define CASTS (COUNTER_BIT(COUNTER_XMIT_WAIT) - 1 - TRAFFIC)

struct query
agent_query(const struct port *port)
{
	return port_query(end_port(port), &pma_class_port_info);
}

/*
 * Some NDR devices claim 64-bit error counters, yet count symbol errors and downed links only in
 * the narrow ones. So a wide counter is believed once it has moved; while both are zero, either
 * may.
 */
static void
doubt_wide_zeroes(struct counter_sources *sources, const struct record *wide,
		  const struct record *narrow, uint32_t missing)
{
	for (enum counter counter = COUNTER_XMIT_WAIT; narrow && counter < COUNTER_COUNT;
	     counter++) {
		const struct field *in_wide = counter_wide(counter),
				   *in_narrow = counter_narrow(counter);

		if (missing & COUNTER_BIT(counter) ||
		    bits_get(wide->bytes, in_wide->bit, in_wide->bits))
			continue;
		sources->narrow |= COUNTER_BIT(counter);
		if (bits_get(narrow->bytes, in_narrow->bit, in_narrow->bits))
			sources->wide &= ~COUNTER_BIT(counter);
	}
}

struct counter_sources
counter_sources(const struct port *port)
{
	const struct record *agent = record_find(agent_query(port));
	int64_t capabilities = MAX(record_field(agent, CLASS_PORT_INFO_CAPABILITIES), 0);
	int64_t capabilities2 = MAX(record_field(agent, CLASS_PORT_INFO_CAPABILITIES2), 0);
	struct counter_sources sources = { 0 };
	uint32_t missing =
		(capabilities & PMA_CAP_XMIT_WAIT ? 0 : COUNTER_BIT(COUNTER_XMIT_WAIT)) |
		(capabilities & PMA_CAP_QP1_DROPPED ? 0 : COUNTER_BIT(COUNTER_QP1_DROPPED));

	if (capabilities & (PMA_CAP_EXTENDED | PMA_CAP_EXTENDED_NO_CASTS))
		sources.wide = TRAFFIC | (capabilities & PMA_CAP_EXTENDED ? CASTS : 0);
	if (sources.wide && capabilities2 & PMA_CAP2_EXTENDED_ERRORS)
		sources.wide |=
			ALL_COUNTERS & ~CASTS & ~(missing & COUNTER_BIT(COUNTER_QP1_DROPPED));

	const struct record *wide =
		sources.wide ? record_attempt(port_query(port, &port_counters_extended)) : NULL;

	/* Some agents claim more than they have. */
	if (wide && wide->outcome == OUTCOME_REFUSED && !wide->has_bytes)
		sources.wide = 0;
	sources.narrow = ALL_COUNTERS & ~CASTS & ~missing & ~sources.wide;
	if (wide && wide->has_bytes && sources.wide & ~TRAFFIC & ~CASTS)
		doubt_wide_zeroes(&sources, wide, record_find(port_query(port, &port_counters)),
				  missing);
	return sources;
}

/* From a file that says less than an agent, every counter that it does give is taken. */
static void
gather(struct reading *reading, const struct record *record, uint32_t counters, bool wide)
{
	uint32_t before = reading->present;

	if (!record)
		return;
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		const struct field *field = wide ? counter_wide(counter) : counter_narrow(counter);

		if (!field || reading->present & COUNTER_BIT(counter) ||
		    !(record->known ? record_knows(record, field->bit, field->bits)
				    : counters & COUNTER_BIT(counter)))
			continue;
		reading->values[counter] = bits_get(record->bytes, field->bit, field->bits);
		reading->present |= COUNTER_BIT(counter);
		if (reading->values[counter] == all_ones(field->bits))
			reading->saturated |= COUNTER_BIT(counter);
	}
	if (reading->present != before)
		reading->at_us =
			before ? MIN(reading->at_us, record->read_at_us) : record->read_at_us;
}

bool
port_reading(const struct port *port, struct reading *reading)
{
	struct counter_sources sources = counter_sources(port);

	*reading = (struct reading){ 0 };
	gather(reading, record_find(port_query(port, &port_counters_extended)), sources.wide, true);
	gather(reading, record_find(port_query(port, &port_counters)), sources.narrow, false);
	return reading->present;
}

const char *
counters_obstacle(const struct fabric *fabric, const struct port *port)
{
	if (!fabric->scheduler)
		return NULL;
	if (port->node->lost)
		return "The node can no longer be reached.";
	if (!scheduler_transport(fabric->scheduler)->carries_gmps)
		return "The local port carries SMPs only, and counters need general management "
		       "packets.";

	int64_t local_state = fabric->local ? port_field(fabric->local, PORT_INFO_STATE) : -1;

	if (fabric->local && (port_lid(fabric->local) == 0 || local_state == PORT_INIT))
		return "Counters are addressed by LID, and no subnet manager has set this fabric "
		       "up. Start one, such as opensm.";
	if (!is_unicast_lid(port_lid(port)))
		return "Counters are addressed by LID, and this port has none that we know.";
	if (!is_switch(port->node) && port != fabric->local &&
	    (!port->peer || port_field(port, PORT_INFO_STATE) != PORT_ACTIVE))
		return "An adapter's counters can be read only while its port is Active.";
	if (!port->number && !switch_field(port->node, SWITCH_INFO_ENHANCED_PORT0))
		return "A base port 0 has no counters.";
	return NULL;
}

const char *
counters_trouble(const struct fabric *fabric, const struct port *port)
{
	const char *obstacle = counters_obstacle(fabric, port);
	const struct record *tries[] = {
		record_attempt(agent_query(port)), record_attempt(port_query(port, &port_counters)),
		record_attempt(port_query(port, &port_counters_extended))
	};

	if (obstacle)
		return obstacle;
	for (size_t i = 0; i < COUNT(tries); i++)
		if (record_failure(tries[i]) && tries[i]->outcome != OUTCOME_REFUSED)
			return "The performance agent does not reply: its routes or partitions may "
			       "be wrong, or the node hung.";
	if (record_failure(tries[1]))
		return "The performance agent refuses to give this port's counters.";
	if (!fabric->scheduler && !tries[1] && !tries[2])
		return "This file does not hold them.";
	return NULL;
}

static void
want_readings(struct fabric *fabric, struct port *port, struct need *need)
{
	record_want(fabric, port_query(port, &port_counters), need);
	if (counter_sources(port).wide)
		record_want(fabric, port_query(port, &port_counters_extended), need);
}

void
counters_want(struct fabric *fabric, struct port *port, struct need *need)
{
	if (counters_obstacle(fabric, port))
		return;
	if (!fabric->scheduler) {
		need->unsaved += !record_attempt(port_query(port, &port_counters)) &&
				 !record_attempt(port_query(port, &port_counters_extended));
		return;
	}

	const struct record *agent = record_attempt(agent_query(port));
	size_t waiting = need->waiting;

	/* What an agent supports does not change, so an answer of any age will do. */
	if (agent && (agent->has_bytes || agent->outcome == OUTCOME_REFUSED)) {
		want_readings(fabric, port, need);
		return;
	}
	record_want(fabric, agent_query(port), need);
	port->awaits_agent[need->priority] |= need->waiting > waiting;
}

void
counters_agent_known(struct fabric *fabric, const struct record *agent)
{
	struct node *node = agent->node;
	bool answered = agent->has_bytes || agent->outcome == OUTCOME_REFUSED;

	for (struct port *port = node->ports; port <= node->ports + node->port_count; port++) {
		for (enum priority priority = 0; priority < PRIORITY_COUNT; priority++) {
			if (!port->awaits_agent[priority] || end_port(port)->number != agent->port)
				continue;
			port->awaits_agent[priority] = false;
			if (answered)
				want_readings(fabric, port, &(struct need){ .priority = priority });
		}
	}
}

void
causes_add(cause_list *causes, const struct port *port, const char *reason)
{
	vec_each (cause, causes) {
		if (cause->reason == reason) {
			cause->count++;
			return;
		}
	}
	vec_push(causes, (struct cause){ reason, port, 1 });
}
