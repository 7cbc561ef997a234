#include "command/watch/event_rows.h"

#include "diagnose/incidents/incident_words.h"
#include "fabric/names.h"

#define DAY_US (86400 * SECOND)

enum { LOG_KIND_WIDTH = 16 }; /* so that lines printed at different times are aligned */

static const struct column columns[] = {
	{ "time", "Time", COLUMN_TIME },
	{ "kind", "Event", COLUMN_EXTRA },
	{ "ends", NULL, COLUMN_ENDS },
	{ "message", "What happened", COLUMN_SHRINK },
	/* CSV holds one table, so there each event tells of its incident. */
	{ "incident", NULL, 0 },
	{ "incident_kind", NULL, 0 },
	{ "incident_start", NULL, COLUMN_TIME },
	{ "incident_end", NULL, COLUMN_TIME },
	{ "incident_message", NULL, 0 },
	{ "year_is_guessed", NULL, 0 },
};

static const struct column jobs_column = { "jobs", NULL, 0 };

enum { EVENT_COLUMNS = 4 };

struct event_table {
	struct fabric *fabric;		 /* NULL for a page that may outlive it */
	const struct past_event *events; /* oldest first */
	struct incident **incidents;	 /* of each, for CSV */
	int64_t shown_round;		 /* 0 for a live fabric */
	bool with_date, with_incidents;
	const struct named_jobs *named; /* or NULL */
	struct guessed_years guessed;
};

void
events_list_live(struct job *job, uint64_t *next, int64_t shift_us, past_event_list *list)
{
	const struct events *events = &job->fabric->events;

	for (*next = MAX(*next, events_oldest(events)); *next < events->total; ++*next) {
		struct past_event past = history_live_event(job->fabric, *next, &job->report.arena);

		past.event.at_us += shift_us;
		if (session_has_place(job->session, past.event.place))
			vec_push(list, past);
	}
}

/* By the name that it had then. */
static void
add_end(struct row *row, struct fabric *fabric, const struct past_event *past)
{
	struct jump place = past->event.place;
	struct node *node;
	struct port *port;

	row_list_end(row, place.id, place.kind == JUMP_PORT ? (int)place.port : -1, past->name);
	if (fabric && fabric_locate(fabric, place, &node, &port) && port)
		row_list_label(row, port->label);
}

void
row_event_time(struct row *row, struct guessed_years guessed, int64_t at_us, bool with_date)
{
	row_real(row, (double)at_us / SECOND);
	if (!row_shows_latest(row))
		return;
	if (with_date)
		row_show(row, "%s", event_date(guessed, at_us).text);
	else
		row_show(row, "%s", format_time_of_day(at_us).text);
}

bool
events_span_days(int64_t first_us, int64_t last_us)
{
	return last_us - first_us >= DAY_US;
}

static void
add_incident(struct row *row, const struct incident *incident)
{
	row_number(row, (uint64_t)incident->events[0]->id);
	row_string(row, incident_kind_name(incident));
	row_real(row, (double)incident->start_us / SECOND);
	if (incident->end_us == STILL_LASTS)
		row_none(row);
	else
		row_real(row, (double)incident->end_us / SECOND);
	row_string(row, incident->message);
}

static struct job_set
jobs_of_event(const struct named_jobs *named, const struct event *event)
{
	struct node *node;
	struct port *port;

	if (!named || !named->list)
		return (struct job_set){ 0 };

	struct job_set set = named_jobs_set(named, named->period);

	if (named->period.from_us != STILL_RUNS)
		set.period = named_jobs_noticed(named->fabric, event->at_us, event->at_us);
	if (fabric_locate(named->fabric, event->place, &node, &port))
		job_set_add_place(&set, node, port);
	slurm_jobs_sort(&set.jobs);
	return set;
}

/* A log keeps to one line for each event, so there they join its message. */
static void
tell_jobs(struct row *row, const struct job_set *set, const struct event *event, bool is_log)
{
	struct text words = { 0 };

	add_jobs_sentence(is_log ? &words : &row->detail, set, MOST_JOBS_NAMED);
	if (words.length)
		row_show(row, "%s. %s", event->message, words.data);
	text_free(&words);
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct event_table *context = table->context;
	size_t at = table->is_log ? index : table->row_count - 1 - index;
	const struct past_event *past = &context->events[at];
	const struct event *event = &past->event;
	bool is_ahead = past->round > context->shown_round;

	row_event_time(row, context->guessed, event->at_us, context->with_date);
	row_string(row, event->kind);
	if (table->is_log)
		row_show(row, "%-*s", LOG_KIND_WIDTH, event->kind);
	row_tone(row, event->tone);
	row_list(row);
	if (past->name)
		add_end(row, context->fabric, past);
	row_string(row, event->message);
	row_tone(row, is_ahead ? TONE_DIM : TONE_PLAIN);

	struct job_set set = jobs_of_event(context->named, event);

	tell_jobs(row, &set, event, table->is_log);
	if (context->with_incidents) {
		add_incident(row, context->incidents[at]);
		row_bool(row, event_year_is_guessed(context->guessed, event->at_us));
	}
	if (context->named)
		row_jobs(row, &set);
	job_set_free(&set);
	row->id = (uint64_t)past->id;
	row->jump = event->place;
	row->jump.round = past->round;
	text_printf(&row->help, "%s%s: %s", event_date(context->guessed, event->at_us).text,
		    is_ahead ? ", after the moment shown" : "", event->message);
}

