/* Many cables, worst first: for people a line for each, and for scripts both ends in full. */
#include <math.h>

#include "command/physical/cables.h"
#include "diagnose/physical_errors.h"
#include "fabric/names.h"
#include "fabric/physical/alarms.h"
#include "fabric/physical/module.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "mad/registers/codes.h"

enum { CABLES_IN_SUMMARY = 20 };

/* Among the ranks of alarms, just below that of a symbol BER. */
#define RANK_OF_ERROR_COUNTS (ALARM_KIND_COUNT + 0.5)

/* The higher of its ends'. */
static double
cable_ber(const struct cable *cable, enum ber_kind kind)
{
	return fmax(port_ber(cable->ends[0], kind),
		    cable->ends[1] ? port_ber(cable->ends[1], kind) : NAN);
}

static int
compare_cables(const void *a, const void *b)
{
	const struct cable *first = a, *second = b;

	for (size_t i = 0; i < COUNT(first->badness); i++)
		if (first->badness[i] != second->badness[i])
			return COMPARE(second->badness[i], first->badness[i]);
	return compare_ports(first->ends, second->ends);
}

/* Many cables that are plugged into a down port only wait for a host. */
static bool
is_spare(const struct port *port)
{
	return !port->was_down && link_status_is_idle(record_field(
					  register_find(port, &pddr_status), PDDR_STATUS_CODE));
}

/* The counters are not read for a list, but a file or the watch may have them. */
static bool
has_too_many_errors(const struct port *port, struct reading *reading)
{
	return port_reading(port, reading) &&
	       physical_errors_judge(reading, PHYSICAL_ERRORS) != ERRORS_TOLERABLE;
}

static void
rank_by_counters(struct cable *cable)
{
	double *count = &cable->badness[1 + BER_KIND_COUNT];
	struct reading reading;

	*count = 0;
	for (size_t end = 0; end < 2 && cable->ends[end]; end++) {
		if (has_too_many_errors(cable->ends[end], &reading))
			cable->badness[0] = fmax(cable->badness[0], RANK_OF_ERROR_COUNTS);
		each_counter (counter, PHYSICAL_ERRORS)
			if ((double)reading.values[counter] <= MOST_BELIEVABLE_ERRORS)
				*count += (double)reading.values[counter];
	}
}

static void
describe_counts(struct text *out, const struct port *port, const struct reading *reading)
{
	const char *before = " has";

	text_separate(out, " ");
	text_add(out, port_phrase(port).text);
	each_counter (counter, PHYSICAL_ERRORS) {
		const char *flaw = reading_flaw(reading, counter);

		if (!reading->values[counter])
			continue;
		text_printf(out, "%s %s %s", before, counter_name(counter),
			    flaw ? flaw : format_count(reading->values[counter]).text);
		before = ",";
	}
	text_add(out, ".");
}

void
cables_sort(cable_list *cables)
{
	vec_each (cable, cables) {
		cable->badness[0] = port_is_up(cable->ends[0]) || is_spare(cable->ends[0]) ? 0 : 1;
		for (size_t end = 0; end < 2 && cable->ends[end]; end++) {
			struct alarms alarms = port_alarms(cable->ends[end]);

			if (alarms.count)
				cable->badness[0] =
					fmax(cable->badness[0],
					     1 + ALARM_KIND_COUNT - alarms.list[0].kind);
		}
		for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++)
			cable->badness[BER_KIND_COUNT - kind] =
				fmax(cable_ber(cable, kind), port_is_up(cable->ends[0]) ? -1 : -2);
		rank_by_counters(cable);
	}
	vec_sort(cables, compare_cables);
}

