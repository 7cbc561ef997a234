#include "ui/views/heat_map.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "fabric/filter.h"
#include "fabric/names.h"
#include "fabric/port.h"
#include "shape/cables.h"
#include "ui/screen/name.h"
#include "ui/views/fabric_pages.h"

enum {
	WIDEST_NAME = 24,
	NARROWEST_NAME = 9,
	RULER_STEP = 5,
	LEAST_BYTES = 1000000,
	WIDEST_CELL = 3
};

static unsigned
first_in_scope(const struct heat_map *map)
{
	each_port (port, map->node)
		if (port_in_scope(map->explorer->session, port))
			return port->number;
	return 1;
}

/* By any of its chips, or by anything that is plugged into it. */
static bool
switch_matches(struct fabric *fabric, const struct filter *filter, const struct node *node)
{
	if (fabric->discovered && is_plane_chip(node))
		vec_each (chip, &shape_switch_of(shape_of(fabric), node)->box->chips)
			if (filter_matches(filter, *chip))
				return true;
	each_port (port, node)
		if (port->peer && !is_switch(port->peer->node) &&
		    filter_matches(filter, port->peer->node))
			return true;
	return filter_matches(filter, node);
}

static void
list_switches(struct heat_map *map, const char *words)
{
	struct fabric *fabric = map->explorer->fabric;
	struct node *const *sorted = fabric_sorted(fabric);
	struct error err;
	struct filter *filter = words ? filter_new_search(fabric, words, &err) : NULL;

	map->switches.count = map->row = 0;
	for (size_t i = 0; i < fabric->nodes.count; i++) {
		struct node *node = sorted[i];

		if (!is_switch(node) || node->lost || !in_scope(map->explorer->session, node) ||
		    is_later_plane(fabric, node))
			continue;

		bool matches = !filter || switch_matches(fabric, filter, node);

		if (matches && node == map->node)
			map->row = map->switches.count;
		if (matches)
			vec_push(&map->switches, node);
	}
	filter_free(filter);

	const struct node *before = map->node;

	map->node = map->switches.count ? map->switches.items[map->row] : NULL;
	if (map->node && map->node != before)
		map->port = first_in_scope(map) - 1;
}

static bool
is_traffic(const struct heat_map *map)
{
	return map->measure <= MEASURE_IN;
}

static bool
is_fraction(const struct heat_map *map)
{
	return map->measure == MEASURE_LOAD || map->measure == MEASURE_STALLED;
}

static bool
is_share(const struct heat_map *map)
{
	return is_fraction(map) || (is_traffic(map) && map->span == SPAN_RATE);
}

/* The scales are fixed, so that a colour means the same from one minute to the next. */
static int
level_of(const struct heat_map *map, const struct port *port, double value)
{
	double capacity = is_fraction(map) ? 1 : rate_bits_a_second(port_rate(port));
	double level = 0;

	if (map->measure == MEASURE_STALLED)
		level = stall_level(value);
	else if (is_share(map) && capacity > 0)
		level = value / capacity * HEAT_LEVELS;
	else if (!is_share(map))
		level = log10(is_traffic(map) ? value / LEAST_BYTES : value);

	return (int)fmin(fmax(level, 0), HEAT_LEVELS - 1);
}

static struct amount
amount_at_end(const struct heat_map *map, const struct port *port, int64_t *age_us)
{
	struct reading reading;

	*age_us = port_reading(port, &reading) && fabric_has_rates(map->explorer->fabric)
			  ? fabric_now(map->explorer->fabric) - reading.at_us
			  : 0;
	return port_amount(port, &reading, map->measure, map->span);
}

/* Each end counts its own errors, discards and waiting; traffic is the same from either. */
static bool
has_two_ends(const struct heat_map *map, const struct port *port)
{
	return map->measure >= MEASURE_WAIT && port->peer && port->peer != port;
}

