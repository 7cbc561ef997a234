/* One cable for people: what is wrong, and then both ends side by side. */
#include <math.h>

#include "command/physical/cables.h"
#include "fabric/names.h"
#include "fabric/physical/alarms.h"
#include "fabric/physical/module.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "mad/catalog.h"
#include "mad/registers/codes.h"

struct end {
	const struct port *port;
	struct module module;
	struct fec_histogram histogram;
	const struct error_span *span;
	const struct topic *topic; /* and the lane, from 0, of the cell that is being made */
	unsigned lane;
};

/* A line of the page. It is left out if neither end has anything to say. */
struct topic {
	const char *title;
	void (*add)(struct row *row, const struct end *end); /* one cell */
	const struct attribute *attribute; /* and the bits behind it, or of its first lane */
	unsigned bit, bits;
	unsigned which; /* an enum light or ber_kind */
	bool for_each_lane;
	const char *help;
};

static void
add_node(struct row *row, const struct end *end)
{
	row_name(row, end->port->node);
	row_tone(row, TONE_HEADING);
}

static void
add_port(struct row *row, const struct end *end)
{
	if (end->port->label)
		row_printf(row, "%u, labelled %s", end->port->number, end->port->label);
	else
		row_number(row, end->port->number);
}

static void
add_guid(struct row *row, const struct end *end)
{
	row_guid(row, end->port->node->guid);
}

static void
add_link(struct row *row, const struct end *end)
{
	const char *state = port_state_name(end->port);

	if (port_is_up(end->port))
		row_printf(row, "%s%s%s", format_rate(port_rate(end->port)).text, state ? ", " : "",
			   state ? state : "");
	else
		row_text(row, state);
}

static void
add_text(struct row *row, const struct end *end)
{
	row_text(row, register_text(end->module.record, end->topic->bit, end->topic->bits).text);
}

static void
add_type(struct row *row, const struct end *end)
{
	row_text(row, end->module.is_unplugged ? "nothing is plugged in"
					       : module_type(&end->module).text);
}

static void
add_length(struct row *row, const struct end *end)
{
	row_measured(row, end->module.length_m, 1, "m");
}

static void
add_firmware(struct row *row, const struct end *end)
{
	row_text(row, module_firmware(&end->module).text);
}

static void
add_date(struct row *row, const struct end *end)
{
	row_text(row, module_date(&end->module).text);
}

static void
add_within(struct row *row, double value, int decimals, const char *unit, struct limits limits)
{
	row_measured(row, value, decimals, unit);
	if (!isnan(value) && !isnan(limits.low))
		row_show(row, "%.*f %s (%g to %g)", decimals, value, unit, limits.low, limits.high);
}

static void
add_temperature(struct row *row, const struct end *end)
{
	add_within(row, end->module.temperature_c, 0, "C", end->module.temperature_limits);
	if (is_beyond(end->module.temperature_c, end->module.temperature_limits))
		row_tone(row, TONE_ERROR);
}

static void
add_supply(struct row *row, const struct end *end)
{
	add_within(row, end->module.supply_v, 2, "V", end->module.supply_limits);
}

static void
add_lanes(struct row *row, const struct end *end)
{
	const struct module *module = &end->module;
	uint8_t mask = 0;
	struct text list = { 0 };

	for (unsigned i = 0; i < module->lane_count; i++)
		mask |= (uint8_t)(1U << module->lanes[i].in_module[LIGHT_RX]);
	format_members(&list, &mask, 1, 1);
	if (!module->lane_count)
		row_none(row);
	else
		row_printf(row, "%s%s", list.data,
			   module->is_mapped ? "" : ", not mapped to the port");
	text_free(&list);
}

static void
add_light(struct row *row, const struct end *end)
{
	const struct module *module = &end->module;
	double dbm = NAN;

	if (end->lane < module->lane_count)
		dbm = module->lanes[end->lane].dbm[end->topic->which];
	if (isnan(dbm)) {
		row_none(row);
	} else if (module_light_alarm(module, end->port, end->topic->which, end->lane)) {
		row_printf(row, "%s, too %s", format_dbm(dbm).text,
			   dbm < module->light_limits[end->topic->which].low ? "weak" : "strong");
		row_tone(row, TONE_ERROR);
	} else {
		row_string(row, format_dbm(dbm).text);
	}
}

