#include "command/watch/top.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cells.h"

enum { SPARK_LENGTH = 44 };

static void
add_amount(struct row *row, const struct top_view *view, enum measure measure, struct amount amount)
{
	if (amount.absent)
		row_absent(row);
	else if (measure == MEASURE_LOAD)
		row_load(row, amount.value);
	else if (measure <= MEASURE_IN && view->span == SPAN_RATE)
		row_bit_rate(row, amount.value);
	else
		row_scaled(row, amount.value);
	if (measure <= MEASURE_IN && view->span != SPAN_RATE && amount.value >= 0)
		row_show(row, "%s", format_bytes(amount.value).text);
	if (measure >= MEASURE_DISCARDS && amount.value > 0)
		row_tone(row, measure == MEASURE_ERRORS ? TONE_ERROR : TONE_WARNING);
	if (amount_has_overflowed(amount, measure))
		row_show(row, "overflowed");
	if (!amount.saturated)
		return;
	/* What the other counters in the sum do show is still a lower bound. */
	row->cells[row->count - 1].type = CELL_UNKNOWN;
	row_show(row, "saturated");
	row_tone(row, TONE_WARNING);
	text_clear(&row->help);
	text_add(&row->help, "A saturated counter is at its maximum until someone clears it.");
}

static void
add_history(struct row *row, const struct port *port)
{
	float out[SPARK_LENGTH], in[SPARK_LENGTH];

	port_history(port, OUTBOUND, out, SPARK_LENGTH);
	port_history(port, INBOUND, in, SPARK_LENGTH);
	for (size_t i = 0; i < SPARK_LENGTH; i++)
		out[i] = MAX(out[i], in[i]);
	row_spark(row, out, SPARK_LENGTH, rate_bits_a_second(port_rate(port)));
}

static void
add_subject(struct row *row, const struct top_view *view, const struct port *port,
	    const struct traffic *traffic)
{
	if (view->grouping == BY_PORT) {
		row_end(row, port);
		row_end(row, port->peer);
		row->jump = row->subject = jump_to_port(port);
		row->jump.to_counters = true;
	} else {
		if (view->grouping == BY_HOST && port->node->host)
			row_string(row, port->node->host);
		else
			row_name(row, port->node);
		row_number(row, traffic->ports);
		row->jump = jump_to_node(port->node);
	}
}

static uint64_t
id_of(const struct table *table, size_t index)
{
	const struct top_view *view = table->context;
	const struct port *port = view->rows[index].port;

	return port_row_id(view->grouping == BY_PORT ? port : port->node->ports);
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct top_view *view = table->context;
	const struct top_row *item = &view->rows[index];
	struct traffic traffic = item->traffic ? *item->traffic : traffic_none();

	if (!item->traffic)
		traffic_add(&traffic, item->port, view->span);
	row_number(row, item->sample);
	add_subject(row, view, item->port, &traffic);
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		add_amount(row, view, measure, traffic.amounts[measure]);
	row_list(row);
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		if (traffic.amounts[measure].saturated && measure != MEASURE_LOAD)
			row_list_string(row, measure_word(measure));

	if (view->watched)
		row_age(row, view->watched, traffic.oldest_us);
	if (view->watched && view->grouping == BY_PORT)
		add_history(row, item->port);
	row->id = id_of(table, index);
	row->moves = true;
}

static size_t
make_columns(struct report *report, const struct top_view *view, struct column *columns)
{
	static const struct column of_port[] = { END_COLUMNS("", "Node", 0),
						 END_COLUMNS("peer.", "Far end", 0) };
	static const struct column of_group[] = { { "name", "Name", COLUMN_SHRINK },
						  { "ports", "Ports", COLUMN_RIGHT } };
	static const struct {
		const char *rate_key, *amount_key, *rate_title, *amount_title;
	} measures[MEASURE_COUNT] = {
		{ "out_bits_per_second", "out_bytes", "Out", "Out" },
		{ "in_bits_per_second", "in_bytes", "In", "In" },
		{ "load", "load", "Load", "Load" },
		{ "packets_per_second", "packets", "Pkts/s", "Pkts" },
		{ "wait_per_second", "wait", "Wait/s", "Wait" },
		{ "discards_per_second", "discards", "Drop/s", "Drops" },
		{ "errors_per_second", "errors", "Err/s", "Errors" },
	};
	bool by_port = view->grouping == BY_PORT, rates = view->span == SPAN_RATE;
	size_t count = 0;

	columns[count++] = (struct column){ "sample", NULL, 0 };
	for (size_t i = 0; i < (by_port ? COUNT(of_port) : COUNT(of_group)); i++)
		columns[count++] = by_port ? of_port[i] : of_group[i];
	if (by_port)
		columns[count - 2].flags |= COLUMN_EXTRA | COLUMN_LEAST; /* the far port */
	for (enum measure m = 0; m < MEASURE_COUNT; m++) {
		bool optional = (m == MEASURE_PACKETS || m == MEASURE_DISCARDS) && m != view->sort;

		columns[count++] = (struct column){
			rates ? measures[m].rate_key : measures[m].amount_key,
			arena_printf(&report->arena, "%s%s", m == view->sort ? "*" : "",
				     rates ? measures[m].rate_title : measures[m].amount_title),
			COLUMN_RIGHT | (optional ? COLUMN_EXTRA : 0)
		};
	}
	columns[count++] = (struct column){ "saturated", NULL, 0 };
	if (view->watched)
		columns[count++] = (struct column)AGE_COLUMN;
	if (view->watched && by_port)
		columns[count++] = (struct column){ NULL, "Lately", COLUMN_EXTRA | COLUMN_SHRINK };
	return count;
}

void
top_add_table(struct report *report, struct top_view view)
{
	static const char *const keys[GROUPING_COUNT] = { "ports", "hosts", "switches" };
	struct column *columns = arena_alloc(&report->arena, MOST_COLUMNS * sizeof *columns);

	report_table(report,
		     (struct table){ .key = keys[view.grouping],
				     .empty = "No linked port matches.",
				     .columns = columns,
				     .column_count = make_columns(report, &view, columns),
				     .row_count = view.count,
				     .context = arena_copy(&report->arena, &view, sizeof view),
				     .fill = fill,
				     .id = id_of });
}
