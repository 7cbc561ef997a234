/* An adapter should be on the rail where the other hosts of its family have that adapter. */
#include "diagnose/checks/checks.h"
#include "diagnose/hosts.h"

/* Whether most of the host's family on the adapter's leaf have this slot there, or this label. */
static bool
is_usual_on_leaf(const struct shape *shape, const struct host *host, const struct port *adapter,
		 const struct port *like, bool by_label)
{
	unsigned family = 0, alike = 0;

	each_port (port, adapter->peer->node) {
		const struct port *far = port->peer;
		const struct host *other = far ? shape_host_of(shape, far->node) : NULL;

		if (!other || other == host || other->family != host->family)
			continue;
		family++;
		if (by_label && far->label && !strcmp(far->label, like->label))
			alike++;
		if (!by_label && shape_slot_of(shape, far) == shape_slot_of(shape, like))
			alike++;
	}
	return alike > 1 && alike * 2 > family;
}

/* The host's own adapter that belongs where this one is cabled; NULL unless just one does. */
static const struct port *
rightful_adapter(const struct shape *shape, const struct host *host, const struct port *adapter,
		 bool by_label)
{
	const struct port *found = NULL;

	vec_each (own, &host->adapters) {
		if ((by_label && !(*own)->label) ||
		    !is_usual_on_leaf(shape, host, adapter, *own, by_label))
			continue;
		if (found)
			return NULL;
		found = *own;
	}
	return found;
}

static bool
is_numbered_as_usual(const struct shape *shape, const struct host *host)
{
	unsigned strangers = 0, on_rails = 0;

	vec_each (own, &host->adapters) {
		const struct shape_switch *leaf =
			(*own)->peer ? shape_switch_of(shape, (*own)->peer->node) : NULL;

		if (leaf && leaf->rail)
			on_rails++;
		if (leaf && leaf->rail && !shape_rail_of(shape, *own))
			strangers++;
	}
	return on_rails && !strangers;
}

/* A name such as HCA-5 does not fix a slot, so the PCI address in a label has the last word. */
static const struct port *
misplaced_for(const struct shape *shape, const struct host *host, const struct port *adapter)
{
	const struct shape_switch *leaf =
		adapter->peer ? shape_switch_of(shape, adapter->peer->node) : NULL;

	if (!leaf || !leaf->rail || leaf->rail == shape_rail_of(shape, adapter))
		return NULL;

	const struct port *rightful = rightful_adapter(shape, host, adapter, true);

	if (!rightful && is_numbered_as_usual(shape, host))
		rightful = rightful_adapter(shape, host, adapter, false);
	return rightful == adapter ? NULL : rightful;
}

static void
visit(struct checkup *checkup, struct node *node)
{
	const struct shape *shape = checkup->shape;
	const struct host *host = host_led_by(shape, node);
	struct finding *finding = NULL;

	for (size_t i = 0; host && i < host->adapters.count; i++) {
		struct port *port = host->adapters.items[i];
		const struct port *rightful = misplaced_for(shape, host, port);

		if (!rightful)
			continue;
		if (!finding)
			finding = finding_at_host(finding_add(&checkup->findings,
							      FINDING_WRONG_RAIL, SEVERITY_WARNING,
							      "cabled to the wrong rail"),
						  host);
		finding->weight++;
		finding_add_end(finding, port);
		finding_add_end(finding, port->peer);
		finding_explain(
			&checkup->findings, finding, "%s is on %s, where peer hosts have %s.",
			adapter_word(port->node),
			cable_end_phrase(shape_switch_of(shape, port->peer->node), port->peer).text,
			rightful->node == port->node ? "its other port"
						     : adapter_word(rightful->node));
	}
}

const struct check rail_check = { .visits = { visit } };
