#include "diagnose/finding.h"

#include <string.h>

#include "fabric/names.h"
#include "fabric/port.h"

enum { MOST_PORTS_NAMED = 2 };

struct finding *
finding_add(struct findings *findings, enum finding_kind kind, enum severity severity,
	    const char *format, ...)
{
	struct finding *finding = arena_alloc(&findings->arena, sizeof *finding);

	*finding = (struct finding){ .kind = kind, .severity = severity };
	finding->kinds[kind] = true;
	finding->what = arena_arguments(&findings->arena, format);
	vec_push(&findings->list, finding);
	return finding;
}

void
finding_add_end(struct finding *finding, struct port *port)
{
	vec_push(&finding->ends, (struct target){ port->node, port });
}

void
add_cable_phrase(struct text *out, const struct port *port)
{
	text_add(out, port_phrase_brief(port).text);
	if (port->peer)
		text_printf(out, " to %s", port_phrase_brief(port->peer).text);
}

struct finding *
finding_at_cable(struct findings *findings, struct finding *finding, struct port *port)
{
	struct text place = { 0 };

	add_cable_phrase(&place, port);
	finding->place = arena_take(&findings->arena, &place);
	finding->subject = port->peer && !is_first_end(port) ? port->peer : port;
	finding_add_end(finding, port);
	if (port->peer)
		finding_add_end(finding, port->peer);
	return finding;
}

struct finding *
finding_at_node(struct finding *finding, struct node *node)
{
	finding->place = node->brief_name;
	finding->subject = node;
	vec_push(&finding->ends, (struct target){ node, NULL });
	return finding;
}

void
finding_at_ports(struct findings *findings, struct finding *finding, const port_list *ports)
{
	struct text names = { 0 };

	vec_each (port, ports)
		finding_add_end(finding, *port);
	for (size_t i = 0; i < MIN(ports->count, MOST_PORTS_NAMED); i++) {
		text_separate(&names, ", ");
		text_add(&names, port_phrase_brief(ports->items[i]).text);
	}
	if (ports->count > MOST_PORTS_NAMED)
		text_printf(&names, " and %s more",
			    format_count(ports->count - MOST_PORTS_NAMED).text);
	finding_explain(findings, finding, "At %s.", text_string(&names));
	text_free(&names);
}

void
finding_explain(struct findings *findings, struct finding *finding, const char *format, ...)
{
	struct text evidence = { 0 };

	if (finding->evidence)
		text_printf(&evidence, "%s ", finding->evidence);
	text_add_arguments(&evidence, format);
	finding->evidence = arena_take(&findings->arena, &evidence);
}

void
findings_skip(struct findings *findings, const char *check, bool for_silence, const char *format,
	      ...)
{
	vec_push(&findings->not_run,
		 (struct skipped_check){ check, arena_arguments(&findings->arena, format),
					 for_silence });
}

static uint64_t
place_order(const struct finding *finding)
{
	const struct target *end = finding->ends.items;

	return end ? (uint64_t)end->node->rank << 8 | (end->port ? end->port->number : 0) : 0;
}

static int
compare_findings(const void *a, const void *b)
{
	const struct finding *first = *(struct finding *const *)a;
	const struct finding *second = *(struct finding *const *)b;

	if (first->severity != second->severity)
		return COMPARE(first->severity, second->severity);
	if (first->kind != second->kind)
		return COMPARE(first->kind, second->kind);
	if (first->weight != second->weight)
		return COMPARE(second->weight, first->weight);
	return COMPARE(place_order(first), place_order(second));
}

static void
merge(struct findings *findings, struct finding *worse, struct finding *other)
{
	worse->kinds[other->kind] = true;
	if (!strstr(worse->what, other->what))
		worse->what = arena_printf(&findings->arena, "%s; %s", worse->what, other->what);
	if (other->evidence)
		finding_explain(findings, worse, "%s", other->evidence);
	vec_free(&other->ends);
}

void
findings_rank(struct findings *findings)
{
	struct map by_subject = { 0 };
	size_t kept = 0;

	vec_sort(&findings->list, compare_findings);
	vec_each (each, &findings->list) {
		struct finding *finding = *each;
		uint64_t key = (uintptr_t)finding->subject;
		struct finding *worse = key ? map_get(&by_subject, key) : NULL;

		if (worse) {
			merge(findings, worse, finding);
			continue;
		}
		if (key)
			map_put(&by_subject, key, finding);
		findings->list.items[kept++] = finding;
		findings->counts[finding->severity]++;
	}
	findings->list.count = kept;
	vec_each (each, &findings->list)
		(*each)->message = (*each)->place ? arena_printf(&findings->arena, "%s: %s",
								 (*each)->what, (*each)->place)
						  : (*each)->what;
	map_free(&by_subject);
}

void
findings_free(struct findings *findings)
{
	vec_each (finding, &findings->list)
		vec_free(&(*finding)->ends);
	vec_free(&findings->list);
	vec_free(&findings->not_run);
	arena_free(&findings->arena);
	*findings = (struct findings){ 0 };
}

const char *
severity_word(enum severity severity)
{
	static const char *const words[SEVERITY_COUNT] = { "error", "warning", "note" };

	return words[severity];
}

enum tone
severity_tone(enum severity severity)
{
	static const enum tone tones[SEVERITY_COUNT] = { TONE_ERROR, TONE_WARNING, TONE_DIM };

	return tones[severity];
}

void
findings_fold(struct findings *findings, enum finding_kind kind, const port_list *ports,
	      const char *one, const char *several, const char *what)
{
	if (ports->count)
		finding_at_ports(findings,
				 finding_add(findings, kind, SEVERITY_NOTE, "%s %s %s",
					     format_count(ports->count).text,
					     ports->count == 1 ? one : several, what),
				 ports);
}