/* A cable shows the worse of its two ends. */
static struct amount
amount_at(const struct heat_map *map, const struct port *port, int64_t *age_us)
{
	struct amount here = amount_at_end(map, port, age_us);
	int64_t far_age_us;

	if (!has_two_ends(map, port))
		return here;

	struct amount far = amount_at_end(map, port->peer, &far_age_us);

	if (here.saturated || (!far.saturated && far.value <= MAX(here.value, 0)))
		return here;
	*age_us = far_age_us;
	return far;
}

static bool
is_lost(const struct port *port)
{
	return !port->peer && (port->last_peer || port->gap > GAP_PROBING);
}

static double
badness_of(const struct heat_map *map, const struct port *port)
{
	int64_t age_us;
	struct amount amount = amount_at(map, port, &age_us);

	if (!port->peer)
		return is_lost(port) ? INFINITY : -INFINITY;
	return amount.saturated ? DBL_MAX : amount.value;
}

/* The link that a cell shows: of an XDR cable, its worst plane. */
static struct port *
port_of_cell(const struct heat_map *map, const struct port *port)
{
	struct cable_end end = cable_end_in(map->explorer->fabric, port);
	struct port *worst = NULL;

	for (unsigned at = 0; at < end.plane_count; at++)
		if (end.planes[at] &&
		    (!worst || badness_of(map, end.planes[at]) > badness_of(map, worst)))
			worst = end.planes[at];
	return worst;
}

static struct port *
port_at_cursor(const struct heat_map *map)
{
	return map->node ? &map->node->ports[MIN(map->port + 1, map->node->port_count)] : NULL;
}

struct port *
heat_map_selection(const struct heat_map *map)
{
	return map->node ? port_of_cell(map, port_at_cursor(map)) : NULL;
}

static void
keep_fresh(const struct heat_map *map, const struct port *port)
{
	struct cable_end end = cable_end_in(map->explorer->fabric, port);

	for (unsigned at = 0; at < end.plane_count; at++) {
		struct port *plane = end.planes[at];

		if (!plane || !plane->peer || !port_in_scope(map->explorer->session, plane))
			continue;
		vec_push(&map->explorer->counters_in_view, plane);
		if (has_two_ends(map, plane))
			vec_push(&map->explorer->counters_in_view, plane->peer);
	}
}

static void
draw_cell(struct heat_map *map, struct pen pen, const struct port *place)
{
	const struct port *port = port_of_cell(map, place);
	int64_t age_us;
	struct amount amount = amount_at(map, port, &age_us);
	const char *glyph = is_lost(port) ? "x" : " ";
	attr_t look = theme.tones[port->peer ? TONE_DIM : TONE_ERROR];

	if (!port_in_scope(map->explorer->session, port)) {
		glyph = " ";
	} else if (port->peer && amount.saturated) {
		glyph = "!";
		look = theme.tones[TONE_WARNING];
	} else if (port->peer && amount.value > 0) {
		int level = level_of(map, port, amount.value);

		glyph = theme_heat_glyph(level);
		if (age_us <= stale_after_us(explorer_interval_us(map->explorer)) ||
		    map->explorer->session->watch.paused)
			look = theme.heat[level];
	} else if (port->peer && amount.absent) {
		glyph = "-";
	} else if (port->peer) {
		glyph = amount.value < 0 ? "?" : theme.glyphs.idle;
	}
	if (place == port_at_cursor(map)) {
		struct pen whole = pen;

		look = theme.selected;
		draw_repeat(&whole, look, " ", pen.end - pen.x);
	}
	draw_repeat(&pen, look, glyph, MAX(pen.end - pen.x - 1, 1));
	keep_fresh(map, place);
}

