#include "ui/views/top_view.h"

#include <string.h>

#include "base/parse.h"
#include "command/watch/top.h"
#include "store/recording/recording.h"
#include "ui/common/page.h"
#include "ui/common/page_keys.h"
#include "ui/pane/pane_cursor.h"
#include "ui/views/heat_map.h"

struct top_view {
	struct view view;
	struct page *page;
	struct heat_map map;
	bool shows_map;
};

/* The index of the option's word, or `otherwise`. */
static size_t
chosen(const struct top_view *self, const char *option, const char *(*word)(size_t),
       size_t otherwise)
{
	const char *given = job_option(self->page->job, option);
	struct error unused;
	size_t index;

	return given && parse_word(given, word, &index, "", &unused) ? index : otherwise;
}

static enum span
chosen_span(const struct top_view *self)
{
	return fabric_has_rates(self->view.explorer->fabric)
		       ? chosen(self, "show", span_word, SPAN_RATE)
		       : SPAN_TOTAL;
}

static void
write_title(const struct top_view *self, struct text *title)
{
	static const char *const groups[GROUPING_COUNT] = { "Ports", "Hosts", "Switches", "Jobs",
							    "Cables" };
	int64_t baseline_us = self->view.explorer->fabric->baseline_us;
	enum grouping grouping = chosen(self, "group", grouping_word, BY_PORT);
	const char *sort = self->page->pane.query.sort;

	if (!sort)
		sort = grouping == BY_CABLE ? "faults" : "traffic";
	if (self->shows_map)
		text_printf(title, "Heat map of %s", measure_word(self->map.measure));
	else
		text_printf(title, "%s by %.*s", groups[grouping], (int)strcspn(sort, "."), sort);
	if (job_option(self->page->job, "since") && !self->shows_map)
		text_printf(title, ": since %s", job_option(self->page->job, "since"));
	else if (chosen_span(self) != SPAN_BASELINE)
		text_printf(title, ": %s", span_word(chosen_span(self)));
	else if (baseline_us)
		text_printf(title, ": since the zero point at %s",
			    format_time_of_day(baseline_us).text);
	else if (recording_of(self->view.explorer->fabric))
		text_add(title, ": since the recording began");
	else
		text_add(title, ": since ibscope started");
}

static void
draw(struct view *view, struct box box)
{
	struct top_view *self = (struct top_view *)view;
	const struct watch *watch = &view->explorer->session->watch;
	struct text title = { 0 }, status = { 0 };

	self->map.span = chosen_span(self);
	if (self->shows_map)
		heat_map_draw(&self->map, box_inside_frame(box), page_node_filter(self->page));
	else
		page_draw(self->page, box_inside_frame(box), true);
	write_title(self, &title);
	if (watch->counters.took_us > watch->pace->interval_us * 3 / 2)
		text_printf(&status, "each port out of view is read every %s",
			    format_seconds((double)watch->counters.took_us / SECOND).text);
	if (!self->shows_map)
		page_status(self->page, &status);
	draw_frame(box, title.data, status.data, true);
	text_free(&title);
	text_free(&status);
}

static void
choose_next(struct top_view *self, const char *option, const char *(*word)(size_t),
	    size_t otherwise)
{
	const char *next = word(chosen(self, option, word, otherwise) + 1);

	page_set_option(self->page, option, next ? next : word(0));
}

static struct reaction
act(struct view *view, enum action action)
{
	struct top_view *self = (struct top_view *)view;

	if ((action == ACTION_SPAN || action == ACTION_ZERO_POINT) &&
	    job_option(self->page->job, "since"))
		page_set_option(self->page, "since", NULL);
	if (action == ACTION_HEAT_MAP ||
	    (action == ACTION_BACK && self->shows_map && !page_current_filter(self->page)))
		self->shows_map = !self->shows_map;
	else if (action == ACTION_SORT && self->shows_map)
		self->map.measure = (self->map.measure + 1) % MEASURE_COUNT;
	else if (action == ACTION_SPAN)
		choose_next(self, "show", span_word, SPAN_RATE);
	else if (action == ACTION_ZERO_POINT)
		page_set_option(self->page, "show", span_word(SPAN_BASELINE));
	else if (self->shows_map && action != ACTION_BACK)
		return heat_map_act(&self->map, action);
	else if (action == ACTION_GROUP)
		choose_next(self, "group", grouping_word, BY_PORT);
	else
		return page_keys_act(self->page, action);
	return REACTION_DONE;
}

static struct reaction
click(struct view *view, int y, int x)
{
	struct top_view *self = (struct top_view *)view;

	if (self->shows_map)
		return heat_map_click(&self->map, y, x);
	return page_keys_click(self->page, y, x);
}

static int64_t
tick(struct view *view)
{
	struct top_view *self = (struct top_view *)view;

	return self->shows_map ? INT64_MAX : page_tick(self->page);
}

static struct page *
current_page(struct view *view)
{
	return ((struct top_view *)view)->page;
}

static struct jump
selection(struct view *view)
{
	struct top_view *self = (struct top_view *)view;

	if (!self->shows_map)
		return pane_cursor_jump(&self->page->pane);
	return self->map.node ? jump_to_port(heat_map_selection(&self->map)) : (struct jump){ 0 };
}

static const char *
hints(struct view *view)
{
	bool shows_map = ((struct top_view *)view)->shows_map;

	if (!fabric_has_rates(view->explorer->fabric))
		return shows_map ? "Enter open port|s colour|m table|/ filter"
				 : "s sort|o group|m heat map|/ filter|Enter open";
	if (!shows_map &&
	    chosen((struct top_view *)view, "group", grouping_word, BY_PORT) == BY_JOB)
		return "3 which hurts which|s sort|o group|t totals|/ filter|Enter open";
	return shows_map ? "Enter open port|s colour|m table|t totals|/ filter|b zero point|Space "
			   "pause"
			 : "s sort|o group|m heat map|t totals|/ filter|Enter open|b zero point|"
			   "Space pause|+ - interval";
}

static void
close_view(struct view *view)
{
	struct top_view *self = (struct top_view *)view;

	page_free(self->page);
	vec_free(&self->map.switches);
	free(self);
}

struct view *
top_view_new(struct explorer *explorer, struct page *page)
{
	static const struct view_ops ops = { .draw = draw,
					     .act = act,
					     .click = click,
					     .tick = tick,
					     .page = current_page,
					     .selection = selection,
					     .hints = hints,
					     .close = close_view };
	struct top_view *self = xcalloc(1, sizeof *self);

	self->view = (struct view){ &ops, explorer, 0 };
	self->page = page;
	self->map.explorer = explorer;
	self->map.measure = fabric_has_rates(explorer->fabric) ? MEASURE_LOAD : MEASURE_ERRORS;
	return &self->view;
}
