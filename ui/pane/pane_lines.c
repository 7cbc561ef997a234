#include "ui/pane/pane_lines.h"

#include <string.h>

#include "base/slice.h"
#include "base/units.h"
#include "print/render.h"
#include "ui/pane/pane_fields.h"
#include "ui/pane/pane_folds.h"

enum { MOST_VERBATIM_LINES = 2000, MOST_ROWS_SAMPLED = 2048 };

struct line
pane_lines_at(const struct pane *pane, size_t number)
{
	size_t low = 0, high = pane->blocks.count;

	while (low < high) {
		const struct block *block = &pane->blocks.items[(low + high) / 2];

		if (number < block->first)
			high = (low + high) / 2;
		else if (number >= block->first + block->count)
			low = (low + high) / 2 + 1;
		else if (block->kind == BLOCK_ROWS)
			return (struct line){ block,
					      pane_rows_index(&pane->rows.items[block->number],
							      number - block->first) };
		else if (block->filtered)
			return (struct line){ block, block->kept.items[number - block->first] };
		else
			return (struct line){ block, block->skipped + number - block->first };
	}
	return (struct line){ 0 };
}

void
pane_lines_fill_row(struct pane *pane, const struct table *table, size_t index)
{
	pane->row.unwanted = ~table_shown_columns(table);
	table_row(table, index, &pane->row);
}

uint64_t
pane_lines_id(struct pane *pane, struct line line)
{
	if (line.block->kind == BLOCK_FACTS)
		pane_lines_fill_row(pane, &line.block->section->table, 0);
	if (line.block->kind != BLOCK_ROWS)
		return line.index;
	pane_lines_fill_row(pane, &line.block->section->table, line.index);
	return pane->row.id;
}

void
pane_lines_text(struct pane *pane, struct line line, const char *separator, struct text *out)
{
	const struct section *section = line.block->section;

	pane_lines_id(pane, line);
	if (line.block->kind == BLOCK_TEXT) {
		text_add(out, line.block->text);
	} else if (line.block->kind == BLOCK_ITEMS) {
		item_describe(out, &section->tree, &section->tree.items.items[line.index]);
		if (line.index < section->far_tree.items.count) {
			text_add(out, separator);
			item_describe(out, &section->far_tree,
				      &section->far_tree.items.items[line.index]);
		}
	} else if (line.block->kind == BLOCK_FACTS) {
		text_add(out, cell_shown(&pane->row, line.index));
	} else if (line.block->kind == BLOCK_ROWS) {
		row_add_shown(out, &section->table, &pane->row, separator);
	}
}

static void
number_lines(struct pane *pane)
{
	pane->line_count = 0;
	vec_each (block, &pane->blocks) {
		block->first = pane->line_count;
		if (block->kind == BLOCK_ROWS)
			block->count = pane_rows_count(&pane->rows.items[block->number]);
		else
			block->count = block->filtered ? block->kept.count : block->total;
		pane->line_count += block->count;
	}
}

bool
pane_lines_have_work(const struct pane *pane)
{
	vec_each (block, &pane->blocks)
		if (block->kind == BLOCK_ROWS && !pane->rows.items[block->number].is_finished)
			return true;
	return false;
}

bool
pane_lines_work(struct pane *pane)
{
	struct time_slice slice = slice_begin();
	bool has_more = false, has_new_complaint = false;

	vec_each (block, &pane->blocks) {
		if (block->kind != BLOCK_ROWS || has_more)
			continue;

		struct pane_rows *rows = &pane->rows.items[block->number];

		has_more = pane_rows_work(rows, &block->section->table, slice);
		if (!pane->complaint.message[0] &&
		    !query_result_check(&rows->result, &pane->complaint))
			has_new_complaint = true;
	}
	number_lines(pane);
	if (has_new_complaint)
		pane_lines_lay_out(pane, pane->laid_out_for);
	return has_more;
}

static struct block *
add_block(struct pane *pane, enum block_kind kind, size_t number, size_t total)
{
	const struct report *report = pane->report;

	vec_push(&pane->blocks, (struct block){ .kind = kind,
						.section = number < report->sections.count
								   ? report->sections.items[number]
								   : NULL,
						.number = number,
						.total = total,
						.selectable = kind != BLOCK_TITLES });
	return vec_last(&pane->blocks);
}

static void
add_text(struct pane *pane, size_t number, enum tone tone, const char *string, int width)
{
	struct text escaped = { 0 };

	escape_text(&escaped, string, theme.charset);

	const char *rest = text_string(&escaped);
	int indent = 0;

	do {
		size_t length = *rest ? MAX(wrap_point(rest, width - indent), 1) : 0;
		struct block *block = add_block(pane, BLOCK_TEXT, number, 1);

		block->text = arena_printf(&pane->lines, "%*s%.*s", indent, "", (int)length, rest);
		indent = block->section ? MIN(block->section->hanging, width / 2) : 0;
		block->tone = tone;
		block->selectable = length && tone != TONE_HEADING;
		rest += length + strspn(rest + length, " ");
	} while (*rest);
	text_free(&escaped);
}

