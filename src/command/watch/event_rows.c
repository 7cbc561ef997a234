#include "command/watch/event_rows.h"

#include "fabric/names.h"

#define DAY_US (86400 * SECOND)

enum { LOG_KIND_WIDTH = 16 }; /* so that lines printed at different times are aligned */

static const struct column columns[] = {
	{ "time", "Time", COLUMN_TIME },
	{ "kind", "Event", COLUMN_EXTRA },
	{ "ends", NULL, COLUMN_ENDS },
	{ "message", "What happened", COLUMN_SHRINK },
};

struct event_table {
	struct fabric *fabric;
	const struct past_event *events; /* oldest first */
	int64_t shown_round;		 /* 0 for a live fabric */
	bool with_date;
};

void
events_list_live(struct job *job, uint64_t *next, int64_t shift_us, past_event_list *list)
{
	const struct events *events = &job->fabric->events;

	for (*next = MAX(*next, events_oldest(events)); *next < events->total; ++*next) {
		struct past_event past = { *events_get(events, *next), .id = (int64_t)*next };
		struct node *node;
		struct port *port;

		past.event.at_us += shift_us;
		/* The ring may drop it while a page still shows it. */
		past.event.message = arena_string(&job->report.arena, past.event.message);
		if (fabric_locate(job->fabric, past.event.place, &node, &port))
			past.name = node->name;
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
	if (fabric_locate(fabric, place, &node, &port) && port)
		row_list_label(row, port->label);
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct event_table *context = table->context;
	const struct past_event *past =
		&context->events[table->is_log ? index : table->row_count - 1 - index];
	const struct event *event = &past->event;
	bool is_ahead = past->round > context->shown_round;

	row_real(row, (double)event->at_us / SECOND);
	if (context->with_date)
		row_show(row, "%s", format_date(event->at_us).text);
	else
		row_show(row, "%s", format_time_of_day(event->at_us).text);
	row_string(row, event->kind);
	if (table->is_log)
		row_show(row, "%-*s", LOG_KIND_WIDTH, event->kind);
	row_tone(row, event->tone);
	row_list(row);
	if (past->name)
		add_end(row, context->fabric, past);
	row_string(row, event->message);
	row_tone(row, is_ahead ? TONE_DIM : TONE_PLAIN);
	row->id = (uint64_t)past->id;
	row->jump = event->place;
	row->jump.round = past->round;
	text_printf(&row->help, "%s%s: %s", format_date(event->at_us).text,
		    is_ahead ? ", after the moment shown" : "", event->message);
}

static void
add_table(struct report *report, struct table table, struct event_table context)
{
	table.key = "events";
	table.columns = columns;
	table.column_count = COUNT(columns);
	table.context = arena_copy(&report->arena, &context, sizeof context);
	table.fill = fill;
	report_table(report, table);
}

void
events_add_table(struct job *job, past_event_list *list, const char *empty)
{
	const struct recording *recording = recording_of(job->fabric);
	const struct past_event *events = report_keep(&job->report, list);
	struct table table = { .empty = empty, .row_count = list->count };
	struct event_table context = { job->fabric, events, .with_date = recording };

	if (recording)
		context.shown_round = recording_shown(recording)->id;
	add_table(&job->report, table, context);
	if (!recording ||
	    (list->count && events[list->count - 1].event.at_us - events[0].event.at_us >= DAY_US))
		return;
	/* A pane gives the selected event's date, and needs the room for what happened. */
	report_not_for(&job->report, FOR_PANE);
	context.with_date = false;
	add_table(&job->report, table, context);
	report_only_for(&job->report, FOR_PANE);
}

void
events_add_log(struct job *job, past_event_list *list)
{
	struct event_table context = { job->fabric, report_keep(&job->report, list),
				       .shown_round = INT64_MAX, .with_date = true };

	add_table(&job->report, (struct table){ .row_count = list->count, .is_log = true },
		  context);
	job->report.is_part = list->count > 0;
}
