#include "ui/views/mads_view.h"

#include <inttypes.h>

#include "command/mads/trace.h"
#include "ui/common/page_keys.h"
#include "ui/pane/pane_cursor.h"
#include "ui/views/mads_page.h"

extern const struct command decode_command;

enum page_kind { OF_TRACE, OF_PASTE, OF_FILE, PAGE_KINDS };
enum bytes_choice { BYTES_IF_ROOM, BYTES_SHOWN, BYTES_HIDDEN };

enum {
	FRAME_LINES = 2,
	MADS_FREED_AT_ONCE = 16384,
	GIST_WIDTH = 56, /* of a MAD's summary */
	LOWEST_LIST = FRAME_LINES + 3,
	ROOM_FOR_BOTH = 30,  /* lines; with fewer, the pane that has the focus gets most */
	ROOM_FOR_BYTES = 100 /* columns */
};

struct mads_view {
	struct view view;
	struct mads_page pages[PAGE_KINDS];
	enum page_kind chosen;
	enum bytes_choice bytes;
	bool is_zoomed;
	VEC(struct mad_list *) discarded;
	struct box title_boxes[PAGE_KINDS], tree_box;
};

/* What -f has read from a pipe cannot be read again, so it stands in as a paste does. */
static struct page *
open_file_of_fabric(struct explorer *explorer)
{
	const struct fabric *fabric = explorer->fabric;
	struct invocation call = { .command = &decode_command };

	if (!fabric->piped_mads)
		vec_push(&call.arguments, arena_string(&call.arena, fabric->mad_file));

	struct page *page = page_new(explorer, &call);

	if (fabric->piped_mads)
		text_add_bytes(&page->job->input, fabric->piped_mads, fabric->piped_size);
	return page;
}

static void
set_list(struct mads_page *page, struct page *list)
{
	mads_page_free(page);
	page->list = list;
	list->pane.leaves_out_unknown = false;
	list->pane.sorts_to_top = true;
	list->pane.gist_width = GIST_WIDTH;
	if (list->job->call.command == &trace_command && !list->pane.query.sort)
		list->pane.pin = PIN_END;
}

static struct mads_page *
chosen_page(struct mads_view *self)
{
	struct mads_page *page = &self->pages[self->chosen];
	struct explorer *explorer = self->view.explorer;

	if (page->list)
		return page;
	if (self->chosen == OF_TRACE)
		set_list(page, page_of_line(explorer, "trace"));
	else if (self->chosen == OF_PASTE)
		set_list(page, page_of_line(explorer, "decode"));
	else
		set_list(page, open_file_of_fabric(explorer));
	return page;
}

static size_t
page_count(const struct mads_view *self)
{
	bool has_file = self->pages[OF_FILE].list || self->view.explorer->fabric->mad_file;

	return has_file ? PAGE_KINDS : OF_FILE;
}

/* Call it just before the chosen page's list goes. Freeing a million MADs would hold up the key. */
static void
discard_list(struct mads_view *self)
{
	const struct mads_page *page = &self->pages[self->chosen];
	struct mad_rows *rows =
		page->list && self->chosen != OF_TRACE ? mads_page_rows(page) : NULL;

	if (!rows)
		return;
	rows->gave_list_away = true;
	vec_push(&self->discarded, rows->list);
}

static void
free_some_discarded(struct mads_view *self)
{
	struct mad_list *list = *vec_last(&self->discarded);
	size_t index = list->store.first + MADS_FREED_AT_ONCE;

	if (index < mad_list_count(list)) {
		mad_store_drop(&list->store, index);
		return;
	}
	mad_list_free(list);
	self->discarded.count--;
}

static struct page *
focused_page(struct view *view)
{
	struct mads_page *page = chosen_page((struct mads_view *)view);

	return mads_page_renew(page) && page->tree_has_focus ? page->tree : page->list;
}