/* The columns that are unknown in every row. A file knows the same of each, so a sample will do. */
static uint64_t
unknown_columns(struct pane *pane, const struct table *table)
{
	uint64_t blank = 0, unknown = 0;

	for (size_t c = 0; c < table->column_count; c++)
		if (table->columns[c].title && *table->columns[c].title)
			blank |= COLUMN_BIT(c);
	for (size_t index = 0; blank && index < table->row_count;
	     index += table->row_count / MOST_ROWS_SAMPLED + 1) {
		pane_lines_fill_row(pane, table, index);
		for (size_t c = 0; c < table->column_count; c++) {
			if (pane->row.cells[c].blank == BLANK_NOT)
				blank &= ~COLUMN_BIT(c);
			else if (pane->row.cells[c].blank == BLANK_UNKNOWN)
				unknown |= COLUMN_BIT(c);
		}
	}
	return blank & unknown;
}

static void
tell_left_out(struct pane *pane, size_t number, const struct table *table, uint64_t left_out,
	      int width)
{
	struct text titles = { 0 };

	for (size_t c = 0; c < table->column_count; c++) {
		if (!(left_out & COLUMN_BIT(c)))
			continue;
		text_add(&titles, titles.length ? ", " : "Not in this file: ");
		text_add(&titles, table->columns[c].title);
	}
	if (titles.length)
		add_text(pane, number, TONE_DIM, titles.data, width);
	text_free(&titles);
}

static void
add_table(struct pane *pane, size_t number, const struct table *table, int width)
{
	uint64_t left_out = pane->leaves_out_unknown ? unknown_columns(pane, table) : 0;
	bool titled = false;

	for (size_t c = 0; c < table->column_count; c++)
		titled |= table->columns[c].title && *table->columns[c].title;
	if (table->heading)
		add_text(pane, number, TONE_HEADING, table->heading, width);
	if (!table->row_count && table->empty)
		add_text(pane, number, TONE_PLAIN, table->empty, width);
	tell_left_out(pane, number, table, left_out, width);
	if (table->row_count && titled)
		add_block(pane, BLOCK_TITLES, number, 1);
	add_block(pane, BLOCK_ROWS, number, table->row_count)->left_out = left_out;
}

static void
add_facts(struct pane *pane, size_t number, const struct table *table, int width)
{
	if (table->heading)
		add_text(pane, number, TONE_HEADING, table->heading, width);

	struct block *block = add_block(pane, BLOCK_FACTS, number, 0);

	block->filtered = true;
	pane_lines_fill_row(pane, table, 0);
	for (uint32_t c = 0; c < table->column_count; c++)
		if (table->columns[c].title && pane->row.cells[c].type != CELL_ABSENT)
			vec_push(&block->kept, c);
}

static void
add_far_line(struct pane *pane, size_t number, size_t index, int width)
{
	const struct section *section = pane->report->sections.items[number];
	const struct item *item = &section->far_tree.items.items[index];
	struct block *block = add_block(pane, BLOCK_TEXT, number, 1);
	struct text value = { 0 }, line = { 0 };

	item_describe(&value, &section->far_tree, item);
	text_printf(&line, "%*s %s", pane_fields_name_width(&section->tree, width) - 1,
		    "far end: ", item->mismatch ? "! " : "");
	escape_text(&line, text_string(&value), theme.charset);
	block->text = arena_take(&pane->lines, &line);
	block->tone = item->mismatch ? TONE_ERROR : item->tone;
	block->selectable = false;
	text_free(&value);
}

static void
search_items(struct pane *pane, struct block *block)
{
	struct text words = { 0 };

	block->filtered = true;
	for (uint32_t index = 0; index < block->total; index++) {
		text_clear(&words);
		text_printf(&words, "%s ", block->section->tree.items.items[index].name);
		pane_lines_text(pane, (struct line){ block, index }, " ", &words);
		if (table_query_finds_words(&pane->query, words.data))
			vec_push(&block->kept, index);
	}
	text_free(&words);
}

static void
add_tree(struct pane *pane, size_t number, const struct tree *tree, int width)
{
	size_t shown = 0;

	if (tree->summary)
		add_text(pane, number, TONE_HEADING, tree->summary, width);
	vec_each (note, &tree->notes)
		add_text(pane, number, TONE_WARNING, *note, width);
	for (size_t index = 0; !pane->query.words && index < tree->items.count; index++) {
		if (pane_fields_far_place(pane->report->sections.items[number], index, width) !=
		    FAR_BELOW)
			continue;
		add_block(pane, BLOCK_ITEMS, number, index + 1 - shown)->skipped = shown;
		add_far_line(pane, number, index, width);
		shown = index + 1;
	}
	add_block(pane, BLOCK_ITEMS, number, tree->items.count - shown)->skipped = shown;
	if (pane->query.words)
		search_items(pane, vec_last(&pane->blocks));
	else
		pane_folds_apply(pane, vec_last(&pane->blocks));
}