static void
add_light_limits(struct row *row, const struct end *end)
{
	struct limits limits = end->module.light_limits[end->topic->which];

	if (isnan(limits.low)) {
		row_none(row);
		return;
	}
	row_printf(row, "%.*f to %s", end->module.in_whole_dbm ? 0 : 2, limits.low,
		   format_dbm(limits.high).text);
	row_tone(row, TONE_DIM);
}

static void
add_bias(struct row *row, const struct end *end)
{
	double least = NAN, most = NAN;

	for (unsigned i = 0; i < end->module.lane_count; i++) {
		least = fmin(least, end->module.lanes[i].bias_ma);
		most = fmax(most, end->module.lanes[i].bias_ma);
	}
	if (isnan(least))
		row_none(row);
	else if (isnan(end->module.bias_limits.low))
		row_printf(row, "%.1f-%.1f mA", least, most);
	else
		row_printf(row, "%.1f-%.1f mA (%g to %g)", least, most, end->module.bias_limits.low,
			   end->module.bias_limits.high);
}

static void
add_fec(struct row *row, const struct end *end)
{
	row_text(row, port_fec_name(end->port));
}

static void
add_since_clear(struct row *row, const struct end *end)
{
	double milliseconds = port_error_counts(end->port).milliseconds;

	row_text(row, milliseconds > 0 ? format_seconds(milliseconds / 1000).text : NULL);
}

static void
add_rate(struct row *row, double ber, double bits, enum ber_kind kind)
{
	if (isnan(ber))
		row_none(row);
	else if (ber > 0)
		row_string(row, format_ber(ber).text);
	else if (bits > 0)
		row_printf(row, "0 (below %s)", format_ber(1 / bits).text);
	else
		row_string(row, "0");
	if (kind == BER_SYMBOL && ber > MOST_SYMBOL_BER)
		row_tone(row, TONE_ERROR);
}

static void
add_ber(struct row *row, const struct end *end)
{
	add_rate(row, port_ber(end->port, end->topic->which),
		 (double)port_error_counts(end->port).bits, end->topic->which);
}

static void
add_ber_now(struct row *row, const struct end *end)
{
	const struct error_span *span = end->span;

	add_rate(row, ber_between(&span->before, &span->after, end->topic->which),
		 bits_between(&span->before, &span->after), end->topic->which);
}

static void
add_histogram(struct row *row, const struct end *end)
{
	float heights[HISTOGRAM_BINS];
	double most = 1;

	/* Each bin is orders of magnitude below the last, so the scale is logarithmic. */
	for (unsigned bin = 0; bin < end->histogram.count; bin++) {
		uint64_t codewords = end->histogram.codewords[bin];

		heights[bin] = codewords ? (float)log10((double)codewords) : -1;
		most = fmax(most, heights[bin]);
	}
	if (end->histogram.count)
		row_spark(row, heights, end->histogram.count, most);
	else
		row_none(row);
}

static void
add_margin(struct row *row, const struct end *end)
{
	const struct fec_histogram *histogram = &end->histogram;

	if (histogram->most < 0)
		row_none(row);
	else
		row_printf(row, "%d (%d of %d used)", histogram->most - histogram->worst,
			   histogram->worst, histogram->most);
}

static void
add_status(struct row *row, const struct end *end)
{
	int64_t code = record_field(register_find(end->port, &pddr_status), PDDR_STATUS_CODE);
	const char *name = link_status_name((uint64_t)code);

	if (code < 0)
		row_none(row);
	else if (code == LINK_STATUS_NO_ISSUE)
		row_string(row, name);
	else
		row_printf(row, "%s (%d)", name ? name : "code", (int)code);
}

static void
add_last_drop(struct row *row, const struct end *end)
{
	struct register_text words = port_last_drop(end->port);

	row_text(row, !words.text[0] && register_find(end->port, &pddr_link_down) ? "none recorded"
										  : words.text);
}

/* clang-format off */
#define BER_BITS(kind) &ppcnt_error_rates, BIT_OF(PPCNT_BER_EXPONENT(kind)), 16, (kind)
#define NOW_HELP "The same between the last two readings."

