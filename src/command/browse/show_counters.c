/* One port's counters: as fields in batch use, and as a chart over a live table in the explorer. */
#include <math.h>
#include <string.h>

#include "command/browse/show.h"
#include "command/browse/show_chart.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "live/agents.h"
#include "mad/bits.h"

enum { RS_FEC_MODE = 2, LEAST_SCALED_COUNT = 10000000 };

static const struct field *
field_of(const struct port *port, enum counter counter, const struct record **record)
{
	const struct record *wide = record_find(port_query(port, &port_counters_extended));
	const struct field *field = counter_wide(counter);
	bool is_wide = wide && counter_sources(port).wide & COUNTER_BIT(counter);

	/* A record from a file says itself which of its fields are known. */
	if (wide && record_mask(wide))
		is_wide = record_knows(wide, field->bit, field->bits);
	if (is_wide) {
		*record = wide;
		return field;
	}
	*record = record_find(port_query(port, &port_counters));
	return counter_narrow(counter);
}

static void
add_counter_trees(struct job *job, const struct port *port, const struct reading *reading)
{
	const struct attribute *attributes[] = { &port_counters_extended, &port_counters };

	for (size_t i = 0; i < COUNT(attributes); i++) {
		struct tree *tree = NULL;

		for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
			const struct record *record;
			const struct field *field = field_of(port, counter, &record);

			if (!(reading->present & COUNTER_BIT(counter)) ||
			    record->attribute != attributes[i])
				continue;
			if (!tree) {
				tree = &report_tree(&job->report)->tree;
				report_not_for(&job->report, FOR_PANE);
				show_start_tree(job, tree, record);
			}
			tree_add_field(tree, field, 0);
		}
	}
}

struct counter_table {
	const struct port *port;

	enum counter rows[COUNTER_COUNT];
};

static bool
is_data(enum counter counter)
{
	return counter == COUNTER_XMIT_DATA || counter == COUNTER_RCV_DATA;
}

static void
add_total(struct row *row, enum counter counter, uint64_t value)
{
	row_number(row, value);
	if (is_data(counter))
		row_show(row, "%s", format_bytes((double)value * OCTETS_PER_DATA_UNIT).text);
	else if (value < LEAST_SCALED_COUNT)
		row_show(row, "%s", format_count(value).text);
	else
		row_show(row, "%s", format_scaled((double)value).text);
	if (!value)
		row_tone(row, TONE_DIM);
	else
		row_tone(row, COUNTER_BIT(counter) & PHYSICAL_ERRORS ? TONE_WARNING : TONE_PLAIN);
}

static void
add_reading(struct row *row, enum counter counter, const struct reading *reading)
{
	if (!(reading->present & COUNTER_BIT(counter))) {
		row_none(row);
		return;
	}
	add_total(row, counter, reading->values[counter]);
	if (reading_flaw(reading, counter)) {
		row_show(row, "%s", reading_flaw(reading, counter));
		row_tone(row, TONE_ERROR);
	}
}

static void
fill_counter(const struct table *table, size_t index, struct row *row)
{
	const struct counter_table *context = table->context;
	const struct port *port = context->port;
	enum counter counter = context->rows[index];
	const struct record *record;
	const struct field *field = field_of(port, counter, &record);
	double rate = port_counter_rate(port, counter);
	struct reading here, far = { 0 };

	port_reading(port, &here);
	if (port->peer)
		port_reading(port->peer, &far);

	row_string(row, field->name);
	add_reading(row, counter, &here);
	if (is_data(counter))
		row_bit_rate(row, rate < 0 ? rate : rate * OCTETS_PER_DATA_UNIT * 8);
	else
		row_scaled(row, rate);
	if (rate > 0 && COUNTER_BIT(counter) & PHYSICAL_ERRORS)
		row_tone(row, TONE_ERROR);
	if (port->meter && !(here.saturated & COUNTER_BIT(counter)))
		add_total(row, counter, port->meter->grown[counter]);
	else
		row_unknown(row);
	add_reading(row, counter, &far);
	row->id = counter;
	row->moves = true;
	row->subject = jump_to_port(port);
	row->bytes = record ? record->bytes : NULL;
	row->size = record ? record->attribute->size : 0;
	row->field = field;
	row->bit = field->bit;
	row->bits = field->bits;
	text_printf(&row->help, "%s Now %s, of %u bits.", field->help,
		    format_count(here.values[counter]).text, field->bits);
}

