#include "plan/export.h"

#include <inttypes.h>

#include "diagnose/hosts.h"
#include "fabric/names.h"
#include "plan/match.h"
#include "plan/spelling.h"
#include "shape/cables.h"

/* Whether it needs no quotes, and no spreadsheet would run it or turn it into a number. */
static bool
is_plain_cell(const char *cell)
{
	for (const char *at = cell; *at; at++)
		if (*at < ' ' || *at > '~' || strchr(",;\"", *at))
			return false;
	return !strchr("=+-@#>' ", *cell) && cell[strlen(cell) - 1] != ' ' &&
	       cell[strspn(cell, "0123456789./-")] && strlen(cell) <= LONGEST_PLAN_WORD;
}

/* Writes this spelling if `verify` would take it for the port. */
static bool
try_end(struct matcher *matcher, const struct port *port, const char *device, const char *spelling,
	struct text *out)
{
	if (!device || !is_plain_cell(device) || !is_plain_cell(spelling) ||
	    matcher_find(matcher, &(struct plan_end){ .device = device, .port = spelling }).port !=
		    port)
		return false;
	text_printf(out, "%s,%s", device, spelling);
	return true;
}

static void
write_end(struct matcher *matcher, const struct port *port, struct text *out)
{
	const struct node *node = port->node;
	const char *slot = node->description ? strchr(node->description, '/') : NULL;
	bool is_named = node->host || !is_factory_description(node->name);
	struct text spelling = { 0 };
	int n[2];

	if (!is_switch(node)) {
		text_add(&spelling, node->name);
		if (node->port_count > cable_end_of(matcher->shape, port).plane_count ||
		    !*adapter_word(node))
			text_printf(&spelling, "%sP%u", *adapter_word(node) ? "/" : " ",
				    port->number);
	} else if (slot && spelled_as(slot, "/l#/u#", n)) {
		text_printf(&spelling, "Blade %02d_Port %d/%u", n[0], n[1], port->number);
	} else if (port->label) {
		text_printf(&spelling, "Port %s", port->label);
	} else {
		text_printf(&spelling, "Port %u", port->number);
	}

	const char *guid = arena_printf(&matcher->arena, "0x%016" PRIx64, node->guid);
	bool is_written =
		is_named && (try_end(matcher, port, node->host, spelling.data, out) ||
			     try_end(matcher, port, node->brief_name, spelling.data, out));

	if (!is_written && is_switch(node))
		is_written = try_end(matcher, port, guid, spelling.data, out);
	if (!is_written)
		text_printf(out, "%s,P%u", guid, port->number);
	text_free(&spelling);
}

void
plan_write(struct fabric *fabric, const struct fabric_scope *scope, struct text *out)
{
	struct node *const *sorted = fabric_sorted(fabric);
	struct matcher matcher;

	matcher_open(&matcher, fabric, NULL);
	text_add(out, "StartDevice,StartPort,EndDevice,EndPort\n");
	for (size_t i = 0; i < fabric->nodes.count; i++) {
		each_port (port, sorted[i]) {
			if (sorted[i]->lost || !scope_has_port(scope, port) ||
			    !is_cable_start(matcher.shape, port))
				continue;
			write_end(&matcher, port, out);
			text_add_char(out, ',');
			write_end(&matcher, matcher_far_end(&matcher, port), out);
			text_add_char(out, '\n');
		}
	}
	matcher_close(&matcher);
}
