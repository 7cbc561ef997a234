#include "command/watch/incident_rows.h"

#include "command/watch/event_rows.h"
#include "diagnose/incidents/incident_words.h"
#include "diagnose/incidents/link_falls.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cells.h"

static const struct column columns[] = {
	{ "id", NULL, 0 },
	{ "kind", NULL, 0 },
	{ "start", "Start", COLUMN_TIME },
	{ "end", NULL, COLUMN_TIME },
	{ "lasted", "Lasted", COLUMN_SECONDS | COLUMN_RIGHT },
	{ "ends", NULL, COLUMN_ENDS },
	{ "message", "What happened", COLUMN_SHRINK },
	{ "events", NULL, 0 },
	{ "jobs", "Jobs", COLUMN_SHRINK }, /* only if they are asked for */
};

struct incident_table {
	struct fabric *fabric;
	struct incident **incidents; /* oldest first */
	struct arena *arena;
	int64_t shown_round; /* 0 for a live fabric */
	bool with_date;
	const struct named_jobs *named; /* or NULL */
};

bool
incident_rows_find(struct session *session, enum history_reach reach, struct report *report,
		   struct incidents *incidents, struct error *err)
{
	struct history history;

	if (!history_read(session->fabric, reach, &report->arena, &history, err))
		return false;
	*incidents = incidents_find(session->fabric, &history, &report->arena);
	return true;
}

static struct incident *
incident_at(const struct table *table, size_t index)
{
	const struct incident_table *context = table->context;

	return context->incidents[table->row_count - 1 - index];
}

static void
add_once(struct row *row, struct map *added, struct node *node, struct port *port)
{
	uint64_t key = port ? (uintptr_t)port : (uintptr_t)node;

	if (map_get(added, key))
		return;
	map_put(added, key, node);
	row_list_place(row, node, port);
}

/* A device stands for its links. */
static void
add_fallen_end(struct row *row, struct map *added, const struct incident *incident,
	       struct port *port)
{
	if (!port)
		return;
	if (incident->kind != INCIDENT_SWITCH_OUTAGE && incident->kind != INCIDENT_HOST_RESTART)
		add_once(row, added, port->node, port->number ? port : NULL);
	else if (is_same_machine(port->node, incident->node))
		add_once(row, added, port->node, is_switch(port->node) ? NULL : port);
}

static void
add_ends(struct row *row, struct fabric *fabric, const struct incident *incident)
{
	struct map added = { 0 };
	struct node *node;
	struct port *port;
	bool is_wanted = row_wants_next(row);

	row_list(row);
	if (!is_wanted)
		return;
	for (size_t i = 0; i < incident->fall_count; i++) {
		add_fallen_end(row, &added, incident, incident->falls[i]->port);
		add_fallen_end(row, &added, incident, incident->falls[i]->far);
	}
	for (size_t i = 0; !incident->fall_count && i < incident->event_count; i++)
		if (fabric_locate(fabric, incident->events[i]->event.place, &node, &port))
			add_once(row, &added, node, port);
	map_free(&added);
}

/* What was only counted, or took a moment, has no length to show. */
static void
add_length(struct row *row, const struct incident *incident)
{
	int64_t lasted_us = MAX(incident->end_us - incident->start_us, 0);

	if (incident->end_us == STILL_LASTS) {
		row_none(row);
		row_none(row);
		return;
	}
	row_real(row, (double)incident->end_us / SECOND);
	row_real(row, (double)lasted_us / SECOND);
	row_show(row, "%s", lasted_us < SECOND ? "" : format_age(lasted_us).text);
}

struct period
incident_period(const struct fabric *fabric, const struct incident *incident)
{
	int64_t end_us = incident->end_us;

	if (end_us == STILL_LASTS && recording_of(fabric))
		end_us = MAX(fabric_now(fabric),
			     incident->events[incident->event_count - 1]->event.at_us);
	return named_jobs_noticed(fabric, incident->start_us, end_us);
}

