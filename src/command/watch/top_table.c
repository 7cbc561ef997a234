#include <math.h>

#include "command/watch/top.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "job/cells.h"

enum { SPARK_LENGTH = 44, WORST_CABLES = 15 };

/* Any error is bad, so their colours start at yellow, and go up a step with each tenfold. */
static void
add_heat(struct row *row, enum measure measure, double value)
{
	enum { HEAT_OF_ONE_DISCARD = 4, HEAT_OF_ONE_ERROR = 5 };

	if (measure == MEASURE_LOAD)
		row_heat(row, load_heat(value));
	else if (measure == MEASURE_DISCARDS)
		row_heat(row, HEAT_OF_ONE_DISCARD + (int)log10(fmax(value, 1)));
	else if (measure == MEASURE_ERRORS)
		row_heat(row, HEAT_OF_ONE_ERROR + (int)log10(fmax(value, 1)));
}

static void
add_amount(struct row *row, const struct top_sample *sample, enum measure measure,
	   const struct amount *amounts)
{
	struct amount amount = amounts[measure];

	if (amount.absent)
		row_absent(row);
	else if (measure == MEASURE_LOAD)
		row_load(row, amount.value);
	else if (measure == MEASURE_STALLED)
		row_stalled(row, amount.value,
			    sample->span == SPAN_RATE ? amounts[MEASURE_WAIT].value : -1);
	else if (measure <= MEASURE_IN && sample->span == SPAN_RATE)
		row_bit_rate(row, amount.value);
	else
		row_scaled(row, amount.value);
	if (measure <= MEASURE_IN && sample->span != SPAN_RATE && amount.value >= 0)
		row_show(row, "%s", format_bytes(amount.value).text);
	if (measure >= MEASURE_DISCARDS && amount.value > 0)
		row_tone(row, measure == MEASURE_ERRORS ? TONE_ERROR : TONE_WARNING);
	if (amount_has_overflowed(amount, measure))
		row_show(row, "overflowed");
	if (amount.value > 0 && !amount.saturated)
		add_heat(row, measure, amount.value);
	if (!amount.saturated)
		return;
	/* What the other counters in the sum do show is still a lower bound. */
	row->cells[row->count - 1].type = CELL_UNKNOWN;
	row->cells[row->count - 1].is_saturated = true;
	row_show(row, "saturated");
	row_tone(row, TONE_WARNING);
	text_clear(&row->help);
	text_add(&row->help, "A saturated counter is at its maximum until someone clears it.");
}

static void
add_history(struct row *row, const struct port *port)
{
	float out[SPARK_LENGTH], in[SPARK_LENGTH];

	if (!row_wants_next(row)) {
		row_none(row);
		return;
	}
	port_history(port, OUTBOUND, out, SPARK_LENGTH);
	port_history(port, INBOUND, in, SPARK_LENGTH);
	for (size_t i = 0; i < SPARK_LENGTH; i++)
		out[i] = MAX(out[i], in[i]);
	row_load_spark(row, out, SPARK_LENGTH, rate_bits_a_second(port_rate(port)));
}

static void
add_subject(struct row *row, const struct top_sample *sample, const struct port *port,
	    const struct traffic *traffic)
{
	if (top_sample_has_links(sample)) {
		row_end(row, port);
		row_end(row, port_far_end(port));
		row->jump = row->subject = jump_to_port(port);
		row->jump.to_counters = true;
	} else {
		if (sample->grouping == BY_HOST && port->node->host)
			row_string(row, port->node->host);
		else
			row_name(row, port->node);
		row_number(row, traffic->ports);
		row->jump = jump_to_node(port->node);
	}
}

static void
add_job(struct row *row, const struct top_row *item)
{
	row_string(row, item->job->id);
	row_string(row, item->job->user);
	row_string(row, item->job->name);
	row_number(row, item->hosts);
	if (item->shared_hosts)
		row_show(row, "%u, %u shared", item->hosts, item->shared_hosts);
	row_number(row, item->shared_hosts);
	row_number(row, item->traffic.ports);
	row->jump = jump_to_node(item->port->node);
}

static uint64_t
id_of(const struct table *table, size_t index)
{
	const struct top_sample *sample = table->context;
	const struct port *port = sample->rows.items[index].port;

	if (sample->grouping == BY_JOB)
		return hash_string(sample->rows.items[index].job->id);
	return port_row_id(top_sample_has_links(sample) ? port : port->node->ports);
}

