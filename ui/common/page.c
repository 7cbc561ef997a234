#include "ui/common/page.h"

#include <string.h>

#include "command/diagnose/problems.h"
#include "command/options.h"
#include "fabric/filter.h"
#include "fabric/names.h"
#include "job/table_options.h"
#include "store/recording/recording.h"
#include "ui/pane/pane_cursor.h"
#include "ui/pane/pane_draw.h"
#include "ui/pane/pane_lines.h"
#include "ui/pane/pane_marks.h"

enum {
	REST_FACTOR = 10,	/* after making its report, a page rests this many times as long */
	ROWS_REMEMBERED = 6000, /* longer tables are compared only when that is asked for */
	EAGER_STEPS = 6,	/* the first steps come sooner than the interval */
};
#define GATHER_NEWS_US \
	(60 * MILLISECOND) /* changes come in bursts, and one step takes them all \
			    */
#define SOONEST_STEP_US (15 * MILLISECOND)
#define FRESH_ENOUGH_US (10 * SECOND)

static const struct trouble *
trouble_at_port(const struct explorer *explorer, struct jump place)
{
	struct node *node;
	struct port *port;

	if (!fabric_locate(explorer->fabric, place, &node, &port) || !port)
		return NULL;
	return troubles_at(&explorer->troubles, port);
}

static enum tone
trouble_of(void *explorer, struct jump subject)
{
	const struct trouble *trouble = trouble_at_port(explorer, subject);

	return trouble ? trouble->tone : TONE_PLAIN;
}

static enum tone
rate_trouble_of(void *explorer, struct jump end)
{
	const struct trouble *trouble = trouble_at_port(explorer, end);

	return trouble && trouble->is_slow ? trouble->tone : TONE_PLAIN;
}

static struct page *
new_page(struct explorer *explorer, const char *title)
{
	struct page *page = xcalloc(1, sizeof *page);

	page->explorer = explorer;
	page->title = xstrdup(title);
	page->pane.rate_trouble = rate_trouble_of;
	page->pane.context = explorer;
	page->pane.query.sorts_short_names = true;
	return page;
}

static void
take_table_options(struct pane *pane, const struct invocation *call)
{
	const char *where = invocation_option(call, "where");

	table_options_read(call, &pane->query, &pane->complaint);
	pane->filter = where ? xstrdup(where) : NULL;
}

struct page *
page_new(struct explorer *explorer, struct invocation *call)
{
	struct text title = { 0 };

	text_add(&title, call->command->name);
	vec_each (argument, &call->arguments)
		text_printf(&title, " %s", *argument);

	struct page *page = new_page(explorer, title.data);

	take_table_options(&page->pane, call);
	page->job = job_new(explorer->session, call);
	page->job->need.since_us =
		explorer->session->watch.paused ? 0 : system_clock() - FRESH_ENOUGH_US;
	page->state = RUN_BUSY;
	page->settled_node_filter = page_node_filter(page);
	/* The marks tell rows apart, which is no use where all are about one port. */
	if (!page->job->call.command->of_one_port)
		page->pane.trouble = trouble_of;
	page->pane.leaves_out_unknown = !fabric_has_rates(explorer->fabric);
	text_free(&title);
	return page;
}

struct page *
page_of_report(struct explorer *explorer, struct report *report)
{
	struct page *page = new_page(explorer, "");

	page->report = *report;
	*report = (struct report){ 0 };
	pane_show(&page->pane, &page->report);
	return page;
}

struct page *
page_of_line(struct explorer *explorer, const char *line)
{
	struct invocation call = { 0 };
	struct report report = { 0 };
	struct error err;

	if (options_parse_line(line, &call, &err))
		return page_new(explorer, &call);
	invocation_free(&call);
	report_line(&report, TONE_ERROR, "%s", err.message);
	return page_of_report(explorer, &report);
}

void
page_free(struct page *page)
{
	if (!page)
		return;
	pane_free(&page->pane);
	job_free(page->job);
	report_free(&page->report);
	free(page->title);
	free(page->waiting_search);
	free(page);
}

void
page_drop_answer(struct page *page)
{
	if (!page->job || page->job->written || page->job->call.command->writes_file)
		return;
	page->pane.report = NULL;
	pane_lines_lay_out(&page->pane, page->pane.laid_out_for);
	job_begin_again(page->job);
	page->state = RUN_BUSY;
	page->has_finished = page->filtering = page->refreshing = false;
}