static void
add_amount(const struct heat_map *map, struct text *help, const struct port *port)
{
	int64_t age_us;
	struct amount amount = amount_at_end(map, port, &age_us);
	double ticks = port_counter_rate(port, COUNTER_XMIT_WAIT);

	if (amount.saturated)
		text_add(help, "saturated");
	else if (amount.value < 0 && map->measure == MEASURE_STALLED && ticks >= 0)
		text_printf(help, "%s ticks/s", format_scaled(ticks).text);
	else if (amount.value < 0)
		text_add(help, amount.absent ? "not counted" : "unknown");
	else if (amount_has_overflowed(amount, map->measure))
		text_add(help, "overflowed");
	else if (is_fraction(map))
		text_add(help, format_share(amount.value).text);
	else if (is_traffic(map) && map->span == SPAN_RATE)
		text_add(help, format_bit_rate(amount.value).text);
	else if (is_traffic(map))
		text_add(help, format_bytes(amount.value).text);
	else
		text_printf(help, "%s%s", format_scaled(amount.value).text,
			    map->span == SPAN_RATE ? "/s" : "");
	if (age_us > stale_after_us(explorer_interval_us(map->explorer)))
		text_printf(help, ", %s old", format_age(age_us).text);
}

static void
explain(struct heat_map *map, const struct port *port)
{
	struct text *help = &map->explorer->help;

	text_add(help, port_phrase(port).text);
	if (!port->peer) {
		text_printf(help, ": no link%s%s", port->last_peer ? "; it led to " : "",
			    port->last_peer ? port->last_peer->node->brief_name : "");
		return;
	}
	text_printf(help, " to %s: %s ", port->peer->node->brief_name, measure_word(map->measure));
	add_amount(map, help, port);
	if (has_two_ends(map, port)) {
		text_add(help, " here, ");
		add_amount(map, help, port->peer);
		text_add(help, " at the far end");
	}
}

static void
draw_legend(const struct heat_map *map, struct pen pen)
{
	const char *lowest = "1", *highest = "10M, tenfold";

	if (map->measure == MEASURE_STALLED) {
		lowest = "<1%";
		highest = "40% up";
	} else if (is_share(map)) {
		lowest = "0%";
		highest = "100%";
	} else if (is_traffic(map)) {
		lowest = "1 MB";
		highest = "10 TB, tenfold";
	}
	draw_printf(&pen, theme.tones[TONE_DIM], " %s ", lowest);
	for (int level = 0; level < HEAT_LEVELS; level++)
		draw_repeat(&pen, theme.heat[level], theme_heat_glyph(level), 1);
	draw_printf(&pen, theme.tones[TONE_DIM],
		    " %s  %s zero  ! saturated  ? unread  x lost  grey: stale", highest,
		    theme.glyphs.idle);
}

static void
draw_rows(struct heat_map *map, struct box box, size_t across)
{
	struct pen ruler = pen_in((struct box){ box.y, map->cells.x, 1, map->cells.width }, 0);

	for (size_t number = map->left + 1; number <= map->left + across; number++) {
		ruler.x = map->cells.x + (int)(number - map->left - 1) * map->cell_width;
		if ((number == 1 || number % RULER_STEP == 0) && ruler.x + 3 <= ruler.end)
			draw_printf(&ruler, theme.tones[TONE_DIM], "%zu", number);
	}

	size_t lines = MIN((size_t)map->cells.height, map->switches.count - map->top);
	const char **names = xcalloc(lines + 1, sizeof *names);

	for (size_t line = 0; line < lines; line++)
		names[line] = map->switches.items[map->top + line]->brief_name;
	for (size_t line = 0; line < lines; line++) {
		struct node *node = map->switches.items[map->top + line];
		struct pen pen = pen_in(map->cells, (int)line);
		struct pen name = { pen.y, box.x + 1, map->cells.x - 1 };
		struct pen before = { pen.y, map->cells.x - 1, map->cells.x };
		struct pen after = { pen.y, pen.end, box.x + box.width };

		name_draw(&name, node == map->node ? theme.accent : A_NORMAL, names[line], names,
			  lines);
		for (size_t number = map->left + 1;
		     number <= MIN(node->port_count, map->left + across); number++)
			draw_cell(map, pen_take(&pen, map->cell_width), &node->ports[number]);
		if (map->left)
			draw_repeat(&before, theme.accent, "<", 1);
		if (node->port_count > map->left + across)
			draw_repeat(&after, theme.accent, ">", 1);
	}
	free(names);
}

