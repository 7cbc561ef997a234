#include "ui/views/page_view.h"

#include "store/recording/recording.h"
#include "ui/common/page.h"
#include "ui/common/page_keys.h"
#include "ui/pane/pane_bytes.h"
#include "ui/pane/pane_cursor.h"
#include "ui/pane/pane_lines.h"
#include "ui/views/evidence.h"

struct page_view {
	struct view view;
	const struct page_set *set; /* NULL for a command's own view */
	struct page *pages[MOST_PAGES];
	const char *titles[MOST_PAGES];
	struct box title_boxes[MOST_PAGES];
	size_t count, chosen;
	struct evidence evidence;   /* under the list of problems */
	int64_t rounds[MOST_PAGES]; /* that each list of events was last turned to; 0 for the end */
};

static struct page *
current_page(struct view *view)
{
	struct page_view *self = (struct page_view *)view;
	struct page **page = &self->pages[self->chosen];

	if (!*page && self->set->pages[self->chosen].open)
		*page = self->set->pages[self->chosen].open(view->explorer);
	else if (!*page)
		*page = page_of_line(view->explorer, self->set->pages[self->chosen].command);
	return *page;
}

static bool
has_evidence(struct page_view *self)
{
	return self->evidence.box.height &&
	       evidence_renew(&self->evidence, self->view.explorer, current_page(&self->view));
}

static struct page *
focused_page(struct page_view *self)
{
	return self->evidence.has_focus && has_evidence(self) ? self->evidence.page
							      : current_page(&self->view);
}

/* Returns whether the page has the focus. */
static bool
draw_page(struct page_view *self, struct page *page, struct box *box)
{
	struct explorer *explorer = self->view.explorer;

	if (!evidence_suits(page)) {
		page_draw(page, box_inside_frame(*box), true);
		return true;
	}
	evidence_draw(&self->evidence, explorer, page, box);
	page_draw(page, box_inside_frame(*box), !self->evidence.has_focus);
	if (self->evidence.box.height && !self->evidence.has_focus)
		text_clear(&explorer->help);
	return !self->evidence.has_focus;
}

/* A night has many events, so the cursor goes to the latest that had happened by then. */
static void
select_event_of_moment(struct page_view *self, struct page *page)
{
	struct explorer *explorer = self->view.explorer;
	const struct recording *recording = recording_of(explorer->fabric);
	struct pane *pane = &page->pane;

	if (!recording || !page->has_finished || !pane->line_count)
		return;

	int64_t round = explorer->follows_recording ? 0 : recording_shown(recording)->id;

	if (self->rounds[self->chosen] == round)
		return;
	self->rounds[self->chosen] = round;
	if (!round) {
		pane_act(pane, ACTION_FIRST);
		return;
	}
	if (pane_cursor_jump(pane).round == round)
		return;

	size_t low = 0, high = pane->line_count - 1;

	while (low < high) {
		size_t middle = (low + high) / 2;

		pane_cursor_select(pane, middle);
		if (pane_cursor_jump(pane).round && pane_cursor_jump(pane).round <= round)
			high = middle;
		else
			low = middle + 1;
	}
	pane_cursor_select(pane, low);
	pane->top = low - MIN(low, (size_t)pane->box.height / 2);
}

/* NULL where the titles of several pages stand in its place. */
static const char *
frame_title(const struct page_view *self, const struct page *page)
{
	if (self->count > 1)
		return NULL;
	if (!self->set || (page->pane.report && page->pane.report->title))
		return page_title(page);
	return self->titles[0];
}

static void
draw(struct view *view, struct box box)
{
	struct page_view *self = (struct page_view *)view;
	struct page *page = current_page(view);
	struct text status = { 0 };

	if (self->set && self->set->follows_moment)
		select_event_of_moment(self, page);

	bool focused = draw_page(self, page, &box);

	page_status(page, &status);
	draw_frame(box, frame_title(self, page), status.data, focused);
	if (self->count > 1)
		draw_tabs(pen_in((struct box){ box.y, box.x + 1, 1, box.width - 2 }, 0),
			  self->titles, self->count, self->chosen, self->title_boxes);
	text_free(&status);
}

