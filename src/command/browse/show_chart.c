#include "command/browse/show_chart.h"

#include "fabric/port.h"
#include "job/cells.h"
#include "store/recording/recording.h"

enum { CHART_HEIGHT = 3, HOUR_AT = 11, MONTH_AT = 5, LABEL_SIZE = 5 };

struct chart_table {
	const struct port *port;
	struct recording *recording; /* NULL for a live fabric */
};

#define LONGEST_SPAN_IN_HOURS_US (2 * 86400 * SECOND)

/* The times of the two ends, or their dates, and a mark under the moment that is shown. */
static void
fill_axis(const struct chart_table *context, struct row *row)
{
	const struct chart *chart = recording_chart(context->recording, context->port);
	const round_list *rounds = recording_rounds(context->recording);
	int64_t from_us = rounds->items[0].time_us, to_us = vec_last(rounds)->time_us;
	size_t label_at = to_us - from_us < LONGEST_SPAN_IN_HOURS_US ? HOUR_AT : MONTH_AT;
	char axis[HISTORY_LENGTH + 1] = "";

	memset(axis, ' ', chart->count);
	if (chart->shown > LABEL_SIZE)
		memcpy(axis, format_date(from_us).text + label_at, LABEL_SIZE);
	if (chart->shown + LABEL_SIZE + 1 < chart->count)
		memcpy(axis + chart->count - LABEL_SIZE, format_date(to_us).text + label_at,
		       LABEL_SIZE);
	axis[MIN(chart->shown, chart->count - 1)] = '^';
	row_string(row, "");
	row_string(row, axis);
	row_tone(row, TONE_DIM);
	text_printf(&row->help, "From %s to %s; ^ is the moment shown.", format_date(from_us).text,
		    format_date(to_us).text);
}

/* Returns how many bars there are. */
static size_t
read_bars(const struct chart_table *context, enum direction direction, float *bars)
{
	if (!context->recording) {
		port_history(context->port, direction, bars, HISTORY_LENGTH);
		return HISTORY_LENGTH;
	}

	const struct chart *chart = recording_chart(context->recording, context->port);

	memcpy(bars, chart->bars[direction], chart->count * sizeof *bars);
	return chart->count;
}

/* Each direction is CHART_HEIGHT rows of bars, scaled to the link's data rate. */
static void
fill_chart(const struct table *table, size_t index, struct row *row)
{
	const struct chart_table *context = table->context;
	const struct port *port = context->port;

	row->moves = true;
	row->subject = jump_to_port(port);
	if (index / CHART_HEIGHT > INBOUND) {
		fill_axis(context, row);
		return;
	}

	enum direction direction = index < CHART_HEIGHT ? OUTBOUND : INBOUND;
	unsigned from_top = index % CHART_HEIGHT, from_bottom = CHART_HEIGHT - 1 - from_top;
	double most = rate_bits_a_second(port_rate(port));
	float bars[HISTORY_LENGTH];
	size_t count = read_bars(context, direction, bars);

	for (size_t i = 0; i < count && rate_bits_a_second(port_rate(port)) <= 0; i++)
		most = MAX(most, bars[i]);
	for (size_t i = 0; i < count; i++)
		if (bars[i] >= 0 && most > 0)
			bars[i] = bars[i] / (float)most * CHART_HEIGHT - (float)from_bottom;
	if (from_top == 0)
		row_string(row, direction == OUTBOUND ? "out" : "in");
	else if (from_top == 1)
		row_bit_rate(row, port_bit_rate(port, direction));
	else
		row_load(row, port_load(port, direction));
	row_spark(row, bars, count, 1);
	row_tone(row, direction == OUTBOUND ? TONE_GOOD : TONE_ACCENT);
	text_printf(&row->help, "%s Full height is %s.",
		    context->recording ? "The whole recording; a blank has no reading."
				       : "One bar for each reading, newest on the right.",
		    format_bit_rate(most).text);
}

void
show_chart(struct job *job, struct port *port)
{
	static const struct column columns[] = { { NULL, "", COLUMN_RIGHT },
						 { NULL, "", COLUMN_SHRINK | COLUMN_CHART } };
	struct chart_table context = { port, recording_of(job->fabric) };

	report_table(
		&job->report,
		(struct table){ COLUMNS(columns), .is_aside = true,
				.row_count = 2 * CHART_HEIGHT + (context.recording ? 1 : 0),
				.context = arena_copy(&job->report.arena, &context, sizeof context),
				.fill = fill_chart });
	report_only_for(&job->report, FOR_PANE);
}