/* Whether anything is, or will be, known of the listed switches' cables. */
static bool
has_counters(const struct heat_map *map)
{
	struct reading reading;

	if (fabric_can_ask(map->explorer->fabric))
		return true;
	vec_each (node, &map->switches)
		each_port (place, *node) {
			const struct port *port = port_of_cell(map, place);

			if (port->peer &&
			    (port_reading(port, &reading) || port_reading(port->peer, &reading)))
				return true;
		}
	return false;
}

static const char *
why_empty(const struct heat_map *map, const char *filter)
{
	if (filter)
		return " No switch matches.";
	if (map->explorer->session->settings.scope)
		return " No switch is in the scope.";
	return " No switch is known.";
}

void
heat_map_draw(struct heat_map *map, struct box box, const char *filter)
{
	int name_width = 0, most_ports = 1;

	list_switches(map, filter);
	if (!map->node) {
		draw_paragraph(box, A_NORMAL, why_empty(map, filter));
		return;
	}
	if (!has_counters(map)) {
		draw_paragraph(box, A_NORMAL, " This file holds no counters of these switches.");
		map->node = NULL;
		map->cells = (struct box){ 0 };
		return;
	}
	vec_each (node, &map->switches) {
		name_width = MAX(name_width, (int)strlen((*node)->brief_name));
		most_ports = MAX(most_ports, (*node)->port_count);
	}
	/* Names give way, if that lets every port be seen. */
	int spare = box.width - most_ports - 2;

	name_width = MIN(name_width, MIN(WIDEST_NAME, box.width / 4));
	name_width = (spare >= NARROWEST_NAME ? MIN(name_width, spare) : name_width) + 2;

	bool is_cut = name_width + most_ports > box.width;

	draw_legend(map, pen_in(box_take_bottom(&box, 1), 0));
	map->cells = (struct box){ box.y + 1, box.x + name_width, MAX(box.height - 1, 0),
				   MAX(box.width - name_width - (is_cut ? 1 : 0), 0) };
	map->cell_width = MIN(MAX(map->cells.width / most_ports, 1), WIDEST_CELL);

	int across = MIN(map->cells.width / map->cell_width, most_ports);

	map->port = port_at_cursor(map)->number - 1U;
	map->top = scroll_to_show(map->top, map->row, map->switches.count, map->cells.height, 0);
	map->left = scroll_to_show(map->left, map->port, (size_t)most_ports, across, 0);
	draw_rows(map, box, (size_t)across);
	explain(map, heat_map_selection(map));
}

static struct reaction
open_counters(const struct heat_map *map)
{
	struct port *port = heat_map_selection(map);

	return reaction_go_to(
		(struct place){ port->node, port, .has_page = true, .page = PAGE_COUNTERS });
}

struct reaction
heat_map_act(struct heat_map *map, enum action action)
{
	if (!map->node)
		return REACTION_IGNORED;
	if (action == ACTION_FOLLOW)
		return open_counters(map);
	if (scroll_move_sideways(action, map->node->port_count, &map->port))
		return REACTION_DONE;
	if (!scroll_move(action, map->switches.count, map->cells.height, &map->row))
		return REACTION_IGNORED;
	map->node = map->switches.items[map->row];
	return REACTION_DONE;
}

struct reaction
heat_map_click(struct heat_map *map, int y, int x)
{
	size_t row = map->top + (size_t)(y - map->cells.y);
	const struct port *before = port_at_cursor(map);

	if (!box_holds(map->cells, y, x) || row >= map->switches.count)
		return REACTION_DONE;
	map->row = row;
	map->node = map->switches.items[row];
	map->port = map->left + (size_t)((x - map->cells.x) / map->cell_width);
	return port_at_cursor(map) == before ? open_counters(map) : REACTION_DONE;
}