static const struct topic topics[] = {
	{ "Node", add_node, .help = NULL },
	{ "Port", add_port, .help = NULL },
	{ "GUID", add_guid, .help = NULL },
	{ "Link", add_link, .help = NULL },
	{ "Chip reports", add_status, &pddr_status, PDDR_STATUS_CODE, .help = "What the firmware finds wrong now." },
	{ "Last drop", add_last_drop, &pddr_link_down, 88, 72, .help = "Why the link last went down." },
	{ "Type", add_type, &pddr_module, 64, 56, .help = NULL },
	{ "Vendor", add_text, &pddr_module, MODULE_VENDOR, .help = NULL },
	{ "Part", add_text, &pddr_module, MODULE_PART, .help = NULL },
	{ "Revision", add_text, &pddr_module, MODULE_REVISION, .help = NULL },
	{ "Serial", add_text, &pddr_module, MODULE_SERIAL, .help = NULL },
	{ "Length", add_length, &pddr_module, MODULE_LENGTH, .help = NULL },
	{ "Firmware", add_firmware, &pddr_module, MODULE_FIRMWARE, .help = "The module's own." },
	{ "Made", add_date, &pddr_module, MODULE_DATE, .help = NULL },
	{ "Temperature", add_temperature, &pddr_module, MODULE_TEMPERATURE, .help = "And the module's own alarms." },
	{ "Supply", add_supply, &pddr_module, MODULE_SUPPLY, .help = "And the module's own alarms." },
	{ "Module lanes", add_lanes, &pmlp, 0, 288,
	  .help = "A twin-port module has the lanes of two ports. Unless they are mapped, all are shown." },
	{ "Rx lane", add_light, &pddr_module, MODULE_RX_POWER(0), LIGHT_RX, true, "The light that arrives." },
	{ "Rx limits", add_light_limits, &pddr_module, MODULE_RX_ALARMS, 32, LIGHT_RX, false, "The module's own alarms." },
	{ "Tx lane", add_light, &pddr_module, MODULE_TX_POWER(0), LIGHT_TX, true, "The light that is sent." },
	{ "Tx limits", add_light_limits, &pddr_module, MODULE_TX_ALARMS, 32, LIGHT_TX, false, "The module's own alarms." },
	{ "Laser bias", add_bias, &pddr_module, BIT_OF(MODULE_BIAS(0)), 16 * MODULE_LANES,
	  .help = "The least and most of the lanes, and the module's own alarms." },
	{ "FEC", add_fec, &pddr_operation, PDDR_FEC, .help = "PLR is link-level retransmission." },
	{ "Counted for", add_since_clear, &ppcnt_error_rates, PPCNT_MILLISECONDS,
	  .help = "The time since these rates and the histogram were cleared." },
	{ "Raw BER", add_ber, BER_BITS(BER_RAW), false,
	  "Errors a bit received, before FEC. From 1e-10 to 1e-7 is usual." },
	{ "  now", add_ber_now, &ppcnt_error_rates, BIT_OF(PPCNT_RAW_ERRORS(0)), 64 * MODULE_LANES, BER_RAW, false, NOW_HELP },
	{ "Effective BER", add_ber, BER_BITS(BER_EFFECTIVE), false,
	  "After FEC. Half of all healthy ports have some, which retransmission mends." },
	{ "  now", add_ber_now, &ppcnt_error_rates, PPCNT_EFFECTIVE_ERRORS, BER_EFFECTIVE, false, NOW_HELP },
	{ "Symbol BER", add_ber, BER_BITS(BER_SYMBOL), false,
	  "After FEC and retransmission: what applications feel. The limit is 5e-12." },
	{ "  now", add_ber_now, &ppcnt_error_rates, PPCNT_SYMBOL_ERRORS, BER_SYMBOL, false, NOW_HELP },
	{ "FEC histogram", add_histogram, &ppcnt_histogram, BIT_OF(PPCNT_BIN(0)), 64 * HISTOGRAM_BINS,
	  .help = "Codewords by how many symbols FEC corrected, from none, on a logarithmic scale." },
	{ "FEC margin", add_margin, &pphcr, PPHCR_MOST_CORRECTED,
	  .help = "How many more symbols FEC could correct than the worst codeword needed." },
};
/* clang-format on */

struct line {
	const struct topic *topic;
	unsigned lane;
};

struct ticket {
	struct end ends[2];
	size_t end_count;
	struct line lines[COUNT(topics) + (size_t)LIGHT_COUNT * MODULE_LANES];
};