/* Cables that flap come first, then those with errors or one fall, then the busiest. */
static double
rank_of_cable(const struct top_row *item)
{
	static const double errors_a_fall = 100, above_any_count = 1e30;
	const struct amount *amounts = item->traffic.amounts;
	double errors = MAX(amounts[MEASURE_ERRORS].value, 0) + item->falls * errors_a_fall;

	if (item->falls > 1)
		return item->falls * above_any_count;
	/* A counter that is stuck rises no more, so it may hide a fault. */
	if (amounts[MEASURE_ERRORS].saturated)
		return MAX(errors, errors_a_fall);
	return errors > 0 ? errors : amounts[MEASURE_LOAD].value - 2;
}

/* The busier direction counts. A saturated counter may hide anything. */
static double
rank_of(const struct table *table, size_t index)
{
	const struct top_sample *sample = table->context;
	const struct amount *amounts = sample->rows.items[index].traffic.amounts;

	if (sample->grouping == BY_CABLE)
		return rank_of_cable(&sample->rows.items[index]);
	if (amounts[MEASURE_OUT].saturated || amounts[MEASURE_IN].saturated)
		return INFINITY;
	return MAX(amounts[MEASURE_OUT].value, amounts[MEASURE_IN].value);
}

static bool
has_falls(const struct top_sample *sample)
{
	return sample->since_us && top_sample_has_links(sample);
}

static void
add_falls(struct row *row, unsigned falls)
{
	row_number(row, falls);
	if (falls)
		row_tone(row, falls > 1 ? TONE_ERROR : TONE_WARNING);
}

static void
fill(const struct table *table, size_t index, struct row *row)
{
	const struct top_sample *sample = table->context;
	const struct top_row *item = &sample->rows.items[index];
	const struct traffic *traffic = &item->traffic;

	row_number(row, sample->number);
	if (sample->grouping == BY_JOB)
		add_job(row, item);
	else
		add_subject(row, sample, item->port, traffic);
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		add_amount(row, sample, measure, traffic->amounts);
	if (has_falls(sample))
		add_falls(row, item->falls);
	row_list(row);
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		if (traffic->amounts[measure].saturated && measure != MEASURE_LOAD &&
		    measure != MEASURE_STALLED)
			row_list_string(row, measure_word(measure));
	if (sample->lists_ports)
		row_ends(row, &item->ports);
	if (sample->watched)
		row_age(row, sample->watched, traffic->oldest_us);
	if (sample->watched && sample->grouping == BY_PORT)
		add_history(row, item->port);
	row->id = id_of(table, index);
	row->moves = true;
}

/* People get only these, so that both ends and the faults fit 80 columns. */
static bool
tells_of_a_cable(enum measure measure)
{
	return measure == MEASURE_LOAD || measure == MEASURE_DISCARDS || measure == MEASURE_ERRORS;
}

