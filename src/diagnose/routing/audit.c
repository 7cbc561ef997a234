#include "diagnose/routing/audit.h"

#include <string.h>

#include "fabric/names.h"
#include "fabric/port.h"

/* Follows hosts' packets from one switch, until they join a way that is marked already. */
static void
mark_used(struct audit *audit, struct switch_table *at)
{
	const struct forwarding *forwarding = &audit->forwarding;
	bool makes_waits = forwarding->to_host && at->end->fate != FATE_FORWARDED;

	while (!audit->used[at - forwarding->tables]) {
		audit->used[at - forwarding->tables] = true;
		if (at->fate != FATE_FORWARDED)
			return;

		struct switch_table *next = at->channel->next;

		if (makes_waits && next->fate == FATE_FORWARDED)
			dependencies_add(audit->dependencies, at->channel, (unsigned)next->out);
		at = next;
	}
}

static void
audit_lid(struct audit *audit)
{
	const struct forwarding *forwarding = &audit->forwarding;

	memset(audit->used, 0, forwarding->switches.count);
	audit->host_lids += forwarding->to_host;
	each_table (table, forwarding)
		if (table->hosts)
			mark_used(audit, table);
	each_table (table, forwarding) {
		bool used = audit->used[table - forwarding->tables];

		if (forwarding->to_host && table->channel) {
			struct channel_load *load =
				&audit->loads[channel_index(forwarding, table->channel)];

			load->routed++;
			load->in_use += used;
			load->example_lid = (uint16_t)forwarding->lid;
		}
		if (table->end == table && table->fate != FATE_DELIVERED)
			audit_note_dead_end(audit, table, used);
	}
}

static void
report_credit_loop(struct findings *findings, const port_list *cycle)
{
	struct text cables = { 0 };
	bool one_lane = true;

	vec_each (port, cycle) {
		one_lane &= port_field(*port, PORT_INFO_OPERATIONAL_VLS) == 1;
		text_separate(&cables, ", then ");
		add_cable_phrase(&cables, *port);
	}

	struct finding *finding = finding_add(
		findings, FINDING_CREDIT_LOOP, one_lane ? SEVERITY_ERROR : SEVERITY_WARNING,
		"a credit loop of %zu cables can deadlock the fabric%s", cycle->count,
		one_lane ? "" : ", unless SL-to-VL mapping breaks it");

	vec_each (port, cycle) {
		finding_add_end(finding, *port);
		if ((*port)->peer)
			finding_add_end(finding, (*port)->peer);
	}
	finding_explain(findings, finding, "%s. There may be others. %s", text_string(&cables),
			one_lane ? "These cables have one data VL, so no SL-to-VL mapping can help."
				 : "SL-to-VL was not taken into account: lash, dfsssp, nue and "
				   "torus-2QoS keep such traffic apart on several VLs.");
	text_free(&cables);
}

static void
leave_the_rest(struct audit *audit)
{
	static const char reason[] =
		"With adaptive routing on, they do not follow from the static tables.";

	vec_each (finding, &audit->findings.list)
		if ((*finding)->kind == FINDING_BLACK_HOLE ||
		    (*finding)->kind == FINDING_FORWARDING_LOOP)
			finding_explain(
				&audit->findings, *finding,
				"That is by the static table; adaptive routing may avoid it.");
	findings_skip(&audit->findings, "credit loops", false, "%s", reason);
	findings_skip(&audit->findings, "uneven uplinks", false, "%s", reason);
	findings_rank(&audit->findings);
	audit->stage = AUDIT_ENDED;
}

static void
step(struct audit *audit, struct time_slice slice)
{
	struct forwarding *forwarding = &audit->forwarding;
	port_list cycle = { 0 };

	if (audit->stage == AUDIT_WALKING && forwarding_next(forwarding)) {
		audit_lid(audit);
	} else if (audit->stage == AUDIT_WALKING) {
		audit_report_dead_ends(audit);
		audit->stage = AUDIT_SEARCHING;
	} else if (audit->adaptive.state == ADAPTIVE_ON) {
		leave_the_rest(audit);
	} else if (audit->stage == AUDIT_SEARCHING) {
		if (dependencies_find_cycle(audit->dependencies, slice, &cycle))
			audit->stage = AUDIT_WEIGHING;
		if (cycle.count)
			report_credit_loop(&audit->findings, &cycle);
		vec_free(&cycle);
	} else if (audit->weighed < forwarding->switches.count) {
		audit_weigh_uplinks(audit, &forwarding->tables[audit->weighed++]);
	} else {
		findings_rank(&audit->findings);
		audit->stage = AUDIT_ENDED;
	}
}

bool
audit_advance(struct audit *audit, struct time_slice slice)
{
	if (!audit->loads) {
		audit->loads = xcalloc(audit->forwarding.channel_count + 1, sizeof *audit->loads);
		audit->used = xcalloc(audit->forwarding.switches.count + 1, sizeof *audit->used);
		audit->dependencies = dependencies_new(&audit->forwarding);
	}
	while (audit->stage != AUDIT_ENDED && !slice_is_over(slice))
		step(audit, slice);
	return audit->stage == AUDIT_ENDED;
}

void
audit_free(struct audit *audit)
{
	forwarding_free(&audit->forwarding);
	dependencies_free(audit->dependencies);
	audit_free_dead_ends(audit);
	findings_free(&audit->findings);
	free(audit->loads);
	free(audit->used);
}
