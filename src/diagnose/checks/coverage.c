/* Finds no fault: it counts what the other checks had to go on, within the scope. */
#include "diagnose/checks/checks.h"
#include "diagnose/managers.h"
#include "fabric/counters.h"
#include "fabric/physical/module.h"
#include "fabric/port.h"
#include "live/agents.h"

static void
count_cable(struct coverage *coverage, const struct port *port)
{
	coverage->cables++;
	coverage->checked[CHECKED_RATES] |= rate_bits_a_second(port_rate(port)) > 0;
	coverage->checked[CHECKED_LINK_STATES] |= port_field(port, PORT_INFO_STATE) >= 0;
}

static void
count_counters(struct coverage *coverage, const struct fabric *fabric, const struct port *port)
{
	struct reading reading;

	coverage->ports++;
	if (counters_trouble(fabric, port))
		return;
	if (!port_reading(port, &reading)) {
		coverage->awaits_counters |= fabric_can_ask(fabric);
		return;
	}
	if (reading.present & PHYSICAL_ERRORS)
		coverage->ports_with_counters++;
	if (fabric_can_ask(fabric) && (!coverage->as_of_us || reading.at_us < coverage->as_of_us))
		coverage->as_of_us = reading.at_us;
}

static void
visit(struct checkup *checkup, struct node *node)
{
	struct coverage *coverage = &checkup->findings.coverage;
	const struct fabric_scope *scope = checkup->findings.scope;

	if (!scope_has_node(scope, node))
		return;
	if (!checkup->only_cables) {
		const struct shape_switch *whole = shape_switch_of(checkup->shape, node);

		if (whole && whole->node == node)
			coverage->switches++;
		coverage->checked[CHECKED_LIDS] |= port_lid(node_main_port(node)) >= 0;
	}
	each_port (port, node) {
		if (!scope_has_port(scope, port))
			continue;
		if (port->peer && is_cable_start(checkup->shape, port))
			count_cable(coverage, port);
		if (port->peer || port_has_only_counters(checkup->fabric, port))
			count_counters(coverage, checkup->fabric, port);
	}
	coverage->checked[CHECKED_REGISTERS] |= register_any(node);
}

static void
conclude(struct checkup *checkup)
{
	struct coverage *coverage = &checkup->findings.coverage;

	if (!coverage->as_of_us)
		coverage->as_of_us = fabric_now(checkup->fabric);
	if (checkup->only_cables)
		return;

	const struct port *master = master_sm_port(checkup->fabric);

	coverage->checked[CHECKED_CABLING] =
		coverage->cables && !fabric_may_lack_parts(checkup->fabric);
	if (checkup->fabric->may_be_cut)
		findings_skip(&checkup->findings, "cables that the file may lack", true,
			      "Could not tell whether it was cut short.");
	coverage->checked[CHECKED_MANAGERS] =
		checkup->no_master || (master && manager_field(master, SM_INFO_STATE) >= 0);
}

const struct check coverage_check = { .visits = { visit }, .conclude = conclude };
