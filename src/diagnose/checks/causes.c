/* Puts what the other checks found under its cause, where that is another check's or nobody's. */
#include "diagnose/checks/checks.h"

enum { LEAST_WITNESSES = 3, LEAST_FINDINGS_OF_LOST_SWITCH = 2 };

struct group {
	struct finding *cause;
	size_t findings, nodes;
	const struct node *last;
};

static struct port *
first_port(const struct finding *finding)
{
	return finding->ends.count ? finding->ends.items[0].port : NULL;
}

static bool
is_about_dead_port(const struct finding *finding)
{
	return (finding->kind == FINDING_LINK_DOWN || finding->kind == FINDING_MUTE_NODE) &&
	       first_port(finding) && !first_port(finding)->peer;
}

static struct node *
lost_switch_behind(const struct port *port)
{
	struct node *far = port->last_peer ? port->last_peer->node : NULL;

	return far && is_switch(far) && (far->lost || far->mute) ? far : NULL;
}

/*
 * The same for ports that seem to lead to one device; 0 if nothing says. A device that never
 * answered shows as the same silent ports on several switches of a tier.
 */
static uint64_t
device_behind(const struct checkup *checkup, const struct port *port)
{
	uint64_t key = shape_tier_of(checkup->shape, port->node);

	if (lost_switch_behind(port))
		return lost_switch_behind(port)->guid;
	if (port->gap != GAP_MUTE || key == NO_TIER)
		return 0;
	each_port (other, port->node)
		if (other->gap == GAP_MUTE)
			key = hash_bytes(key, &other->number, sizeof other->number);
	return key;
}

static struct finding *
report_device(struct checkup *checkup, const struct group *group, const struct port *port,
	      uint64_t key)
{
	struct findings *findings = &checkup->findings;
	struct node *lost = lost_switch_behind(port);
	struct finding *finding;

	if (lost)
		return finding_at_node(finding_add(findings, FINDING_MISSING_SWITCH,
						   SEVERITY_WARNING,
						   "the switch can no longer be reached"),
				       lost);
	finding = finding_add(findings, FINDING_MUTE_NODE, SEVERITY_ERROR,
			      "no reply, so probably one switch or host is hung");
	finding->place =
		arena_printf(&findings->arena, "behind the same ports of %zu %s", group->nodes,
			     tier_word(shape_tier_of(checkup->shape, port->node), group->nodes));
	finding->key = key;
	finding->lists_ends = true;
	finding->weight = (double)group->findings;
	return finding;
}

static bool
has_enough_witnesses(const struct group *group, struct port *port)
{
	if (lost_switch_behind(port))
		return group->findings >= LEAST_FINDINGS_OF_LOST_SWITCH;
	return group->nodes >= LEAST_WITNESSES;
}

static void
group_by_device(struct checkup *checkup)
{
	struct map groups = { 0 };
	size_t count = checkup->findings.list.count;

	for (size_t i = 0; i < count; i++) {
		const struct finding *finding = checkup->findings.list.items[i];
		const struct port *port = first_port(finding);
		uint64_t key = is_about_dead_port(finding) ? device_behind(checkup, port) : 0;
		struct group *group = map_get(&groups, key);

		if (!key)
			continue;
		if (!group)
			map_put(&groups, key,
				group = arena_alloc(&checkup->scratch, sizeof *group));
		group->findings++;
		if (group->last != port->node)
			group->nodes++;
		group->last = port->node;
	}
	for (size_t i = 0; i < count; i++) {
		struct finding *finding = checkup->findings.list.items[i];
		struct port *port = first_port(finding);
		uint64_t key = is_about_dead_port(finding) ? device_behind(checkup, port) : 0;
		struct group *group = map_get(&groups, key);

		if (!group || !has_enough_witnesses(group, port))
			continue;
		if (!group->cause)
			group->cause = report_device(checkup, group, port, key);
		if (group->cause->lists_ends)
			finding_add_end(group->cause, port);
		finding->cause = group->cause;
	}
	map_free(&groups);
}

