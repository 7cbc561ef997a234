#include "diagnose/finding.h"

#include "fabric/counters.h"
#include "fabric/names.h"
#include "fabric/port.h"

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
	text_add(out, port_phrase(port).text);
	if (port->peer)
		text_printf(out, " to %s", port_phrase(port->peer).text);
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
finding_at_ports(struct finding *finding, const port_list *ports)
{
	vec_each (port, ports)
		finding_add_end(finding, *port);
	finding->lists_ends = true;
	finding->weight = (double)ports->count;
	finding->key = hash_string(finding_words[finding->kind].name);
}

static const char *
name_of_end(struct findings *findings, const struct target *end)
{
	if (!end->port)
		return end->node->brief_name;
	return arena_string(&findings->arena, port_phrase(end->port).text);
}

const char *
finding_place_of_ends(struct findings *findings, const struct finding *finding)
{
	const struct target *ends = finding->ends.items;
	size_t count = finding->ends.count;

	if (!count)
		return "the fabric";
	if (count == 1)
		return name_of_end(findings, ends);
	if (count == 2 && !finding->lists_ends)
		return arena_printf(&findings->arena, "%s and %s", name_of_end(findings, &ends[0]),
				    name_of_end(findings, &ends[1]));
	return arena_printf(&findings->arena, "%s %s", format_count(count).text,
			    ends->port ? "ports" : "nodes");
}

static void
add_error_counts(struct text *out, const struct port *port)
{
	struct reading reading;
	size_t count = 0;

	port_reading(port, &reading);
	for (enum counter counter = COUNTER_XMIT_DISCARDS; counter < COUNTER_COUNT; counter++)
		if (reading.values[counter])
			text_printf(out, "%s%s %s", count++ ? ", " : " has ", counter_name(counter),
				    format_count(reading.values[counter]).text);
}

void
finding_add_evidence(struct text *out, const struct finding *finding, size_t most)
{
	bool with_counts = finding_words[finding->kind].in_counters;

	if (!finding->lists_ends) {
		text_add(out, finding->evidence ? finding->evidence : "");
		return;
	}
	text_add_bytes(out, finding->evidence, finding->list_at);
	/* The place has named a single end. */
	if (finding->ends.count == 1 && !with_counts)
		return;
	text_add(out, finding->list_at ? " " : "");
	text_add(out, with_counts ? "" : "At ");
	for (size_t i = 0; i < MIN(finding->ends.count, most); i++) {
		const struct target *end = &finding->ends.items[i];

		text_add(out, i ? "; " : "");
		if (finding->ends.count == 1)
			text_add(out, "It");
		else
			text_add(out,
				 end->port ? port_phrase(end->port).text : end->node->brief_name);
		if (end->port && with_counts)
			add_error_counts(out, end->port);
	}
	if (finding->ends.count > most)
		text_printf(out, "; and %s more", format_count(finding->ends.count - most).text);
	text_add_char(out, '.');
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

bool
findings_are_incomplete(const struct findings *findings)
{
	vec_each (skipped, &findings->not_run)
		if (skipped->for_silence)
			return true;
	return findings->coverage.awaits_counters;
}

void
finding_free_lists(struct finding *finding)
{
	vec_free(&finding->ends);
	vec_free(&finding->expected);
	vec_free(&finding->vacant);
	vec_free(&finding->spots);
}

void
findings_free(struct findings *findings)
{
	vec_each (finding, &findings->list)
		finding_free_lists(*finding);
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
	      const char *what)
{
	port_list kept = { 0 };

	vec_each (port, ports)
		if (scope_has_port(findings->scope, *port))
			vec_push(&kept, *port);
	if (kept.count)
		finding_at_ports(finding_add(findings, kind, SEVERITY_NOTE, "%s", what), &kept);
	vec_free(&kept);
}

void
findings_add_counts(struct text *out, const struct findings *findings)
{
	for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++)
		text_printf(out, "%s%s %s%s", severity ? ", " : "",
			    format_count(findings->counts[severity]).text, severity_word(severity),
			    plural(findings->counts[severity]));
	if (findings->symptom_count)
		text_printf(out, ", with %s symptom%s", format_count(findings->symptom_count).text,
			    plural(findings->symptom_count));
	if (findings->known_count)
		text_printf(out, "; %s known", format_count(findings->known_count).text);
}
