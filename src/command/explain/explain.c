/* `explain`: whether the fabric caused the errors in a job's log. */
#include "command/explain/explain.h"

#include "base/file.h"
#include "base/slice.h"
#include "command/diagnose/problems.h"
#include "command/explain/answer.h"
#include "command/explain/parties.h"
#include "command/explain/statuses.h"
#include "command/explain/verdict.h"
#include "decode/input/feed.h"
#include "diagnose/routing/adaptive.h"

extern const struct command explain_command, problems_command;

/* Ranks that one fault hits give up within this time. Later errors are mostly its aftermath. */
#define SAME_FAILURE_US (10 * SECOND)
enum { MOST_JUDGED = 32, READ_AT_A_TIME = 1 << 16 };

enum stage { READING, OPENING, FINDING_PARTIES, MOVING_ON, CHECKING, TRACING, JUDGING, ANSWERING };

struct explaining {
	enum stage stage;
	FILE *stream; /* until it has ended */
	uint64_t bytes_read;
	bool is_damaged;
	struct job_log log;
	struct inquiry *inquiries;     /* one for each error of the log */
	VEC(struct inquiry *) pending; /* those that the fabric has a say in */
	size_t next;		       /* of those, in the present stage */
	struct scene scene;
	struct forwarding forwarding;
	struct job *problems; /* on their hosts; or NULL */
	struct evidence evidence;
};

static void
free_explaining(void *state)
{
	struct explaining *explaining = state;

	if (explaining->stream)
		fclose(explaining->stream);
	for (size_t i = 0; explaining->inquiries && i < explaining->log.errors.count; i++)
		inquiry_free(&explaining->inquiries[i]);
	free(explaining->inquiries);
	vec_free(&explaining->pending);
	job_free(explaining->problems);
	forwarding_free(&explaining->forwarding);
	scene_close(&explaining->scene);
	job_log_free(&explaining->log);
	free(explaining);
}

static const char *
name_of_input(const struct job *job)
{
	const char *path = job_argument(job, 0);

	if (path && strcmp(path, "-"))
		return path;
	return job->input.length ? "the paste" : "standard input";
}

static bool
is_of_first_failure(const struct explaining *explaining, const struct job_error *error)
{
	int64_t first_us = explaining->log.errors.items[0].time_us;

	return explaining->pending.count < MOST_JUDGED &&
	       (!error->time_us || (first_us && error->time_us - first_us <= SAME_FAILURE_US));
}

static void
open_inquiries(struct explaining *explaining)
{
	const job_error_list *errors = &explaining->log.errors;

	explaining->inquiries = xcalloc(errors->count, sizeof *explaining->inquiries);
	for (size_t i = 0; i < errors->count; i++) {
		struct inquiry *inquiry = &explaining->inquiries[i];

		inquiry->error = &errors->items[i];
		if (status_judge(inquiry))
			continue;
		if (explaining->inquiries->verdict == VERDICT_NOT_JUDGED &&
		    is_of_first_failure(explaining, inquiry->error))
			vec_push(&explaining->pending, inquiry);
		else
			text_add(&inquiry->reason, "It came after the first; give its line alone.");
	}
}

static enum run
read_log(struct job *job, struct explaining *explaining)
{
	struct time_slice slice = slice_begin();
	char bytes[READ_AT_A_TIME];

	for (size_t got; (got = fread(bytes, 1, sizeof bytes, explaining->stream));) {
		job_log_add(&explaining->log, bytes, got);
		explaining->bytes_read += got;
		if (!slice_is_over(slice))
			continue;
		snprintf(job->progress, sizeof job->progress, "reading: %s",
			 format_bytes((double)explaining->bytes_read).text);
		return RUN_BUSY;
	}
	explaining->is_damaged = ferror(explaining->stream);
	fclose(explaining->stream);
	explaining->stream = NULL;
	job_log_finish(&explaining->log);
	open_inquiries(explaining);
	return RUN_DONE;
}

