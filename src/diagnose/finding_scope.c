#include "diagnose/finding_scope.h"

static bool
bears_on(const struct target *end, const struct fabric_scope *scope)
{
	return end->port ? scope_depends_on(scope, end->port) : scope_has_node(scope, end->node);
}

static bool
is_for_whole_fabric(const struct finding *finding)
{
	return finding->is_in_scope || !finding->ends.count || finding->kinds[FINDING_NO_MASTER] ||
	       finding->kinds[FINDING_SEVERAL_MASTERS];
}

static bool
concerns(const struct finding *finding, const struct fabric_scope *scope)
{
	if (is_for_whole_fabric(finding))
		return true;
	vec_each (end, &finding->ends)
		if (bears_on(end, scope))
			return true;
	vec_each (port, &finding->vacant)
		if (scope_depends_on(scope, *port))
			return true;
	vec_each (end, &finding->expected)
		if (end->port && scope_depends_on(scope, end->port))
			return true;
	return false;
}

static bool
lacks_a_host(const struct findings *findings)
{
	vec_each (finding, &findings->list)
		if ((*finding)->kinds[FINDING_MISSING_HOST])
			return true;
	return false;
}

/* A node that never answered has no name, so a missing host may be it, or lie behind it. */
static bool
may_hide_a_host(const struct finding *finding)
{
	vec_each (end, &finding->ends)
		if (end->port && end->port->gap && !end->port->last_peer)
			return true;
	return false;
}

/* A finding that sums up many places keeps, and counts, only those in the scope. */
static void
narrow(struct findings *findings, struct finding *finding, const struct fabric_scope *scope)
{
	size_t inside = 0;

	vec_each (end, &finding->ends)
		if (bears_on(end, scope))
			inside++;
	if (!inside || inside == finding->ends.count)
		return;
	vec_keep(end, &finding->ends, bears_on(end, scope));
	finding_count_again(findings, finding);
}

/* A finding about many ports that is narrowed to one says what its symptom there says. */
static bool
only_repeats_its_cause(const struct finding *finding)
{
	const struct finding *cause = finding->cause;

	return cause && cause->kind == finding->kind && cause->lists_ends &&
	       cause->ends.count == 1 && finding->ends.count == 1 &&
	       cause->ends.items->port == finding->ends.items->port;
}

void
findings_keep_in_scope(struct findings *findings, const struct fabric_scope *scope)
{
	struct map kept = { 0 };

	if (!scope)
		return;

	bool host_is_missing = lacks_a_host(findings);

	vec_each (each, &findings->list) {
		if (!concerns(*each, scope) && !(host_is_missing && may_hide_a_host(*each)))
			continue;
		map_put(&kept, (uintptr_t)*each, *each);
		for (struct finding *cause = (*each)->cause;
		     cause && !map_get(&kept, (uintptr_t)cause); cause = cause->cause)
			map_put(&kept, (uintptr_t)cause, cause);
	}
	vec_each (finding, &findings->list)
		if (map_get(&kept, (uintptr_t)*finding) && (*finding)->lists_ends &&
		    !is_for_whole_fabric(*finding))
			narrow(findings, *finding, scope);
	vec_each (finding, &findings->list)
		(*finding)->is_repeat = only_repeats_its_cause(*finding);
	vec_each (finding, &findings->list)
		if (!map_get(&kept, (uintptr_t)*finding) || (*finding)->is_repeat)
			finding_free_lists(*finding);
	vec_keep(finding, &findings->list,
		 map_get(&kept, (uintptr_t)*finding) && !(*finding)->is_repeat);
	findings_arrange(findings);
	map_free(&kept);
}