static size_t
make_columns(const struct top_sample *sample, struct column *columns)
{
	static const struct column of_port[] = { END_COLUMNS("", "Node", 0),
						 END_COLUMNS("peer.", "Far end", 0) };
	static const struct column of_group[] = { { "name", "Name", COLUMN_SHRINK },
						  { "ports", "Ports", COLUMN_RIGHT } };
	static const struct column of_job[] = {
		{ "job", "Job", 0 },
		{ "user", "User", COLUMN_SHRINK },
		{ "name", "Name", COLUMN_SHRINK | COLUMN_EXTRA },
		{ "hosts", "Hosts", COLUMN_RIGHT },
		{ "shared_hosts", NULL, 0 },
		{ "ports", NULL, 0 },
	};
	static const struct column of_rates[MEASURE_COUNT] = {
		{ "out_bits_per_second", "Out", COLUMN_RIGHT | COLUMN_BIT_RATE },
		{ "in_bits_per_second", "In", COLUMN_RIGHT | COLUMN_BIT_RATE },
		{ "load", "Load", COLUMN_RIGHT | COLUMN_SHARE },
		{ "packets_per_second", "Pkts/s", COLUMN_RIGHT | COLUMN_EXTRA },
		{ "wait_per_second", "Wait/s", COLUMN_RIGHT | COLUMN_EXTRA | COLUMN_LEAST },
		STALLED_COLUMN(0),
		{ "discards_per_second", "Drop/s", COLUMN_RIGHT | COLUMN_EXTRA },
		{ "errors_per_second", "Err/s", COLUMN_RIGHT },
	};
	static const struct column of_amounts[MEASURE_COUNT] = {
		{ "out_bytes", "Out", COLUMN_RIGHT | COLUMN_BYTES },
		{ "in_bytes", "In", COLUMN_RIGHT | COLUMN_BYTES },
		{ "load", "Load", COLUMN_RIGHT | COLUMN_SHARE },
		{ "packets", "Pkts", COLUMN_RIGHT | COLUMN_EXTRA },
		{ "wait", "Wait", COLUMN_RIGHT },
		STALLED_COLUMN(COLUMN_EXTRA),
		{ "discards", "Drops", COLUMN_RIGHT | COLUMN_EXTRA },
		{ "errors", "Errors", COLUMN_RIGHT },
	};
	size_t count = 0;

	columns[count++] = (struct column){ "sample", NULL, 0 };
	if (top_sample_has_links(sample)) {
		for (size_t i = 0; i < COUNT(of_port); i++)
			columns[count++] = of_port[i];
		if (sample->grouping == BY_PORT)
			columns[count - 2].flags |= COLUMN_EXTRA | COLUMN_LEAST; /* the far port */
	} else if (sample->grouping == BY_JOB) {
		for (size_t i = 0; i < COUNT(of_job); i++)
			columns[count++] = of_job[i];
	} else {
		for (size_t i = 0; i < COUNT(of_group); i++)
			columns[count++] = of_group[i];
	}
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
		struct column *column = &columns[count++];

		*column = sample->span == SPAN_RATE ? of_rates[measure] : of_amounts[measure];
		if (sample->grouping == BY_CABLE && !tells_of_a_cable(measure))
			column->title = NULL;
	}
	if (has_falls(sample))
		columns[count++] = (struct column){ "falls", "Falls", COLUMN_RIGHT };
	columns[count++] = (struct column){ "saturated", NULL, 0 };
	if (sample->lists_ports)
		columns[count++] = (struct column){ "ends", NULL, COLUMN_ENDS };
	if (sample->watched)
		columns[count++] = (struct column)AGE_COLUMN;
	if (sample->watched && sample->grouping == BY_PORT)
		columns[count++] = (struct column){ NULL, "Lately",
						    COLUMN_CHART | COLUMN_EXTRA | COLUMN_SHRINK };
	return count;
}

static void
fill_stretch(const struct table *table, size_t index, struct row *row)
{
	const struct top_sample *sample = table->context;

	(void)index;
	row_real(row, (double)sample->since_us / SECOND);
	row_real(row, (double)sample->until_us / SECOND);
}

static void
add_stretch(struct report *report, struct top_sample *sample)
{
	static const struct column columns[] = { { "since", NULL, COLUMN_TIME },
						 { "until", NULL, COLUMN_TIME } };

	report_line(report, TONE_DIM, "From %s to %s", format_date(sample->since_us).text,
		    format_date(sample->until_us).text);
	report_facts(report, (struct table){ .key = "",
					     COLUMNS(columns),
					     .context = sample,
					     .fill = fill_stretch });
	report_only_for(report, FOR_JSON);
}

void
top_add_table(struct report *report, struct top_sample *sample)
{
	static const char *const keys[GROUPING_COUNT] = { "ports", "hosts", "switches", "jobs",
							  "cables" };
	struct column *columns = arena_alloc(&report->arena, MOST_COLUMNS * sizeof *columns);

	if (sample->since_us)
		add_stretch(report, sample);
	else if (sample->grouping == BY_CABLE)
		report_line(report, TONE_DIM,
			    "By errors alone: falls are counted on a recording, with --since.");
	report_table(
		report,
		(struct table){ .key = keys[sample->grouping],
				.empty = sample->grouping == BY_JOB ? "No job runs on these hosts."
								    : "No linked port matches.",
				.columns = columns,
				.column_count = make_columns(sample, columns),
				.row_count = sample->rows.count,
				.rows_in_summary = sample->grouping == BY_CABLE ? WORST_CABLES : 0,
				.rows_are = "cables",
				.revision = sample->revision,
				.context = sample,
				.fill = fill,
				.id = id_of,
				.rank = rank_of });
	if (sample->has_shared_host)
		report_line(report, TONE_DIM,
			    "Counters belong to ports: a shared host counts in full for each job.");
	if (sample->grouping == BY_JOB && sample->span != SPAN_RATE)
		report_line(
			report, TONE_DIM,
			"Amounts are those of the hosts, also from before and after a job's run.");
}
