#include "diagnose/diff/diff_findings.h"

#include "diagnose/diff/diff_repeats.h"
#include "diagnose/diff/diff_scope.h"
#include "diagnose/present_hosts.h"
#include "fabric/names.h"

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

static const char *
name_of_end(struct findings *findings, const struct change_end *end, const struct fabric *baseline,
	    const struct fabric *now)
{
	struct target at = locate(now, end);

	if (!at.node)
		at = locate(baseline, end);
	if (!at.node)
		return arena_string(&findings->arena, end->name);
	if (!at.port || !at.port->number)
		return at.node->brief_name;
	return arena_string(&findings->arena, port_phrase(at.port).text);
}

static const char *
place_of(struct findings *findings, const struct change *change, const struct fabric *baseline,
	 const struct fabric *now)
{
	const char *first = name_of_end(findings, &change->ends[0], baseline, now);
	bool is_cable = change->end_count == 2 && change->ends[0].port >= 0;

	if (!is_cable)
		return first;
	return arena_printf(&findings->arena, "%s to %s", first,
			    name_of_end(findings, &change->ends[1], baseline, now));
}

static bool
is_loss(const struct change *change)
{
	return change->kind == CHANGE_CABLE_GONE || change->kind == CHANGE_NODE_GONE;
}

/* The baseline's node that is no longer to be seen at an end of the change, or NULL. */
static struct node *
gone_with(const struct change *change, const struct fabric *baseline, const struct fabric *now)
{
	if (!is_loss(change) && change->kind != CHANGE_NODE_SILENT)
		return NULL;
	for (size_t i = 0; i < change->end_count; i++) {
		const struct node *node = locate(now, &change->ends[i]).node;

		if (!node || node->lost)
			return locate(baseline, &change->ends[i]).node;
	}
	return NULL;
}

/* A change gets the severity that the checks would give to the same fault. */
static enum severity
severity_of(const struct changed *changed, struct present_hosts *hosts, const struct fabric *now)
{
	if (is_loss(changed->change)) {
		if (changed->gone && is_host_off(hosts, now, changed->gone))
			return SEVERITY_NOTE;
		return SEVERITY_WARNING;
	}
	if (changed->change->tone == TONE_PLAIN)
		return SEVERITY_NOTE;

	return changed->change->tone == TONE_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING;
}

void
findings_add_changes(struct findings *findings, struct changes *changes, struct fabric *baseline,
		     struct fabric *now, const char *scope, const char *filter)
{
	struct text missing = { 0 };
	struct present_hosts hosts = { 0 };
	changed_list list = { 0 };
	struct error unused;
	bool is_in_scope =
		changes_keep_in_scope(changes, baseline, now, scope, &missing, &unused) &&
		changes_keep_in_scope(changes, baseline, now, filter, &missing, &unused);

	vec_each (change, &changes->list) {
		struct changed changed = { change, NULL, gone_with(change, baseline, now) };
		struct finding *finding =
			finding_add(findings, FINDING_CHANGED, severity_of(&changed, &hosts, now),
				    "since the baseline, %s", change->what);

		finding->place = place_of(findings, change, baseline, now);
		finding->tie_breaker = hash_string(
			arena_printf(&changes->arena, "since the baseline, %s", change->message));
		finding->is_in_scope = is_in_scope;
		add_ends(finding, change, baseline, now);
		changed.finding = finding;
		vec_push(&list, changed);
	}
	mark_repeats(findings, &list, now);
	vec_free(&list);
	present_hosts_free(&hosts);
	text_free(&missing);
}
