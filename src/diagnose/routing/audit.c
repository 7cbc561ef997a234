#include "diagnose/routing/audit.h"

#include "diagnose/finding_spots.h"

/* A switch with hosts has packets for every LID. */
static void
begin_block(struct audit *audit)
{
	size_t count = audit->forwarding.switches.count;

	memset(audit->used, 0, count * sizeof *audit->used);
	memset(audit->looping, 0, count * sizeof *audit->looping);
	vec_each (source, &audit->forwarding.with_hosts)
		audit->used[*source] = UINT64_MAX;
	audit->to_hosts = 0;
}

/* Follows hosts' packets from each switch, until they join a way that is marked already. */
static void
mark_used(const struct forwarding *forwarding, uint64_t *used, uint64_t bit)
{
	const uint32_t *nexts = forwarding->nexts, *sources = forwarding->with_hosts.items;
	size_t count = forwarding->with_hosts.count;

	for (size_t i = 0; i < count; i++)
		for (uint32_t at = nexts[sources[i]]; at != NOWHERE && !(used[at] & bit);
		     at = nexts[at])
			used[at] |= bit;
}

static void
mark_looping(const struct forwarding *forwarding, uint64_t *looping, uint64_t bit)
{
	for (size_t at = 0; at < forwarding->switches.count; at++)
		if (forwarding->nexts[forwarding->ends[at]] != NOWHERE)
			looping[at] |= bit;
}

/* The hosts' LIDs in the current block, listed so that those of any run of entries are known at
 * once. */
struct host_entries {
	uint8_t before[LIDS_PER_BLOCK + 1]; /* how many stand before each entry */
	uint16_t lids[LIDS_PER_BLOCK];
};

static struct host_entries
list_host_entries(const struct audit *audit)
{
	unsigned first_lid = audit->forwarding.lid - audit->forwarding.lid % LIDS_PER_BLOCK;
	struct host_entries hosts = { .before[0] = 0 };
	uint8_t count = 0;

	for (unsigned entry = 0; entry < LIDS_PER_BLOCK; entry++) {
		if (audit->to_hosts >> entry & 1)
			hosts.lids[count++] = (uint16_t)(first_lid + entry);
		hosts.before[entry + 1] = count;
	}
	return hosts;
}

/* The first entry after `first` that names another port. */
static unsigned
end_of_run(const uint8_t *exits, unsigned first)
{
	enum { STRIDE = 8 };
	unsigned end = first + 1;

	while (end + STRIDE <= LIDS_PER_BLOCK && !memcmp(&exits[end - 1], &exits[end], STRIDE))
		end += STRIDE;
	while (end < LIDS_PER_BLOCK && exits[end] == exits[first])
		end++;
	return end;
}

/* Above the leaves, long runs of LIDs take one port, and few of them are in use. */
static void
count_by_runs(struct channel_load *loads, const uint8_t *exits, const struct host_entries *hosts,
	      uint64_t used)
{
	for (unsigned first = 0, end; first < LIDS_PER_BLOCK; first = end) {
		end = end_of_run(exits, first);
		if (hosts->before[end] > hosts->before[first]) {
			loads[exits[first]].routed += hosts->before[end] - hosts->before[first];
			loads[exits[first]].example_lid = hosts->lids[hosts->before[end] - 1];
		}
	}
	for (; used; used &= used - 1)
		loads[exits[__builtin_ctzll(used)]].in_use++;
}

/* At a leaf, the next LID takes another port, and all are in use. */
static void
count_all_as_used(struct channel_load *loads, const uint8_t *exits,
		  const struct host_entries *hosts)
{
	const uint16_t *end = &hosts->lids[hosts->before[LIDS_PER_BLOCK]];

	for (const uint16_t *lid = hosts->lids; lid < end; lid++) {
		struct channel_load *load = &loads[exits[*lid % LIDS_PER_BLOCK]];

		load->example_lid = *lid;
		load->routed++;
		load->in_use++;
	}
}

/* A whole block of one switch at a time, since its channels are then in the cache. */
static void
finish_block(struct audit *audit)
{
	struct host_entries hosts = list_host_entries(audit);

	for (uint32_t at = 0; at < audit->forwarding.switches.count; at++) {
		const struct block_copy *block = &audit->forwarding.blocks[at];
		struct channel_load *loads = &audit->loads[block->port0];
		uint64_t used = audit->to_hosts & audit->used[at];

		if (used == audit->to_hosts)
			count_all_as_used(loads, block->exits, &hosts);
		else
			count_by_runs(loads, block->exits, &hosts, used);
		loads[0] = (struct channel_load){ 0 }; /* the entries that name no external port */
		dependencies_add_block(audit->dependencies, at, used & ~audit->looping[at]);
	}
	begin_block(audit);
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
		begin_block(audit);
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
