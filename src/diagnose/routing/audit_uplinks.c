/* A switch's uplinks should each be given about as many destinations. */
#include "diagnose/routing/audit.h"
#include "fabric/port.h"

static const struct channel_load *
load_of(const struct audit *audit, const struct channel *channel)
{
	return &audit->loads[channel_index(&audit->forwarding, channel)];
}

/* Twice as many, and two more, so that small counts that differ by one are still even. */
static bool
is_far_more(unsigned destinations, unsigned other)
{
	return destinations >= 2 * other + 2;
}

/* Hops from the channel's far end; SIZE_MAX if the packet does not arrive. */
static size_t
distance_beyond(struct forwarding *forwarding, const struct channel *channel, unsigned lid)
{
	struct path path = { .from = &channel->next->node->ports[0],
			     .to = fabric_port_by_lid(forwarding->fabric, lid),
			     .lid = (int)lid };

	if (path.to)
		forwarding_trace(forwarding, &path, NULL);

	size_t hops = path.fate == FATE_DELIVERED ? path.hops.count : SIZE_MAX;

	vec_free(&path.hops);
	return hops;
}

/* An uplink may be idle for a good reason: it leads only to a longer way, or to an empty leaf. */
static bool
could_relieve(struct audit *audit, const struct channel *idle, const struct channel *busy)
{
	unsigned lid = load_of(audit, busy)->example_lid;
	size_t distance = distance_beyond(&audit->forwarding, idle, lid);

	return distance != SIZE_MAX && distance <= distance_beyond(&audit->forwarding, busy, lid);
}

void
audit_weigh_uplinks(struct audit *audit, const struct switch_table *table)
{
	const struct channel *first = &table->channels[1];
	const struct channel *end = first + table->node->port_count, *busy = NULL, *idle = NULL;

	for (const struct channel *channel = first; channel < end; channel++)
		if (is_working_uplink(&audit->forwarding, channel) &&
		    (!busy || load_of(audit, channel)->routed > load_of(audit, busy)->routed))
			busy = channel;
	for (const struct channel *channel = first; busy && channel < end; channel++) {
		unsigned routed = load_of(audit, channel)->routed;

		if (is_working_uplink(&audit->forwarding, channel) &&
		    is_far_more(load_of(audit, busy)->routed, routed) &&
		    (!idle || routed < load_of(audit, idle)->routed) &&
		    could_relieve(audit, channel, busy))
			idle = channel;
	}
	if (!idle)
		return;

	unsigned most = load_of(audit, busy)->routed, least = load_of(audit, idle)->routed;
	bool affects_hosts =
		is_far_more(load_of(audit, busy)->in_use, load_of(audit, idle)->in_use);
	struct finding *finding =
		finding_add(&audit->findings, FINDING_UNEVEN_UPLINKS,
			    affects_hosts ? SEVERITY_WARNING : SEVERITY_NOTE,
			    "uneven uplinks, with %u destinations on port %u and %u on port %u",
			    most, busy->port->number, least, idle->port->number);

	finding->place = table->node->brief_name;
	finding->weight = most - least;
	finding_add_end(finding, busy->port);
	finding_add_end(finding, idle->port);
}
