/* `devices`: the model, firmware and temperature of switches and adapters. */
#include "command/physical/devices.h"

#include <math.h>

#include "command/physical/reading.h"
#include "fabric/physical/device.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "job/choose.h"
#include "job/gaps.h"
#include "job/targets.h"
#include "mad/catalog.h"
#include "shape/census.h"

struct devices {
	struct fabric *fabric;
	struct node_progress progress;
	int64_t since_us;
};

static void
add_uptime(struct row *row, const struct node *node)
{
	double seconds = device_uptime_s(node);

	row_measured(row, seconds, 0, "");
	if (!isnan(seconds))
		row_show(row, "%s", format_seconds(seconds).text);
}

static void
add_temperature(struct row *row, const struct node *node)
{
	row_measured(row, device_temperature_c(node), 1, "C");
	if (device_temperature_c(node) > device_warning_c(node))
		row_tone(row, TONE_ERROR);
}

static void
add_fan_speeds(struct row *row, struct node *node)
{
	struct fans fans = device_fans(node);

	if (fans.count)
		row_list(row);
	else
		row_none(row);
	for (unsigned i = 0; i < fans.count; i++)
		row_list_real(row, fans.list[i].rpm);
}

static void
fill_device(const struct table *table, size_t index, struct row *row)
{
	struct node *node = ((struct node **)table->context)[index];
	const struct record *chassis = register_find(node->ports, &msgi);

	row_guid(row, node->guid);
	row_name(row, node);
	row_text(row, node_model(node));
	row_text(row, format_firmware(device_firmware(node)).text);
	row_text(row, device_psid(node).text);
	add_temperature(row, node);
	add_uptime(row, node);
	row_text(row, register_text(chassis, MSGI_SERIAL).text);
	row_text(row, register_text(chassis, MSGI_PART).text);
	add_fan_speeds(row, node);
	row->id = node->index;
	row->jump = jump_to_node(node);
}

enum fact {
	FACT_NAME,
	FACT_MODEL,
	FACT_PRODUCT,
	FACT_PART,
	FACT_SERIAL,
	FACT_FIRMWARE,
	FACT_PSID,
	FACT_UPTIME,
	FACT_TEMPERATURE,
	FACT_FIRST_FAN
};

/* clang-format off */
static const struct {
	const char *title;
	const struct attribute *attribute;
	unsigned bit, bits;
} facts[FACT_FIRST_FAN] = {
	{ "Node", NULL, 0, 0 },
	{ "Model", NULL, 0, 0 },
	{ "Product", &msgi, MSGI_PRODUCT },
	{ "Part", &msgi, MSGI_PART },
	{ "Serial", &msgi, MSGI_SERIAL },
	{ "Firmware", &general_info, BIT_OF(GENERAL_INFO_VERSION(0)), 32 * FIRMWARE_PARTS },
	{ "PSID", &general_info, GENERAL_INFO_PSID },
	{ "Uptime", &general_info, GENERAL_INFO_UPTIME },
	{ "Temperature", &mtmp, MTMP_TEMPERATURE },
};
/* clang-format on */

struct device {
	struct node *node;
	struct fans fans;
	unsigned lines[FACT_FIRST_FAN + TACHOMETERS]; /* the facts that are known */
};

static void
add_fan(struct row *row, const struct fan *fan)
{
	row_printf(row, "Fan %u", fan->tachometer);
	row_measured(row, fan->rpm, 0, "rpm");
	if (fan->is_stopped)
		row_show(row, "stopped");
	else if (fan->is_slow && !isnan(fan->rpm))
		row_show(row, "%.0f rpm, too slow", fan->rpm);
	if (fan->is_stopped || fan->is_slow)
		row_tone(row, TONE_ERROR);
	row_from_field(row, fan->record, MFSM_RPM);
}

static void
fill_fact(const struct table *table, size_t index, struct row *row)
{
	const struct device *device = table->context;
	const struct node *node = device->node;
	unsigned fact = device->lines[index];

	row->id = fact;
	row->moves = true;
	if (fact >= FACT_FIRST_FAN) {
		add_fan(row, &device->fans.list[fact - FACT_FIRST_FAN]);
		return;
	}

	const struct record *record =
		facts[fact].attribute ? register_find(node->ports, facts[fact].attribute) : NULL;

	row_string(row, facts[fact].title);
	row_from_field(row, record, facts[fact].bit, facts[fact].bits);
	switch (fact) {
	case FACT_NAME:
		row_name(row, node);
		break;
	case FACT_MODEL:
		row_text(row, node_model(node));
		break;
	case FACT_FIRMWARE:
		row_text(row, format_firmware(device_firmware(node)).text);
		break;
	case FACT_UPTIME:
		add_uptime(row, node);
		break;
	case FACT_TEMPERATURE:
		add_temperature(row, node);
		if (!isnan(device_temperature_c(node)) && !isnan(device_warning_c(node)))
			row_show(row, "%g C (warns at %g)", device_temperature_c(node),
				 device_warning_c(node));
		break;
	default:
		row_text(row, register_text(record, facts[fact].bit, facts[fact].bits).text);
	}
}

