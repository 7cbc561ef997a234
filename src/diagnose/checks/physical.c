/* Cables, modules, fans and firmware, by the registers that are at hand. */
#include <string.h>

#include "diagnose/checks/checks.h"
#include "diagnose/finding_spots.h"
#include "fabric/meter.h"
#include "fabric/names.h"
#include "fabric/physical/alarms.h"
#include "fabric/physical/device.h"
#include "fabric/physical/module.h"
#include "fabric/port.h"

enum { MOST_NODES_NAMED = 8, MINUTE_S = 60 };

struct board {
	struct node *node;
	int64_t device;
	char psid[17];
	struct firmware firmware;
};

struct physical {
	VEC(struct board) boards;
};

/* The watch does not renew registers. */
static void
note_age(struct checkup *checkup, struct finding *finding, const struct record *record)
{
	int64_t age_us = fabric_now(checkup->fabric) - record->read_at_us;

	if (checkup->watching && age_us > MINUTE_S * SECOND)
		finding_explain(&checkup->findings, finding, "That was read %s ago.",
				format_age(age_us).text);
}

static void
check_module(struct checkup *checkup, struct port *port)
{
	static const enum finding_kind kinds[ALARM_KIND_COUNT] = {
		[ALARM_SYMBOL_BER] = FINDING_SYMBOL_BER,
		[ALARM_RX_POWER] = FINDING_OPTICAL_POWER,
		[ALARM_TX_POWER] = FINDING_OPTICAL_POWER,
		[ALARM_TEMPERATURE] = FINDING_MODULE_TEMPERATURE,
	};
	struct findings *findings = &checkup->findings;
	struct alarms alarms = port_alarms(port);

	for (const struct alarm *alarm = alarms.list; alarm < alarms.list + alarms.count; alarm++) {
		struct finding *finding = finding_add(
			findings, kinds[alarm->kind],
			alarm->kind == ALARM_SYMBOL_BER ? SEVERITY_ERROR : SEVERITY_WARNING, "%s",
			alarm->what);
		struct register_text serial = register_text(module_of(port).record, MODULE_SERIAL);

		finding->weight = alarm->excess;
		finding_explain(findings, finding, "%s %s.", port_phrase(port).text,
				alarm->evidence);
		if (serial.text[0] && alarm == alarms.list + alarms.count - 1)
			finding_explain(findings, finding, "Its serial number there is %s.",
					serial.text);
		note_age(checkup, finding,
			 register_find(port, alarm->kind == ALARM_SYMBOL_BER ? &ppcnt_error_rates
									     : &pddr_module));
		finding_at_cable(findings, finding, port);
	}
}

/* NVIDIA publishes these for NDR alone. They allow about 3 errors at 400 Gb/s. */
static void
check_symbol_errors(struct checkup *checkup, struct port *port)
{
	static const struct {
		int minutes;
		double most_a_bit;
	} rules[] = { { 12, 1e-14 }, { 125, 1e-15 } };

	if (!port->meter || !port->meter->symbol_rises || port_rate(port).speed != SPEED_NDR)
		return;
	for (size_t i = 0; i < COUNT(rules); i++) {
		int seconds = rules[i].minutes * MINUTE_S;
		double most = rate_bits_a_second(port_rate(port)) * seconds * rules[i].most_a_bit;
		uint64_t errors = port_symbol_errors_since(port, fabric_now(checkup->fabric) -
									 seconds * SECOND);

		/* The margin keeps a limit of exactly 3 from rounding to less. */
		if (most <= 0 || (double)errors <= most + 1e-6)
			continue;

		struct finding *finding =
			finding_add(&checkup->findings, FINDING_SYMBOL_ERRORS, SEVERITY_WARNING,
				    "more symbol errors than NVIDIA allows");

		finding->weight = (double)errors;
		finding_explain(&checkup->findings, finding,
				"%s has had at least %s within %d minutes; the limit is %.3g.",
				port_phrase(port).text, format_count(errors).text, rules[i].minutes,
				most);
		finding_at_cable(&checkup->findings, finding, port);
		return;
	}
}