static enum run
open_scene(struct job *job, struct explaining *explaining)
{
	enum run result = job_await_checked_topology(job);

	/* The lines are worth reading on a machine without InfiniBand too. */
	if (result == RUN_FAILED && job->err.kind == ERROR_NO_ADAPTER) {
		vec_each (inquiry, &explaining->pending) {
			(*inquiry)->verdict = VERDICT_UNKNOWN;
			text_add(&(*inquiry)->reason,
				 "This machine has no InfiniBand port: run this on the fabric, or "
				 "give a recording with -f.");
		}
		explaining->pending.count = 0;
		return RUN_DONE;
	}
	if (result != RUN_DONE)
		return result;
	scene_open(&explaining->scene, job, &explaining->log);
	return RUN_DONE;
}

static void
find_parties(struct explaining *explaining, struct inquiry *inquiry)
{
	struct fabric *fabric = explaining->scene.session->fabric;

	parties_find(inquiry, fabric);
	if (explaining->scene.timing != TIMING_RECORDED)
		return;
	forwarding_renew(&explaining->forwarding, fabric);
	parties_trace(inquiry, &explaining->forwarding, NULL);
	parties_remember_hops(inquiry);
}

static enum run
move_on(struct job *job, struct explaining *explaining)
{
	struct invocation call = { .command = &problems_command };
	struct session *session = explaining->scene.session;
	struct text filter = { 0 };

	if (!scene_move_on(&explaining->scene, &job->err))
		return RUN_FAILED;
	vec_each (inquiry, &explaining->pending) {
		/* A host may have joined the fabric meanwhile. */
		if (recording_of(session->fabric))
			parties_find(*inquiry, session->fabric);
		parties_add_to_filter(*inquiry, &filter);
	}
	if (!filter.length)
		return RUN_DONE;
	vec_push(&call.arguments, arena_take(&call.arena, &filter));
	explaining->problems = job_new(session, &call);
	return RUN_DONE;
}

static enum run
check_hosts(struct job *job, struct explaining *explaining)
{
	struct job *problems = explaining->problems;

	if (!problems)
		return RUN_DONE;

	enum run result = job_step(problems);

	job->err = problems->err;
	job->wake_at_us = problems->wake_at_us;
	job->need.waiting += problems->need.waiting;
	snprintf(job->progress, sizeof job->progress, "%s", problems->progress);
	explaining->evidence.findings = problems_so_far(problems);
	return result;
}

static void
want_adaptive(struct job *job, struct fabric *fabric, const struct inquiry *inquiry)
{
	node_list switches = { 0 };

	round_trips_list_switches(inquiry->trips.items, inquiry->trips.count, &switches);
	adaptive_want(fabric, &switches, &job->need);
	vec_free(&switches);
}

static enum run
trace_paths(struct job *job, struct explaining *explaining)
{
	struct fabric *fabric = explaining->scene.session->fabric;
	struct evidence *evidence = &explaining->evidence;
	struct history history;

	forwarding_renew(&explaining->forwarding, fabric);
	vec_each (inquiry, &explaining->pending) {
		parties_trace(*inquiry, &explaining->forwarding, &job->need);
		want_adaptive(job, fabric, *inquiry);
	}
	if (job->need.waiting)
		return RUN_WAITING;
	if (!history_read(fabric, HISTORY_TO_END, &job->arena, &history, &job->err))
		return RUN_FAILED;
	evidence->scene = &explaining->scene;
	evidence->log = &explaining->log;
	evidence->arena = &job->arena;
	evidence->incidents = incidents_find(fabric, &history, &job->arena);
	return RUN_DONE;
}

static void
judge(struct explaining *explaining, struct inquiry *inquiry)
{
	parties_settle(inquiry, explaining->scene.session->fabric);
	verdict_reach(inquiry, &explaining->evidence);
}

/* Each passes over the whole fabric, so one is a step. */
static enum run
take_next(struct explaining *explaining,
	  void (*work)(struct explaining *explaining, struct inquiry *inquiry))
{
	work(explaining, explaining->pending.items[explaining->next++]);
	if (explaining->next < explaining->pending.count)
		return RUN_BUSY;
	explaining->next = 0;
	return RUN_DONE;
}

