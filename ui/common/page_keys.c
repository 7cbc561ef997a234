#include "ui/common/page_keys.h"

#include "ui/common/page.h"
#include "ui/pane/pane_bytes.h"
#include "ui/pane/pane_columns.h"
#include "ui/pane/pane_cursor.h"
#include "ui/pane/pane_fold_keys.h"
#include "ui/pane/pane_lines.h"
#include "ui/pane/pane_marks.h"
#include "ui/pane/pane_query.h"

enum { ROWS_REMEMBERED_WHEN_ASKED = 50000 };
#define SLOW_STEP_US (10 * MILLISECOND)
#define TYPING_PAUSE_US (250 * MILLISECOND)

/*
 * Names make the command run again, so where that is slow they wait for a pause in the typing. An
 * expression narrows the rows of the nodes that the page had before it was typed.
 */
static void
page_filter(struct page *page, const char *words, bool is_being_typed)
{
	bool names_nodes = page_filters_nodes(page) && words && !looks_like_expression(words);

	free(page->waiting_search);
	page->waiting_search = NULL;
	if (names_nodes && is_being_typed && page->cost_us > SLOW_STEP_US) {
		page->waiting_search = xstrdup(words);
		page->search_due_us = system_clock() + TYPING_PAUSE_US;
	} else if (names_nodes) {
		page_set_node_filter(page, words, true);
	} else if (page_filters_nodes(page) && words) {
		page_set_node_filter(page, page->settled_node_filter, page->settled_searches);
	} else if (page_filters_nodes(page) && !page->pane.filter) {
		page_set_node_filter(page, NULL, false);
	}
	pane_query_set_filter(&page->pane, names_nodes ? NULL : words, is_being_typed);
	page->filtering = pane_lines_have_work(&page->pane);
	if (!is_being_typed) {
		page->settled_node_filter = page_node_filter(page);
		page->settled_searches = page->job && page->job->searches;
	}
}

static void
refresh_page(struct page *page)
{
	if (!page->pane.remembers)
		pane_marks_remember(&page->pane, ROWS_REMEMBERED_WHEN_ASKED);
	job_refresh(page->job);
	page->refreshing = true;
	page_step(page);
}

static struct reaction
follow(struct page *page)
{
	struct explorer *explorer = page->explorer;
	struct line line = pane_lines_at(&page->pane, page->pane.cursor);
	const struct table *table =
		line.block && line.block->kind == BLOCK_ROWS ? &line.block->section->table : NULL;
	struct report report = { 0 };
	struct error err;

	if (pane_fold_keys_act(&page->pane, ACTION_FOLLOW))
		return REACTION_DONE;
	if (!table || !table->open)
		return reaction_jump(pane_cursor_jump(&page->pane));
	pane_cursor_select(&page->pane, page->pane.cursor);
	if (!table->open(table, line.index, &report, &err)) {
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
		report_free(&report);
		return REACTION_DONE;
	}
	if (!report.sections.count)
		return reaction_jump(pane_cursor_jump(&page->pane));

	struct page *opened = page_of_report(explorer, &report);

	opened->pane.shows_bytes = page_holds_a_mad(opened);
	return (struct reaction){ REACT_OPEN_PAGE, .page = opened };
}

/* A port's row leads along its cable, and is about its own end. */
static struct reaction
open_this_end(struct page *page)
{
	struct pane *pane = &page->pane;
	struct jump end = pane_cursor_subject(pane);

	if (!end.kind)
		end = pane_cursor_jump(pane);
	return end.kind ? reaction_jump(end) : REACTION_DONE;
}

struct reaction
page_keys_act(struct page *page, enum action action)
{
	struct pane *pane = &page->pane;

	page_catch_up(page);
	if (action == ACTION_FOLLOW)
		return follow(page);
	if (action == ACTION_THIS_END)
		return open_this_end(page);
	if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE) {
		pane->bytes_have_focus = !pane->bytes_have_focus && pane_bytes_are_shown(pane);
		return reaction_done_if(pane->bytes_have_focus);
	}
	if (action == ACTION_REFRESH && page->job)
		refresh_page(page);
	else if (action == ACTION_BACK && pane->bytes_have_focus)
		pane->bytes_have_focus = false;
	else if (action == ACTION_BACK && page_current_filter(page) && page->filter_was_typed)
		page_filter(page, NULL, false);
	else
		return reaction_done_if(pane_act(pane, action));
	return REACTION_DONE;
}

void
page_keys_search(struct page *page, const char *words, enum search_stage stage)
{
	page->filter_was_typed = true;
	page_filter(page, stage == SEARCH_CANCELLED ? NULL : words, stage == SEARCH_TYPING);
}

struct reaction
page_keys_click(struct page *page, int y, int x)
{
	const struct column *title = pane_columns_title_at(&page->pane, y, x);

	if (title && column_can_sort(title))
		pane_query_sort(&page->pane, title);
	else if (!title && pane_click(&page->pane, y, x))
		return follow(page);
	page->filtering = pane_lines_have_work(&page->pane);
	return REACTION_DONE;
}

void
page_keys_take_in_menu(struct page *page, const struct input_event *event)
{
	sort_menu_take(&page->explorer->sort_menu, &page->pane, event);
	page->filtering = pane_lines_have_work(&page->pane);
}
