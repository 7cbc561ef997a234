#include "ui/map/map_draw.h"

#include <math.h>

#include "command/diagnose/problems.h"
#include "job/age.h"
#include "ui/common/page.h"
#include "ui/map/map_words.h"

enum {
	LEAST_WORST_LINES = 3,
	FACT_LINES = 4,
	FINDINGS_BEFORE_FACTS = 8, /* the facts are shown only if this many findings still fit */
	NEARLY_ALL_PERCENT = 95,   /* of the hosts: with fewer rates known, the share is given */
};

static const char *
glyph(const char *rich, const char *plain)
{
	return theme.charset == CHARSET_ASCII ? plain : rich;
}

#define GLYPH_SWITCH glyph("▪", "o")
#define GLYPH_LIT glyph("◆", "#")

struct mark {
	const char *glyph;
	attr_t look;
};

/* The scales are those of the heat map: eighths of the data rate, and tenfold for errors. */
static struct mark
mark_of_value(const struct fabric_map *map, double value)
{

	if (value <= 0)
		return (struct mark){ value < 0 ? "?" : theme.glyphs.idle, theme.tones[TONE_DIM] };

	double height = map->colour == COLOUR_LOAD ? value * HEAT_LEVELS : log10(value);
	int level = (int)fmin(fmax(height, 0), HEAT_LEVELS - 1);

	return (struct mark){ theme_heat_glyph(level), theme.heat[level] };
}

/* A problem is a block of colour; without colour, reverse video is the cursor's alone. */
static struct mark
mark_of(const struct fabric_map *map, const struct shape_switch *at, bool is_lit)
{
	const struct trouble *trouble = fabric_map_trouble(map, at);
	struct mark mark;

	if (map->colour != COLOUR_PROBLEMS)
		mark = mark_of_value(map, map->values[at->index]);
	else if (trouble)
		mark = (struct mark){ fault_mark(trouble->tone),
				      theme.tones[trouble->tone] | A_BOLD |
					      (theme.selected == A_REVERSE ? 0 : A_REVERSE) };
	else if (is_lit)
		return (struct mark){ GLYPH_LIT, theme.accent };
	else
		mark = (struct mark){
			GLYPH_SWITCH,
			theme.tones[map->explorer->troubles.are_known ? TONE_GOOD : TONE_DIM]
		};
	if (is_lit)
		mark.look |= A_UNDERLINE | A_BOLD;
	return mark;
}

static void
light_end(const struct fabric_map *map, const struct node *node, bool *lit)
{
	const struct shape_switch *at = shape_switch_of(map->shape, node);

	if (at) {
		lit[at->index] = true;
		return;
	}
	each_port (port, node)
		if (port->peer && (at = shape_switch_of(map->shape, port->peer->node)))
			lit[at->index] = true;
}

/* The switches that the cursor's is cabled to, or those of the selected finding. */
static bool *
find_lit(const struct fabric_map *map, const struct map_cell *cursor)
{
	bool *lit = xcalloc(map->shape->switches.count + 1, sizeof *lit);

	if (cursor && map->finding) {
		vec_each (end, &map->worst.items[map->finding - 1]->ends)
			light_end(map, end->node, lit);
	} else if (cursor) {
		vec_each (trunk, &fabric_map_switch_of(map, cursor)->trunks)
			lit[trunk->to->index] = true;
	}
	return lit;
}

static void
draw_cell(const struct fabric_map *map, const struct map_cell *cell, struct pen pen,
	  const bool *lit, bool selected)
{
	const struct shape_switch *at = fabric_map_switch_of(map, cell);
	enum cell_style style = cell->band->style;
	bool is_lit = false;

	for (size_t i = cell->first; i < cell->first + cell->count; i++)
		is_lit |= lit[cell->band->switches.items[i]->index];

	struct mark mark = mark_of(map, at, is_lit);
	attr_t name_look = is_lit ? theme.accent : A_NORMAL;

	if (selected)
		name_look = mark.look = theme.selected;
	draw_repeat(&pen, mark.look, mark.glyph, 1);
	if (style > CELLS_TAILS)
		return;

	const char *name =
		layout_name_tail(at->name, style == CELLS_TAILS ? cell->band->tail_words : 0);

	if (style == CELLS_NAMED)
		draw_text(&pen, selected ? name_look : A_NORMAL, " ");
	if (name != at->name)
		draw_repeat(&pen, name_look, theme.glyphs.ellipsis, 1);
	draw_text(&pen, name_look, name);
}

static struct pen
pen_at(const struct fabric_map *map, int y, int x, int width)
{
	struct pen line = pen_in(map->cells_box, y - map->top);

	pen_take(&line, x);
	return pen_take(&line, width);
}

static const struct pod *
pod_of_hosts(const struct fabric_map *map, const struct caption *caption)
{
	return caption->pod ? caption->pod : map->part.pod;
}