static enum run
run_stage(struct job *job, struct explaining *explaining)
{
	switch (explaining->stage) {
	case READING:
		return read_log(job, explaining);
	case OPENING:
		return open_scene(job, explaining);
	case FINDING_PARTIES:
		return take_next(explaining, find_parties);
	case MOVING_ON:
		return move_on(job, explaining);
	case CHECKING:
		return check_hosts(job, explaining);
	case TRACING:
		return trace_paths(job, explaining);
	default:
		return take_next(explaining, judge);
	}
}

static enum run
answer(struct job *job, struct explaining *explaining)
{
	const struct job_log *log = &explaining->log;
	const char *name = name_of_input(job);

	if (!log->errors.count && explaining->is_damaged)
		return job_fail(job, ERROR_INPUT,
				"%s is damaged or cut short; copy it again from its source", name);
	if (!log->errors.count)
		return job_fail(
			job, ERROR_INPUT,
			"%s has no error of NCCL (\"NET/IB : Got completion ...\") or of UCX "
			"(\"... (synd 0x15 ...\"); NCCL prints them with NCCL_DEBUG=WARN",
			name);
	if (explaining->is_damaged)
		report_partial(&job->report,
			       "%s is damaged or cut short; only its first %s were read.", name,
			       format_bytes((double)explaining->bytes_read).text);
	/* A line without a time is of the moment that the explorer shows. */
	job->is_timeless = log->errors.items[0].time_us || !explaining->scene.session;
	answer_add(job, log, explaining->inquiries, &explaining->scene);
	return RUN_DONE;
}

static enum run
advance(struct job *job, struct explaining *explaining)
{
	struct time_slice slice = slice_begin();

	job->report.title = "Was it the fabric?";
	job->reads_once = job->is_timeless = true;
	while (explaining->stage != ANSWERING) {
		enum run result = scene_await(&explaining->scene, &job->err);

		if (result == RUN_DONE)
			result = run_stage(job, explaining);
		if (result != RUN_DONE)
			return result;
		explaining->stage = explaining->pending.count ? explaining->stage + 1 : ANSWERING;
		if (slice_is_over(slice))
			return RUN_BUSY;
	}
	return answer(job, explaining);
}

void
explain_take_over(struct job *job, FILE *job_output)
{
	struct explaining *explaining = job_state(job, sizeof *explaining, free_explaining);

	job->call.command = &explain_command;
	explaining->stream = job_output;
}

static FILE *
open_input(struct job *job)
{
	const char *path = job_argument(job, 0);

	if (job->input.length && !path)
		return must_have(fmemopen(job->input.data, job->input.length, "rb"));
	if (path)
		return input_try(path, &job->err) ? feed_open_stream(path, &job->err) : NULL;
	if (!job->session->owns_terminal)
		return feed_open_stream("-", &job->err);
	error_set(&job->err, ERROR_INPUT,
		  "paste NCCL's or UCX's error lines anywhere, or give explain the job's log");
	return NULL;
}

static enum run
run_explain(struct job *job)
{
	if (!job->state) {
		FILE *stream = open_input(job);

		if (!stream)
			return RUN_FAILED;
		explain_take_over(job, stream);
	}
	return advance(job, job->state);
}

const struct command explain_command = {
	.name = "explain",
	.usage = "[FILE]",
	.summary = "whether the fabric caused an NCCL or UCX error",
	.details =
		"Reads a job's whole log, or only its error lines, from FILE or standard input; in "
		"the explorer, paste them. It names the host, adapter and peer of the first error, "
		"and checks what lies between them. On a recording it looks at the minute before "
		"the line's time, or before --at if the line has none. The exit status is 1 if the "
		"fabric is at fault or the peer went down, and 3 if it could not tell.",
	.most_arguments = 1,
	.arguments = { { .completion = COMPLETE_FILE } },
	.needs = NEEDS_NOTHING,
	.follows_scope = true,
	.run = run_explain,
};
