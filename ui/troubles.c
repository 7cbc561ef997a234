/* The findings of `problems`, as a count for the header and marks for the tree. */
#include "command/diagnose/problems.h"
#include "ui/page.h"

/* Findings come worst first, so the first mark on a place is the one to keep. */
static void
mark(struct explorer *explorer, const void *place, struct trouble *trouble)
{
	if (place && !trouble_at(explorer, place))
		map_put(&explorer->troubles, (uintptr_t)place, trouble);
}

static void
mark_missing_cables(struct explorer *explorer, const struct finding *finding)
{
	if (!finding->expected.count)
		return;

	struct trouble *trouble = arena_alloc(&explorer->trouble_words, sizeof *trouble);

	trouble->tone = TONE_WARNING;
	trouble->message = arena_printf(&explorer->trouble_words, "a cable is expected here: %s",
					finding->message);
	vec_each (port, &finding->vacant)
		mark(explorer, *port, trouble);
	vec_each (end, &finding->expected)
		if (end->port && !end->port->peer)
			mark(explorer, end->port, trouble);
}

void
troubles_update(struct explorer *explorer)
{
	const struct findings *findings = problems_so_far(explorer->problems->job);

	if (!findings || explorer->problems->state != RUN_DONE)
		return;

	size_t count = findings->counts[SEVERITY_ERROR] + findings->counts[SEVERITY_WARNING];
	bool some_are_unchecked = findings_are_incomplete(findings) || explorer->fabric->partial;

	explorer->dirty |= !explorer->problems_are_known || count != explorer->problem_count ||
			   some_are_unchecked != explorer->some_are_unchecked;
	explorer->some_are_unchecked = some_are_unchecked;
	explorer->has_checked_errors = findings->coverage.ports_with_counters;
	explorer->problems_are_known = true;
	explorer->problem_count = count;
	explorer->problem_tone = findings->counts[SEVERITY_ERROR] ? TONE_ERROR
				 : count			  ? TONE_WARNING
								  : TONE_GOOD;
	troubles_free(explorer);
	vec_each (each, &findings->list) {
		const struct finding *finding = *each;

		if (finding->is_known || finding->severity == SEVERITY_NOTE)
			continue;
		/* A mark on every node would hide the others, and point at nothing. */
		if (!finding->has_one_place && finding->ends.count >= explorer->fabric->nodes.count)
			continue;

		struct trouble *trouble = arena_alloc(&explorer->trouble_words, sizeof *trouble);

		trouble->tone = severity_tone(finding->severity);
		trouble->is_slow = finding->kinds[FINDING_SLOW_LINK];
		trouble->message = arena_string(&explorer->trouble_words, finding->message);
		trouble->what = arena_string(&explorer->trouble_words, finding->what);
		trouble->place = arena_string(&explorer->trouble_words, finding->place);
		vec_each (end, &finding->ends) {
			mark(explorer, end->node, trouble);
			mark(explorer, end->port, trouble);
		}
		mark_missing_cables(explorer, finding);
	}
}

const struct trouble *
trouble_at(const struct explorer *explorer, const void *port_or_node)
{
	return map_get(&explorer->troubles, (uintptr_t)port_or_node);
}

void
troubles_free(struct explorer *explorer)
{
	map_free(&explorer->troubles);
	arena_free(&explorer->trouble_words);
}
