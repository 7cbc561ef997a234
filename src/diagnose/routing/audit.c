#include "diagnose/routing/audit.h"

#include <string.h>

/* Follows hosts' packets from one switch, until they join a way that is marked already. */
static void
mark_used(struct audit *audit, uint32_t at)
{
	const struct forwarding *forwarding = &audit->forwarding;
	const struct hop *hops = forwarding->hops;
	bool makes_waits = forwarding->to_host && hops[forwarding->ends[at]].next == NOWHERE;
	bool *used = audit->used;

	while (!used[at]) {
		uint32_t next = hops[at].next;

		used[at] = true;
		if (next == NOWHERE)
			return;
		if (makes_waits && hops[next].next != NOWHERE)
			dependencies_add(audit->dependencies, hops[at].channel,
					 hops[next].channel -
						 channel_index(forwarding,
							       forwarding->tables[next].channels));
		at = next;
	}
}

static void
count_loads(struct audit *audit)
{
	const struct hop *hops = audit->forwarding.hops;
	size_t count = audit->forwarding.switches.count;
	uint16_t lid = (uint16_t)audit->forwarding.lid;

	audit->host_lids++;
	for (size_t at = 0; at < count; at++) {
		if (hops[at].channel == NOWHERE)
			continue;

		struct channel_load *load = &audit->loads[hops[at].channel];

		load->routed++;
		load->in_use += audit->used[at];
		load->example_lid = lid;
	}
}

static void
audit_lid(struct audit *audit)
{
	const struct forwarding *forwarding = &audit->forwarding;

	memset(audit->used, 0, forwarding->switches.count);
	vec_each (source, &forwarding->with_hosts)
		mark_used(audit, *source);
	if (forwarding->to_host)
		count_loads(audit);
	vec_each (stop, &forwarding->last_stops) {
		struct decision decision = forwarding_decision(forwarding, *stop);

		if (decision.fate != FATE_DELIVERED)
			audit_note_dead_end(audit, &decision, audit->used[*stop]);
	}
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
	audit->stage = AUDIT_ENDED;
}

static void
step(struct audit *audit, struct time_slice slice)
{
	struct forwarding *forwarding = &audit->forwarding;

	if (audit->stage == AUDIT_WALKING && forwarding_next(forwarding)) {
		audit_lid(audit);
	} else if (audit->stage == AUDIT_WALKING) {
		audit_report_dead_ends(audit);
		audit->stage = AUDIT_SEARCHING;
	} else if (audit->adaptive.state == ADAPTIVE_ON) {
		leave_the_rest(audit);
	} else if (audit->stage == AUDIT_SEARCHING) {
		if (dependencies_find_cycle(audit->dependencies, slice, &audit->loop))
			audit->stage = AUDIT_WEIGHING;
	} else if (audit->weighed < forwarding->switches.count) {
		audit_weigh_uplinks(audit, &forwarding->tables[audit->weighed++]);
	} else {
		audit->stage = AUDIT_ENDED;
	}
}

bool
audit_advance(struct audit *audit, struct time_slice slice)
{
	if (!audit->loads) {
		audit->loads = xcalloc(audit->forwarding.channel_count + 1, sizeof *audit->loads);
		audit->used = xcalloc(audit->forwarding.switches.count + 1, sizeof *audit->used);
		audit->dependencies = dependencies_new(&audit->forwarding, 1);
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
	vec_free(&audit->loop.ports);
	free(audit->loads);
	free(audit->used);
}
