/* A view of one page, or of a few side by side: most tabs, and whatever a command opens. */
#include "command/help.h"
#include "store/recording/recording.h"
#include "ui/page.h"
#include "ui/views/evidence.h"

enum { MOST_PAGES = 4 };

struct pages {
	const char *titles[MOST_PAGES], *lines[MOST_PAGES];
	const char *hints;
};

/* clang-format off */
static const struct pages tab_pages[TAB_COUNT] = {
	[TAB_PROBLEMS] = { { "Problems", "Changes" }, { "problems", "diff" },
			   "Enter follow|a acknowledge|Tab evidence|[ ] page|d diff|/ filter|r refresh" },
	[TAB_ROUTES] = { { "Audit", "Partitions", "Multicast", "Managers" },
			 { "routes", "partitions", "multicast", "managers" },
			 "p route from A to B|[ ] page|Enter follow|/ filter" },
	[TAB_EVENTS] = { { "Events" }, { "events" }, "Enter follow|/ filter|Space pause" },
	[TAB_TRACE] = { { "Trace" }, { "trace" }, "Enter decode|/ filter|Space pause|End newest" },
	[TAB_DECODE] = { { "Decode" }, { "decode" }, "Tab bytes|Enter follow|/ filter|v slow paste|y copy" },
};
/* clang-format on */

struct page_view {
	struct view view;
	const struct pages *of_tab; /* NULL for a command's own view */
	struct page *pages[MOST_PAGES];
	struct box title_boxes[MOST_PAGES];
	size_t count, chosen;
	struct evidence evidence; /* under the list of problems */
	int64_t round;		  /* that the list of events was last turned to; 0 for the end */
};

static struct page *
open_tab_page(struct page_view *self)
{
	struct explorer *explorer = self->view.explorer;
	size_t tab = (size_t)(self->of_tab - tab_pages);
	struct report report = { 0 };

	if (tab == TAB_PROBLEMS && !self->chosen)
		return explorer->problems;
	if (tab == TAB_PROBLEMS && !explorer->session->baseline) {
		report_line(&report, TONE_PLAIN,
			    "There is nothing to compare with yet. Press d and name a snapshot, or "
			    "start with --baseline FILE to see the changes in place. :save FILE "
			    "makes a snapshot.");
		return page_of_report(explorer, &report);
	}

	struct page *page = page_of_line(explorer, self->of_tab->lines[self->chosen]);

	if (tab == TAB_TRACE)
		page->pane.pin = PIN_END;
	return page;
}

static struct page *
current_page(struct view *view)
{
	struct page_view *self = (struct page_view *)view;

	if (!self->pages[self->chosen])
		self->pages[self->chosen] = open_tab_page(self);
	return self->pages[self->chosen];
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

	if (!lists_problems(page)) {
		page_draw(page, frame_inside(*box), true);
		return true;
	}
	evidence_draw(&self->evidence, explorer, page, box);
	page_draw(page, frame_inside(*box), !self->evidence.has_focus);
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

	int64_t round = explorer->timeline.following ? 0 : recording_shown(recording)->id;

	if (self->round == round)
		return;
	self->round = round;
	if (!round) {
		pane_act(pane, ACTION_FIRST);
		return;
	}
	if (pane_jump(pane).round == round)
		return;

	size_t low = 0, high = pane->line_count - 1;

	while (low < high) {
		size_t middle = (low + high) / 2;

		pane_select(pane, middle);
		if (pane_jump(pane).round && pane_jump(pane).round <= round)
			high = middle;
		else
			low = middle + 1;
	}
	pane_select(pane, low);
	pane->top = low - MIN(low, (size_t)pane->box.height / 2);
}

