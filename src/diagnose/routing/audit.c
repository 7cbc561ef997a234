#include "diagnose/routing/audit.h"

#include "diagnose/finding_spots.h"

/* Follows hosts' packets from each switch, until they join a way that is marked already. */
static void
mark_used(const struct forwarding *forwarding, uint64_t *used, uint64_t bit)
{
	const uint32_t *nexts = forwarding->nexts, *sources = forwarding->with_hosts.items;
	size_t count = forwarding->with_hosts.count;

	for (size_t i = 0; i < count; i++)
		for (uint32_t at = sources[i]; at != NOWHERE && !(used[at] & bit); at = nexts[at])
			used[at] |= bit;
}

static void
mark_looping(const struct forwarding *forwarding, uint64_t *looping, uint64_t bit)
{
	for (size_t at = 0; at < forwarding->switches.count; at++)
		if (forwarding->nexts[forwarding->ends[at]] != NOWHERE)
			looping[at] |= bit;
}

static void
count_loads(struct audit *audit, uint32_t at)
{
	const struct block_copy *block = &audit->forwarding.blocks[at];
	struct channel_load *loads = &audit->loads[block->port0];
	unsigned first_lid = audit->forwarding.lid - audit->forwarding.lid % LIDS_PER_BLOCK;
	uint64_t left;

	/* Above the leaves, long runs of LIDs take one port. */
	for (left = audit->to_hosts; left;) {
		unsigned first = (unsigned)__builtin_ctzll(left), last = first, run = 0;
		struct channel_load *load = &loads[block_exit(block, first)];

		for (; left && block->outs[__builtin_ctzll(left)] == block->outs[first]; run++) {
			last = (unsigned)__builtin_ctzll(left);
			left &= left - 1;
		}
		load->routed += (uint16_t)run;
		load->example_lid = (uint16_t)(first_lid + last);
	}
	for (left = audit->to_hosts & audit->used[at]; left; left &= left - 1)
		loads[block_exit(block, (unsigned)__builtin_ctzll(left))].in_use++;
	loads[0] = (struct channel_load){ 0 }; /* the entries that name no external port */
}

/* A whole block of one switch at a time, since its channels are then in the cache. */
static void
finish_block(struct audit *audit)
{
	for (uint32_t at = 0; at < audit->forwarding.switches.count; at++) {
		count_loads(audit, at);
		dependencies_add_block(audit->dependencies, at,
				       audit->to_hosts & audit->used[at] & ~audit->looping[at]);
		audit->used[at] = audit->looping[at] = 0;
	}
	audit->to_hosts = 0;
}

static void
audit_lid(struct audit *audit)
{
	const struct forwarding *forwarding = &audit->forwarding;
	unsigned entry = forwarding->lid % LIDS_PER_BLOCK;
	uint64_t bit = UINT64_C(1) << entry;
	bool has_loop = false;

	mark_used(forwarding, audit->used, bit);
	if (forwarding->to_host) {
		audit->to_hosts |= bit;
		audit->host_lids++;
	}
	audit->lid_hash = hash_number(0, forwarding->lid);
	vec_each (stop, &forwarding->last_stops) {
		struct decision decision = forwarding_decision(forwarding, *stop);

		has_loop |= decision.fate == FATE_FORWARDED;
		if (decision.fate != FATE_DELIVERED)
			audit_note_dead_end(audit, &decision, audit->used[*stop] & bit);
	}
	if (has_loop)
		mark_looping(forwarding, audit->looping, bit);
	if (entry == LIDS_PER_BLOCK - 1)
		finish_block(audit);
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
		audit->looping =
			xcalloc(audit->forwarding.switches.count + 1, sizeof *audit->looping);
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
	free(audit->looping);
}