static void
add_faults(struct row *row, const struct cable *cable)
{
	static const char *const words[ALARM_KIND_COUNT] = { "errors", "light", "laser", "heat" };
	const char *word = port_is_up(cable->ends[0]) ? "" : "down";
	enum alarm_kind worst = ALARM_KIND_COUNT;
	struct register_text status = port_link_status(cable->ends[0]);

	for (size_t end = 0; end < 2 && cable->ends[end]; end++) {
		struct alarms alarms = port_alarms(cable->ends[end]);
		struct reading reading;

		if (has_too_many_errors(cable->ends[end], &reading)) {
			worst = ALARM_SYMBOL_BER;
			describe_counts(&row->detail, cable->ends[end], &reading);
		}
		for (unsigned i = 0; i < alarms.count; i++) {
			worst = MIN(worst, alarms.list[i].kind);
			text_separate(&row->detail, " ");
			text_printf(&row->detail, "%s %s.", port_phrase(cable->ends[end]).text,
				    alarms.list[i].evidence);
		}
	}
	if (*word && status.text[0]) {
		text_separate(&row->detail, " ");
		text_printf(&row->detail, "Down: %s", status.text);
	}
	row_text(row, worst < ALARM_KIND_COUNT ? words[worst] : word);
	row_show(row, "%s", worst < ALARM_KIND_COUNT ? words[worst] : word);
	row_tone(row, worst < ALARM_KIND_COUNT ? TONE_ERROR : TONE_WARNING);
}

static double
weakest_light(const struct module *module, const struct port *port)
{
	return port_is_up(port) && module_is_dark(module, LIGHT_RX) ? NAN
								    : module_weakest_dbm(module);
}

/* The cells for the cable as a whole, each from the worse of its ends. */
static void
add_whole_cable(struct row *row, const struct cable *cable)
{
	struct module near = module_of(cable->ends[0]);
	struct module far = cable->ends[1] ? module_of(cable->ends[1]) : near;
	const struct module *known = near.record ? &near : &far;
	struct register_text serial = register_text(known->record, MODULE_SERIAL);
	struct register_text far_serial = register_text(far.record, MODULE_SERIAL);
	double weakest =
		fmin(weakest_light(&near, cable->ends[0]), weakest_light(&far, cable->ends[0]));
	double hottest = fmax(near.temperature_c, far.temperature_c);

	add_faults(row, cable);
	row_text(row, register_text(known->record, MODULE_PART).text);
	if (far_serial.text[0] && strcmp(serial.text, far_serial.text))
		row_printf(row, "%s, %s", serial.text, far_serial.text);
	else
		row_text(row, serial.text);
	row_measured(row, known->length_m, 1, "m");
	row_measured(row, hottest, 0, "C");
	if (!isnan(hottest))
		row_show(row, "%.0f C", round(hottest));
	row_formatted(row, weakest, format_dbm(weakest).text);
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++) {
		double ber = cable_ber(cable, kind);

		row_formatted(row, ber, format_ber(ber).text);
	}
}

/* clang-format off */
#define KEY(end, name) { end "." name, NULL, 0 }
#define SIDE_COLUMNS(end, title) \
	KEY(end, "guid"), { end ".name", (title), COLUMN_SHRINK }, \
	{ end ".port", "Port", COLUMN_RIGHT | COLUMN_GLOSSED }, KEY(end, "label"), KEY(end, "vendor"), \
	KEY(end, "part"), KEY(end, "serial"), KEY(end, "length_m"), KEY(end, "temperature_c"), \
	KEY(end, "rx_dbm"), KEY(end, "tx_dbm"), KEY(end, "raw_ber"), KEY(end, "effective_ber"), \
	KEY(end, "symbol_ber"), KEY(end, "fec"), KEY(end, "down_reason"), KEY(end, "type"), \
	KEY(end, "last_down_reason"), KEY(end, "alarms"), KEY(end, "raw_ber_now"), \
	KEY(end, "effective_ber_now"), KEY(end, "symbol_ber_now"), KEY(end, "fec_histogram"), \
	KEY(end, "fec_margin")
/* clang-format on */
enum { SIDE_COLUMN_COUNT = 24 };

static void
add_light(struct row *row, const struct module *module, enum light light)
{
	bool is_measured = false;

	for (unsigned i = 0; i < module->lane_count; i++)
		is_measured |= !isnan(module->lanes[i].dbm[light]);
	if (!is_measured) {
		row_none(row);
		return;
	}
	row_list(row);
	for (unsigned i = 0; i < module->lane_count; i++)
		row_list_real(row, module->lanes[i].dbm[light]);
}

static void
add_histogram(struct row *row, const struct port *port)
{
	struct fec_histogram histogram = port_fec_histogram(port);

	if (histogram.count)
		row_list(row);
	else
		row_none(row);
	for (unsigned bin = 0; bin < histogram.count; bin++)
		row_list_number(row, histogram.codewords[bin]);
	row_known(row, histogram.most < 0 ? -1 : histogram.most - histogram.worst);
}