static void
add_verbatim(struct pane *pane, size_t number, const char *rest, int width)
{
	for (int lines = 0; *rest && lines < MOST_VERBATIM_LINES; lines++) {
		size_t length = strcspn(rest, "\n");
		char *line = xstrndup(rest, length);

		for (char *tab = line; (tab = strchr(tab, '\t'));)
			*tab = ' ';
		add_text(pane, number, TONE_PLAIN, line, width);
		free(line);
		rest += length;
		if (*rest == '\n')
			rest++;
	}
	if (*rest)
		add_text(pane, number, TONE_WARNING, "There is more: w writes all of it to a file.",
			 width);
}

static void
add_section(struct pane *pane, size_t number, int width)
{
	const struct section *section = pane->report->sections.items[number];

	if (section->hanging && !table_query_finds_words(&pane->query, section->line))
		return;
	if (section->kind == SECTION_LINE)
		add_text(pane, number, section->tone, section->line, width);
	else if (section->kind == SECTION_TABLE)
		add_table(pane, number, &section->table, width);
	else if (section->kind == SECTION_FACTS)
		add_facts(pane, number, &section->table, width);
	else if (section->kind == SECTION_TREE)
		add_tree(pane, number, &section->tree, width);
	else if (section->kind == SECTION_VERBATIM)
		add_verbatim(pane, number, text_string(&section->verbatim), width);
}

static bool
query_is_sound(const struct pane *pane, struct error *err)
{
	const struct table_query *query = &pane->query;

	*err = pane->complaint;
	if (err->message[0])
		return false;
	if ((!query->where.top && !query->sort) || !pane->report->sections.count)
		return true;
	return table_query_check(query, pane->report, FOR_PANE, err);
}

void
pane_lines_lay_out(struct pane *pane, int width)
{
	const struct report *report = pane->report;

	vec_each (block, &pane->blocks)
		vec_free(&block->kept);
	pane->blocks.count = pane->line_count = 0;
	pane->laid_out_for = width;
	arena_free(&pane->lines);
	if (!report)
		return;
	vec_each (note, &report->banner)
		add_text(pane, SIZE_MAX, TONE_WARNING, *note, width);

	struct error err;
	bool needs_blank_line = false;

	/* A mistyped field must not look like a filter that nothing matches. */
	if (!query_is_sound(pane, &err))
		add_text(pane, SIZE_MAX, TONE_ERROR, err.message, width);
	for (size_t number = 0; number < report->sections.count; number++) {
		const struct section *section = report->sections.items[number];

		if (!section_is_for(section, FOR_PANE) || section_says_nothing(section, FOR_PANE))
			continue;
		if (needs_blank_line)
			add_text(pane, number, TONE_PLAIN, "", width);

		size_t before = pane->blocks.count;

		add_section(pane, number, width);
		needs_blank_line =
			section->kind != SECTION_LINE && pane->blocks.count > before &&
			(vec_last(&pane->blocks)->total || vec_last(&pane->blocks)->kept.count);
	}
	while (pane->widths.count < report->sections.count)
		vec_push(&pane->widths, (struct widths){ 0 });
	pane_lines_work(pane);
}

static size_t
count_matches(const struct pane *pane)
{
	size_t matches = 0;

	vec_each (block, &pane->blocks)
		if (block->kind == BLOCK_ROWS || block->kind == BLOCK_ITEMS)
			matches += block->count;
	vec_each (section, &pane->report->sections)
		if ((*section)->hanging && table_query_finds_words(&pane->query, (*section)->line))
			matches++;
	return matches;
}

bool
pane_lines_go_on_below(const struct pane *pane)
{
	return pane->top + (size_t)pane->box.height < pane->line_count;
}

void
pane_lines_position(const struct pane *pane, struct text *out)
{
	const struct block *block = pane_lines_at(pane, pane->cursor).block;
	struct error err;

	if (pane->filter && pane->report && !query_is_sound(pane, &err)) {
		text_separate(out, ", ");
		text_printf(out, "/%s: not understood", pane->filter);
	} else if (pane->filter && pane->report) {
		size_t matches = count_matches(pane);

		text_separate(out, ", ");
		text_printf(out, "/%s: %s match%s", pane->filter, format_count(matches).text,
			    matches == 1 ? "" : "es");
	} else if (block && block->kind != BLOCK_TEXT && !block->section->far_tree.items.count &&
		   block->first + block->count > (size_t)pane->box.height) {
		text_separate(out, ", ");
		text_printf(out, "%s of ", format_count(pane->cursor - block->first + 1).text);
		text_add(out, format_count(block->count).text);
	} else if (pane_lines_go_on_below(pane)) {
		text_separate(out, ", ");
		text_add(out, "more below");
	}
}