static void
note_finish(struct page *page)
{
	if (page->refreshing && page->pane.remembers) {
		size_t changes = pane_marks_update(&page->pane);

		if (changes)
			explorer_say(page->explorer, TONE_WARNING,
				     "Read again: %s line%s changed, marked *.",
				     format_count(changes).text, plural(changes));
		else
			explorer_say(page->explorer, TONE_PLAIN, "Read again%s.",
				     page->pane.seen.count ? ": nothing changed" : "");
	} else if (page->refreshing) {
		explorer_say(page->explorer, TONE_PLAIN, "Read again.");
	} else if (!page->has_finished) {
		pane_marks_remember(&page->pane, ROWS_REMEMBERED);
	}
	if (!page->has_finished || page->refreshing)
		page->read_us = system_clock();
	page->has_finished = true;
	page->refreshing = false;
}

static void
update_troubles(struct explorer *explorer)
{
	const struct findings *findings = problems_so_far(explorer->problems->job);

	if (findings && troubles_update(&explorer->troubles, findings, explorer->fabric))
		explorer->dirty = true;
}

bool
page_awaits_seek(const struct page *page)
{
	return recording_is_seeking(recording_of(page->explorer->fabric));
}

void
page_step(struct page *page)
{
	struct job *job = page->job;
	int64_t began_us = system_clock();

	if (page_awaits_seek(page)) {
		page->state = RUN_BUSY;
		return;
	}
	if (page->steps && page->scope_changes != page->explorer->scope_changes &&
	    job->call.command->follows_scope)
		job_begin_again(job);
	page->scope_changes = page->explorer->scope_changes;
	page->state = job_step(job);
	page->revision = page->explorer->fabric->revision;
	page->finished = ask_status(page->explorer->fabric)->finished;
	page->moment_us = page->explorer->fabric->taken_us;
	page->steps++;
	if (page->state == RUN_FAILED) {
		report_free(&page->report);
		report_line(&page->report,
			    job->err.kind == ERROR_NOT_IN_FILE ? TONE_DIM : TONE_ERROR, "%s",
			    job->err.message);
	}
	pane_show(&page->pane, page->state == RUN_FAILED ? &page->report : &job->report);
	page->filtering = pane_lines_have_work(&page->pane);
	if (page->state == RUN_DONE)
		note_finish(page);
	if (page->state == RUN_DONE && page == page->explorer->problems)
		update_troubles(page->explorer);
	page->stepped_us = system_clock();
	page->cost_us = page->stepped_us - began_us;
	/* A busy job's progress is drawn with the next tick, not after each slice. */
	page->explorer->dirty |=
		page->state != RUN_BUSY && (page != page->explorer->problems || page->shown);
}

void
page_catch_up(struct page *page)
{
	struct job *job = page->job;

	if (!job || !page->steps || page->moment_us == page->explorer->fabric->taken_us ||
	    job->is_timeless || job->call.command->writes_file || page_awaits_seek(page))
		return;
	if (!job->call.command->live || job->reads_once)
		job_refresh(job);
	page_step(page);
}

static int64_t
next_step_us(const struct page *page)
{
	const struct explorer *explorer = page->explorer;
	const struct job *job = page->job;
	int64_t rested_us = page->stepped_us + MAX(SOONEST_STEP_US, REST_FACTOR * page->cost_us);
	int64_t interval_us = explorer_interval_us(explorer);
	bool has_news = page->revision != explorer->fabric->revision;

	if (page->state == RUN_BUSY)
		return page->not_before_us;
	if (page->scope_changes != explorer->scope_changes && job->call.command->follows_scope)
		return 0;
	if (page->state == RUN_WAITING) {
		if (has_news || page->finished != ask_status(page->explorer->fabric)->finished)
			return explorer->fabric->discovered ? rested_us
							    : rested_us + GATHER_NEWS_US;
		return job->wake_at_us ? job->wake_at_us : page->stepped_us + SECOND;
	}
	if (!job->call.command->live)
		return INT64_MAX;
	if (has_news)
		return rested_us + GATHER_NEWS_US;
	if (explorer->session->watch.paused || !fabric_can_ask(explorer->fabric))
		return INT64_MAX;
	/* Rates take two readings, and should show as soon as they exist. */
	return MAX(rested_us,
		   page->stepped_us + (page->steps < EAGER_STEPS ? interval_us / 4 : interval_us));
}

static bool
has_node_filter(const struct page *page, const char *words, bool searches)
{
	const char *present = page_node_filter(page);

	if (!words || !*words)
		return !present;
	return present && !strcmp(present, words) && page->job->searches == searches;
}

void
page_set_node_filter(struct page *page, const char *words, bool searches)
{
	/* A host list may be only half typed. */
	if (has_node_filter(page, words, searches) ||
	    !filter_is_sound(page->explorer->fabric, words))
		return;

	struct invocation *call = &page->job->call;

	page->job->searches = searches;
	call->arguments.count = 0;
	if (words && *words) {
		vec_push(&call->arguments, arena_string(&call->arena, words));
		page->pane.pin = PIN_START;
	}
	page_step(page);
}

