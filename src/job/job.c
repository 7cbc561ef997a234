/* Running one command, step by step. */
#include <string.h>

#include "fabric/names.h"
#include "fabric/port.h"
#include "job/age.h"
#include "job/answer_hosts.h"
#include "job/choose.h"
#include "job/command.h"
#include "job/gaps.h"
#include "job/job_span.h"
#include "job/named_jobs.h"
#include "job/targets.h"
#include "live/discover.h"
#include "locate/short_names.h"

#define WHOLE_GUID_LENGTH strlen("0x0002c90300001234")

void
invocation_free(struct invocation *call)
{
	vec_free(&call->arguments);
	vec_free(&call->options);
	arena_free(&call->arena);
	call->command = NULL;
}

struct job *
job_new(struct session *session, struct invocation *call)
{
	struct job *job = xcalloc(1, sizeof *job);

	job->session = session;
	job->call = *call;
	job->need.priority = PRIORITY_NORMAL;
	*call = (struct invocation){ 0 };
	return job;
}

void
job_begin_again(struct job *job)
{
	background_free(&job->background);
	report_free(&job->report);
	named_jobs_drop(job);
	if (job->state)
		(job->free_state ? job->free_state : free)(job->state);
	job->state = NULL;
	job->generated.beginning = NULL;
	arena_free(&job->arena);
}

void
job_refresh(struct job *job)
{
	job_begin_again(job);
	job->need.insists = true;
	if (!job->fabric || !fabric_can_ask(job->fabric))
		return;
	job->need.since_us = fabric_now(job->fabric);
	/* Each try may be a violation, so a page about one node leaves the others alone. */
	if (job->call.command->needs == NEEDS_TOPOLOGY || !job->call.arguments.count)
		discover_retry_mute(job->fabric);
}

void
job_free(struct job *job)
{
	if (!job)
		return;
	job_begin_again(job);
	invocation_free(&job->call);
	text_free(&job->input);
	answer_hosts_free(job);
	if (job->span)
		job_span_free(job->span);
	free(job->span);
	free(job);
}

static enum run
open_fabric(struct job *job)
{
	if (!session_open(job->session, &job->err))
		return RUN_FAILED;
	job->fabric = job->session->fabric;
	/* One run may come here several times. */
	if (job->fabric->partial && !job->report.partial)
		report_partial(&job->report, "%s", job->fabric->partial);
	return RUN_DONE;
}

enum run
job_await_topology(struct job *job)
{
	if (open_fabric(job) != RUN_DONE)
		return RUN_FAILED;

	struct fabric *fabric = job->fabric;

	if (job->session->locator && !fabric->spreading)
		short_names_unsettle(job->session->locator);
	discover_start(fabric);
	if (!fabric->discovered)
		return RUN_WAITING;
	session_name_logs(job->session);
	if (!fabric_can_ask(fabric) || fabric->local)
		return RUN_DONE;
	discover_explain_no_start(fabric, &job->err);
	return RUN_FAILED;
}

enum run
job_await_checked_topology(struct job *job)
{
	if (open_fabric(job) != RUN_DONE)
		return RUN_FAILED;
	job->fabric->probes_both_ends = true;
	return job_await_topology(job);
}

static enum run
look_again_soon(struct job *job, const char *doing)
{
	snprintf(job->progress, sizeof job->progress, "%s", doing);
	job->wake_at_us = system_clock() + BACKGROUND_POLL_US;
	return RUN_WAITING;
}

enum run
job_await_background(struct job *job, background_fn *work, const char *doing, struct text *output)
{
	struct background *background = &job->background;

	if (!background_has_begun(background)) {
		/* A child could not wait for a question that its parent has asked. */
		if (slurm_is_being_asked(&job->session->slurm))
			return look_again_soon(job, ASKING_SLURM);
		background_start(background, work, job);
	}
	if (!background_has_ended(background))
		return look_again_soon(job, doing);
	if (!background_finish(background, &job->err))
		return RUN_FAILED;
	*output = background->output;
	background->output = (struct text){ 0 };
	background_free(background);
	return RUN_DONE;
}