static void
report_facts_of(struct job *job, struct node *node)
{
	static const struct column columns[] = { { NULL, "Device", 0 },
						 { NULL, "", COLUMN_SHRINK } };
	struct device *device = arena_alloc(&job->report.arena, sizeof *device);
	struct table table = { COLUMNS(columns), .context = device, .fill = fill_fact };
	struct row row = { 0 };

	*device = (struct device){ node, .fans = device_fans(node) };
	for (unsigned fact = 0; fact < FACT_FIRST_FAN + device->fans.count; fact++) {
		device->lines[table.row_count] = fact;
		table_row(&table, table.row_count, &row);
		if (row.cells[1].type != CELL_UNKNOWN)
			table.row_count++;
	}
	row_free(&row);
	report_table(&job->report, table);
}

static void
read_and_report_facts(struct job *job, struct node *node)
{
	struct devices *devices = job_state(job, sizeof *devices, NULL);
	struct need need = renewed_need(job, &devices->since_us);

	device_want(job->fabric, node, true, &need);
	job->need.waiting += need.waiting;
	report_facts_of(job, node);
}

void
report_device(struct job *job, struct node *node)
{
	unread_list unread = { 0 };

	read_and_report_facts(job, node);
	/* Few files hold registers, and a note would say so on the page of every node. */
	if (!fabric_can_ask(job->fabric))
		return;
	unread_add_device(&unread, job->fabric, node, true);
	report_unread_registers(job, &unread);
	vec_free(&unread);
}

static void
want_device(void *context, struct node *node, struct need *need)
{
	struct devices *devices = context;

	device_want(devices->fabric, node, false, need);
}

static void
report_list(struct job *job, const node_list *nodes, bool is_single)
{
	static const struct column columns[] = {
		{ "guid", NULL, 0 },
		{ "name", "Node", COLUMN_SHRINK },
		{ "model", "Model", COLUMN_EXTRA },
		{ "firmware", "Firmware", 0 },
		{ "psid", "PSID", 0 },
		{ "temperature_c", "Temp", COLUMN_RIGHT },
		{ "uptime_s", "Uptime", COLUMN_RIGHT | COLUMN_EXTRA | COLUMN_SECONDS },
		{ "serial", NULL, 0 },
		{ "part", NULL, 0 },
		{ "fans_rpm", NULL, 0 },
	};
	unread_list unread = { 0 };
	bool any_known = false;

	vec_each (node, nodes) {
		unread_add_device(&unread, job->fabric, *node, is_single);
		any_known |= device_firmware(*node).is_known;
	}
	report_table(&job->report,
		     (struct table){ .key = "devices",
				     .empty = "No devices.",
				     COLUMNS(columns),
				     .row_count = nodes->count,
				     .context = arena_copy(&job->report.arena, nodes->items,
							   nodes->count * sizeof *nodes->items),
				     .fill = fill_device });
	/* Beside the facts of a single device, its row matters only to scripts and to --where. */
	if (is_single)
		report_not_for(&job->report, FOR_SUMMARY | FOR_PANE);
	report_unread_registers(job, &unread);
	job->report.partial |= !fabric_can_ask(job->fabric) && nodes->count && !any_known;
	vec_free(&unread);
}

static enum run
run_devices(struct job *job)
{
	struct devices *devices = job_state(job, sizeof *devices, NULL);
	node_list nodes = { 0 };
	enum run result = job_await_target(job, job_argument(job, 0));

	if (result != RUN_DONE)
		return result;
	result = choose_nodes(job, job_argument(job, 0), &nodes);
	/* An aggregation node is a part of its switch. */
	vec_keep(node, &nodes, !is_aggregation_node(*node));
	devices->fabric = job->fabric;
	job->reads_once = nodes.count != 1;
	if (result == RUN_DONE && nodes.count == 1) {
		read_and_report_facts(job, nodes.items[0]);
		report_list(job, &nodes, true);
		result = job->need.waiting ? RUN_WAITING : RUN_DONE;
	} else if (result == RUN_DONE) {
		result = read_registers(job, &devices->progress, &nodes, want_device, devices,
					"devices");
		if (result == RUN_DONE)
			report_list(job, &nodes, false);
	}
	if (result == RUN_DONE)
		job_report_gaps_quietly(job);
	vec_free(&nodes);
	return result;
}

const struct command devices_command = {
	.name = "devices",
	.usage = "[FILTER]",
	.summary = "model, firmware, PSID, uptime and temperature",
	.details = "For one switch, it gives the fans and the serial number too. Only NVIDIA's "
		   "devices "
		   "are asked. " FILTER_DETAILS,
	.diags_command = "vendstat -N LID",
	.most_arguments = 1,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.needs = NEEDS_FABRIC,
	.needs_only_targets = true,
	.live = true,
	.follows_scope = true,
	.run = run_devices,
};
