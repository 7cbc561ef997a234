#include "ui/views/mads_page.h"

#include <inttypes.h>

#include "ui/common/page_keys.h"
#include "ui/pane/pane_cursor.h"
#include "ui/pane/pane_lines.h"
#include "ui/pane/pane_query.h"

struct mad_rows *
mads_page_rows(const struct mads_page *page)
{
	const struct block *block = pane_query_table(&page->list->pane);

	return block ? mad_rows_of(&block->section->table) : NULL;
}

static const struct listed_mad *
selected_mad(const struct mads_page *page)
{
	const struct pane *pane = &page->list->pane;
	const struct mad_rows *rows = mads_page_rows(page);
	struct line line = pane_lines_at(pane, pane->cursor);

	if (!rows || !line.block || line.block->kind != BLOCK_ROWS)
		return NULL;
	return mad_list_at(rows->list, line.index);
}

static const struct listed_mad *
mad_to_show(struct mads_page *page)
{
	const struct listed_mad *selected = selected_mad(page);
	size_t index;

	if (!selected || selected->pair != page->hidden_pair)
		page->hidden_pair = 0;
	if (page->hidden_pair &&
	    mad_list_find(mads_page_rows(page)->list, page->hidden_pair, &index))
		return mad_list_at(mads_page_rows(page)->list, index);
	return selected;
}

/* The cursor goes to the same field in the next MAD that has it. */
static void
seek_same_field(struct pane *pane)
{
	bool is_rate;

	if (pane->pin != PIN_START)
		pane->sought_field = pane_cursor_field(pane, &is_rate);
	pane->pin = PIN_START;
}

const struct listed_mad *
mads_page_renew(struct mads_page *page)
{
	const struct listed_mad *mad = mad_to_show(page);

	if (!mad) {
		page->tree_has_focus = false;
		page->shown = 0;
		return NULL;
	}
	if (page->shown == mad->number && page->shown_step == page->list->steps)
		return mad;
	if (!page->tree)
		page->tree = page_of_report(page->list->explorer, &(struct report){ 0 });
	if (page->shown != mad->number)
		seek_same_field(&page->tree->pane);
	page->shown = mad->number;
	page->shown_step = page->list->steps;
	report_free(&page->tree->report);
	mad_rows_report_mad(mads_page_rows(page), mad, &page->tree->report);
	pane_show(&page->tree->pane, &page->tree->report);
	return mad;
}

/* False if the list does not show that MAD. */
static bool
select_mad(struct mads_page *page, uint64_t number)
{
	struct pane *pane = &page->list->pane;
	const struct block *block = pane_query_table(pane);
	size_t index, place;

	if (!mad_list_find(mads_page_rows(page)->list, number, &index) ||
	    !pane_rows_place(&pane->rows.items[block->number], index, &place))
		return false;
	pane_cursor_select(pane, block->first + place);
	return true;
}

void
mads_page_go_to_pair(struct mads_page *page)
{
	const struct listed_mad *mad = selected_mad(page);
	struct pane *pane = &page->list->pane;

	if (!mad || !mad->pair) {
		explorer_say(page->list->explorer, TONE_PLAIN, "%s",
			     mad && mad->role == ROLE_REQUEST ? "No reply to this is in the list."
							      : "This has no pair in the list.");
	} else if (page->hidden_pair) {
		page->hidden_pair = 0;
	} else if (!select_mad(page, mad->pair)) {
		pane_cursor_select(pane, pane->cursor);
		page->hidden_pair = mad->pair;
	}
}

/* A refusal says why, so its request is passed over, unless a filter may have hidden the refusal.
 */
static bool
is_failure(enum mad_mark mark, const struct pane *pane)
{
	if (mark == MARK_REFUSED)
		return pane->filter;
	return mark == MARK_UNANSWERED || mark == MARK_REFUSAL;
}

void
mads_page_go_to_failure(struct mads_page *page)
{
	struct pane *pane = &page->list->pane;
	const struct mad_rows *rows = mads_page_rows(page);
	const struct block *block = pane_query_table(pane);
	size_t count = rows ? block->count : 0;
	size_t place = count ? pane->cursor - MIN(pane->cursor, block->first) : 0;

	page->hidden_pair = 0;
	for (size_t steps = 0; steps < count; steps++) {
		place = place + 1 < count ? place + 1 : 0;

		size_t index = pane_rows_index(&pane->rows.items[block->number], place);

		if (is_failure(rows->marks.each.items[index], pane)) {
			pane_cursor_select(pane, block->first + place);
			return;
		}
	}

	bool is_at_work = page->list->filtering || page->list->state == RUN_BUSY ||
			  page->list->state == RUN_WAITING;

	explorer_say(page->list->explorer, TONE_PLAIN,
		     "Nothing that is listed%s is marked as refused or unanswered.",
		     is_at_work ? " so far" : "");
}

/* A new filter would take the cursor to its first match. */
static void
filter_around_cursor(struct page *list, const char *filter)
{
	struct pane *pane = &list->pane;

	pane_cursor_select(pane, pane->cursor);
	page_keys_search(list, filter, SEARCH_ENTERED);
	pane->pin = PIN_NONE;
	pane_cursor_settle(pane);
}

void
mads_page_toggle_conversation(struct mads_page *page)
{
	const struct listed_mad *mad = selected_mad(page);
	const char *present = page->list->pane.filter;
	char filter[sizeof "conversation=18446744073709551615"];

	if (page->keeps_to_conversation) {
		page->keeps_to_conversation = false;
		filter_around_cursor(page->list, page->filter_before);
		return;
	}
	if (!mad) {
		explorer_say(page->list->explorer, TONE_PLAIN, "Select a MAD of a list first.");
		return;
	}
	free(page->filter_before);
	page->filter_before = present ? xstrdup(present) : NULL;
	page->keeps_to_conversation = true;
	page->hidden_pair = 0;
	snprintf(filter, sizeof filter, "conversation=%" PRIu64, mad->conversation);
	filter_around_cursor(page->list, filter);
}

void
mads_page_free(struct mads_page *page)
{
	page_free(page->list);
	page_free(page->tree);
	free(page->filter_before);
	*page = (struct mads_page){ 0 };
}