static void
fill_topic(const struct table *table, size_t index, struct row *row)
{
	struct ticket *ticket = table->context;
	const struct topic *topic = ticket->lines[index].topic;
	unsigned lane = ticket->lines[index].lane, bit = topic->bit;
	const struct end *near = ticket->ends;

	if (topic->for_each_lane)
		row_printf(row, "%s %u", topic->title, lane + 1);
	else
		row_string(row, topic->title);
	for (struct end *end = ticket->ends; end < ticket->ends + ticket->end_count; end++) {
		end->topic = topic;
		end->lane = lane;
		topic->add(row, end);
	}
	if (topic->for_each_lane)
		bit += topic->bits * near->module.lanes[lane].in_module[topic->which];
	if (topic->attribute)
		row_from_field(row, register_find(near->port, topic->attribute), bit, topic->bits);
	text_add(&row->help, topic->help ? topic->help : "");
	row->id = (uint64_t)(topic - topics) * MODULE_LANES + lane;
	row->moves = true;
	row->jump = jump_to_port(ticket->ends[ticket->end_count - 1].port);
	row->jump.to_cable = true;
}

static size_t
list_lines(struct ticket *ticket, struct table *table)
{
	struct row row = { 0 };
	size_t count = 0;

	for (const struct topic *topic = topics; topic < topics + COUNT(topics); topic++) {
		for (unsigned lane = 0; lane < (topic->for_each_lane ? MODULE_LANES : 1); lane++) {
			ticket->lines[count] = (struct line){ topic, lane };
			table_row(table, count, &row);
			if (row.cells[1].type != CELL_UNKNOWN ||
			    row.cells[ticket->end_count].type != CELL_UNKNOWN)
				count++;
		}
	}
	row_free(&row);
	return count;
}

static void
add_verdicts(struct report *report, const struct port *port, const struct module *module)
{
	struct alarms alarms = port_alarms(port);
	struct register_text status = port_link_status(port);

	if (status.text[0])
		report_line(report, TONE_WARNING, "%s %s: %s", port_phrase(port).text,
			    port_is_up(port) ? "says" : "is down", status.text);
	if (port_is_up(port) && module_is_dark(module, LIGHT_RX))
		report_line(report, TONE_DIM,
			    "%s reads no light although its link is up, so that reading is wrong.",
			    port_phrase(port).text);
	for (unsigned i = 0; i < alarms.count; i++)
		report_line(report, TONE_ERROR, "%s %s.", port_phrase(port).text,
			    alarms.list[i].evidence);
}

static void
add_error_counters(struct report *report, const struct port *port)
{
	struct text errors = { 0 };
	struct reading reading = { 0 };
	enum tone tone =
		port_reading(port, &reading) ? describe_errors(&errors, port, &reading) : TONE_DIM;

	if (reading.values[COUNTER_XMIT_DISCARDS]) {
		text_separate(&errors, ", ");
		text_printf(&errors, "%s %s%s", counter_name(COUNTER_XMIT_DISCARDS),
			    format_count(reading.values[COUNTER_XMIT_DISCARDS]).text,
			    reading.saturated & COUNTER_BIT(COUNTER_XMIT_DISCARDS) ? " or more"
										   : "");
	}
	if (errors.length)
		report_line(report, tone, "%s has %s.", port_phrase(port).text, errors.data);
	text_free(&errors);
}

void
report_cable_page(struct job *job, const struct cable *cable)
{
	static const struct column columns[] = {
		{ NULL, "", 0 },
		{ NULL, "This end", COLUMN_SHRINK },
		{ NULL, "Far end", COLUMN_SHRINK },
	};
	struct ticket *ticket = arena_alloc(&job->report.arena, sizeof *ticket);
	int64_t as_of_us =
		fabric_can_ask(job->fabric) ? fabric_now(job->fabric) : job->fabric->taken_us;

	for (size_t i = 0; i < 2 && cable->ends[i]; i++) {
		const struct port *port = cable->ends[i];

		ticket->ends[ticket->end_count++] =
			(struct end){ port, module_of(port), port_fec_histogram(port),
				      .span = &cable->spans[i] };
		add_verdicts(&job->report, port, &ticket->ends[i].module);
		add_error_counters(&job->report, port);
	}

	struct table table = { .columns = columns,
			       .column_count = 1 + ticket->end_count,
			       .context = ticket,
			       .fill = fill_topic };

	table.row_count = list_lines(ticket, &table);
	report_table(&job->report, table);
	if (as_of_us)
		report_line(&job->report, TONE_DIM, "As of %s.", format_date(as_of_us).text);
}
