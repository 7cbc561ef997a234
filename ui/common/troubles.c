#include "ui/common/troubles.h"

/* Findings come worst first, so the first mark on a place is the one to keep. */
static void
mark(struct troubles *troubles, const void *place, struct trouble *trouble)
{
	if (place && !troubles_at(troubles, place))
		map_put(&troubles->marks, (uintptr_t)place, trouble);
}

static void
mark_missing_cables(struct troubles *troubles, const struct finding *finding)
{
	if (!finding->expected.count)
		return;

	struct trouble *trouble = arena_alloc(&troubles->arena, sizeof *trouble);

	trouble->tone = TONE_WARNING;
	trouble->message =
		arena_printf(&troubles->arena, "a cable is expected here: %s", finding->message);
	vec_each (port, &finding->vacant)
		mark(troubles, *port, trouble);
	vec_each (end, &finding->expected)
		if (end->port && !end->port->peer)
			mark(troubles, end->port, trouble);
}

bool
troubles_are_of_another_time(const struct troubles *troubles, const struct fabric *fabric)
{
	/* Rounds are not evenly spaced, so one step may be longer than one period. */
	return fabric->past && llabs(fabric->taken_us - troubles->taken_us) >= 2 * fabric->round_us;
}

bool
troubles_update(struct troubles *troubles, const struct findings *findings,
		const struct fabric *fabric)
{
	size_t count = findings->counts[SEVERITY_ERROR] + findings->counts[SEVERITY_WARNING];
	bool some_are_unchecked = findings_are_incomplete(findings) || fabric->partial;
	bool has_changed = !troubles->are_known || count != troubles->count ||
			   some_are_unchecked != troubles->some_are_unchecked ||
			   troubles_are_of_another_time(troubles, fabric);

	troubles_free(troubles);
	troubles->are_known = true;
	troubles->taken_us = fabric->taken_us;
	troubles->count = count;
	troubles->tone = findings->counts[SEVERITY_ERROR] ? TONE_ERROR : TONE_WARNING;
	troubles->some_are_unchecked = some_are_unchecked;
	troubles->has_checked_errors = findings->coverage.ports_with_counters;
	vec_each (each, &findings->list) {
		const struct finding *finding = *each;

		if (finding->is_known || finding->severity == SEVERITY_NOTE)
			continue;
		/* A mark on every node would hide the others, and point at nothing. */
		if (!finding->has_one_place && finding->ends.count >= fabric->nodes.count)
			continue;

		struct trouble *trouble = arena_alloc(&troubles->arena, sizeof *trouble);

		trouble->tone = severity_tone(finding->severity);
		trouble->is_slow = finding->kinds[FINDING_SLOW_LINK];
		trouble->message = arena_string(&troubles->arena, finding->message);
		trouble->what = arena_string(&troubles->arena, finding->what);
		trouble->place = arena_string(&troubles->arena, finding->place);
		vec_each (end, &finding->ends) {
			mark(troubles, end->node, trouble);
			mark(troubles, end->port, trouble);
		}
		mark_missing_cables(troubles, finding);
	}
	return has_changed;
}

const struct trouble *
troubles_at(const struct troubles *troubles, const void *port_or_node)
{
	return map_get(&troubles->marks, (uintptr_t)port_or_node);
}

void
troubles_free(struct troubles *troubles)
{
	map_free(&troubles->marks);
	arena_free(&troubles->arena);
}