static const char *
file_title(const struct mads_view *self)
{
	const struct page *list = self->pages[OF_FILE].list;
	const char *path = list ? job_argument(list->job, 0) : NULL;

	if (!path)
		path = self->view.explorer->fabric->origin;
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static void
draw_titles(struct mads_view *self, struct box box, const struct mad_rows *rows)
{
	const char *titles[PAGE_KINDS] = { "Trace", "Paste", file_title(self) };
	struct pen pen = pen_in((struct box){ box.y, box.x + 1, 1, box.width - 2 }, 0);
	struct text counts = { 0 };

	draw_tabs(pen, titles, page_count(self), self->chosen, self->title_boxes);
	if (!rows)
		return;

	struct box last = self->title_boxes[page_count(self) - 1];

	mad_marks_describe(&rows->marks, &counts);
	pen.x = MAX(last.x + last.width, pen.end - draw_width(counts.data) - 3);
	draw_printf(&pen, A_NORMAL, " %s ", counts.data);
	text_free(&counts);
}

/* The trace would soon drop the MAD that is being looked at, so it stands still meanwhile. */
static bool
is_held(struct mads_view *self)
{
	const struct page *list = chosen_page(self)->list;

	return self->chosen == OF_TRACE && list->pane.pin == PIN_NONE && !list->filtering;
}

static void
draw_list(struct mads_view *self, struct mads_page *page, struct box box)
{
	struct text status = { 0 };

	page_draw(page->list, box_inside_frame(box), !page->tree_has_focus);
	if (is_held(self))
		text_add(&status, "held: End follows");
	else if (page->list->filtering && self->chosen != OF_TRACE)
		text_add(&status, "still looking");
	page_status(page->list, &status);
	draw_frame(box, NULL, status.data, !page->tree_has_focus);
	draw_titles(self, box, mads_page_rows(page));
	text_free(&status);
}

static void
describe_pairing(const struct listed_mad *mad, struct text *out)
{
	static const char *const words[] = {
		[MAD_NOT_ASKING] = ", answers",	  [MAD_UNANSWERED] = ", no reply",
		[MAD_ANSWERED] = ", answered by", [MAD_REFUSED] = ", refused by",
		[MAD_RETRIED] = ", retried",
	};

	text_add_decimal(out, mad->number);
	if (mad->pair || mad->outcome != MAD_NOT_ASKING)
		text_add(out, words[mad->outcome]);
	if (mad->pair)
		text_printf(out, " %" PRIu64, mad->pair);
}

static void
draw_tree(struct mads_page *page, const struct listed_mad *mad, struct box box)
{
	struct text title = { 0 }, status = { 0 };

	page_draw(page->tree, box_inside_frame(box), page->tree_has_focus);
	describe_pairing(mad, &title);
	if (page->hidden_pair)
		text_add(&title, " (not listed: p returns)");
	page_status(page->tree, &status);
	draw_frame(box, title.data, status.data, page->tree_has_focus);
	text_free(&title);
	text_free(&status);
}

static int
list_height(const struct mads_view *self, const struct mads_page *page, int room)
{
	size_t needed = page->list->pane.line_count + FRAME_LINES;
	int most = room * 2 / 5;

	if (self->is_zoomed)
		return page->tree_has_focus ? 0 : room;
	if (room < ROOM_FOR_BOTH)
		most = page->tree_has_focus ? LOWEST_LIST : (room + 1) / 2;
	return (int)MIN(needed, (size_t)MIN(most, room));
}

static void
choose_bytes(const struct mads_view *self, struct pane *pane, bool has_room)
{
	pane->shows_bytes = self->bytes == BYTES_IF_ROOM ? has_room : self->bytes == BYTES_SHOWN;
	pane->bytes_have_focus &= pane->shows_bytes;
}

static void
draw(struct view *view, struct box box)
{
	struct mads_view *self = (struct mads_view *)view;
	struct mads_page *page = chosen_page(self);

	page_catch_up(page->list);

	const struct listed_mad *mad = mads_page_renew(page);

	self->tree_box = (struct box){ 0 };
	if (mad)
		self->tree_box =
			box_take_bottom(&box, box.height - list_height(self, page, box.height));
	if (page_holds_a_mad(page->list))
		choose_bytes(self, &page->list->pane, true);
	if (box.height)
		draw_list(self, page, box);
	if (!mad || !self->tree_box.height)
		return;
	/* The tree begins with what the list's help would say. */
	text_clear(&view->explorer->help);
	choose_bytes(self, &page->tree->pane, box.width >= ROOM_FOR_BYTES);
	draw_tree(page, mad, self->tree_box);
}

static void
focus_on_tree(struct mads_page *page, bool has_focus)
{
	struct pane *list = &page->list->pane;

	page->tree_has_focus = has_focus;
	if (has_focus)
		pane_cursor_select(list, list->cursor);
	else if (page->tree)
		page->tree->pane.bytes_have_focus = false;
}

static struct jump
selection(struct view *view)
{
	struct mads_page *page = chosen_page((struct mads_view *)view);
	const struct listed_mad *mad = mads_page_renew(page);
	struct jump jump = pane_cursor_jump(&focused_page(view)->pane);

	if (!mad || jump.kind)
		return jump;
	return place_jump(&mads_page_rows(page)->list->places, mad->node);
}

/* Returns false for an action that is the focused pane's. */
static bool
act_on_view(struct mads_view *self, struct mads_page *page, enum action action)
{
	const struct page *with_bytes = page->shown ? page->tree : page->list;
	bool enters_tree = action == ACTION_FOLLOW || action == ACTION_NEXT_PANE ||
			   action == ACTION_PREVIOUS_PANE;

	if (action == ACTION_ROUTE)
		mads_page_go_to_pair(page);
	else if (action == ACTION_NEXT_MATCH)
		mads_page_go_to_failure(page);
	else if (action == ACTION_GROUP ||
		 (action == ACTION_BACK && page->keeps_to_conversation && !page->tree_has_focus))
		mads_page_toggle_conversation(page);
	else if (action == ACTION_ZOOM)
		self->is_zoomed = !self->is_zoomed;
	else if (action == ACTION_BYTES)
		self->bytes = with_bytes->pane.shows_bytes ? BYTES_HIDDEN : BYTES_SHOWN;
	else if (enters_tree && page->shown && !page->tree_has_focus)
		focus_on_tree(page, true);
	else if (action == ACTION_PREVIOUS_PANE && page->tree_has_focus &&
		 !page->tree->pane.bytes_have_focus)
		focus_on_tree(page, false);
	else
		return false;
	return true;
}

static struct reaction
act(struct view *view, enum action action)
{
	struct mads_view *self = (struct mads_view *)view;
	struct mads_page *page = chosen_page(self);
	struct page *focused = focused_page(view);

	if (action == ACTION_THIS_END)
		return reaction_jump(selection(view));
	if (act_on_view(self, page, action))
		return REACTION_DONE;
	if (action == ACTION_REFRESH)
		discard_list(self);

	struct reaction reaction =
		page_keys_act(action == ACTION_REFRESH ? page->list : focused, action);

	if (reaction.kind != REACT_IGNORED)
		return reaction;
	if (page->tree_has_focus && (action == ACTION_BACK || action == ACTION_NEXT_PANE))
		focus_on_tree(page, false);
	else if (action == ACTION_RIGHT || action == ACTION_NEXT_PAGE)
		self->chosen = (self->chosen + 1) % page_count(self);
	else if (action == ACTION_LEFT || action == ACTION_PREVIOUS_PAGE)
		self->chosen = (self->chosen + page_count(self) - 1) % page_count(self);
	else
		return REACTION_IGNORED;
	return REACTION_DONE;
}

static struct reaction
search(struct view *view, const char *words, enum search_stage stage)
{
	struct mads_page *page = chosen_page((struct mads_view *)view);

	/* An expression chooses among MADs, and words may also find a field. */
	if (looks_like_expression(words) && page->tree_has_focus) {
		page_keys_search(page->tree, NULL, SEARCH_CANCELLED);
		focus_on_tree(page, false);
	}
	if (!page->tree_has_focus)
		page->keeps_to_conversation = false;
	page_keys_search(focused_page(view), words, stage);
	return REACTION_DONE;
}

static void
point_at(struct view *view, int y, int x)
{
	struct mads_view *self = (struct mads_view *)view;

	focus_on_tree(chosen_page(self), box_holds(self->tree_box, y, x));
}

static struct reaction
click(struct view *view, int y, int x)
{
	struct mads_view *self = (struct mads_view *)view;

	for (size_t kind = 0; kind < page_count(self); kind++) {
		if (box_holds(self->title_boxes[kind], y, x)) {
			self->chosen = kind;
			return REACTION_DONE;
		}
	}
	point_at(view, y, x);

	struct reaction reaction = page_keys_click(focused_page(view), y, x);

	if (reaction.kind != REACT_OPEN_PAGE)
		return reaction;
	/* A second click opens a MAD, and this view has it already. */
	page_free(reaction.page);
	return act(view, ACTION_FOLLOW);
}

static int64_t
tick(struct view *view)
{
	struct mads_view *self = (struct mads_view *)view;

	if (self->discarded.count) {
		free_some_discarded(self);
		return 0;
	}
	return is_held(self) ? INT64_MAX : page_tick(chosen_page(self)->list);
}

static const char *
hints(struct view *view)
{
	const struct mads_page *page = chosen_page((struct mads_view *)view);

	if (page->tree_has_focus)
		return "Esc list|Enter follow|Left fold|x bytes|p pair|Tab next pane|/ find|z zoom";
	if (mads_page_rows(page))
		return "/ filter|n failure|p pair|o conversation|Tab tree|s sort|[ ] page|e node";
	if (page_holds_a_mad(page->list))
		return "Tab bytes|Enter follow|Left fold|/ find|[ ] page|y copy";
	return "[ ] page";
}

static void
close_view(struct view *view)
{
	struct mads_view *self = (struct mads_view *)view;

	for (size_t kind = 0; kind < PAGE_KINDS; kind++)
		mads_page_free(&self->pages[kind]);
	vec_each (list, &self->discarded)
		mad_list_free(*list);
	vec_free(&self->discarded);
	free(self);
}

struct view *
mads_view_new(struct explorer *explorer)
{
	static const struct view_ops ops = { .draw = draw,
					     .act = act,
					     .click = click,
					     .point_at = point_at,
					     .tick = tick,
					     .page = focused_page,
					     .search = search,
					     .selection = selection,
					     .hints = hints,
					     .close = close_view };
	struct mads_view *self = xcalloc(1, sizeof *self);

	*self = (struct mads_view){ .view = { &ops, explorer, 0 },
				    .chosen = explorer->fabric->mad_file ? OF_FILE : OF_TRACE };
	return &self->view;
}

bool
mads_view_suits(const struct page *page)
{
	const struct job *job = page->job;

	if (job->call.command == &trace_command)
		return !job_argument(job, 0);
	return job->call.command == &decode_command && !job_option(job, "summary");
}

void
mads_view_show(struct view *view, struct page *page)
{
	struct mads_view *self = (struct mads_view *)view;

	if (page->job->call.command == &trace_command)
		self->chosen = OF_TRACE;
	else
		self->chosen = job_argument(page->job, 0) ? OF_FILE : OF_PASTE;
	discard_list(self);
	set_list(&self->pages[self->chosen], page);
	pane_cursor_settle(&page->pane);
}
