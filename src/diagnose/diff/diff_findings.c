#include "diagnose/diff/diff_findings.h"

#include "diagnose/diff/diff.h"
#include "diagnose/diff/diff_scope.h"

static struct target
locate(const struct fabric *fabric, const struct change_end *end)
{
	struct node *node = fabric_node(fabric, end->guid);

	if (!node || end->port > node->port_count)
		return (struct target){ 0 };
	return (struct target){ node, end->port < 0 ? NULL : &node->ports[end->port] };
}

/* Enter leads to the first end, so those that are still there go first. */
static void
add_ends(struct finding *finding, const struct change *change, const struct fabric *baseline,
	 const struct fabric *now)
{
	const struct change_end *last = change->ends + change->end_count;

	for (const struct change_end *end = change->ends; end < last; end++)
		if (locate(now, end).node)
			vec_push(&finding->ends, locate(now, end));
	for (const struct change_end *end = change->ends; end < last; end++)
		if (!locate(now, end).node && locate(baseline, end).node)
			vec_push(&finding->ends, locate(baseline, end));
}

void
findings_add_changes(struct findings *findings, struct fabric *baseline, struct fabric *now,
		     const char *scope, const char *filter)
{
	struct changes changes = { 0 };
	struct text missing = { 0 };
	struct error unused;

	diff_fabrics(baseline, now, &changes);

	bool is_in_scope =
		changes_keep_in_scope(&changes, baseline, now, scope, &missing, &unused) &&
		changes_keep_in_scope(&changes, baseline, now, filter, &missing, &unused);

	vec_each (change, &changes.list) {
		enum severity severity = change->tone == TONE_ERROR	? SEVERITY_ERROR
					 : change->tone == TONE_WARNING ? SEVERITY_WARNING
									: SEVERITY_NOTE;
		struct finding *finding = finding_add(findings, FINDING_CHANGED, severity,
						      "since the baseline, %s", change->message);

		finding->is_in_scope = is_in_scope;
		add_ends(finding, change, baseline, now);
	}
	changes_free(&changes);
	text_free(&missing);
}
