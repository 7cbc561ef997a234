#include "ui/views/evidence.h"

#include <stdio.h>

#include "command/diagnose/finding_jobs.h"
#include "command/diagnose/findings_table.h"
#include "command/diagnose/problems.h"
#include "fabric/port.h"
#include "job/cells.h"
#include "ui/pane/pane_lines.h"

extern const struct command problems_command;

enum { FRAME_LINES = 2, LOWEST_VIEW = 12, NODE_COLUMNS = 2 };

const struct finding *
evidence_selected_finding(const struct page *page)
{
	struct line line = pane_lines_at(&page->pane, page->pane.cursor);

	if (!line.block || line.block->kind != BLOCK_ROWS)
		return NULL;
	return findings_table_finding(&line.block->section->table, line.index);
}

static void
fill_end(const struct table *table, size_t index, struct row *row)
{
	const struct target *end = (const struct target *)table->context + index;
	struct reading reading;

	if (!end->port) {
		row_guid(row, end->node->guid);
		row_name(row, end->node);
		while (row->count < table->column_count)
			row_string(row, "");
		row->jump = jump_to_node(end->node);
		return;
	}
	row_end(row, end->port);
	row_state(row, end->port);
	row_rate(row, end->port);
	if (port_reading(end->port, &reading))
		row_errors(row, end->port, &reading);
	else
		row_string(row, "");
	row->jump = row->subject = jump_to_port(end->port);
}

static void
add_ends(struct report *report, const char *heading, struct target *ends, size_t count)
{
	static const struct column columns[] = {
		END_COLUMNS("", "Node", 0),
		{ "state", "State", COLUMN_EXTRA },
		RATE_COLUMNS(COLUMN_EXTRA),
		{ "errors", "Errors", COLUMN_SHRINK },
	};

	bool has_ports = false;

	for (size_t i = 0; i < count; i++)
		has_ports |= ends[i].port != NULL;
	if (count)
		report_table(report, (struct table){ .heading = heading,
						     .columns = columns,
						     .column_count = has_ports ? COUNT(columns)
									       : NODE_COLUMNS,
						     .row_count = count,
						     .context = ends,
						     .fill = fill_end });
}

static void
add_jobs(struct report *report, const struct finding *finding, const struct named_jobs *named)
{
	struct text words = { 0 };

	finding_tell_jobs(&words, named, finding, MOST_JOBS_NAMED);
	if (words.length)
		report_line(report, TONE_ACCENT, "%s", words.data);
	text_free(&words);
}

static void
describe(struct report *report, const struct finding *finding, const struct named_jobs *named)
{
	size_t length = finding->evidence ? strlen(finding->evidence) : 0;

	report_line(report, finding->is_known ? TONE_DIM : TONE_HEADING, "%s", finding->message);
	if (finding->known_remark)
		report_line(report, TONE_ACCENT, "%s", finding->known_remark);
	if (named)
		add_jobs(report, finding, named);
	/* The table names the ends of a finding that stands for many. */
	if (finding->lists_ends)
		length = finding->list_at;
	if (length)
		report_line(report, TONE_PLAIN, "%.*s", (int)length, finding->evidence);
	if (finding->cause)
		report_line(report, TONE_PLAIN, "Cause: %s.", finding->cause->message);
	if (finding_advice(finding))
		report_line(report, TONE_PLAIN, "To do: %s", finding_advice(finding));
	add_ends(report, NULL, finding->ends.items, finding->ends.count);
	add_ends(report, "The missing cables should lead to", finding->expected.items,
		 finding->expected.count);
}

bool
evidence_suits(const struct page *page)
{
	return page->job && page->job->call.command == &problems_command && page->job->state;
}

bool
evidence_renew(struct evidence *evidence, struct explorer *explorer, struct page *list)
{
	const struct finding *finding =
		evidence_suits(list) ? evidence_selected_finding(list) : NULL;
	struct report report = { 0 };

	if (!finding || strcmp(finding->id, evidence->id)) {
		page_free(evidence->page);
		evidence->page = NULL;
	}
	evidence->has_focus &= finding != NULL;
	if (!finding)
		return false;
	snprintf(evidence->id, sizeof evidence->id, "%s", finding->id);
	if (!evidence->page)
		evidence->page = page_of_report(explorer, &report);
	report_free(&evidence->page->report);
	describe(&evidence->page->report, finding, list->job->named_jobs);
	pane_show(&evidence->page->pane, &evidence->page->report);
	return true;
}

void
evidence_draw(struct evidence *evidence, struct explorer *explorer, struct page *list,
	      struct box *box)
{
	size_t list_lines = list->pane.line_count + FRAME_LINES;
	struct text status = { 0 };
	char title[32];

	evidence->box = (struct box){ 0 };
	if (box->height < LOWEST_VIEW || !evidence_renew(evidence, explorer, list)) {
		evidence->has_focus = false;
		return;
	}
	evidence->box = box_take_bottom(
		box, box->height - (int)MIN(list_lines, (size_t)(box->height + 1) / 2));
	page_draw(evidence->page, box_inside_frame(evidence->box), evidence->has_focus);
	if (evidence->page->pane.line_count > (size_t)(evidence->box.height - FRAME_LINES))
		text_add(&status, evidence->has_focus ? "Tab returns" : "Tab scrolls");
	snprintf(title, sizeof title, "Evidence for %s", evidence->id);
	draw_frame(evidence->box, title, status.data, evidence->has_focus);
	text_free(&status);
}
