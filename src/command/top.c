/* `top`: in batch use it takes its own readings; in the explorer it ranks those of the watch. */
#include "command/top.h"

#include <math.h>
#include <string.h>

#include "base/parse.h"
#include "command/sweep.h"
#include "fabric/names.h"

enum { MOST_SAMPLES = 1000000, MOST_ROWS_KEPT = 2000000 };

typedef VEC(struct top_row) row_vec;

struct sampling {
	uint64_t readings; /* whole sweeps so far; the first gives no rates yet */
	int64_t due_us;
	row_vec kept; /* of all samples, since JSON and CSV are printed once */
	struct arena traffic;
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
choose_word(struct job *job, const char *option, const char *(*word)(size_t), unsigned *choice)
{
	const char *given = job_option(job, option);
	struct text words = { 0 };
	bool found = !given;

	for (unsigned i = 0; given && word(i); i++) {
		text_printf(&words, " %s", word(i));
		if (!strcmp(given, word(i))) {
			*choice = i;
			found = true;
		}
	}
	if (!found)
		error_set(&job->err, ERROR_INPUT, "--%s takes one of:%s", option, words.data);
	text_free(&words);
	return found;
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
	bool live = !job->session->settings.files.count;
	unsigned span = live ? SPAN_RATE : SPAN_TOTAL, grouping = BY_PORT, sort = SORT_COUNT;

	*choices = (struct choices){ .samples = 1,
				     .limit = UINT64_MAX,
				     .interval_us = job->session->settings.interval_us };
	if (!choose_word(job, "show", span_word, &span) ||
	    !choose_word(job, "group", grouping_word, &grouping) ||
	    !choose_word(job, "sort", sort_word, &sort) ||
	    !choose_count(job, "count", &choices->samples) ||
	    !choose_count(job, "limit", &choices->limit))
		return false;
	choices->view = (struct top_view){ .span = live ? span : SPAN_TOTAL,
					   .grouping = grouping,
					   .sort = sort };
	return true;
}

static double
key_of(struct amount amount)
{
	return amount.saturated ? INFINITY : amount.value;
}

/* Without a chosen column, the busier direction counts. */
static double
rank(const struct top_view *view, const struct port *port, const struct traffic *traffic)
{
	enum measure first = view->sort < MEASURE_COUNT ? view->sort : MEASURE_OUT;
	enum measure last = view->sort < MEASURE_COUNT ? view->sort : MEASURE_IN;
	struct reading reading;
	double key = -1;

	if (view->sort == SORT_BY_NAME || (view->sort == SORT_BY_PEER && view->grouping != BY_PORT))
		return 0;
	if (view->sort == SORT_BY_PEER)
		return -(double)(port->peer->node->rank * 256U + port->peer->number);
	if (!traffic && !port_reading(port, &reading))
		return key;
	for (enum measure measure = first; measure <= last; measure++) {
		double value = key_of(traffic ? traffic->amounts[measure]
					      : port_amount(port, &reading, measure, view->span));

		key = MAX(key, value);
	}
	return key;
}

static int
compare_rows(const void *a, const void *b)
{
	const struct top_row *first = a, *second = b;

	return first->key != second->key ? COMPARE(second->key, first->key)
					 : COMPARE(first->order, second->order);
}

/* With `arena`, or in groups, each row keeps its numbers as they are now. */
static row_vec
make_rows(const struct top_view *view, const port_list *ports, struct arena *arena, bool freeze)
{
	struct map groups = { 0 };
	row_vec rows = { 0 };

	vec_each (each, ports) {
		const struct port *port = *each;
		const struct node *node = port->node;
		uint64_t group = view->grouping == BY_HOST && node->host ? hash_string(node->host)
									 : node->index;
		struct traffic *traffic =
			view->grouping == BY_PORT ? NULL : map_get(&groups, group);

		if (view->grouping != BY_PORT && is_switch(node) != (view->grouping == BY_SWITCH))
			continue;
		if (!traffic) {
			struct traffic none = traffic_none();

			if (freeze || view->grouping != BY_PORT)
				traffic = arena_copy(arena, &none, sizeof none);
			if (view->grouping != BY_PORT)
				map_put(&groups, group, traffic);
			vec_push(&rows,
				 (struct top_row){ 0, (uint32_t)rows.count, 1, port, traffic });
		}
		if (traffic)
			traffic_add(traffic, port, view->span);
	}
	vec_each (row, &rows)
		row->key = rank(view, row->port, row->traffic);
	vec_sort(&rows, compare_rows);
	map_free(&groups);
	return rows;
}

static void
add_table(struct job *job, struct choices *choices, const port_list *ports)
{
	struct top_view *view = &choices->view;
	row_vec rows = make_rows(view, ports, &job->report.arena, false);

	view->count = MIN(rows.count, choices->limit);
	view->rows = report_keep(&job->report, &rows);
	view->has_history = job->interactive && job->fabric->scheduler && view->grouping == BY_PORT;
	if (job->interactive && job->fabric->scheduler) {
		view->now_us = job->fabric->clock();
		view->stale_after_us = stale_after_us(choices->interval_us);
	}
	top_add_table(&job->report, *view);
}

static void
free_sampling(void *state)
{
	struct sampling *sampling = state;

	vec_free(&sampling->kept);
	arena_free(&sampling->traffic);
	free(sampling);
}

static enum run
keep_sample(struct job *job, struct choices *choices, const port_list *ports)
{
	struct sampling *sampling = job->state;
	row_vec rows = make_rows(&choices->view, ports, &sampling->traffic, true);
	size_t count = MIN(rows.count, choices->limit);

	for (size_t i = 0; i < count; i++) {
		rows.items[i].sample = (uint32_t)sampling->readings - 1;
		vec_push(&sampling->kept, rows.items[i]);
	}
	vec_free(&rows);
	choices->view.rows = sampling->kept.items;
	choices->view.count = sampling->kept.count;
	top_add_table(&job->report, choices->view);
	return RUN_DONE;
}

static enum run
take_samples(struct job *job, struct choices *choices, const port_list *ports)
{
	bool as_text = job->session->settings.format == FORMAT_TEXT;
	int64_t now_us = job->fabric->clock();

	if (!as_text && choices->samples * ports->count > MOST_ROWS_KEPT)
		return job_fail(job, ERROR_INPUT,
				"JSON and CSV hold at most %s rows at once: lower --count, or give "
				"a FILTER",
				format_count(MOST_ROWS_KEPT).text);
	if (!job->state) {
		job->state = xcalloc(1, sizeof(struct sampling));
		job->free_state = free_sampling;
	}

	struct sampling *sampling = job->state;

	if (now_us < sampling->due_us) {
		job->wake_at_us = sampling->due_us;
		return RUN_WAITING;
	}
	if (sampling->due_us || !job->need.since_us)
		job->need.since_us = now_us;
	sampling->due_us = 0;
	vec_each (port, ports)
		counters_want(job->fabric, *port, &job->need);
	if (job->need.waiting)
		return RUN_WAITING;
	if (sampling->readings++ && as_text)
		add_table(job, choices, ports);
	else if (sampling->readings > 1)
		keep_sample(job, choices, ports);
	if (sampling->readings > choices->samples)
		return RUN_DONE;
	job->show_now = sampling->readings > 1;
	job->wake_at_us = sampling->due_us = job->need.since_us + choices->interval_us;
	snprintf(job->progress, sizeof job->progress, "measuring");
	return RUN_WAITING;
}

static enum run
run_top(struct job *job)
{
	struct choices choices;
	port_list ports = { 0 };

	if (!read_choices(job, &choices))
		return RUN_FAILED;

	enum run result = job_await_topology(job);

	if (result == RUN_DONE)
		result = sweep_choose(job, job_argument(job, 0), &ports);
	if (result != RUN_DONE)
		return result;
	if (job->interactive || !job->fabric->scheduler)
		add_table(job, &choices, &ports);
	else
		result = take_samples(job, &choices, &ports);
	if (!job->fabric->scheduler)
		report_note(&job->report,
			    "A saved fabric has one reading, so these are totals, not rates.");
	if (result == RUN_DONE)
		sweep_report_unread(job, &ports);
	if (result == RUN_DONE && !job->interactive)
		job_report_gaps(job);
	vec_free(&ports);
	return result;
}

const struct command top_command = {
	.name = "top",
	.usage = "[FILTER]",
	.summary = "rates, busiest first",
	.details = "Reads the counters, waits one --interval, and reads them again. FILTER is part "
		   "of a "
		   "name, or a host list such as gpu[001-016]. Packets are those of both "
		   "directions, and "
		   "errors are the physical ones.",
	.peer = "perfquery -x LID PORT, twice",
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
	.run = run_top,
};
