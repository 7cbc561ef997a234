#include "ui/pane/pane.h"

#include "ui/pane/pane_bytes.h"
#include "ui/pane/pane_cursor.h"
#include "ui/pane/pane_fold_keys.h"
#include "ui/pane/pane_lines.h"

enum { USUAL_WIDTH = 78 }; /* until the pane is first drawn */

void
pane_show(struct pane *pane, const struct report *report)
{
	pane->report = report;
	for (size_t number = 0; report && number < report->sections.count; number++) {
		const struct section *section = report->sections.items[number];

		if (number == pane->rows.count)
			vec_push(&pane->rows, (struct pane_rows){ 0 });
		if (section->kind == SECTION_TABLE && section_is_for(section, FOR_PANE))
			pane_rows_follow(&pane->rows.items[number], &pane->query, &section->table);
	}
	pane_lines_lay_out(pane, pane->laid_out_for ? pane->laid_out_for : USUAL_WIDTH);
	pane_cursor_settle(pane);
}

bool
pane_act(struct pane *pane, enum action action)
{
	if (action == ACTION_BYTES) {
		pane->shows_bytes = !pane->shows_bytes;
		pane->bytes_have_focus = false;
		return true;
	}
	if (pane->bytes_have_focus)
		return pane_bytes_move(pane, action);
	return pane_cursor_move(pane, action) || pane_fold_keys_act(pane, action);
}

bool
pane_click(struct pane *pane, int y, int x)
{
	size_t number = pane->top + (size_t)(y - pane->box.y);
	const struct block *block = pane_lines_at(pane, number).block;
	bool again = number == pane->cursor && pane->pin == PIN_NONE;

	pane->bytes_have_focus = pane->shows_bytes && box_holds(pane->bytes_box, y, x);
	if (pane->bytes_have_focus)
		pane_bytes_click(pane, y, x);
	if (!box_holds(pane->box, y, x) || !block || !block->selectable)
		return false;
	pane_cursor_select(pane, number);
	return again;
}

void
pane_free(struct pane *pane)
{
	pane->report = NULL;
	pane_lines_lay_out(pane, 0);
	vec_free(&pane->blocks);
	vec_free(&pane->widths);
	vec_free(&pane->subjects);
	vec_free(&pane->names);
	arena_free(&pane->name_texts);
	map_free(&pane->folds);
	map_free(&pane->seen);
	map_free(&pane->changed);
	row_free(&pane->row);
	text_free(&pane->help);
	free(pane->filter);
	vec_each (rows, &pane->rows)
		pane_rows_free(rows);
	vec_free(&pane->rows);
	table_query_free(&pane->query);
	*pane = (struct pane){ 0 };
}