/* A cable is missing for a known reason if it went down, or the node behind it is silent. */
static void
explain_missing_cables(struct checkup *checkup)
{
	struct map by_port = { 0 };

	vec_each (each, &checkup->findings.list)
		if (is_about_dead_port(*each))
			vec_each (end, &(*each)->ends)
				map_put(&by_port, (uintptr_t)end->port, *each);
	vec_each (each, &checkup->findings.list) {
		struct finding *finding = *each, *cause = NULL;
		size_t explained = 0;

		vec_each (end, &finding->expected) {
			struct finding *found =
				end->port ? map_get(&by_port, (uintptr_t)end->port) : NULL;

			if (found)
				explained++;
			if (!cause)
				cause = found;
		}
		if (cause && explained == finding->expected.count && !finding->cause &&
		    (double)explained >= finding->weight)
			finding->cause = cause;
	}
	map_free(&by_port);
}

static bool
waits_for_sm(const struct finding *finding)
{
	return finding->kind == FINDING_LINK_INACTIVE || finding->kind == FINDING_NO_LID;
}

static const struct host *
host_of(const struct checkup *checkup, const struct finding *finding)
{
	const struct host *host = NULL;

	vec_each (end, &finding->ends)
		if (!host)
			host = shape_host_of(checkup->shape, end->node);
	return host && waits_for_sm(finding) && finding->subject ? host : NULL;
}

static struct finding *
report_host(struct checkup *checkup, const struct host *host)
{
	struct finding *finding =
		finding_add(&checkup->findings, FINDING_HOST_INACTIVE, SEVERITY_ERROR,
			    "the SM has set up none of its %zu ports", host->adapters.count);

	vec_each (adapter, &host->adapters)
		finding_add_end(finding, *adapter);
	return finding_at_host(finding, host);
}

static void
group_by_host(struct checkup *checkup)
{
	struct map waiting = { 0 }, causes = { 0 };
	size_t count = checkup->findings.list.count;

	vec_each (each, &checkup->findings.list)
		if (host_of(checkup, *each))
			vec_each (end, &(*each)->ends)
				map_put(&waiting, (uintptr_t)end->port, *each);
	for (size_t i = 0; i < count; i++) {
		struct finding *finding = checkup->findings.list.items[i];
		const struct host *host = host_of(checkup, finding);
		bool all_wait = host && host->adapters.count > 1;

		for (size_t at = 0; all_wait && at < host->adapters.count; at++)
			all_wait = map_get(&waiting, (uintptr_t)host->adapters.items[at]);
		if (!all_wait)
			continue;
		if (!map_get(&causes, (uintptr_t)host))
			map_put(&causes, (uintptr_t)host, report_host(checkup, host));
		finding->cause = map_get(&causes, (uintptr_t)host);
	}
	map_free(&waiting);
	map_free(&causes);
}

static bool
is_about_absence(const struct finding *finding)
{
	return finding->kind == FINDING_MISSING_SWITCH || finding->kind == FINDING_FEWER_UPLINKS ||
	       finding->kind == FINDING_MISSING_DOWNLINKS ||
	       finding->kind == FINDING_MISSING_ADAPTER || finding->kind == FINDING_MISSING_PLANE;
}

static void
conclude(struct checkup *checkup)
{
	group_by_device(checkup);
	explain_missing_cables(checkup);
	if (!checkup->no_master)
		group_by_host(checkup);
	vec_each (each, &checkup->findings.list) {
		if (checkup->no_master && waits_for_sm(*each))
			(*each)->cause = checkup->no_master;
		if (checkup->fabric->partial && is_about_absence(*each))
			finding_explain(&checkup->findings, *each,
					"The file is partial, and may only have left that out.");
		else if (checkup->fabric->may_be_cut && is_about_absence(*each))
			finding_explain(&checkup->findings, *each,
					"A file that was cut short would look the same.");
	}
}

const struct check cause_check = { .conclude = conclude };