int64_t
page_tick(struct page *page)
{
	page_catch_up(page);
	if (page->waiting_search) {
		if (system_clock() < page->search_due_us)
			return page->search_due_us;
		page_set_node_filter(page, page->waiting_search, true);
		free(page->waiting_search);
		page->waiting_search = NULL;
	}
	if (page->filtering) {
		int64_t began_us = system_clock();

		page->filtering = pane_lines_work(&page->pane);
		pane_cursor_settle(&page->pane);
		page->stepped_us = system_clock();
		page->cost_us += page->stepped_us - began_us;
		page->explorer->dirty |= !page->filtering;
		return 0;
	}
	if (!page->job)
		return INT64_MAX;
	if (system_clock() >= next_step_us(page))
		page_step(page);
	return page->filtering ? 0 : next_step_us(page);
}

bool
page_holds_a_mad(const struct page *page)
{
	const struct report *report = page->pane.report;

	for (size_t i = 0; report && i < report->sections.count; i++)
		if (report->sections.items[i]->kind == SECTION_TREE &&
		    report->sections.items[i]->tree.summary)
			return true;
	return false;
}

static void
watch_subject(struct explorer *explorer, struct jump subject)
{
	struct node *node;
	struct port *port;

	if (fabric_locate(explorer->fabric, subject, &node, &port) && port)
		explorer_watch(explorer, port);
}

void
page_draw(struct page *page, struct box box, bool focused)
{
	struct explorer *explorer = page->explorer;
	struct text progress = { 0 };

	page_catch_up(page);
	page->shown = true;
	page->has_focus = focused;
	pane_draw(&page->pane, box, focused);
	page->filtering |= pane_lines_have_work(&page->pane);
	if (!page->pane.line_count && page->job && page->state != RUN_DONE && page->steps) {
		job_describe_progress(page->job, &progress);
		draw_paragraph((struct box){ box.y, box.x + 1, box.height, box.width - 1 },
			       theme.tones[TONE_DIM], progress.data);
		text_free(&progress);
	}
	if (focused)
		text_add(&explorer->help, text_string(&page->pane.help));
	vec_each (subject, &page->pane.subjects)
		watch_subject(explorer, *subject);
}

/* What is not watched says when it was read, once that is a while ago or the fabric has changed. */
static bool
is_out_of_date(const struct page *page)
{
	const struct job *job = page->job;
	const struct fabric *fabric = page->explorer->fabric;

	if (!job || !page->has_finished || !fabric_can_ask(fabric) ||
	    (job->call.command->needs == NEEDS_NOTHING && !job->reads_once) ||
	    (job->call.command->live && !job->reads_once))
		return false;
	return system_clock() - page->read_us > FRESH_ENOUGH_US ||
	       page->revision != fabric->revision;
}

void
page_status(const struct page *page, struct text *out)
{
	if (page->job && page->steps && page->pane.line_count &&
	    (page->state == RUN_WAITING || page->state == RUN_BUSY) &&
	    (!page->has_finished || page->refreshing))
		job_describe_progress(page->job, out);
	else if (is_out_of_date(page))
		text_printf(out, "as of %s: r reads again", format_time_of_day(page->read_us).text);
	if (page->job && page_node_filter(page)) {
		text_separate(out, ", ");
		text_printf(out, "/%s", page_node_filter(page));
	}
	pane_lines_position(&page->pane, out);
}

const char *
page_title(const struct page *page)
{
	const struct report *report = page->pane.report;

	return report && report->title ? report->title : page->title;
}

bool
page_filters_nodes(const struct page *page)
{
	return page->job && page->job->call.command->takes_filter;
}

const char *
page_node_filter(const struct page *page)
{
	return page_filters_nodes(page) ? job_argument(page->job, 0) : NULL;
}

const char *
page_current_filter(const struct page *page)
{
	return page->pane.filter ? page->pane.filter : page_node_filter(page);
}

void
page_set_option(struct page *page, const char *name, const char *value)
{
	struct invocation *call = &page->job->call;

	vec_keep(given, &call->options, strcmp(given->name, name));
	if (value)
		vec_push(&call->options, (struct given_option){ name, value });
	page->pane.widths.count = 0;
	page_step(page);
	page->not_before_us = system_clock() + MILLISECOND; /* the key is drawn before more work */
}

bool
page_is_writing(const struct page *page)
{
	return page && page->job && page->job->call.command->writes_file && !page->has_finished &&
	       page->state != RUN_FAILED;
}
