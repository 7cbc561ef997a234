/* `top`: in batch use it takes its own readings; in the explorer it ranks those of the watch. */
#include "command/watch/top.h"

#include "base/parse.h"
#include "fabric/names.h"
#include "job/sweep.h"
#include "live/agents.h"

enum { MOST_SAMPLES = 1000000, MOST_ROWS_KEPT = 2000000 };

struct top {
	struct ranking *shown, *next; /* for the explorer, and for a file */
	uint64_t request;

	uint64_t readings; /* whole sweeps so far, in batch use; the first gives no rates yet */
	int64_t due_us;
	VEC(struct ranking *) samples;
	VEC(struct top_row) rows;
};

struct choices {
	struct top_view view;
	uint64_t samples, limit;
	int64_t interval_us;
};

const char *
grouping_word(size_t grouping)
{
	static const char *const words[GROUPING_COUNT] = { "port", "host", "switch" };

	return grouping < GROUPING_COUNT ? words[grouping] : NULL;
}

const char *
sort_word(size_t sort)
{
	return sort == SORT_BY_NAME ? "name" : sort == SORT_BY_PEER ? "peer" : measure_word(sort);
}

static bool
choose_word(struct job *job, const char *option, const char *(*word)(size_t), size_t *choice)
{
	return !job_option(job, option) ||
	       parse_word(job_option(job, option), word, choice,
			  arena_printf(&job->report.arena, "--%s takes one of", option), &job->err);
}

static bool
choose_count(struct job *job, const char *option, uint64_t *count)
{
	const char *given = job_option(job, option);

	return !given || (parse_number(given, MOST_SAMPLES, count) && *count) ||
	       fail(&job->err, ERROR_INPUT, "--%s takes a number from 1 to %d", option,
		    MOST_SAMPLES);
}

static bool
read_choices(struct job *job, struct choices *choices)
{
	size_t span = SPAN_RATE, grouping = BY_PORT, sort = SORT_COUNT;

	*choices = (struct choices){ .samples = 1,
				     .limit = UINT64_MAX,
				     .interval_us = job->session->settings.watching.interval_us };
	if (!choose_word(job, "show", span_word, &span) ||
	    !choose_word(job, "group", grouping_word, &grouping) ||
	    !choose_word(job, "sort", sort_word, &sort) ||
	    !choose_count(job, "count", &choices->samples) ||
	    !choose_count(job, "limit", &choices->limit))
		return false;
	choices->view = (struct top_view){ .span = span, .grouping = grouping, .sort = sort };
	return true;
}

static void
free_top(void *state)
{
	struct top *top = state;

	ranking_free(top->shown);
	ranking_free(top->next);
	vec_each (sample, &top->samples)
		ranking_free(*sample);
	vec_free(&top->samples);
	vec_free(&top->rows);
	free(top);
}

/* In the explorer the options and the filter can change between one call and the next. */
static uint64_t
hash_of_request(const struct job *job, const struct top_view *view)
{
	unsigned choices[] = { view->span, view->grouping, view->sort };

	return hash_bytes(hash_string(job_argument(job, 0) ? job_argument(job, 0) : ""), choices,
			  sizeof choices);
}

/* A row has both directions of its cable, so the far ends would only repeat it. */
static enum run
choose_ranked(struct job *job, port_list *ports)
{
	node_list nodes = { 0 };
	enum run result = choose_nodes(job, job_argument(job, 0), &nodes);
	const struct fabric_scope *scope = session_scope(job->session);

	vec_each (node, &nodes)
		each_port (port, *node)
			if (port->peer && scope_has_port(scope, port))
				vec_push(ports, port);
	vec_free(&nodes);
	return result;
}

static bool
has_counters(const struct fabric *fabric, const port_list *ports)
{
	vec_each (port, ports)
		if (!counters_trouble(fabric, *port))
			return true;
	return false;
}

/* Shows the latest whole ranking while the next is made, in slices. */
static enum run
keep_ranked(struct job *job, struct top *top, const struct choices *choices)
{
	uint64_t request = hash_of_request(job, &choices->view);

	if (!top->next || request != top->request) {
		port_list ports = { 0 };

		if (choose_ranked(job, &ports) != RUN_DONE)
			return RUN_FAILED;
		ranking_free(top->next);
		top->next = ranking_new(choices->view, &ports, false);
		top->request = request;
	}
	if (ranking_advance(top->next, slice_begin())) {
		ranking_free(top->shown);
		top->shown = top->next;
		top->next = NULL;
	}
	if (!top->shown)
		return RUN_BUSY;

	struct top_view view = top->shown->view;

	view.count = MIN(view.count, choices->limit);
	view.watched = job_is_watched(job) && fabric_has_rates(job->fabric) ? job->session : NULL;
	if (!fabric_has_rates(job->fabric) && has_counters(job->fabric, &top->shown->ports))
		report_note(&job->report,
			    "A saved fabric has one reading, so these are totals, not rates.");
	top_add_table(&job->report, view);
	sweep_report_unread(job, &top->shown->ports);
	return top->next ? RUN_BUSY : RUN_DONE;
}