/* A command that has asked Slurm too early is begun again, until the answer is there. */
static enum run
run_command(struct job *job)
{
	const struct slurm *slurm = &job->session->slurm;
	unsigned misses = slurm->misses;
	enum run result = job->call.command->run(job);

	if (slurm->misses == misses)
		return named_jobs_conclude(job, result);
	job_begin_again(job);
	return look_again_soon(job, ASKING_SLURM);
}

/* The explorer says so once, when the scope is set. */
static void
report_missing_from_scope(struct job *job)
{
	struct session *session = job->session;

	if (session->owns_terminal || !job->call.command->follows_scope || job->omits_scope_note)
		return;
	if (job->fabric && job->fabric->discovered && session_scope(session) &&
	    session->scope.missing.length)
		report_missing_hosts(job, session->scope.missing.data);
}

/* An error may name nodes too. */
static enum run
await_names(struct job *job, enum run result)
{
	if (job_await_names(job) == RUN_DONE)
		return result;
	/* What the command has kept was made from a part of the fabric. */
	if (!job_is_narrow(job))
		job_begin_again(job);
	return RUN_WAITING;
}

enum run
job_step(struct job *job)
{
	enum requirement needs = job->call.command->needs;
	enum run result = RUN_DONE;

	report_free(&job->report);
	named_jobs_drop(job);
	job->need = (struct need){ .since_us = job->need.since_us,
				   .priority = job->need.priority,
				   .insists = job->need.insists };
	job->wake_at_us = 0;
	job->progress[0] = '\0';
	job->diags_command = job->call.command->diags_command;
	if (!job_span_prepare(job))
		return RUN_FAILED;
	job->fabric = job->session->fabric;
	if (needs != NEEDS_NOTHING)
		result = needs == NEEDS_TOPOLOGY ? job_await_topology(job) : open_fabric(job);
	if (result == RUN_DONE)
		result = run_command(job);
	if (result == RUN_DONE || result == RUN_FAILED)
		result = await_names(job, result);
	if (result == RUN_DONE) {
		report_missing_from_scope(job);
		job_span_report(job);
	}
	if (result == RUN_DONE || result == RUN_FAILED)
		age_add_note(job);
	if (result != RUN_FAILED && job_option(job, "hostlist") &&
	    !answer_hosts_replace(job, result == RUN_DONE))
		result = RUN_FAILED;

	job->need.insists &= result == RUN_WAITING || result == RUN_BUSY;

	const struct error *broken = ask_status(job->fabric)->broken;

	/* A watch waits for an adapter that has gone. */
	if (broken && !job_is_watched(job)) {
		job->err = *broken;
		return RUN_FAILED;
	}
	return result;
}

void
job_describe_progress(const struct job *job, struct text *out)
{
	const struct fabric *fabric = job->fabric;

	if (job->progress[0])
		text_add(out, job->progress);
	else if (fabric && fabric->spreading && !fabric->discovered)
		text_printf(out, "discovering: %s nodes, %s links",
			    format_count(fabric->nodes.count).text,
			    format_count(fabric->link_count).text);
	else if (fabric && job->need.waiting)
		text_printf(
			out, "reading: %s to go",
			format_count(MIN(job->need.waiting, ask_status(fabric)->queued + 1)).text);
	else
		text_add(out, "working");
}

void *
job_state(struct job *job, size_t size, void (*free_state)(void *state))
{
	if (!job->state) {
		job->state = xcalloc(1, size);
		job->free_state = free_state;
	}
	return job->state;
}

const char *
job_argument(const struct job *job, size_t index)
{
	return index < job->call.arguments.count ? job->call.arguments.items[index] : NULL;
}

const char *
invocation_option(const struct invocation *call, const char *name)
{
	const char *value = NULL;

	vec_each (given, &call->options)
		if (!strcmp(given->name, name))
			value = given->value;
	return value;
}

const char *
job_option(const struct job *job, const char *name)
{
	return invocation_option(&job->call, name);
}

static enum run
find_by_route(struct job *job, const char *word, struct target *out)
{
	struct directed_route route;
	struct port *arrival = NULL;

	if (!route_parse(word, &route, &job->err) ||
	    !discover_route(job->fabric, &route, &job->need, &arrival, &job->err))
		return RUN_FAILED;
	if (!arrival)
		return RUN_WAITING;
	*out = (struct target){ arrival->node, is_switch(arrival->node) ? NULL : arrival };
	if (fabric_can_ask(job->fabric))
		record_want(job->fabric, node_query(arrival->node, &node_description), &job->need);
	return RUN_DONE;
}