static void
add_table(struct report *report, struct table table, struct event_table context)
{
	struct column *own = arena_alloc(&report->arena, sizeof columns + sizeof jobs_column);

	table.key = "events";
	table.column_count = context.with_incidents ? COUNT(columns) : EVENT_COLUMNS;
	memcpy(own, columns, sizeof columns);
	if (context.named)
		own[table.column_count++] = jobs_column;
	table.columns = own;
	table.context = arena_copy(&report->arena, &context, sizeof context);
	table.fill = fill;
	report_table(report, table);
}

static void
fill_year_fact(const struct table *table, size_t index, struct row *row)
{
	(void)index;
	row_bool(row, ((const struct guessed_years *)table->context)->until_us != 0);
}

/* A time in JSON is a number, which cannot leave out its year. */
static void
add_year_fact(struct report *report, struct guessed_years *guessed)
{
	static const struct column facts[] = { { "year_is_guessed", NULL, 0 } };

	report_facts(report, (struct table){ .key = "",
					     COLUMNS(facts),
					     .context = guessed,
					     .fill = fill_year_fact });
	report_only_for(report, FOR_JSON);
}

void
events_add_table(struct job *job, const struct incidents *incidents, struct period period,
		 const struct named_jobs *named, const char *empty)
{
	const struct recording *recording = recording_of(job->fabric);
	struct report *report = &job->report;
	struct past_event *events =
		arena_alloc(&report->arena, incidents->event_count * sizeof *events);
	struct incident **owners =
		arena_alloc(&report->arena, incidents->event_count * sizeof *owners);
	struct event_table context = { job->fabric, events, .incidents = owners, .named = named,
				       .guessed = job->fabric->events.logged.guessed };
	struct table table = { .empty = empty };

	for (size_t i = 0; i < incidents->event_count; i++) {
		const struct event *event = &incidents->events[i].event;

		if (event->at_us < period.from_us || event->at_us > period.until_us ||
		    !session_has_place(job->session, event->place))
			continue;
		incident_message(incidents->of_event[i], &report->arena);
		owners[table.row_count] = incidents->of_event[i];
		events[table.row_count++] = incidents->events[i];
	}
	if (recording)
		context.shown_round = recording_shown(recording)->id;
	context.with_date =
		table.row_count &&
		events_span_days(events[0].event.at_us, events[table.row_count - 1].event.at_us);
	add_table(report, table, context);
	report_only_for(report, FOR_PANE);
	context.with_date |= !fabric_can_ask(job->fabric);
	add_table(report, table, context);
	report_only_for(report, FOR_TEXT | FOR_JSON);
	context.with_incidents = true;
	add_table(report, table, context);
	report_only_for(report, FOR_CSV);
	if (job->fabric->events.logged.until_us)
		add_year_fact(report, &job->fabric->events.logged.guessed);
}

void
events_add_those_of(struct report *report, const struct incident *incident,
		    struct guessed_years guessed)
{
	size_t count = incident->event_count;
	struct past_event *events = arena_alloc(&report->arena, count * sizeof *events);
	struct event_table context = { .events = events,
				       .shown_round = INT64_MAX,
				       .guessed = guessed };

	for (size_t i = 0; i < count; i++) {
		events[i] = *incident->events[i];
		events[i].event.kind = arena_string(&report->arena, events[i].event.kind);
		events[i].event.message = arena_string(&report->arena, events[i].event.message);
		if (events[i].name)
			events[i].name = arena_string(&report->arena, events[i].name);
	}
	context.with_date = events_span_days(events[0].event.at_us, events[count - 1].event.at_us);
	add_table(report, (struct table){ .row_count = count }, context);
}

/* What happens now befalls the jobs that run now, which needs no accounting. */
static const struct named_jobs *
jobs_for_log(struct job *job, const past_event_list *list)
{
	if (!list->count)
		return named_jobs_none(job);
	if (!recording_of(job->fabric))
		return named_jobs_if_wanted(job, named_jobs_present(job));
	return named_jobs_if_wanted(job, named_jobs_noticed(job->fabric, list->items->event.at_us,
							    vec_last(list)->event.at_us));
}

void
events_add_log(struct job *job, past_event_list *list)
{
	const struct named_jobs *named = jobs_for_log(job, list);
	struct event_table context = { job->fabric, report_keep(&job->report, list),
				       .shown_round = INT64_MAX, .with_date = true,
				       .named = named };

	add_table(&job->report, (struct table){ .row_count = list->count, .is_log = true },
		  context);
	job->report.is_part = list->count > 0;
}