static struct reaction
act(struct view *view, enum action action)
{
	struct page_view *self = (struct page_view *)view;

	bool changes_pane = action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE ||
			    (action == ACTION_BACK && self->evidence.has_focus);

	if (changes_pane && has_evidence(self)) {
		self->evidence.has_focus = !self->evidence.has_focus;
		return REACTION_DONE;
	}

	struct page *page = action == ACTION_REFRESH ? current_page(view) : focused_page(self);
	struct reaction reaction = page_keys_act(page, action);

	if (reaction.kind != REACT_IGNORED)
		return reaction;
	if (action == ACTION_RIGHT || action == ACTION_NEXT_PAGE)
		self->chosen = (self->chosen + 1) % self->count;
	else if (action == ACTION_LEFT || action == ACTION_PREVIOUS_PAGE)
		self->chosen = (self->chosen + self->count - 1) % self->count;
	else
		return REACTION_IGNORED;
	return REACTION_DONE;
}

static struct reaction
click(struct view *view, int y, int x)
{
	struct page_view *self = (struct page_view *)view;

	for (size_t i = 0; i < self->count; i++) {
		if (box_holds(self->title_boxes[i], y, x)) {
			self->chosen = i;
			return REACTION_DONE;
		}
	}
	self->evidence.has_focus = has_evidence(self) && box_holds(self->evidence.box, y, x);
	return page_keys_click(focused_page(self), y, x);
}

static int64_t
tick(struct view *view)
{
	return page_tick(current_page(view));
}

static struct jump
selection(struct view *view)
{
	return pane_cursor_jump(&focused_page((struct page_view *)view)->pane);
}

static const char *
hints_of_fixed_report(struct pane *pane)
{
	if (pane_cursor_jump(pane).kind)
		return "Esc back|Enter follow|/ filter";
	return pane_lines_go_on_below(pane) ? "Esc back|Down more|/ filter" : "Esc back|/ filter";
}

static const char *
hints(struct view *view)
{
	const struct page_view *self = (struct page_view *)view;

	if (!self->set && evidence_suits(self->pages[0]))
		return "Esc back|Enter follow|a acknowledge|Tab evidence|/ filter|r refresh";
	if (!self->set && !self->pages[0]->job && !self->pages[0]->pane.shows_bytes)
		return hints_of_fixed_report(&self->pages[0]->pane);
	if (self->set && self->set->pages[self->chosen].hints)
		return self->set->pages[self->chosen].hints;
	if (self->set)
		return self->set->hints;
	return pane_bytes_exist(&self->pages[0]->pane)
		       ? "Esc back|Enter follow|/ filter|w write|x bytes|r refresh"
		       : "Esc back|Enter follow|/ filter|w write|r refresh|s sort";
}

static void
close_view(struct view *view)
{
	struct page_view *self = (struct page_view *)view;

	for (size_t i = 0; i < self->count; i++)
		if (self->pages[i] != view->explorer->problems)
			page_free(self->pages[i]);
	page_free(self->evidence.page);
	free(self);
}

struct view *
page_view_new(struct explorer *explorer, struct page *page)
{
	static const struct view_ops ops = { .draw = draw,
					     .act = act,
					     .click = click,
					     .tick = tick,
					     .page = current_page,
					     .selection = selection,
					     .hints = hints,
					     .close = close_view };
	struct page_view *self = xcalloc(1, sizeof *self);

	*self = (struct page_view){ .view = { &ops, explorer, 0 }, .pages = { page }, .count = 1 };
	return &self->view;
}

struct view *
page_view_of_set(struct explorer *explorer, const struct page_set *set)
{
	struct page_view *self = (struct page_view *)page_view_new(explorer, NULL);

	self->set = set;
	for (self->count = 0; self->count < MOST_PAGES && set->pages[self->count].title;
	     self->count++)
		self->titles[self->count] = set->pages[self->count].title;
	return &self->view;
}

void
page_view_set_page(struct view *view, size_t number, struct page *page)
{
	struct page_view *self = (struct page_view *)view;

	page_free(self->pages[number]);
	self->pages[number] = page;
	self->chosen = number;
}
