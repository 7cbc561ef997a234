#include "command/explain/answer.h"

#include "command/explain/statuses.h"
#include "command/watch/incident_rows.h"
#include "fabric/names.h"
#include "job/cells.h"

enum { ERRORS_IN_SUMMARY = 8, FINDINGS_IN_SUMMARY = 8 };

static const struct {
	const char *key, *brief, *headline;
	enum tone tone;
} verdicts[] = {
	[VERDICT_FABRIC] = { "fabric", "the fabric", "The fabric is at fault.", TONE_ERROR },
	[VERDICT_PEER_DOWN] = { "peer-down", "peer down", "The peer went down.", TONE_ERROR },
	[VERDICT_NOTHING_FOUND] = { "nothing-found", "nothing found",
				    "Nothing was found on the fabric.", TONE_GOOD },
	[VERDICT_UNKNOWN] = { "unknown", "could not tell", "Could not tell.", TONE_WARNING },
	[VERDICT_PROGRAM] = { "program", "the program",
			      "The error is the program's or its host's, not the fabric's.",
			      TONE_PLAIN },
	[VERDICT_ROCE] = { "roce", "RoCE", "The error is RoCE's, not this fabric's.", TONE_PLAIN },
};

static const char *
headline_of(const struct inquiry *inquiry)
{
	if (inquiry->peer_down_is_guessed)
		return "The peer probably went down, unless its only cable did.";
	return verdicts[inquiry->verdict].headline;
}

static bool
is_fault_found(const struct inquiry *inquiry)
{
	return inquiry->verdict == VERDICT_FABRIC || inquiry->verdict == VERDICT_PEER_DOWN;
}

/* NULL unless the party has one port that is meant. */
static const struct port *
port_of(const struct party *party)
{
	return party->ports.count == 1 && !party->lacks_adapter ? party->ports.items[0] : NULL;
}

static const char *
peer_host_of(const struct inquiry *inquiry)
{
	return inquiry->error->peer_host[0] ? inquiry->error->peer_host : inquiry->peer.name;
}

static void
row_word(struct row *row, const char *word)
{
	row_string(row, word && *word ? word : NULL);
}

static void
add_peer_cells(struct row *row, const struct inquiry *inquiry)
{
	const struct job_error *error = inquiry->error;
	const struct port *port = port_of(&inquiry->peer);

	row_word(row, peer_host_of(inquiry));
	if (!peer_host_of(inquiry) && error->peer_lid)
		row_show(row, "LID %u", error->peer_lid);
	else if (!peer_host_of(inquiry) && error->peer_address[0])
		row_show(row, "%s", error->peer_address);
	row_word(row, error->peer_address);
	row_known(row, error->peer_lid ? (int64_t)error->peer_lid : -1);
	row_end(row, port);
	row_bool_if(row, port, inquiry->peer.is_presumed);
}

static void
fill_error(const struct table *table, size_t index, struct row *row)
{
	const struct inquiry *inquiry = (const struct inquiry *)table->context + index;
	const struct job_error *error = inquiry->error;
	struct text words = { 0 };

	row_known(row, error->time_us ? error->time_us / SECOND : -1);
	if (error->time_us)
		row_show(row, "%s", format_time_of_day(error->time_us).text);
	row_word(row, error->host);
	row_word(row, error->adapter);
	add_peer_cells(row, inquiry);
	row_string(row, error->library);
	row_known(row, error->status);
	status_describe(&words, error->status);
	row_string(row, words.data);
	row_number(row, error->count);
	row_list(row);
	vec_each (near, &inquiry->findings)
		row_list_string(row, near->finding->id);
	row_string(row, verdicts[inquiry->verdict].key);
	row_show(row, "%s", inquiry->verdict ? verdicts[inquiry->verdict].brief : "not judged");
	row_tone(row, inquiry->verdict ? verdicts[inquiry->verdict].tone : TONE_DIM);
	row_string(row, text_string(&inquiry->reason));
	text_add(&row->help, text_string(&inquiry->reason));
	if (port_of(&inquiry->host))
		row->jump = jump_to_port(port_of(&inquiry->host));
	text_free(&words);
}

static struct table
table_of_errors(const struct inquiry *inquiries, size_t count)
{
	static const struct column columns[] = {
		{ "time", "Time", COLUMN_TIME },
		{ "host", "Host", COLUMN_SHRINK },
		{ "adapter", "Adapter", 0 },
		{ "peer_host", "Peer", COLUMN_SHRINK },
		{ "peer_address", NULL, 0 },
		{ "peer_lid", NULL, 0 },
		{ "peer.guid", NULL, 0 },
		{ "peer.name", NULL, 0 },
		{ "peer.port", NULL, 0 },
		{ "peer.label", NULL, 0 },
		{ "peer_is_presumed", NULL, 0 },
		{ "library", NULL, 0 },
		{ "status", "Error", COLUMN_RIGHT },
		{ "message", NULL, 0 },
		{ "lines", "Lines", COLUMN_RIGHT | COLUMN_EXTRA },
		{ "findings", NULL, 0 },
		{ "verdict", "Verdict", 0 },
		{ "reason", NULL, 0 },
	};

	return (struct table){ .key = "errors",
			       .heading = "All errors, the first on top",
			       COLUMNS(columns),
			       .row_count = count,
			       .rows_in_summary = ERRORS_IN_SUMMARY,
			       .rows_are = "errors",
			       .context = (void *)inquiries,
			       .fill = fill_error };
}

