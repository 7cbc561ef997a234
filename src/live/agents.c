#include "live/agents.h"

#include "fabric/port.h"
#include "live/backoff.h"
#include "live/key_files.h"

const char *
counters_obstacle(const struct fabric *fabric, const struct port *port)
{
	if (!fabric->scheduler)
		return NULL;
	if (ask_status(fabric)->broken)
		return "The local adapter has gone.";
	if (port->node->lost)
		return "The node can no longer be reached.";
	if (!scheduler_transport(fabric->scheduler)->carries_gmps)
		return "The local port carries SMPs only, and counters need general management "
		       "packets.";

	int64_t local_state = fabric->local ? port_field(fabric->local, PORT_INFO_STATE) : -1;

	if (fabric->local && (port_lid(fabric->local) == 0 || local_state == PORT_INIT)) {
		if (has_active_link_nearby(fabric))
			return "Our own port is not Active, though other links are: the subnet "
			       "manager has not set it up. See whether that still runs "
			       "(`managers`), and look for the port in its log.";
		return "Counters are addressed by LID, and no subnet manager has set this fabric "
		       "up. Start one, such as opensm.";
	}
	if (!is_unicast_lid(port_lid(port)))
		return "Counters are addressed by LID, and this port has none that we know.";
	if (!is_switch(port->node) && port != fabric->local &&
	    (!port->peer || port_field(port, PORT_INFO_STATE) != PORT_ACTIVE))
		return "An adapter's counters can be read only while its port is Active, which "
		       "takes a subnet manager.";
	if (is_base_port0(port))
		return "A base port 0 has no counters.";
	return NULL;
}

static const char wants_pm_key[] =
	"The performance agent probably wants the PM_Key that the SM's guid2pmkey lists for it, "
	"which ibscope cannot send. Read these counters with NVIDIA's tools.";

static const char *
explain_silence(const struct fabric *fabric, const struct port *port)
{
	if (key_files_list_pm_key(fabric->key_files, port))
		return wants_pm_key;
	if (may_be_limited_like_us(fabric, port->node))
		return "Our port is a limited member of the default partition (0x7fff), and only "
		       "full members answer one. Run ibscope on a full member, such as the SM's "
		       "host.";
	return "The performance agent does not reply: its routes or partitions may be wrong, the "
	       "subnet manager down (`managers`), or the node hung; or it wants a PM_Key, which "
	       "ibscope cannot send.";
}

const char *
counters_trouble(const struct fabric *fabric, const struct port *port)
{
	const char *obstacle = counters_obstacle(fabric, port);
	const struct record *narrow = record_attempt(port_query(port, &port_counters));

	if (obstacle)
		return obstacle;
	if (port_agent_is_silent(port))
		return explain_silence(fabric, port);
	if (record_failure(narrow) && key_files_list_pm_key(fabric->key_files, port))
		return wants_pm_key;
	if (record_failure(narrow))
		return "The performance agent refuses to give this port's counters.";
	if (!fabric->scheduler && !narrow &&
	    !record_attempt(port_query(port, &port_counters_extended)))
		return "This file does not hold them.";
	return NULL;
}

static void
want_readings(struct fabric *fabric, struct port *port, struct need *need)
{
	bool has_wide = counter_sources(port).wide;

	if (!has_wide || !need->traffic_only || !record_find(port_query(port, &port_counters)))
		record_want(fabric, port_query(port, &port_counters), need);
	if (has_wide)
		record_want(fabric, port_query(port, &port_counters_extended), need);
}

/* What an agent supports does not change, so an answer of any age will do. */
static bool
knows_agent(const struct port *port)
{
	const struct record *agent = record_attempt(agent_query(port));

	return agent && (agent->has_bytes || agent->outcome == OUTCOME_REFUSED);
}

void
counters_want(struct fabric *fabric, struct port *port, struct need *need)
{
	if (counters_obstacle(fabric, port))
		return;
	if (!fabric->scheduler) {
		if (!record_attempt(port_query(port, &port_counters)) &&
		    !record_attempt(port_query(port, &port_counters_extended)))
			need->unsaved++;
		return;
	}

	size_t waiting = need->waiting;

	if (knows_agent(port)) {
		want_readings(fabric, port, need);
		return;
	}
	record_want(fabric, agent_query(port), need);
	port->awaits_agent[need->priority] |= need->waiting > waiting;
}

void
counters_want_errors(struct fabric *fabric, struct port *port, struct need *need)
{
	if (!fabric->scheduler || counters_obstacle(fabric, port))
		return;
	if (!knows_agent(port))
		record_want(fabric, agent_query(port), need);
	else if (counter_sources(port).wide & PHYSICAL_ERRORS)
		want_readings(fabric, port, need);
	else
		record_want(fabric, port_query(port, &port_counters), need);
}

void
counters_agent_known(struct fabric *fabric, const struct record *agent)
{
	struct node *node = record_node(agent);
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
