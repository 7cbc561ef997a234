/* What keys, clicks and a typed filter do to a page. */
#include <string.h>

#include "fabric/filter.h"
#include "ui/page.h"
#include "ui/pane/pane_query.h"

enum { ROWS_REMEMBERED_WHEN_ASKED = 50000 };

static bool
filters_itself(const struct page *page)
{
	return page->job && page->job->call.command->takes_filter;
}

const char *
page_node_filter(const struct page *page)
{
	return filters_itself(page) ? job_argument(page->job, 0) : NULL;
}

const char *
page_current_filter(const struct page *page)
{
	return page->pane.filter ? page->pane.filter : page_node_filter(page);
}

static void
set_node_filter(struct page *page, const char *words)
{
	struct invocation *call = &page->job->call;
	struct error half_typed;
	struct filter *filter = filter_new(page->explorer->fabric, words, &half_typed);

	if (!filter)
		return;
	filter_free(filter);
	page->job->searches = true;
	call->arguments.count = 0;
	if (words && *words) {
		vec_push(&call->arguments, arena_string(&call->arena, words));
		page->pane.pin = PIN_START;
	}
	page_step(page);
}

/* An expression narrows the rows of the nodes that the page had before it was typed. */
static void
page_filter(struct page *page, const char *words, bool is_being_typed)
{
	bool names_nodes = filters_itself(page) && words && !looks_like_expression(words);

	if (names_nodes)
		set_node_filter(page, words);
	else if (filters_itself(page) && (words || !page->pane.filter))
		set_node_filter(page, words ? page->settled_node_filter : NULL);
	pane_query_set_filter(&page->pane, names_nodes ? NULL : words, is_being_typed);
	page->filtering = pane_work(&page->pane);
	if (!is_being_typed)
		page->settled_node_filter = page_node_filter(page);
}

void
page_set_option(struct page *page, const char *name, const char *value)
{
	struct invocation *call = &page->job->call;

	vec_keep(given, &call->options, strcmp(given->name, name));
	vec_push(&call->options, (struct given_option){ name, value });
	page->pane.widths.count = 0;
	page_step(page);
	page->not_before_us = system_clock() + MILLISECOND; /* the key is drawn before more work */
}

static void
refresh_page(struct page *page)
{
	if (!page->pane.remembers)
		pane_remember(&page->pane, ROWS_REMEMBERED_WHEN_ASKED);
	job_refresh(page->job);
	page->refreshing = true;
	page_step(page);
}

static void
follow(struct page *page)
{
	struct explorer *explorer = page->explorer;
	struct line line = pane_line(&page->pane, page->pane.cursor);
	const struct table *table =
		line.block && line.block->kind == BLOCK_ROWS ? &line.block->section->table : NULL;
	struct report report = { 0 };
	struct error err;

	if (!table || !table->open) {
		explorer_jump(explorer, pane_jump(&page->pane));
		return;
	}
	pane_select(&page->pane, page->pane.cursor);

	bool ok = table->open(table, line.index, &report, &err);

	if (ok && !report.sections.count) {
		explorer_jump(explorer, pane_jump(&page->pane));
	} else if (ok) {
		struct page *opened = page_of_report(explorer, &report);

		opened->pane.shows_bytes = page_holds_a_mad(opened);
		explorer_push(explorer, page_view_new(explorer, opened));
	} else {
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
		report_free(&report);
	}
}

/* A port's row leads along its cable, and is about its own end. */
static void
open_this_end(struct page *page)
{
	struct pane *pane = &page->pane;
	struct line line = pane_line(pane, pane->cursor);

	if (!line.block || line.block->kind != BLOCK_ROWS)
		return;
	table_row(&line.block->section->table, line.index, &pane->row);
	explorer_jump(page->explorer, pane->row.subject.kind ? pane->row.subject : pane->row.jump);
}

bool
page_act(struct page *page, enum action action)
{
	struct pane *pane = &page->pane;

	page_catch_up(page);
	if (action == ACTION_FOLLOW)
		follow(page);
	else if (action == ACTION_THIS_END)
		open_this_end(page);
	else if (action == ACTION_REFRESH && page->job)
		refresh_page(page);
	else if (action == ACTION_BACK && pane->bytes_have_focus)
		pane->bytes_have_focus = false;
	else if (action == ACTION_BACK && page_current_filter(page) && page->filter_was_typed)
		page_filter(page, NULL, false);
	else if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE)
		return (pane->bytes_have_focus = !pane->bytes_have_focus && pane_has_bytes(pane));
	else
		return pane_act(pane, action);
	return true;
}

void
page_search(struct page *page, const char *words, bool ended, bool cancelled)
{
	page->filter_was_typed = true;
	page_filter(page, cancelled ? NULL : words, !ended);
}

void
page_click(struct page *page, int y, int x)
{
	const struct column *title = pane_title_at(&page->pane, y, x);

	if (title && column_can_sort(title))
		pane_query_sort(&page->pane, title);
	else if (!title && pane_click(&page->pane, y, x))
		follow(page);
}