static void
add_fact(struct report *report, const char *term, struct text *meaning)
{
	report_term(report, (int)strlen("Fabric"), term, arena_take(&report->arena, meaning));
}

static void
describe_error(struct text *out, const struct job_error *error, const struct job_log *log)
{
	text_printf(out, "%s: ", error->library);
	status_describe(out, error->status);
	if (error->time_us)
		text_printf(out, ", at %s%s", format_date(error->time_us).text,
			    error->is_local_time ? " (taken as local time)" : "");
	if (log->flushes)
		text_printf(out, "; %s flush%s passed over", format_count(log->flushes).text,
			    log->flushes == 1 ? "" : "es");
}

static void
describe_host(struct text *out, const struct job_error *error)
{
	text_add(out, error->host[0] ? error->host : "unknown");
	if (error->adapter[0])
		text_printf(out, ", adapter %s", error->adapter);
	else
		text_add(out, "; the line does not name the adapter");
}

static void
describe_peer(struct text *out, const struct inquiry *inquiry)
{
	const struct job_error *error = inquiry->error;
	const struct port *port = port_of(&inquiry->peer);

	if (port && !inquiry->peer.is_presumed)
		text_add(out, port->node->brief_name);
	else
		text_add(out, peer_host_of(inquiry) ? peer_host_of(inquiry) : "unknown");
	if (error->peer_lid)
		text_printf(out, " (LID %u)", error->peer_lid);
	else if (error->peer_address[0])
		text_printf(out, " (%s)", error->peer_address);
	if (inquiry->peer.is_presumed)
		text_printf(out, ", presumably by its %s, since NCCL keeps to a rail",
			    error->adapter);
}

static void
describe_scene(struct text *out, const struct scene *scene, const struct job_error *error)
{
	const struct fabric *fabric = scene->session->fabric;

	if (fabric_is_made_up(fabric))
		text_add(out, "the made-up demo, ");
	if (scene->timing == TIMING_SEARCHED)
		text_printf(out, "as recorded from %s to %s",
			    format_date(scene->period.from_us).text,
			    format_date(scene->period.until_us).text);
	else if (recording_of(fabric))
		text_printf(out, "as recorded at %s", format_date(fabric_now(fabric)).text);
	else
		text_add(out, fabric_can_ask(fabric) ? "as it is now" : "as the file has it");
	if (!error->time_us && scene->timing == TIMING_RECORDED)
		text_printf(out, "; the line has no time, and is taken to be of %s",
			    format_time_of_day(scene->error_us).text);
	else if (!error->time_us && scene->timing == TIMING_PRESENT)
		text_add(out, "; the line has no time, and is taken to be of the same");
}

static void
add_facts(struct report *report, const struct job_log *log, const struct inquiry *inquiry,
	  const struct scene *scene)
{
	struct text words = { 0 };

	report_line(report, TONE_PLAIN, "%s", "");
	describe_error(&words, inquiry->error, log);
	add_fact(report, "Error", &words);
	describe_host(&words, inquiry->error);
	add_fact(report, "Host", &words);
	describe_peer(&words, inquiry);
	add_fact(report, "Peer", &words);
	if (!scene->session)
		return;
	describe_scene(&words, scene, inquiry->error);
	add_fact(report, "Fabric", &words);
}

struct findings_view {
	const struct near_finding *findings;
	int64_t round;
};

static void
fill_finding(const struct table *table, size_t index, struct row *row)
{
	static const char *const places[] = {
		[BETWEEN] = "between", [ON_PATH] = "path", [AT_AN_END] = "end"
	};
	const struct findings_view *view = table->context;
	const struct finding *finding = view->findings[index].finding;
	const struct target *end = finding->ends.items;

	row_string(row, severity_word(finding->severity));
	row_tone(row, severity_tone(finding->severity));
	row_string(row, finding->id);
	row_string(row, finding_words[finding->kind].name);
	row_string(row, places[view->findings[index].nearness]);
	row_string(row, finding->message);
	text_printf(&row->help, "%s. %s", finding->message,
		    finding->evidence ? finding->evidence : "");
	if (!end)
		return;
	row->jump = end->port ? jump_to_port(end->port) : jump_to_node(end->node);
	row->jump.round = view->round;
}

