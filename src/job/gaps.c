#include "job/gaps.h"

#include "fabric/names.h"
#include "fabric/port.h"

enum { MOST_GAPS_NAMED = 8 };

static void
note_gap(struct job *job, size_t *count, const char *what)
{
	if ((*count)++ < MOST_GAPS_NAMED)
		report_partial(&job->report, "%s", what);
}

static bool
is_unread(const struct record *record)
{
	return record && !record->has_bytes && record_failure(record);
}

/* Why the node is not known in full, in the report's arena; NULL if it is. */
static const char *
describe_unread(struct report *report, struct node *node)
{
	const struct record *description = record_attempt(node_query(node, &node_description));
	const struct port *first = NULL;
	size_t unread_ports = 0;

	if (node->mute)
		return arena_printf(&report->arena, "%s has stopped answering", node->brief_name);
	if (is_unread(description))
		return arena_printf(&report->arena, "the description of %s %s", node->brief_name,
				    record_failure(description));
	for (unsigned number = 0; number <= node->port_count; number++) {
		if (!is_unread(node->ports[number].info))
			continue;
		if (!first)
			first = &node->ports[number];
		unread_ports++;
	}
	if (!first)
		return NULL;
	return arena_printf(&report->arena, "PortInfo of %s %s%s", port_phrase(first).text,
			    record_failure(first->info),
			    unread_ports > 1 ? ", and so did others there" : "");
}

static void
note_unread(struct job *job, size_t *count, struct node *node)
{
	const char *why = describe_unread(&job->report, node);

	if (why)
		note_gap(job, count, why);
}

void
job_report_gaps(struct job *job)
{
	struct fabric *fabric = job->fabric;
	const struct port *local = fabric->local;
	size_t count = 0;

	if (local && local->number && !port_is_up(local) && port_state_name(local))
		report_partial(&job->report,
			       "the local port %s is %s, so nothing beyond it can be seen: check "
			       "its cable, or choose another with -C and -P",
			       fabric_can_ask(fabric) ? fabric->origin : port_phrase(local).text,
			       port_state_name(local));
	if (ask_status(fabric)->unsent_reason)
		report_note(&job->report, "%s", ask_status(fabric)->unsent_reason);
	each_node (node, fabric) {
		if (node->twin)
			note_gap(job, &count,
				 arena_printf(&job->report.arena,
					      "%s has the same GUID as %s, so nothing behind it "
					      "was explored",
					      node->brief_name,
					      fabric_node(fabric, node->guid)->brief_name));
		if (node->has_failed || node->mute)
			note_unread(job, &count, node);
		each_port (port, node)
			if (port->gap > GAP_PROBING)
				note_gap(job, &count, gap_phrase(port).text);
	}
	if (count > MOST_GAPS_NAMED)
		report_note(&job->report, "and %zu more like these; `problems` lists them",
			    count - MOST_GAPS_NAMED);
}

bool
gaps_may_hide_a_name(const struct fabric *fabric)
{
	each_node (node, fabric) {
		if (node->twin || is_unread(record_attempt(node_query(node, &node_description))))
			return true;
		each_port (port, node)
			if (port->gap > GAP_PROBING)
				return true;
	}
	return false;
}

void
job_report_gaps_quietly(struct job *job)
{
	size_t shown = job->report.banner.count;

	job_report_gaps(job);
	job->report.banner.count = shown;
}

const char *
gaps_doubt_of_file(const struct fabric *fabric, struct arena *arena)
{
	if (!fabric || !fabric->may_be_cut)
		return NULL;
	return arena_printf(arena, "the answer is incomplete if %s was cut short", fabric->origin);
}

void
job_report_doubt_of_file(struct job *job, const struct fabric *fabric)
{
	const char *doubt = gaps_doubt_of_file(fabric, &job->report.arena);

	if (doubt)
		report_partial(&job->report, "%s", doubt);
}