/* Plain text prints each sample as it comes; JSON and CSV print them all at the end. */
static void
add_sample(struct job *job, struct top *top, const struct choices *choices, const port_list *ports)
{
	port_list copy = { 0 };

	if (job->session->settings.format == FORMAT_TEXT) {
		vec_each (sample, &top->samples)
			ranking_free(*sample);
		top->samples.count = top->rows.count = 0;
	}
	vec_each (port, ports)
		vec_push(&copy, *port);

	struct ranking *ranking = ranking_new(choices->view, &copy, true);

	while (!ranking_advance(ranking, slice_begin()))
		continue;
	vec_push(&top->samples, ranking);
	for (size_t i = 0; i < MIN(ranking->view.count, choices->limit); i++) {
		vec_push(&top->rows, ranking->view.rows[i]);
		vec_last(&top->rows)->sample = (uint32_t)top->readings - 1;
	}

	struct top_view view = ranking->view;

	view.rows = top->rows.items;
	view.count = top->rows.count;
	top_add_table(&job->report, view);
}

static enum run
take_samples(struct job *job, struct top *top, const struct choices *choices,
	     const port_list *ports)
{
	int64_t now_us = fabric_now(job->fabric);

	if (job->session->settings.format != FORMAT_TEXT &&
	    choices->samples * ports->count > MOST_ROWS_KEPT)
		return job_fail(job, ERROR_INPUT,
				"JSON and CSV hold at most %s rows at once: lower --count, or give "
				"a FILTER",
				format_count(MOST_ROWS_KEPT).text);
	if (now_us < top->due_us) {
		job->wake_at_us = top->due_us;
		return RUN_WAITING;
	}
	if (top->due_us || !job->need.since_us)
		job->need.since_us = now_us;
	top->due_us = 0;
	vec_each (port, ports)
		counters_want(job->fabric, *port, &job->need);
	if (job->need.waiting)
		return RUN_WAITING;
	if (top->readings++)
		add_sample(job, top, choices, ports);
	if (top->readings > choices->samples) {
		sweep_report_unread(job, ports);
		return RUN_DONE;
	}
	job->show_now = top->readings > 1;
	job->wake_at_us = top->due_us = job->need.since_us + choices->interval_us;
	snprintf(job->progress, sizeof job->progress, "measuring");
	return RUN_WAITING;
}

static enum run
run_top(struct job *job)
{
	struct top *top = job_state(job, sizeof *top, free_top);
	struct choices choices;
	port_list ports = { 0 };
	enum run result = read_choices(job, &choices) ? job_await_topology(job) : RUN_FAILED;

	if (result != RUN_DONE)
		return result;
	if (!fabric_has_rates(job->fabric))
		choices.view.span = SPAN_TOTAL;
	if (job_is_watched(job) || !fabric_can_ask(job->fabric))
		result = keep_ranked(job, top, &choices);
	else if ((result = choose_ranked(job, &ports)) == RUN_DONE)
		result = take_samples(job, top, &choices, &ports);
	if (result == RUN_DONE && !job->on_screen)
		job_report_gaps(job);
	vec_free(&ports);
	return result;
}

const struct command top_command = {
	.name = "top",
	.usage = "[FILTER]",
	.summary = "rates, busiest first",
	.details = "Reads the counters, waits one --interval, and reads them again. Packets are "
		   "those of both directions, and errors are the physical ones. " FILTER_DETAILS,
	.diags_command = "perfquery -x LID PORT, twice",
	.most_arguments = 1,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.options =
		(const struct command_option[]){
			{ "count",
			  0,
			  "N",
			  "take this many samples, one --interval apart (default 1)",
			  { 0 } },
			{ "limit", 0, "N", "print only the first N rows of each", { 0 } },
			{ "sort",
			  0,
			  "COLUMN",
			  "out, in, load, packets, wait, discards, errors, name or peer",
			  { COMPLETE_WORDS, sort_word } },
			{ "group",
			  0,
			  "WHAT",
			  "one row for each port, host or switch",
			  { COMPLETE_WORDS, grouping_word } },
			{ "show",
			  0,
			  "WHAT",
			  "rates, amounts since the baseline, or totals",
			  { COMPLETE_WORDS, span_word } },
			{ 0 },
		},
	.needs = NEEDS_NOTHING,
	.live = true,
	.takes_filter = true,
	.view = VIEW_TOP,
	.run = run_top,
};
