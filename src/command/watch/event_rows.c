#include "command/watch/event_rows.h"

#include "fabric/names.h"

static const struct column columns[] = {
	{ "time", "Time", 0 },
	{ "kind", "Event", COLUMN_EXTRA },
	{ "ends", NULL, 0 },
	{ "message", "What happened", COLUMN_SHRINK },
};

struct event_table {
	struct fabric *fabric;
	const struct past_event *newest;
	int64_t shown_round; /* 0 for a live fabric */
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
	const struct past_event *past = context->newest - index;
	const struct event *event = &past->event;
	bool is_ahead = past->round > context->shown_round;

	row_real(row, (double)event->at_us / SECOND);
	row_show(row, "%s",
		 (context->with_date ? format_date : format_time_of_day)(event->at_us).text);
	row_string(row, event->kind);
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

void
events_add_table(struct job *job, past_event_list *list, const char *empty)
{
	const struct recording *recording = recording_of(job->fabric);
	const struct past_event *kept = report_keep(&job->report, list);
	const struct past_event *newest = kept + MAX(list->count, 1) - 1;
	/* The screen gives the selected event's date, and needs the room for what happened. */
	bool spans_days = list->count && newest->event.at_us - kept->event.at_us >= 86400 * SECOND;
	struct event_table context = { job->fabric, newest,
				       recording ? recording_shown(recording)->id : 0,
				       recording && (!job->on_screen || spans_days) };

	report_table(&job->report, (struct table){ .key = "events",
						   .empty = empty,
						   COLUMNS(columns),
						   .row_count = list->count,
						   .context = arena_copy(&job->report.arena,
									 &context, sizeof context),
						   .fill = fill });
}

static void
add_text_line(struct job *job, const struct event *event)
{
	struct text line = { 0 };

	text_printf(&line, "%s  %-16s  %s", format_date(event->at_us).text, event->kind,
		    event->message);
	escape_text(&job->lines, line.data,
		    job->session->settings.ascii ? CHARSET_ASCII : CHARSET_FILE);
	text_add_char(&job->lines, '\n');
	text_free(&line);
}

/* By the usual renderers, so that a line holds just what a row of the table does. */
static void
add_machine_line(struct job *job, const struct past_event *past)
{
	struct event_table context = { job->fabric, past, .shown_round = INT64_MAX };
	struct table table = {
		.key = "", COLUMNS(columns), .row_count = 1, .context = &context, .fill = fill
	};
	struct text rendered = { 0 };
	struct printer printer = { .out = text_stream(&rendered),
				   .format = job->session->settings.format };
	struct report report = { 0 };
	struct error unused;

	(printer.format == FORMAT_JSON ? report_facts : report_table)(&report, table);
	render_report(&printer, &report, &unused);
	fclose(printer.out);

	const char *at = text_string(&rendered);

	if (printer.format == FORMAT_CSV && job->has_printed_lines)
		at += strcspn(at, "\n") + 1;
	for (; *at; at++)
		if (*at != '\n' || printer.format == FORMAT_CSV || !at[1])
			text_add_char(&job->lines, *at);
	job->has_printed_lines = true;
	text_free(&rendered);
	report_free(&report);
}

void
events_add_lines(struct job *job, past_event_list *list)
{
	job->answers_in_lines = true;
	vec_each (past, list)
		if (job->session->settings.format == FORMAT_TEXT)
			add_text_line(job, &past->event);
		else
			add_machine_line(job, past);
	vec_free(list);
}