static enum run
find_by_name(struct job *job, const char *word, struct target *out)
{
	/* A whole GUID can mean nothing else, however much is still to be found. */
	if (job_is_watched(job) && strlen(word) == WHOLE_GUID_LENGTH &&
	    target_find_address(job->fabric, word, out))
		return RUN_DONE;

	enum run result = job_await_target(job, word);

	if (result != RUN_DONE || target_find(job->fabric, word, out, &job->err))
		return result;
	job_report_gaps(job);
	if (job->report.partial && job->err.kind == ERROR_NOT_FOUND)
		return job_fail(job, ERROR_NO_REPLY,
				"%s; or it is one of those that could not be reached",
				job->err.message);
	return RUN_FAILED;
}

enum run
job_target(struct job *job, const char *word, const char *port_word, struct target *out)
{
	enum run result = open_fabric(job);

	if (result == RUN_DONE)
		result = looks_like_route(word) ? find_by_route(job, word, out)
						: find_by_name(job, word, out);
	if (result != RUN_DONE || !port_word)
		return result;
	/* A failure waits for the node's name, to put in the message. */
	if (!target_port(out->node, port_word, &out->port, &job->err))
		return job->need.waiting ? RUN_WAITING : RUN_FAILED;
	if (looks_like_route(word) || !job_is_narrow(job))
		return RUN_DONE;
	return job_await_cable(job, out->port);
}

enum run
job_ports(struct job *job, const char *word, const char *port_word, struct target *target,
	  port_list *ports)
{
	enum run result = job_target(job, word, port_word, target);

	if (result == RUN_DONE)
		each_port (port, target->node)
			vec_push(ports, port);
	if (result != RUN_FAILED || !job->fabric || port_word)
		return result;
	*target = (struct target){ 0 };
	host_ports(job->fabric, word, ports);
	/* Its notes were there to explain the failure. */
	if (ports->count)
		report_free(&job->report);
	return ports->count ? RUN_DONE : result;
}

enum run
job_end_ports(struct job *job, const char *word, port_list *ports)
{
	struct target target;
	enum run result = job_ports(job, word, NULL, &target, ports);

	if (result != RUN_DONE)
		return result;
	vec_keep(port, ports, (*port)->peer && !target.port && !is_switch((*port)->node));
	if (!ports->count && target.node)
		vec_push(ports, target.port ? end_port(target.port) : node_main_port(target.node));
	return ports->count ? RUN_DONE : RUN_FAILED;
}

enum run
job_conclude(struct job *job)
{
	const struct record *first = job->need.first_failure;

	if (job->need.waiting)
		return RUN_WAITING;
	if (!first)
		return RUN_DONE;

	struct text others = { 0 };

	if (job->need.failed > 1)
		text_printf(&others, ", and %s more requests failed",
			    format_count(job->need.failed - 1).text);
	report_partial(&job->report, "%s of %s %s%s", first->attribute->name,
		       first->port && first->port <= record_node(first)->port_count
			       ? port_phrase(&record_node(first)->ports[first->port]).text
			       : record_node(first)->brief_name,
		       record_failure(first), text_string(&others));
	text_free(&others);
	return RUN_DONE;
}

void *
report_keep_items(struct report *report, void *items, size_t size)
{
	void *kept = arena_copy(&report->arena, items, size);

	free(items);
	return kept;
}

/* Each program is told our port, since on a host with several it could choose another. */
void
job_describe_diags_command(const struct job *job, struct text *out)
{
	const char *port = job->fabric && fabric_has_adapter(job->fabric)
				   ? strrchr(job->fabric->origin, '/')
				   : NULL;

	for (const char *at = job->diags_command; *at;) {
		size_t length =
			strstr(at, ", ") ? (size_t)(strstr(at, ", ") - at) : strcspn(at, ";");

		text_add_bytes(out, at, length);
		if (port)
			text_printf(out, " -C %.*s -P %s", (int)(port - job->fabric->origin),
				    job->fabric->origin, port + 1);
		at += length;
		length = *at == ',' ? strlen(at) : strspn(at, "; ");
		text_add_bytes(out, at, length);
		at += length;
	}
}
