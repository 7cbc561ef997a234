/* GUIDs, LIDs and descriptions should each belong to one node. */
#include <inttypes.h>
#include <string.h>

#include "base/text_map.h"
#include "diagnose/checks/checks.h"
#include "diagnose/finding_spots.h"
#include "fabric/names.h"
#include "fabric/port.h"

struct identities {
	struct text_map by_name;
	node_list factory, sharing;
	port_list without_lid;
	size_t with_lid;
};

/* Twins may share a name too, so only their cables tell them apart. */
static void
explain_whereabouts(struct findings *findings, struct finding *finding, const struct node *node)
{
	each_port (port, node) {
		if (!port->peer)
			continue;
		finding_explain(findings, finding, "One is behind %s.",
				port_phrase(port->peer).text);
		finding_add_part(finding,
				 hash_end((struct target){ port->peer->node, port->peer }));
		return;
	}
}

static void
report_same_guid(struct findings *findings, struct node *first, struct node *second, uint64_t guid)
{
	struct finding *finding = finding_add(findings, FINDING_DUPLICATE_GUID, SEVERITY_ERROR,
					      "both have GUID 0x%016" PRIx64, guid);

	for (struct node *node = first; node; node = node == second ? NULL : second) {
		vec_push(&finding->ends, (struct target){ node, NULL });
		explain_whereabouts(findings, finding, node);
	}
}

/* The planes of an XDR port share its LID and its GUID. */
static bool
are_planes_of_one_port(const struct shape *shape, const struct port *a, const struct port *b)
{
	return a->node == b->node && a->peer &&
	       cable_end_of(shape, a).first == cable_end_of(shape, b).first;
}

static void
check_lids(struct checkup *checkup, struct port *port)
{
	struct identities *seen = checkup->state;
	int base = port_lid(port);

	if (!is_unicast_lid(base)) {
		if (base >= 0)
			vec_push(&seen->without_lid, port);
		return;
	}
	seen->with_lid++;
	for (unsigned lid = (unsigned)base; lid < base + port_lid_count(port); lid++) {
		struct port *owner = fabric_port_by_lid(checkup->fabric, lid);

		if (!owner || owner == port || (owner->number && !owner->peer) ||
		    are_planes_of_one_port(checkup->shape, owner, port))
			continue;

		struct finding *finding = finding_add(&checkup->findings, FINDING_DUPLICATE_LID,
						      SEVERITY_ERROR, "both have LID %u", lid);

		finding_add_end(finding, owner);
		finding_add_end(finding, port);
		return;
	}
}

static void
check_end_port(struct checkup *checkup, struct port *port)
{
	struct port *owner = fabric_port_by_guid(checkup->fabric, port->guid);
	const struct port *first = port->number ? cable_end_of(checkup->shape, port).first : NULL;

	if (first && first != port && first->guid == port->guid &&
	    port_lid(first) == port_lid(port))
		return;
	if (owner && owner->node->guid != port->node->guid && !owner->node->lost)
		report_same_guid(&checkup->findings, owner->node, port->node, port->guid);
	check_lids(checkup, port);
}

static void
check_name(struct identities *seen, struct node *node)
{
	if (!node->description || is_aggregation_node(node))
		return;

	size_t length = strlen(node->name);

	if (is_factory_description(node->name) || !node->description[0])
		vec_push(&seen->factory, node);
	else if (text_map_get(&seen->by_name, node->name, length))
		vec_push(&seen->sharing, node);
	else
		text_map_put(&seen->by_name, node->name, length, node);
}

static void
visit(struct checkup *checkup, struct node *node)
{
	struct node *original = fabric_node(checkup->fabric, node->guid);

	if (node->twin && !original->lost)
		report_same_guid(&checkup->findings, original, node, node->guid);
	check_name(checkup->state, node);
	if (is_switch(node))
		check_end_port(checkup, &node->ports[0]);
	else
		each_port (port, node)
			if (port->peer)
				check_end_port(checkup, port);
}

static void
report_names(struct findings *findings, const struct identities *seen)
{
	const node_list *lists[] = { &seen->factory, &seen->sharing };
	size_t count = seen->factory.count + seen->sharing.count;
	const char *fault = "factory or duplicate";

	if (!seen->sharing.count)
		fault = "factory";
	else if (!seen->factory.count)
		fault = "duplicate";

	struct finding *finding = finding_add(findings, FINDING_DESCRIPTIONS, SEVERITY_NOTE,
					      "a %s description", fault);

	for (size_t i = 0; i < COUNT(lists); i++)
		vec_each (node, lists[i])
			vec_push(&finding->ends, (struct target){ *node, NULL });
	finding->lists_ends = true;
	finding->weight = (double)count;
	finding->key = hash_string(finding_words[finding->kind].name);
}

static void
report_missing_lids(struct checkup *checkup, const struct identities *seen)
{
	struct findings *findings = &checkup->findings;
	const port_list *ports = &seen->without_lid;

	if (checkup->no_master) {
		finding_explain(findings, checkup->no_master, "%s port%s no LID.",
				format_count(ports->count).text,
				ports->count == 1 ? " has" : "s have");
	} else if (!seen->with_lid) {
		finding_at_ports(finding_add(findings, FINDING_NO_LID, SEVERITY_ERROR,
					     "none has a LID, so no SM has set the fabric up"),
				 ports);
	} else {
		vec_each (port, ports)
			finding_at_cable(
				findings,
				finding_add(findings, FINDING_NO_LID, SEVERITY_ERROR, "no LID"),
				*port);
	}
}

static void
conclude(struct checkup *checkup)
{
	const struct identities *seen = checkup->state;

	if (seen->factory.count || seen->sharing.count)
		report_names(&checkup->findings, seen);
	if (seen->without_lid.count)
		report_missing_lids(checkup, seen);
	else if (!seen->with_lid && !fabric_can_ask(checkup->fabric))
		findings_skip(&checkup->findings, "LIDs", false, NOT_IN_FILE);
}

static void
release(void *state)
{
	struct identities *seen = state;

	text_map_free(&seen->by_name);
	vec_free(&seen->factory);
	vec_free(&seen->sharing);
	vec_free(&seen->without_lid);
}

const struct check identity_check = { sizeof(struct identities), { visit }, conclude, release };
