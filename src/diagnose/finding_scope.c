#include "diagnose/finding_scope.h"

static bool
concerns(const struct finding *finding, const struct fabric_scope *scope)
{
	if (finding->is_in_scope || !finding->ends.count || finding->kinds[FINDING_NO_MASTER] ||
	    finding->kinds[FINDING_SEVERAL_MASTERS])
		return true;
	vec_each (end, &finding->ends)
		if (scope_has(scope, end->node, end->port))
			return true;
	return false;
}

void
findings_keep_in_scope(struct findings *findings, const struct fabric_scope *scope)
{
	struct map kept = { 0 };

	if (!scope)
		return;
	vec_each (each, &findings->list) {
		if (!concerns(*each, scope))
			continue;
		map_put(&kept, (uintptr_t)*each, *each);
		for (struct finding *cause = (*each)->cause;
		     cause && !map_get(&kept, (uintptr_t)cause); cause = cause->cause)
			map_put(&kept, (uintptr_t)cause, cause);
	}
	vec_each (finding, &findings->list)
		if (!map_get(&kept, (uintptr_t)*finding))
			finding_free_lists(*finding);
	vec_keep(finding, &findings->list, map_get(&kept, (uintptr_t)*finding));
	findings_arrange(findings);
	map_free(&kept);
}