static void
draw(struct view *view, struct box box)
{
	struct page_view *self = (struct page_view *)view;
	struct page *page = current_page(view);
	struct text status = { 0 };
	bool own_title = !self->of_tab ||
			 (self->count == 1 && page->pane.report && page->pane.report->title);

	if (self->of_tab == &tab_pages[TAB_EVENTS])
		select_event_of_moment(self, page);

	bool focused = draw_page(self, page, &box);

	page_status(page, &status);
	draw_frame(box,
		   own_title	      ? page_title(page)
		   : self->count == 1 ? self->of_tab->titles[0]
				      : NULL,
		   status.data, focused);
	if (self->count > 1)
		draw_tabs(pen_in((struct box){ box.y, box.x + 1, 1, box.width - 2 }, 0),
			  self->of_tab->titles, self->count, self->chosen, self->title_boxes);
	text_free(&status);
}

static bool
act(struct view *view, enum action action)
{
	struct page_view *self = (struct page_view *)view;

	bool changes_pane = action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE ||
			    (action == ACTION_BACK && self->evidence.has_focus);

	if (changes_pane && has_evidence(self)) {
		self->evidence.has_focus = !self->evidence.has_focus;
		return true;
	}
	if (page_act(action == ACTION_REFRESH ? current_page(view) : focused_page(self), action))
		return true;
	if (action == ACTION_RIGHT || action == ACTION_NEXT_PAGE)
		self->chosen = (self->chosen + 1) % self->count;
	else if (action == ACTION_LEFT || action == ACTION_PREVIOUS_PAGE)
		self->chosen = (self->chosen + self->count - 1) % self->count;
	else
		return false;
	return true;
}

static void
click(struct view *view, int y, int x)
{
	struct page_view *self = (struct page_view *)view;

	for (size_t i = 0; i < self->count; i++) {
		if (box_holds(self->title_boxes[i], y, x)) {
			self->chosen = i;
			return;
		}
	}
	self->evidence.has_focus = has_evidence(self) && box_holds(self->evidence.box, y, x);
	page_click(focused_page(self), y, x);
}

static int64_t
tick(struct view *view)
{
	return page_tick(current_page(view));
}

static struct jump
selection(struct view *view)
{
	return pane_jump(&focused_page((struct page_view *)view)->pane);
}

static const char *
hints(struct view *view)
{
	const struct page_view *self = (struct page_view *)view;

	if (!self->of_tab && lists_problems(self->pages[0]))
		return "Esc back|Enter follow|a acknowledge|Tab evidence|/ filter|r refresh";
	if (!self->of_tab && !self->pages[0]->job && !self->pages[0]->pane.shows_bytes)
		return pane_jump(&self->pages[0]->pane).kind ? "Esc back|Enter follow|/ filter"
							     : "Esc back|Down more|/ filter";
	return self->of_tab ? self->of_tab->hints
			    : "Esc back|Enter follow|/ filter|w write|x bytes|r refresh";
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
tab_view_new(struct explorer *explorer, size_t tab)
{
	struct page_view *self = (struct page_view *)page_view_new(explorer, NULL);

	self->of_tab = &tab_pages[tab];
	while (self->count < MOST_PAGES && self->of_tab->titles[self->count])
		self->count++;
	return &self->view;
}

void
tab_view_set_page(struct view *view, size_t number, struct page *page)
{
	struct page_view *self = (struct page_view *)view;

	page_free(self->pages[number]);
	self->pages[number] = page;
	self->chosen = number;
}

struct view *
help_view_new(struct explorer *explorer)
{
	struct report report = { .title = "Help" };

	vec_each (note, &explorer->session->notes)
		report_note(&report, "%s", *note);
	report_heading(&report, "Start here");
	report_term(&report, 15, "Browse",
		    "arrows move, Enter follows, Esc goes back, / finds a node");
	report_term(&report, 15, "Open a port",
		    "Right opens a node; ] turns the pages, x shows the bytes");
	report_term(&report, 15, "Decode a MAD", "paste it, anywhere");
	report_term(&report, 15, "Watch counters",
		    "2 lists every port by its traffic; 3 tells what is wrong");
	keys_add_help(&report);
	report_line(&report, TONE_PLAIN, "%s", "");
	report_line(&report, TONE_PLAIN,
		    "X marks an error and ! a warning; 39/40 counts the ports with a cable. "
		    "These commands follow a colon:");

	explorer_add_command_help(&report);
	help_add_commands(&report);
	return page_view_new(explorer, page_of_report(explorer, &report));
}