static void
add_jobs(struct row *row, const struct incident_table *context, const struct incident *incident)
{
	enum { MOST_JOBS_SHOWN = 2 };
	struct job_set set =
		named_jobs_set(context->named, incident_period(context->fabric, incident));
	struct text shown = { 0 };
	struct node *node;
	struct port *port;

	if (incident->is_whole)
		job_set_add_node(&set, incident->node);
	for (size_t i = 0; i < incident->fall_count; i++)
		job_set_add_cable(&set, incident->falls[i]->port, incident->falls[i]->far);
	for (size_t i = 0; !incident->fall_count && i < incident->event_count; i++)
		if (fabric_locate(context->fabric, incident->events[i]->event.place, &node, &port))
			job_set_add_place(&set, node, port);
	row_jobs(row, &set);
	add_job_list(&shown, &set.jobs, MOST_JOBS_SHOWN);
	if (shown.length)
		row_show(row, "%s%s", set.is_by_cabling ? "behind it: " : "", shown.data);
	text_free(&shown);
	job_set_free(&set);
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct incident_table *context = table->context;
	struct incident *incident = incident_at(table, index);
	const struct past_event *first = incident->events[0];
	const char *message = incident_message(incident, context->arena);
	bool is_ahead = first->round > context->shown_round;

	row_number(row, (uint64_t)first->id);
	row_string(row, incident_kind_name(incident));
	row_event_time(row, context->fabric->events.logged.guessed, incident->start_us,
		       context->with_date);
	add_length(row, incident);
	add_ends(row, context->fabric, incident);
	row_string(row, message);
	row_tone(row, is_ahead ? TONE_DIM : incident_tone(incident));
	row_number(row, incident->event_count);
	if (context->named)
		add_jobs(row, context, incident);
	row->id = (uint64_t)first->id;
	row->jump = incident->node ? jump_to_node(incident->node) : first->event.place;
	row->jump.round = first->round;
	text_printf(&row->help, "%s%s: %s",
		    event_date(context->fabric->events.logged.guessed, incident->start_us).text,
		    is_ahead ? ", after the moment shown" : "", message);
}

/* An incident of one event has nothing more to show, so Enter leads to its place. */
static bool
open_events(const struct table *table, size_t index, struct report *out, struct error *err)
{
	const struct incident_table *context = table->context;
	struct incident *incident = incident_at(table, index);

	(void)err;
	if (incident->event_count == 1)
		return true;
	out->title = arena_string(&out->arena, incident_message(incident, context->arena));
	events_add_those_of(out, incident, context->fabric->events.logged.guessed);
	return true;
}

static bool
has_port(struct session *session, const struct port *port)
{
	return port && session_has_place(session, jump_to_port(port));
}

static bool
is_in_scope(struct session *session, const struct incident *incident)
{
	for (size_t i = 0; i < incident->event_count; i++)
		if (session_has_place(session, incident->events[i]->event.place))
			return true;
	for (size_t i = 0; i < incident->fall_count; i++)
		if (has_port(session, incident->falls[i]->far))
			return true;
	/* No event tells of the hosts behind a switch that was lost. */
	if (incident->is_whole)
		each_port (port, incident->node)
			if (has_port(session, port))
				return true;
	return false;
}

static void
add_table(struct report *report, struct table table, struct incident_table context)
{
	table.context = arena_copy(&report->arena, &context, sizeof context);
	report_table(report, table);
}

void
incident_rows_add(struct session *session, struct report *report, const struct incidents *incidents,
		  struct period period, const struct named_jobs *named, const char *empty)
{
	const struct recording *recording = recording_of(session->fabric);
	struct incident **kept = arena_alloc(&report->arena, incidents->count * sizeof *kept);
	struct incident_table context = { session->fabric, kept, &report->arena,
					  .with_date = !fabric_can_ask(session->fabric),
					  .named = named };
	struct table table = { .key = "incidents",
			       .empty = empty,
			       .columns = columns,
			       .column_count = named ? COUNT(columns) : COUNT(columns) - 1,
			       .fill = fill,
			       .open = open_events };

	for (size_t i = 0; i < incidents->count; i++)
		if (incident_overlaps(incidents->list[i], period.from_us, period.until_us) &&
		    is_in_scope(session, incidents->list[i]))
			kept[table.row_count++] = incidents->list[i];
	if (recording)
		context.shown_round = recording_shown(recording)->id;

	bool spans_days = table.row_count &&
			  events_span_days(kept[0]->start_us, kept[table.row_count - 1]->start_us);

	context.with_date |= spans_days;
	add_table(report, table, context);
	report_not_for(report, FOR_PANE);
	context.with_date = spans_days;
	add_table(report, table, context);
	report_only_for(report, FOR_PANE);
}