static void
check_chassis(struct findings *findings, struct node *node)
{
	struct fans fans = device_fans(node);
	struct text list = { 0 };
	unsigned failed = 0;
	bool any_stopped = false;

	for (const struct fan *fan = fans.list; fan < fans.list + fans.count; fan++) {
		if (!fan->is_stopped && !fan->is_slow)
			continue;
		text_separate(&list, ", ");
		text_printf(&list, "%u %s", fan->tachometer,
			    fan->is_stopped ? "reads 0 rpm" : "is under its limit");
		any_stopped |= fan->is_stopped;
		failed++;
	}
	if (failed) {
		struct finding *finding =
			finding_add(findings, FINDING_FAN, SEVERITY_WARNING, "%s",
				    any_stopped ? "a fan has stopped" : "a fan is too slow");

		finding->weight = failed;
		for (const struct fan *fan = fans.list; fan < fans.list + fans.count; fan++)
			if (fan->is_stopped || fan->is_slow)
				finding_add_part(finding, fan->tachometer);
		finding_explain(findings, finding_at_node(finding, node),
				"Of %u tachometers, number %s.", fans.count, list.data);
	}
	if (device_temperature_c(node) > device_warning_c(node))
		finding_explain(
			findings,
			finding_at_node(finding_add(findings, FINDING_CHIP_TEMPERATURE,
						    SEVERITY_WARNING, "the chip is too hot"),
					node),
			"It is at %g C, and warns above %g C.", device_temperature_c(node),
			device_warning_c(node));
	text_free(&list);
}

static void
visit(struct checkup *checkup, struct node *node)
{
	struct physical *physical = checkup->state;
	bool has_registers = register_any(node);

	each_port (port, node) {
		if (has_registers)
			check_module(checkup, port);
		check_symbol_errors(checkup, port);
	}
	if (!has_registers)
		return;
	check_chassis(&checkup->findings, node);

	struct board board = { node, node_field(node, NODE_INFO_DEVICE), "",
			       device_firmware(node) };

	memcpy(board.psid, device_psid(node).text, sizeof board.psid - 1);
	if (board.firmware.is_known && board.psid[0])
		vec_push(&physical->boards, board);
}

static int
compare_kinds(const struct board *a, const struct board *b)
{
	return a->device != b->device ? COMPARE(a->device, b->device) : strcmp(a->psid, b->psid);
}

/* Boards of one kind together, the newest firmware first. */
static int
compare_boards(const void *a, const void *b)
{
	const struct board *first = a, *second = b;
	int order = compare_kinds(first, second);

	if (!order)
		order = compare_firmware(second->firmware, first->firmware);
	return order ? order : compare_nodes(&first->node, &second->node);
}

static void
report_group(struct findings *findings, const struct board *newest, const struct board *end)
{
	VEC(const struct board *) older = { 0 };
	struct text list = { 0 };

	for (const struct board *board = newest; board < end; board++)
		if (compare_firmware(board->firmware, newest->firmware) &&
		    scope_has_node(findings->scope, board->node))
			vec_push(&older, board);
	if (!older.count)
		return;

	size_t count = older.count;
	struct finding *finding = finding_add(
		findings, FINDING_MIXED_FIRMWARE, SEVERITY_NOTE,
		"older firmware than %s, the newest among the %s %s with PSID %s",
		format_firmware(newest->firmware).text, format_count((size_t)(end - newest)).text,
		is_switch(newest->node) ? "switches" : "adapters", newest->psid);

	finding->weight = (double)count;
	finding->key = hash_string(newest->psid) ^ (uint64_t)newest->device;
	for (size_t i = 0; i < count; i++) {
		const struct board *board = older.items[i];

		vec_push(&finding->ends, (struct target){ board->node, NULL });
		if (i >= MOST_NODES_NAMED)
			continue;
		if (!i || compare_firmware(board->firmware, older.items[i - 1]->firmware)) {
			text_separate(&list, "; ");
			text_printf(&list, "%s on ", format_firmware(board->firmware).text);
		} else {
			text_add(&list, ", ");
		}
		text_add(&list, board->node->brief_name);
	}
	if (count > MOST_NODES_NAMED)
		text_printf(&list, ", and %s more", format_count(count - MOST_NODES_NAMED).text);
	if (count == 1)
		finding_explain(findings, finding, "It has %s.",
				format_firmware(older.items[0]->firmware).text);
	else if (count == 2 &&
		 !compare_firmware(older.items[0]->firmware, older.items[1]->firmware))
		finding_explain(findings, finding, "They have %s.",
				format_firmware(older.items[0]->firmware).text);
	else
		finding_explain(findings, finding, "%s.", list.data);
	vec_free(&older);
	text_free(&list);
}

static void
conclude(struct checkup *checkup)
{
	struct physical *physical = checkup->state;
	const struct board *boards = physical->boards.items;

	vec_sort(&physical->boards, compare_boards);
	for (size_t first = 0, end = 0; first < physical->boards.count; first = end) {
		while (end < physical->boards.count && !compare_kinds(&boards[first], &boards[end]))
			end++;
		report_group(&checkup->findings, boards + first, boards + end);
	}
}

static void
release(void *state)
{
	vec_free(&((struct physical *)state)->boards);
}

const struct check physical_check = { sizeof(struct physical), { visit }, conclude, release };