static void
add_findings(struct report *report, const struct inquiry *inquiry, const struct scene *scene)
{
	static const struct column columns[] = {
		{ "severity", "Severity", COLUMN_SEVERITY },
		{ "id", "ID", COLUMN_EXTRA },
		{ "kind", NULL, 0 },
		{ "where", "Where", 0 },
		{ "message", "Finding", COLUMN_SHRINK },
	};
	struct findings_view view = { inquiry->findings.items, scene->last_round };

	report_table(report,
		     (struct table){ .key = "findings",
				     .heading = "Findings at an end, on the path, or between them",
				     .is_aside = true,
				     COLUMNS(columns),
				     .row_count = inquiry->findings.count,
				     .rows_in_summary = FINDINGS_IN_SUMMARY,
				     .rows_are = "findings",
				     .context = arena_copy(&report->arena, &view, sizeof view),
				     .fill = fill_finding });
}

static void
add_incidents(struct report *report, const struct inquiry *inquiry, const struct scene *scene)
{
	struct incidents chosen = { .list = inquiry->incidents.items,
				    .count = inquiry->incidents.count };

	if (chosen.count)
		report_line(report, TONE_HEADING, "Incidents %sat that time",
			    inquiry->peer.name ? "between them " : "");
	incident_rows_add(scene->session, report, &chosen, (struct period){ 0, INT64_MAX }, NULL,
			  NULL);
}

static bool
has_hops_to_show(const struct round_trip *trip, const struct fabric *fabric)
{
	return fabric_can_ask(fabric) || trip->ways[FORWARD].fate != FATE_UNREAD ||
	       trip->ways[FORWARD].hops.count > 1;
}

static void
add_path(struct job *job, const struct inquiry *inquiry, const struct scene *scene)
{
	const struct round_trip *shown = inquiry->trips.items;
	struct report *report = &job->report;

	if (!shown)
		return;
	vec_each (trip, &inquiry->trips)
		if (way_is_broken(trip, FORWARD) || way_is_broken(trip, BACK))
			shown = trip;
	if (!has_hops_to_show(shown, scene->session->fabric)) {
		report_line(
			report, TONE_DIM,
			"The path is not known without forwarding tables (`record --routes` keeps "
			"them), so all shortest ones were looked at.");
		return;
	}
	if (!inquiry->path_is_known)
		report_line(report, TONE_DIM,
			    "Their packets may have taken another path than this, so all shortest "
			    "ones were looked at.");
	for (unsigned way = 0; way < WAY_COUNT; way++)
		route_add_way(job, shown, way);
}

/* The first error may only be that of a bystander, whose peer was waiting for another. */
static void
add_other_fault(struct report *report, const struct inquiry *inquiries, size_t count)
{
	if (inquiries->verdict != VERDICT_UNKNOWN && inquiries->verdict != VERDICT_NOTHING_FOUND)
		return;
	for (const struct inquiry *other = inquiries + 1; other < inquiries + count; other++) {
		if (!is_fault_found(other))
			continue;
		report_line(report, TONE_ERROR, "But another error, on %s, has a cause: %s",
			    other->error->host[0] ? other->error->host : "an unknown host",
			    other->reason.data);
		report->found_fault = true;
		return;
	}
}

/* Only the errors are rows to choose from, and CSV is only those. */
static void
set_aside_since(struct report *report, size_t first)
{
	for (size_t i = first; i < report->sections.count; i++)
		report->sections.items[i]->table.is_aside = true;
	report_only_for_since(report, first, FOR_PEOPLE | FOR_JSON);
}

void
answer_add(struct job *job, const struct job_log *log, const struct inquiry *inquiries,
	   const struct scene *scene)
{
	struct report *report = &job->report;
	const struct inquiry *first = inquiries;
	bool was_partial = report->partial;

	report_line(report, verdicts[first->verdict].tone, "%s", headline_of(first));
	report_line(report, TONE_PLAIN, "%s", first->reason.data);
	report->found_fault = is_fault_found(first);
	add_other_fault(report, inquiries, log->errors.count);
	add_facts(report, log, first, scene);
	if (first->incidents.count || first->findings.count || first->trips.count)
		report_line(report, TONE_PLAIN, "%s", "");

	size_t details = report->sections.count;

	if (scene->session) {
		add_incidents(report, first, scene);
		add_findings(report, first, scene);
		add_path(job, first, scene);
	}
	set_aside_since(report, details);
	report_table(report, table_of_errors(inquiries, log->errors.count));
	if (log->errors.count == 1)
		report_only_for(report, FOR_DATA);
	if (log->left_out)
		report_note(report, "%s more lines of errors are not listed.",
			    format_count(log->left_out).text);
	report->found_error = report->found_fault;
	report->partial =
		!report->found_fault && (was_partial || first->verdict == VERDICT_UNKNOWN);
}