/* The fullest wording that fits every pod, so that the figures of a row are alike. */
static size_t
choose_host_form(const struct fabric_map *map)
{
	size_t form = 0;

	vec_each (caption, &map->layout.captions) {
		if (caption->kind != CAPTION_HOSTS)
			continue;

		struct host_words words = map_words_hosts(map, pod_of_hosts(map, caption));
		int room = caption->width;

		if (words.troubled.members)
			room -= (int)strlen(",") + trouble_count_width(words.troubled);
		while (form < HOSTS_ALONE && (int)strlen(words.forms[form]) > room)
			form++;
	}
	return form;
}

static void
draw_hosts(const struct fabric_map *map, const struct pod *pod, size_t form, struct pen pen)
{
	struct host_words words = map_words_hosts(map, pod);

	if ((int)strlen(words.forms[form]) > pen.end - pen.x)
		return;
	draw_text(&pen, A_NORMAL, words.forms[form]);
	if (words.troubled.members && trouble_count_width(words.troubled) < pen.end - pen.x) {
		draw_text(&pen, A_NORMAL, ",");
		trouble_count_draw(&pen, words.troubled, A_NORMAL);
	}
}

static void
draw_caption(const struct fabric_map *map, const struct caption *caption, size_t host_form)
{
	struct pen pen = pen_at(map, caption->y, caption->x, caption->width);

	if (pen.x == pen.end)
		return;
	if (caption->kind == CAPTION_TIER)
		draw_text(&pen, theme.tones[TONE_DIM], caption->label);
	else if (caption->kind == CAPTION_HOSTS)
		draw_hosts(map, pod_of_hosts(map, caption), host_form, pen);
	else
		draw_printf(&pen, theme.tones[TONE_HEADING], "%s%u",
			    map->layout.has_pod_words ? "pod " : "", caption->pod->number);
}

static void
draw_cells(struct fabric_map *map, bool focused)
{
	const struct map_cell *cursor = focused ? fabric_map_cursor(map) : NULL;
	bool *lit = find_lit(map, cursor);
	size_t host_form = choose_host_form(map);

	map->top = (int)scroll_to_show((size_t)map->top, cursor ? (size_t)cursor->y : 0,
				       (size_t)map->layout.height, map->cells_box.height, 1);
	vec_each (caption, &map->layout.captions)
		draw_caption(map, caption, host_form);
	vec_each (cell, &map->layout.cells)
		draw_cell(map, cell, pen_at(map, cell->y, cell->x, layout_cell_width(cell->band)),
			  lit, cell == cursor && !map->finding);
	if (cursor && !map->finding)
		map_words_switch(map, cursor, &map->explorer->help);
	free(lit);
}

static void
draw_no_problems(const struct fabric_map *map, struct pen pen)
{
	if (!map->explorer->fabric->discovered)
		draw_text(&pen, theme.tones[TONE_DIM], "Tiers and checks follow discovery.");
	else if (!map->explorer->troubles.are_known ||
		 troubles_are_of_another_time(&map->explorer->troubles, map->explorer->fabric) ||
		 !problems_so_far(map->explorer->problems->job))
		draw_text(&pen, theme.tones[TONE_DIM], "The checks are running.");
	else if (map->explorer->troubles.some_are_unchecked ||
		 age_of_model(map->explorer->session, NULL) == AGE_OUT_OF_DATE)
		draw_text(&pen, theme.tones[TONE_WARNING], "Could not tell: view 3 says why.");
	else if (!map->explorer->troubles.has_checked_errors)
		draw_text(&pen, theme.tones[TONE_PLAIN], "No problems found in the cabling here.");
	else
		draw_text(&pen, theme.tones[TONE_GOOD], "No problems found here.");
}

static void
draw_finding(const struct finding *finding, struct pen pen, bool selected)
{
	enum tone tone = severity_tone(finding->severity);
	attr_t look = selected ? theme.selected : theme.tones[tone];

	draw_printf(&pen, look | A_BOLD, "%s ", fault_mark(tone));
	map_words_draw_finding(&pen, selected ? look : A_NORMAL, finding);
}

static void
draw_worst(struct fabric_map *map, struct box box, bool focused)
{
	struct pen heading = pen_in(box, 0);
	size_t count = map->worst.count, shown = MIN(count, (size_t)map->worst_box.height);

	if (!count) {
		draw_no_problems(map, heading);
		return;
	}
	draw_text(&heading, theme.tones[TONE_HEADING],
		  shown && shown < count ? "Worst problems" : "Problems");
	if (!shown)
		draw_printf(&heading, theme.tones[TONE_DIM], ": %s, in view 3",
			    format_count(count).text);
	else if (shown < count)
		draw_printf(&heading, theme.tones[TONE_DIM], ", %zu of %s; view 3 has all", shown,
			    format_count(count).text);
	for (size_t i = 0; i < shown; i++)
		draw_finding(map->worst.items[i], pen_in(map->worst_box, (int)i),
			     focused && map->finding == i + 1);
	if (focused && map->finding)
		text_add(&map->explorer->help, map->worst.items[map->finding - 1]->message);
}

