/* `top`: in batch use it takes its own readings; in the explorer it shows those of the watch. */
#include "command/watch/top.h"

#include <inttypes.h>

#include "base/parse.h"
#include "fabric/names.h"
#include "fabric/past.h"
#include "job/gaps.h"
#include "job/job_span.h"
#include "job/read/sweep.h"
#include "live/agents.h"

enum { MOST_SAMPLES = 1000000 };

struct top {
	struct top_sample shown, next; /* the next is being made while its revision is not 0 */
	struct rises *rises;	       /* of --since; or NULL */
	struct fall_counts falls;      /* over the same stretch */
	bool has_falls;
	uint64_t request; /* that the next sample is for */

	uint64_t readings; /* whole sweeps so far, in batch use; the first gives no rates yet */
	int64_t due_us;
};

struct choices {
	size_t span, grouping;
	uint64_t samples;
};

const char *
grouping_word(size_t grouping)
{
	static const char *const words[GROUPING_COUNT] = { "port", "host", "switch", "job",
							   "cable" };

	return grouping < GROUPING_COUNT ? words[grouping] : NULL;
}

static bool
choose_word(struct job *job, const char *option, const char *(*word)(size_t), size_t *choice)
{
	return !job_option(job, option) ||
	       parse_word(job_option(job, option), word, choice,
			  arena_printf(&job->report.arena, "--%s takes one of", option), &job->err);
}

static bool
read_choices(struct job *job, struct choices *choices)
{
	const char *count = job_option(job, "count");

	*choices = (struct choices){ SPAN_RATE, BY_PORT, .samples = 1 };
	if (count && (!parse_number(count, MOST_SAMPLES, &choices->samples) || !choices->samples))
		return fail(&job->err, ERROR_INPUT, "--count takes a number from 1 to %d",
			    MOST_SAMPLES);
	if (job_option(job, "since") && job_option(job, "show"))
		return fail(&job->err, ERROR_INPUT,
			    "--since gives the amounts from then on, so it takes no --show");
	return choose_word(job, "show", span_word, &choices->span) &&
	       choose_word(job, "group", grouping_word, &choices->grouping);
}

static void
free_top(void *state)
{
	struct top *top = state;

	top_sample_free(&top->shown);
	top_sample_free(&top->next);
	rises_free(top->rises);
	fall_counts_free(&top->falls);
	free(top);
}

/* In the explorer the options and the filter can change between one call and the next. */
static uint64_t
hash_of_request(const struct job *job, const struct choices *choices)
{
	const char *filter = job_argument(job, 0);

	return hash_bytes(hash_string(filter ? filter : ""), choices, sizeof *choices);
}

/* Over a stretch of time, a cable that has died since may be the worst of all. */
static bool
has_row(const struct job *job, const struct port *port)
{
	return port->peer || (port->last_peer && job_option(job, "since"));
}

/* A cable's row needs both ends, also where the FILTER names one, or the other is lost. */
static void
add_other_ends(struct job *job, const node_list *nodes, port_list *ports)
{
	const struct fabric_scope *scope = session_scope(job->session);
	bool *is_chosen = xcalloc(job->fabric->nodes.count + 1, sizeof *is_chosen);
	size_t count = ports->count;

	vec_each (node, nodes)
		is_chosen[(*node)->index] = true;
	for (size_t i = 0; i < count; i++) {
		struct port *far = top_other_end(ports->items[i]);

		if (far && !(is_chosen[far->node->index] && scope_has_port(scope, far)))
			vec_push(ports, far);
	}
	free(is_chosen);
}

