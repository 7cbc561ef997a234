#include "job/cells.h"

#include <strings.h>

#include "diagnose/hosts.h"
#include "fabric/port.h"
#include "fabric/traffic.h"

void
row_name(struct row *row, const struct node *node)
{
	row_string(row, node ? node->name : NULL);
	if (node && node->brief_name != node->name)
		row_show(row, "%s", node->brief_name);
	row->cells[row->count - 1].is_name = node;
}

void
row_end_within(struct row *row, const struct port *port, bool within_host)
{
	if (!port) {
		for (int i = 0; i < END_COLUMN_COUNT; i++)
			row_none(row);
		return;
	}
	row_guid(row, port->node->guid);
	row_name(row, port->node);
	if (within_host && strchr(port->node->brief_name, ' '))
		row_show(row, "%s", strchr(port->node->brief_name, ' ') + 1);
	row_number(row, port->number);
	if (port->label)
		row_show(row, "%u (%s)", port->number, port->label);
	row_string(row, port->label);
}

void
row_end(struct row *row, const struct port *port)
{
	row_end_within(row, port, false);
}

bool
ports_are_of_host(const port_list *ports, const char *word)
{
	vec_each (port, ports)
		if (!word || !(*port)->node->host || strcasecmp((*port)->node->host, word))
			return false;
	return true;
}

void
row_rate(struct row *row, const struct port *port)
{
	struct rate rate = port_rate(port);

	row_string(row, width_name(rate.lanes));
	row_string(row, speed_name(rate.speed));
	if (port_is_up(port))
		row_string(row, format_rate(rate).text);
	else
		row_none(row);
	row->cells[row->count - 1].is_rate = true;
}

void
row_state(struct row *row, const struct port *port)
{
	int64_t state = port_field(port, PORT_INFO_STATE);

	row_string(row, port_state_name(port));
	if (!port_is_up(port))
		row_tone(row, TONE_DIM);
	else if (state >= 0 && state != PORT_ACTIVE)
		row_tone(row, TONE_WARNING);
}

void
row_known(struct row *row, int64_t number)
{
	if (number < 0)
		row_unknown(row);
	else
		row_number(row, (uint64_t)number);
}

void
row_age(struct row *row, const struct session *session, int64_t read_at_us)
{
	int64_t age_us = fabric_now(session->fabric) - read_at_us;

	if (!fabric_has_rates(session->fabric) || !read_at_us ||
	    age_us <= stale_after_us(session->settings.watching.interval_us)) {
		row_string(row, "");
		return;
	}
	row_printf(row, "%s old", format_age(age_us).text);
	row_tone(row, TONE_WARNING);
}

enum tone
describe_errors(struct text *list, const struct port *port, const struct reading *reading)
{
	enum tone tone = TONE_DIM;

	for (enum counter counter = COUNTER_SYMBOL_ERRORS; counter < COUNTER_COUNT; counter++) {
		bool physical = COUNTER_BIT(counter) & PHYSICAL_ERRORS;
		bool rising = port_counter_rate(port, counter) > 0;
		const char *flaw = reading_flaw(reading, counter);

		if (!reading->values[counter])
			continue;
		text_separate(list, ", ");
		text_printf(list, "%s %s%s", counter_name(counter),
			    flaw ? flaw : format_count(reading->values[counter]).text,
			    rising ? " and rising" : "");
		tone = MAX(tone, !physical ? TONE_DIM : rising ? TONE_ERROR : TONE_WARNING);
	}
	return tone;
}

void
row_errors(struct row *row, const struct port *port, const struct reading *reading)
{
	struct text list = { 0 };
	enum tone tone = describe_errors(&list, port, reading);

	row_string(row, text_string(&list));
	row_tone(row, tone);
	text_free(&list);
}

void
row_amount(struct row *row, double amount, struct brief (*format)(double amount))
{
	if (amount < 0) {
		row_unknown(row);
		return;
	}
	row_real(row, amount);
	row_tone(row, amount > 0 ? TONE_PLAIN : TONE_DIM);
	if (row_shows_latest(row))
		row_show(row, "%s", format(amount).text);
}

void
row_stalled(struct row *row, double share, double ticks)
{
	row_load(row, share);
	if (share >= HEAVY_STALL)
		row_tone(row, TONE_WARNING);
	if (share >= NOTABLE_STALL)
		row_heat(row, stall_level(share));
	if (share >= 0 || ticks < 0 || !row_shows_latest(row))
		return;
	row_show(row, "%s ticks", format_scaled(ticks).text);
	row_tone(row, TONE_DIM);
}

void
row_list_place(struct row *row, const struct node *node, const struct port *port)
{
	row_list_end(row, node->guid, port ? port->number : -1, node->name);
	row_list_label(row, port ? port->label : NULL);
}

void
row_ends(struct row *row, const port_list *ports)
{
	bool is_read = row_wants_next(row);

	row_list(row);
	for (size_t i = 0; is_read && i < ports->count; i++)
		row_list_place(row, ports->items[i]->node, ports->items[i]);
	row_show(row, "%s", format_count(ports->count).text);
}

const char *
host_list_in(struct arena *arena, const port_list *ports, size_t most_bytes)
{
	struct text names = { 0 };

	add_host_list(&names, ports, most_bytes);

	return arena_take(arena, &names);
}

void
row_bool_if(struct row *row, bool known, bool value)
{
	if (known)
		row_bool(row, value);
	else
		row_unknown(row);
}