static void
add_live_table(struct job *job, struct port *port, const struct reading *reading)
{
	static const struct column columns[] = {
		{ "name", "Counter", 0 },
		{ "total", "Total", COLUMN_RIGHT },
		{ "rate", "Rate/s", COLUMN_RIGHT },
		{ "grown", "Since zero point", COLUMN_RIGHT | COLUMN_EXTRA | COLUMN_LEAST },
		{ "far", "Far end", COLUMN_RIGHT | COLUMN_EXTRA },
	};
	struct counter_table *context = arena_alloc(&job->report.arena, sizeof *context);
	int64_t age_us = fabric_now(job->fabric) - reading->at_us;
	size_t count = 0;

	context->port = port;
	/* Signs of trouble come first, so that a small screen shows them. */
	for (int troubling = 1; troubling >= 0; troubling--)
		for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
			if (reading->present & COUNTER_BIT(counter) &&
			    (counter >= COUNTER_XMIT_WAIT && reading->values[counter]) == troubling)
				context->rows[count++] = counter;
	if (fabric_has_rates(job->fabric) &&
	    age_us > stale_after_us(job->session->settings.watching.interval_us)) {
		report_line(&job->report, TONE_WARNING, "This reading is %s old.",
			    format_age(age_us).text);
		report_only_for(&job->report, FOR_PANE);
	}
	if (fabric_has_rates(job->fabric))
		show_chart(job, port);
	report_table(&job->report, (struct table){ .key = "counters",
						   COLUMNS(columns),
						   .row_count = count,
						   .context = context,
						   .fill = fill_counter });
	report_only_for(&job->report, FOR_PANE);
}

/* The same attribute has another layout on a Reed-Solomon link, so the mode must be known first. */
static const char *
lane_counters_name(struct job *job, struct port *port, struct need *need)
{
	int64_t capabilities =
		record_field(record_find(agent_query(port)), CLASS_PORT_INFO_CAPABILITIES);

	if (port_rate(port).speed < SPEED_FDR)
		return NULL;
	if (capabilities < 0 || !(capabilities & PMA_CAP_RS_FEC))
		return "PortExtendedSpeedsCounters";
	blocks_want(job->fabric, port, &port_info_extended, need);

	int64_t mode = record_field(record_find(port_query(port, &port_info_extended)),
				    PORT_INFO_EXTENDED_FEC_ACTIVE);

	if (mode < 0)
		return NULL;
	return mode >= RS_FEC_MODE ? "PortExtendedSpeedsCountersRSFEC"
				   : "PortExtendedSpeedsCounters";
}

/* Agents do not list these, so each is tried once, and kept up if it came. */
static void
add_details(struct job *job, struct port *port)
{
	struct need need = { .priority = PRIORITY_NORMAL };
	const char *names[] = { "PortRcvErrorDetails", "PortXmitDiscardDetails",
				"PortVLXmitWaitCounters", lane_counters_name(job, port, &need) };

	for (const struct attribute *const *each = pma_detail_attributes(); *each; each++) {
		bool wanted = false;

		for (size_t i = 0; i < COUNT(names); i++)
			wanted |= names[i] && !strcmp(names[i], (*each)->name);
		if (!wanted)
			continue;

		const struct record *record = record_find(port_query(port, *each));

		need.since_us = record ? job->need.since_us : 0;
		if (record && job_is_renewed(job))
			need.since_us = fabric_now(job->fabric) -
					5 * job->session->settings.watching.interval_us;
		record_want(job->fabric, port_query(port, *each), &need);
		if (!record || record->attribute != *each)
			continue;

		struct tree *tree = &report_tree(&job->report)->tree;

		show_start_tree(job, tree, record);
		for (size_t i = 0; i < (*each)->layout.count; i++)
			if ((*each)->layout.fields[i].show == SHOW_COUNTER)
				tree_add_field(tree, &(*each)->layout.fields[i], 0);
	}
	/* Under a watch they join the answer when they come, and need not hold it up. */
	if (!job_is_watched(job))
		job->need.waiting += need.waiting;
}

const char *
show_counters(struct showing *showing)
{
	struct job *job = showing->job;
	struct fabric *fabric = job->fabric;
	struct port *port = showing->port;
	struct reading reading;

	/* After a directed route, the LIDs at both ends are still to be learnt. */
	if (fabric_can_ask(fabric) && fabric->local && !fabric->spreading) {
		blocks_want(fabric, end_port(fabric->local), &port_info, &job->need);
		blocks_want(fabric, end_port(port), &port_info, &job->need);
		if (job->need.waiting)
			return NULL;
	}
	counters_want(fabric, port, &job->need);
	if (!port_reading(port, &reading))
		return job->need.waiting ? NULL : counters_trouble(fabric, port);
	add_live_table(job, port, &reading);
	add_counter_trees(job, port, &reading);
	if (job_option(job, "related") && !counters_obstacle(fabric, port))
		add_details(job, port);
	return NULL;
}