/* A port's row has both directions of its cable, so the far ends would only repeat it. */
static enum run
choose_ports(struct job *job, enum grouping grouping, port_list *ports)
{
	node_list nodes = { 0 };
	enum run result = choose_nodes(job, job_argument(job, 0), &nodes);
	const struct fabric_scope *scope = session_scope(job->session);

	vec_each (node, &nodes)
		each_port (port, *node)
			if (has_row(job, port) && scope_has_port(scope, port))
				vec_push(ports, port);
	if (grouping == BY_CABLE)
		add_other_ends(job, &nodes, ports);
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

static enum run
begin_sample(struct job *job, struct top *top, const struct choices *choices)
{
	top_sample_free(&top->next);
	top->next = (struct top_sample){ .span = choices->span,
					 .grouping = choices->grouping,
					 .number = 1,
					 .revision = table_new_revision() };
	if (job_option(job, "since")) {
		top->next.span = SPAN_BASELINE;
		top->next.rises = top->rises;
		top->next.falls = &top->falls;
		top->next.since_us = rises_start_us(top->rises);
		top->next.until_us = rises_end_us(top->rises);
	} else if (job_is_watched(job) && fabric_has_rates(job->fabric)) {
		top->next.watched = job->session;
	}
	if (choices->grouping == BY_JOB)
		top_sample_take_jobs(&top->next, job->named_jobs);
	top->next.lists_ports = choices->grouping == BY_JOB && job_option(job, "hostlist");
	top->request = hash_of_request(job, choices);
	return choose_ports(job, choices->grouping, &top->next.ports);
}

static void
show_next_sample(struct top *top)
{
	top_sample_free(&top->shown);
	top->shown = top->next;
	top->next = (struct top_sample){ 0 };
}

/* Shows the latest whole sample while the next is made, in slices. */
static enum run
follow_model(struct job *job, struct top *top, const struct choices *choices)
{
	if ((!top->next.revision || top->request != hash_of_request(job, choices)) &&
	    begin_sample(job, top, choices) != RUN_DONE)
		return RUN_FAILED;
	if (top_sample_advance(&top->next, slice_begin()))
		show_next_sample(top);
	if (!top->shown.revision)
		return RUN_BUSY;
	if (!fabric_has_rates(job->fabric) && has_counters(job->fabric, &top->shown.ports))
		report_note(&job->report,
			    "A saved fabric has one reading, so these are totals, not rates.");
	top_add_table(&job->report, &top->shown);
	if (!top->shown.since_us)
		sweep_report_unread(job, &top->shown.ports);
	return top->next.revision ? RUN_BUSY : RUN_DONE;
}

/* Each sample is a part of the answer, and is printed as it comes. */
static enum run
take_samples(struct job *job, struct top *top, const struct choices *choices)
{
	int64_t now_us = fabric_now(job->fabric);

	if (now_us < top->due_us) {
		job->wake_at_us = top->due_us;
		return RUN_WAITING;
	}
	if (top->due_us || !job->need.since_us)
		job->need.since_us = now_us;
	top->due_us = 0;
	if (begin_sample(job, top, choices) != RUN_DONE)
		return RUN_FAILED;
	vec_each (port, &top->next.ports) {
		struct port *far = top_sample_far_end(&top->next, *port);

		counters_want(job->fabric, *port, &job->need);
		if (far)
			counters_want(job->fabric, far, &job->need);
	}
	if (job->need.waiting)
		return RUN_WAITING;
	if (top->readings) {
		while (!top_sample_advance(&top->next, slice_begin()))
			continue;
		show_next_sample(top);
		top->shown.number = top->readings;
		top_add_table(&job->report, &top->shown);
	}
	if (top->readings == choices->samples) {
		sweep_report_unread(job, &top->shown.ports);
		return RUN_DONE;
	}
	job->report.is_part = top->readings > 0;
	top->readings++;
	top->due_us = job->need.since_us + job->session->settings.watching.interval_us;
	job->wake_at_us = top->due_us;
	snprintf(job->progress, sizeof job->progress, "measuring");
	return RUN_WAITING;
}

static enum run
refuse_since(struct job *job)
{
	return job_fail(job, ERROR_INPUT,
			"--since reads a recording: give one with -f. `record FILE` makes one");
}

/* Sums the counters from --since to the moment shown, in slices, unless that has been done. */
static enum run
sum_stretch(struct job *job, struct top *top)
{
	struct recording *recording = recording_of(job->fabric);
	int64_t since_us;
	bool done;

	if (!recording)
		return refuse_since(job);
	if (!recording_parse_time(recording, job_option(job, "since"), &since_us, &job->err))
		return RUN_FAILED;
	if (since_us >= fabric_now(job->fabric))
		return job_fail(job, ERROR_INPUT, "--since %s is not before the round shown, of %s",
				format_date(since_us).text,
				format_date(fabric_now(job->fabric)).text);
	if (!top->rises || !rises_are_current(top->rises, since_us)) {
		top_sample_free(&top->next);
		rises_free(top->rises);
		top->rises = rises_new(recording, since_us);
		top->has_falls = false;
	}
	if (!rises_advance(top->rises, slice_begin(), &done, &job->err))
		return RUN_FAILED;
	if (done && !top->has_falls)
		top->has_falls = fall_counts_take(&top->falls, job->fabric,
						  rises_start_us(top->rises), &job->err);
	if (done)
		return top->has_falls ? RUN_DONE : RUN_FAILED;
	if (top->shown.revision)
		top_add_table(&job->report, &top->shown);
	snprintf(job->progress, sizeof job->progress, "summing");
	return RUN_BUSY;
}

/* Of a job that has ended, the rates of its last moment would tell little. */
static void
look_back_over_job(struct job *job)
{
	if (!job->span || !job->span->has_ended || !job->fabric || !fabric_has_span(job->fabric) ||
	    job_option(job, "since") || job_option(job, "show"))
		return;
	vec_push(&job->call.options,
		 (struct given_option){ "since",
					arena_printf(&job->call.arena, "@%" PRId64,
						     job->fabric->past->span_from_us / SECOND) });
}

/* The explorer's other pages name jobs for as long as Top is by job. */
static void
note_jobs_in_view(struct job *job, const struct choices *choices)
{
	struct slurm *slurm = &job->session->slurm;
	bool is_in_view = job->session->owns_terminal && choices->grouping == BY_JOB;

	/* Pages that are not renewed anyway run again for a new revision. */
	if (is_in_view != slurm->is_in_view &&
	    !(job_is_renewed(job) && fabric_can_ask(job->fabric)))
		job->fabric->revision++;
	slurm->is_in_view = is_in_view;
}

static const struct named_jobs *
ask_for_jobs(struct job *job, const struct top *top)
{
	struct period period = named_jobs_present(job);

	period.from_us = job_option(job, "since") ? rises_start_us(top->rises) : period.until_us;
	return named_jobs_ask(job, period);
}

static enum run
run_top(struct job *job)
{
	look_back_over_job(job);

	struct top *top = job_state(job, sizeof *top, free_top);
	struct choices choices;
	const struct settings *settings = &job->session->settings;
	bool looks_back = job_option(job, "since");

	if (looks_back && !settings->files.count && !settings->demo)
		return refuse_since(job);
	job->session->wants_past |= looks_back && !job->fabric;

	enum run result = read_choices(job, &choices) ? job_await_topology(job) : RUN_FAILED;

	if (result == RUN_DONE && looks_back)
		result = sum_stretch(job, top);
	if (result != RUN_DONE)
		return result;
	note_jobs_in_view(job, &choices);

	const struct named_jobs *named = choices.grouping == BY_JOB ? ask_for_jobs(job, top) : NULL;

	if (named && named->is_awaited)
		return RUN_DONE; /* which the runner turns into a wait */
	if (named && !named->list)
		return job_fail(job, named->trouble.kind, "Slurm's jobs cannot be listed: %s",
				named->trouble.message);
	if (!fabric_has_rates(job->fabric))
		choices.span = SPAN_TOTAL;
	if (job_is_watched(job) || !fabric_can_ask(job->fabric))
		result = follow_model(job, top, &choices);
	else
		result = take_samples(job, top, &choices);
	if (result == RUN_DONE)
		job_report_gaps_quietly(job);
	return result;
}

const struct command top_command = {
	.name = "top",
	.usage = "[FILTER]",
	.summary = "rates, busiest first",
	.details = "Reads the counters, waits one --interval, and reads them again. Packets are "
		   "those of both directions, and errors are the physical ones. With -f RECORDING, "
		   "--since -7d --group cable ranks the week's cables: those that fell more than "
		   "once, "
		   "then by their errors at both ends. " FILTER_DETAILS,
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
			{ "group",
			  0,
			  "WHAT",
			  "one row for each port, cable, host, switch or Slurm job",
			  { COMPLETE_WORDS, grouping_word } },
			{ "show",
			  0,
			  "WHAT",
			  "rates, amounts since the zero point (baseline), or totals",
			  { COMPLETE_WORDS, span_word } },
			{ "since",
			  0,
			  "TIME",
			  "on a recording, the amounts from then until --at",
			  { 0 } },
			{ 0 },
		},
	.needs = NEEDS_NOTHING,
	.live = true,
	.takes_filter = true,
	.view = VIEW_TOP,
	.follows_scope = true,
	.run = run_top,
};