static void
add_registers(struct row *row, const struct port *port, const struct error_span *span)
{
	struct module module = module_of(port);
	struct alarms alarms = port_alarms(port);
	struct register_text status = port_link_status(port), drop = port_last_drop(port);

	row_text(row, register_text(module.record, MODULE_VENDOR).text);
	row_text(row, register_text(module.record, MODULE_PART).text);
	row_text(row, register_text(module.record, MODULE_SERIAL).text);
	row_real(row, module.length_m);
	row_real(row, module.temperature_c);
	add_light(row, &module, LIGHT_RX);
	add_light(row, &module, LIGHT_TX);
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++)
		row_real(row, port_ber(port, kind));
	row_text(row, port_fec_name(port));
	row_text(row, !port_is_up(port) && status.text[0] ? status.text : drop.text);
	row_text(row, module_type(&module).text);
	row_text(row, drop.text);
	row_list(row);
	for (unsigned i = 0; i < alarms.count; i++)
		row_list_string(row, alarms.list[i].what);
	for (enum ber_kind kind = 0; kind < BER_KIND_COUNT; kind++)
		row_real(row, span ? ber_between(&span->before, &span->after, kind) : NAN);
	add_histogram(row, port);
}

/* People see only an end's name and port, so its registers are decoded only when they are read. */
static void
add_side(struct row *row, const struct port *port, const struct error_span *span)
{
	size_t side_end = row->count + SIDE_COLUMN_COUNT;

	row_end(row, port);

	column_set of_registers = COLUMN_BIT(side_end) - COLUMN_BIT(row->count);

	if (port && (of_registers & ~row->unwanted))
		add_registers(row, port, span);
	while (row->count < side_end)
		row_none(row);
}

static void
fill_cable(const struct table *table, size_t index, struct row *row)
{
	const struct cable *cable = (const struct cable *)table->context + index;

	for (size_t end = 0; end < 2; end++)
		add_side(row, cable->ends[end], cable->spans ? &cable->spans[end] : NULL);
	add_whole_cable(row, cable);
	row->id = port_row_id(cable->ends[0]);
	row->jump = jump_to_port(cable->ends[0]);
	row->jump.to_cable = true;
}

static bool
are_all_read(const struct cable *cables, size_t first, size_t count)
{
	for (size_t i = first; i < count; i++)
		for (size_t end = 0; end < 2 && cables[i].ends[end]; end++)
			if (!register_find(cables[i].ends[end], &pddr_module))
				return false;
	return true;
}

struct table
cable_list_table(struct cable *cables, size_t count)
{
	static const struct column columns[] = {
		SIDE_COLUMNS("a", "From"),
		SIDE_COLUMNS("b", "To"),
		{ "fault", "Fault", 0 },
		{ NULL, "Part", COLUMN_EXTRA | COLUMN_LEAST },
		{ NULL, "Serial", COLUMN_EXTRA | COLUMN_SHRINK },
		{ NULL, "Length", COLUMN_RIGHT | COLUMN_EXTRA | COLUMN_LEAST },
		{ "temperature_c", "Temp", COLUMN_RIGHT | COLUMN_EXTRA | COLUMN_LEAST },
		{ "least_light_dbm", "Least light", COLUMN_RIGHT | COLUMN_EXTRA },
		{ "raw_ber", "Raw BER", COLUMN_RIGHT },
		{ "effective_ber", "Effective", COLUMN_RIGHT | COLUMN_EXTRA | COLUMN_LEAST },
		{ "symbol_ber", "Symbol", COLUMN_RIGHT },
	};
	size_t in_summary = CABLES_IN_SUMMARY;

	/* No fault is folded away. */
	while (in_summary < count && cables[in_summary].badness[0] > 1)
		in_summary++;
	return (struct table){ .key = "cables",
			       .empty = "No cables.",
			       COLUMNS(columns),
			       .row_count = count,
			       .rows_in_summary = in_summary,
			       .rows_are = are_all_read(cables, in_summary, count) ? "with no alarm"
										   : "cables",
			       .context = cables,
			       .fill = fill_cable };
}