/* Takes the lines that it uses off the top of the box. */
static void
draw_facts(const struct fabric_map *map, struct box *box)
{
	struct text facts = { 0 };
	int lines = 0;

	for (enum map_fact fact = 0; fact < FACT_COUNT; fact++) {
		struct pen pen = pen_in(*box, lines);

		text_clear(&facts);

		const char *label = map_words_fact(map, fact, &facts);

		if (!facts.length)
			continue;
		draw_printf(&pen, theme.tones[TONE_DIM], "%-*s", LABEL_WIDTH, label);
		draw_text(&pen, A_NORMAL, facts.data);
		lines++;
	}
	if (lines) /* and a blank one after them */
		*box = box_take_bottom(box, box->height - lines - 1);
	text_free(&facts);
}

void
map_draw(struct fabric_map *map, struct box box, bool focused)
{
	if (box.width > 1)
		box.x++;
	box.width = MAX(box.width - 2, 0);

	/* The cells stay where they are, however many problems and lines of help there are. */
	int height = box.height + MAX(map->explorer->view->help_lines, 1) - 1;
	int room = MAX(height - MIN(MAX(LEAST_WORST_LINES + 1, height / 5), height / 2), 1);

	if (map->fitted_width != box.width || map->fitted_height != room)
		layout_fit(&map->layout, box.width, room);
	map->fitted_width = box.width;
	map->fitted_height = room;

	int taken = MIN(MIN(map->layout.height, room),
			MAX(box.height - MIN(LEAST_WORST_LINES, box.height / 2), 1));
	int left = MAX(box.height - taken, 0);
	bool has_blank_line = taken && left > LEAST_WORST_LINES + 1;
	struct box below = box_take_bottom(&box, has_blank_line ? left - 1 : left);

	map->cells_box = box;
	map->cells_box.height = MIN(taken, box.height);
	fabric_map_list_worst(map);
	if (!map->part.is_flat &&
	    below.height > FACT_LINES + 1 + (int)MIN(map->worst.count, FINDINGS_BEFORE_FACTS))
		draw_facts(map, &below);
	map->worst_box =
		(struct box){ below.y + 1, below.x, MAX(below.height - 1, 0), below.width };
	map->finding = MIN(map->finding, (size_t)map->worst_box.height);
	draw_cells(map, focused);
	draw_worst(map, below, focused);
}

void
map_draw_title(const struct fabric_map *map, struct text *title)
{
	const struct map_part *part = &map->part;

	if (part->pod)
		text_printf(title, "Pod %u", part->pod->number);
	if (part->of_one_tier)
		text_printf(title, "%s %s", part->pod ? ":" : "The", tier_word(part->tier, 2));
	if (part->pod || part->of_one_tier)
		return;
	text_add(title, part->scope ? "Scope" : "Whole fabric");
	if (part->is_flat || part->scope)
		return;
	text_add(title, ": ");
	census_add_outline(title, map->shape);
	if (map->rates.count == 1 && map->rates.items[0].rate.speed)
		text_printf(title, ", %s", format_rate(map->rates.items[0].rate).text);
}

void
map_draw_legend(const struct fabric_map *map, struct text *legend)
{
	const char *low = theme_heat_glyph(0);
	const char *high = theme_heat_glyph(HEAT_LEVELS - 1);

	if (choose_host_form(map) == HOSTS_AND_RATIO)
		text_add(legend, "n:1 oversubscription, ");
	if (map->layout.fold > 1)
		text_printf(legend, "%zu switches a cell, ", map->layout.fold);
	if (map->colour == COLOUR_PROBLEMS)
		text_add(legend, "! warning, X error");
	else if (map->colour == COLOUR_LOAD)
		text_printf(legend, "load: %s 0 to %s 100%%", low, high);
	else
		text_printf(legend, "errors%s: %s 1 to %s 10M",
			    fabric_has_rates(map->explorer->fabric) ? "/s" : "", low, high);
}

void
map_draw_traffic(const struct fabric_map *map, struct pen pen)
{
	struct text words = { 0 };

	if (!map->rated || map->part.pod || map->part.of_one_tier)
		return;
	if (map->rated * 100 < map->adapters * NEARLY_ALL_PERCENT)
		text_printf(&words, "%s of ",
			    format_share((double)map->rated / (double)map->adapters).text);
	text_printf(&words, "hosts send %s ", format_bit_rate(map->sent).text);
	pen.x = MAX(pen.x, pen.end - (int)words.length);
	draw_text(&pen, theme.tones[TONE_DIM], words.data);
	text_free(&words);
}
