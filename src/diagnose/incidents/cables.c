#include "diagnose/incidents/cables.h"

/* A cable that falls again within this long is still in the same trouble. */
#define ONE_TROUBLE_US (3600 * SECOND)
#define LEAST_ROUND_US (2 * SECOND)

/* The falls of one cable, each soon after the last. */
struct run {
	struct link_fall *first;
	int64_t end_us;
	bool repeats;
	struct incident *incident;
};

/* Returns each fall's run, by its index; NULL for those that are not a cable's. */
static struct run **
find_runs(struct grouping *grouping)
{
	struct run **runs = arena_alloc(&grouping->scratch, grouping->falls.count * sizeof *runs);
	struct map by_cable = { 0 };

	for (size_t i = 0; i < grouping->falls.count; i++) {
		struct link_fall *fall = grouping->falls.items[i];
		struct run *run = map_get(&by_cable, fall->cable);

		if (fall->incident || fall->evidence == FALL_UNKNOWN)
			continue;
		if (!run || fall->down_us - run->end_us > ONE_TROUBLE_US) {
			run = arena_alloc(&grouping->scratch, sizeof *run);
			run->first = fall;
			map_put(&by_cable, fall->cable, run);
		}
		run->repeats |= fall->times > 1 ||
				(fall != run->first && link_fall_is_at(run->first, fall->port));
		run->end_us = MAX(run->end_us, fall->up_us);
		runs[i] = run;
	}
	map_free(&by_cable);
	return runs;
}

static bool
is_single(const struct run *run)
{
	return !run->repeats && !run->first->odd_return && !run->first->outage;
}

/* Joins the run to the latest of the device's, if both fell once, and within one round. */
static void
pair_at(struct grouping *grouping, struct map *latest, struct run *run, struct port *end)
{
	struct device *device = end ? grouping_device_of(grouping, end->node) : NULL;
	struct run *other = map_get(latest, (uintptr_t)device);
	int64_t round_us = MAX(grouping->fabric->round_us, LEAST_ROUND_US);

	if (!device)
		return;
	map_put(latest, (uintptr_t)device, run);
	if (!other || other == run || run->incident)
		return;
	if (run->first->down_us - other->first->down_us > round_us ||
	    (other->first->evidence == FALL_SEEN && other->end_us < run->first->down_us))
		return;
	if (!other->incident) {
		other->incident =
			grouping_new_incident(grouping, INCIDENT_LINKS, other->first->down_us);
		other->incident->node = device->node;
	}
	if (other->incident->node == device->node)
		run->incident = other->incident;
}

static void
group_runs(struct grouping *grouping)
{
	struct run **runs = find_runs(grouping);
	struct map latest = { 0 };

	for (size_t i = 0; i < grouping->falls.count; i++) {
		struct link_fall *fall = grouping->falls.items[i];

		if (!runs[i] || runs[i]->first != fall || !is_single(runs[i]))
			continue;
		pair_at(grouping, &latest, runs[i], fall->port);
		pair_at(grouping, &latest, runs[i], fall->far);
	}
	for (size_t i = 0; i < grouping->falls.count; i++) {
		struct link_fall *fall = grouping->falls.items[i];

		if (!runs[i])
			continue;
		if (!runs[i]->incident)
			runs[i]->incident =
				grouping_new_incident(grouping, INCIDENT_CABLE, fall->down_us);
		grouping_join(runs[i]->incident, fall);
	}
	map_free(&latest);
}

/* A switch that is plugged in brings its links and its hosts with it. */
static void
group_arrivals(struct grouping *grouping)
{
	struct map latest = { 0 };

	vec_each (each, &grouping->falls) {
		struct link_fall *fall = *each;
		struct port *ends[] = { fall->port, fall->far ? fall->far : fall->port };
		struct incident *incident = NULL;

		if (fall->incident)
			continue;
		for (size_t i = 0; i < COUNT(ends); i++) {
			struct incident *before = map_get(
				&latest, (uintptr_t)grouping_device_of(grouping, ends[i]->node));

			if (before && fall->up_us - before->end_us <= grouping->lateness_us)
				incident = before;
		}
		if (!incident)
			incident = grouping_new_incident(grouping, INCIDENT_ARRIVAL, fall->up_us);
		grouping_join(incident, fall);
		for (size_t i = 0; i < COUNT(ends); i++)
			map_put(&latest, (uintptr_t)grouping_device_of(grouping, ends[i]->node),
				incident);
	}
	map_free(&latest);
}

void
cables_group_the_rest(struct grouping *grouping)
{
	group_runs(grouping);
	group_arrivals(grouping);
}
