#include "store/import/diags/error_summary.h"

#include <limits.h>
#include <string.h>

#include "fabric/counters.h"
#include "fabric/port.h"
#include "store/import/counter_text.h"
#include "store/import/mailed.h"

/* Every agent has these. PortXmitWait and QP1Dropped are optional. */
#define ALWAYS_CHECKED (COUNTER_BIT(COUNTER_QP1_DROPPED) - COUNTER_BIT(COUNTER_XMIT_DISCARDS))

bool
is_error_summary(const char *line)
{
	const char *at = after_heading_marks(line);

	return scan_literal(&at, "Summary:") && strstr(at, "nodes checked");
}

/* `[SymbolErrorCounter = 10][LinkDownedCounter = 0]`, or names alone. A zero does not count. */
static uint32_t
counters_in(const char *at)
{
	uint32_t counters = 0;

	while (*at) {
		struct slice word = scan_word(&at);
		enum counter counter;
		uint64_t value = 1;
		bool is_wide;

		if (!word.length && *at)
			at++;
		if (!word.length || !counter_named(word, &counter, &is_wide))
			continue;
		if (scan_literal(&at, "="))
			scan_count(&at, &value);
		if (value)
			counters |= COUNTER_BIT(counter);
	}
	return counters;
}

bool
error_summary_read_line(struct error_summary *summary, const char *line)
{
	const char *at = after_heading_marks(line);
	unsigned number = 0;

	if (is_error_summary(line)) {
		summary->runs++;
		summary->names_suppressed = false;
		scan_named(&at, "Summary:", UINT_MAX, &summary->nodes);
	} else if (!summary->runs || summary->names_suppressed) {
		return false;
	} else if (scan_literal(&at, "Suppressed:")) {
		summary->suppressed |= counters_in(at);
		summary->names_suppressed = true;
	} else if (scan_decimal(&at, UINT_MAX, &number) && scan_literal(&at, "ports checked,")) {
		summary->ports = number;
		scan_decimal(&at, UINT_MAX, &summary->bad_ports);
	} else if (scan_literal(&at, "PMA query failures")) {
		summary->failures = number;
	} else {
		/* The thresholds make a long line, which a mail wraps. */
		summary->with_threshold |= counters_in(at);
	}
	return true;
}

void
error_summary_add_port(struct error_summary *summary, struct port *port)
{
	vec_push(&summary->listed, port);
}

const char *
error_summary_all_clear(const struct error_summary *summary, struct arena *arena)
{
	if (!summary->ports || summary->bad_ports || summary->is_of_traffic)
		return NULL;
	return arena_printf(
		arena, "ibqueryerrors checked %s port%s, and found no error over its threshold",
		format_count(summary->ports).text, plural(summary->ports));
}

/* Why a port that is not listed may have errors all the same; or NULL. */
static const char *
doubt(const struct error_summary *summary)
{
	if (!summary->names_suppressed)
		return "it lacks the summary that ends ibqueryerrors' text";
	if (summary->runs > 1)
		return "it holds several runs of ibqueryerrors";
	if (summary->failures)
		return "some of its queries failed";
	if (summary->has_bad_line || summary->listed.count < summary->bad_ports)
		return "it lacks some of the ports that its summary counts";
	return NULL;
}

/* The summary gives only the number of nodes, which shows whether --switch or --ca was given. */
static bool
covers_type(const struct error_summary *summary, const struct fabric *fabric, enum node_type type)
{
	size_t of_type = 0, ports = 0;

	if (summary->nodes >= fabric->nodes.count)
		return true;
	vec_each (port, &summary->listed)
		if (*port && (*port)->node->type != type)
			return false;
	each_node (node, fabric) {
		if (node->type != type)
			continue;
		of_type++;
		each_port (port, node)
			if (is_switch(node) || port->peer)
				ports++;
	}
	/* Port 0 of a switch may be among those checked. */
	return summary->nodes == of_type && summary->ports >= ports &&
	       summary->ports <= ports + (type == NODE_SWITCH ? of_type : 0);
}

static void
note_left_out(struct import *import, uint32_t counters, const char *why)
{
	struct text names = { 0 };

	each_counter (counter, counters & ALWAYS_CHECKED) {
		text_separate(&names, ", ");
		text_add(&names, counter_name(counter));
	}
	if (names.length)
		fabric_note(import->fabric, "%s leaves out %s %s", import->name, names.data, why);
	text_free(&names);
}

void
error_summary_apply(const struct error_summary *summary, struct import *import)
{
	uint32_t zeroes = ALWAYS_CHECKED & ~summary->with_threshold & ~summary->suppressed;
	struct fabric *fabric = import->fabric;
	const char *why = doubt(summary);
	bool covers_any = false;

	if (summary->is_of_traffic)
		return;
	note_left_out(import, summary->suppressed, "on every port");
	note_left_out(import, summary->with_threshold & ~summary->suppressed,
		      "where under a threshold");

	if (!why)
		vec_each (port, &summary->listed)
			if (*port)
				counters_store_zeroes(import, *port, zeroes);
	for (enum node_type type = NODE_CA; !why && type <= NODE_ROUTER; type++) {
		if (!covers_type(summary, fabric, type) || fabric->partial)
			continue;
		covers_any = true;
		each_node (node, fabric)
			each_port (port, node)
				if (node->type == type && port->peer)
					counters_store_zeroes(import, port, zeroes);
	}
	if (!covers_any && !fabric->partial && summary->runs)
		fabric_note(fabric, "the ports that %s leaves out are not known to be clean: %s",
			    import->name,
			    why ? why : "it checked fewer nodes than the topology has");
}

void
error_summary_free(struct error_summary *summary)
{
	vec_free(&summary->listed);
}
