/* `problems`: what is wrong, worst first. */
#include "command/diagnose/problems.h"

#include "command/diagnose/findings_table.h"
#include "command/diagnose/local.h"
#include "command/diagnose/nagios.h"
#include "command/diagnose/routes_qos.h"
#include "diagnose/checks/checkup.h"
#include "diagnose/diff/diff_findings.h"
#include "diagnose/finding_scope.h"
#include "diagnose/jams/jam_tables.h"
#include "diagnose/managers.h"
#include "diagnose/missing_hosts.h"
#include "job/age.h"
#include "job/gaps.h"
#include "job/named_jobs.h"
#include "job/read/read_dark.h"
#include "job/read/read_registers.h"
#include "job/read/sweep.h"

extern const struct command problems_command; /* other commands call problems_find() too */

#define ASK_MANAGERS_EVERY_US (10 * SECOND)

/* Between passes it rests this many times as long as it worked, however large the fabric. */
enum { REST_FACTOR = 20 };
/* Beside a watch, the tables around a jam take at most a quarter of --mads-per-second. */
enum { SHARE_OF_CAP = 4 };

struct problems {
	struct thresholds thresholds;
	struct readings readings;
	struct node_progress compared; /* with the baseline */
	struct changes changes;	       /* since the baseline, as the pass began */
	struct text packed_changes;
	struct deep_reading deep;
	struct dark_reading dark;
	node_list jammed;	   /* the switches whose tables are read */
	int64_t jammed_us;	   /* when they were chosen; 0 if never */
	struct checkup *pass;	   /* the pass over all checks that is under way, or NULL */
	struct local_check *local; /* or NULL */
	struct findings fresh;	   /* of the pass, once `is_checked` */
	struct routes_qos qos;	   /* of the pass, which judges it once `has_run_checks` */
	bool has_run_checks, is_checked;
	struct findings findings;
	struct fabric_scope *scope; /* of the pass: the FILTER within the session's; or NULL */
	struct text missing;	    /* the hosts that the FILTER names and the fabric lacks */
	bool has_findings;
	int64_t moment_us; /* that a recording showed at the latest step */
	bool is_current;   /* the findings are of that moment */
	int64_t managers_since_us, worked_us, rest_until_us;
};

static void
drop_pass(struct problems *problems)
{
	checkup_free(problems->pass);
	findings_free(&problems->fresh);
	problems->pass = NULL;
	problems->fresh = (struct findings){ 0 };
	routes_qos_free(&problems->qos);
	problems->qos = (struct routes_qos){ 0 };
	problems->has_run_checks = problems->is_checked = false;
}

static void
free_problems(void *state)
{
	struct problems *problems = state;

	drop_pass(problems);
	findings_free(&problems->findings);
	changes_free(&problems->changes);
	text_free(&problems->packed_changes);
	local_check_free(problems->local);
	vec_free(&problems->deep.unread);
	vec_free(&problems->jammed);
	complaints_free(&problems->thresholds.complaints);
	scope_free(problems->scope);
	text_free(&problems->missing);
	free(problems);
}

const struct findings *
problems_so_far(const struct job *job)
{
	const struct problems *problems = job->state;

	return problems && problems->has_findings ? &problems->findings : NULL;
}

static void
load_thresholds(struct problems *problems)
{
	char *path = site_file_path("infiniband-diags/error_thresholds");

	thresholds_load(&problems->thresholds, path);
	free(path);
}

static struct problems *
problems_of(struct job *job)
{
	if (job->state)
		return job->state;

	struct problems *problems = job_state(job, sizeof *problems, free_problems);

	load_thresholds(problems);
	return problems;
}

static void
ask_managers(struct job *job, struct problems *problems)
{
	int64_t now_us = fabric_now(job->fabric);
	port_list managers = { 0 };

	if (job->session->watch.paused)
		return;
	if (!problems->managers_since_us ||
	    (job_is_watched(job) && now_us - problems->managers_since_us > ASK_MANAGERS_EVERY_US))
		problems->managers_since_us = now_us;

	struct need need = { problems->managers_since_us, .priority = job->need.priority };

	managers_find(job->fabric, &managers);
	managers_want(job->fabric, &managers, &need);
	job->need.waiting += need.waiting;
	vec_free(&managers);
}

static void
want_compared(void *context, struct node *node, struct need *need)
{
	struct job *job = context;

	diff_want(job->session->baseline, job->fabric, node, need);
}

static const char *
filter_of(const struct job *job)
{
	return job->call.command == &problems_command ? job_argument(job, 0) : NULL;
}

static bool
choose_scope(struct job *job, struct problems *problems)
{
	const char *words = filter_of(job);
	struct filter *filter = words ? filter_new(job->fabric, words, &job->err) : NULL;

	if (words && !filter)
		return false;
	scope_free(problems->scope);
	text_clear(&problems->missing);
	if (filter) {
		problems->scope = scope_new(job->fabric, filter);
		scope_narrow(problems->scope, session_scope(job->session));
		filter_add_missing(filter, &problems->missing);
	} else {
		problems->scope = scope_copy(session_scope(job->session));
	}
	filter_free(filter);
	return true;
}

static enum run
read_counters(struct job *job, struct problems *problems)
{
	port_list ports = { 0 };
	enum run result = choose_ends(job, NULL, &ports);

	if (result == RUN_DONE) {
		vec_keep(port, &ports, scope_has_port(problems->scope, *port));
		result = readings_take(job, &problems->readings, &ports,
				       job->session->settings.watching.interval_us);
	}
	vec_free(&ports);
	return result;
}

static void
read_jam_tables(struct job *job, struct problems *problems)
{
	if (!problems->jammed_us)
		jam_tables_choose(job->fabric, &problems->jammed);
	problems->jammed_us = fabric_now(job->fabric);
	jam_tables_want(job->fabric, &problems->jammed, UINT32_MAX, &job->need);
}

/* A watch reads all this by itself, and within its limit on requests. */
static enum run
read_unwatched(struct job *job, struct problems *problems)
{
	enum run result = read_counters(job, problems);

	if (result == RUN_DONE)
		result = read_dark_ports(job, &problems->dark, problems->scope);
	if (result == RUN_DONE && job->session->baseline)
		result = read_nodes(job, &problems->compared, &job->fabric->nodes, want_compared,
				    job, "what to compare");
	if (result == RUN_DONE)
		read_jam_tables(job, problems);
	return result;
}

/* The pass does not wait for them. Until they are in, it goes by the cabling. */
static void
renew_jam_tables(struct job *job, struct problems *problems)
{
	unsigned cap = job->session->settings.watching.most_mads_a_second;
	int64_t now_us = fabric_now(job->fabric);

	if (!job_is_renewed(job) || now_us - problems->jammed_us < SECOND)
		return;
	problems->jammed_us = now_us;
	jam_tables_choose(job->fabric, &problems->jammed);
	jam_tables_want(job->fabric, &problems->jammed, cap / SHARE_OF_CAP,
			&(struct need){ .priority = PRIORITY_NORMAL });
}

static enum run
read_fabric(struct job *job, struct problems *problems)
{
	enum run result = read_deep(job, &problems->deep, problems->scope, CABLE_SUMMARY);

	if (result != RUN_DONE || !fabric_can_ask(job->fabric))
		return result;
	ask_managers(job, problems);
	if (job_is_watched(job))
		renew_jam_tables(job, problems);
	else
		result = read_unwatched(job, problems);
	if (result == RUN_DONE && job->need.waiting)
		return RUN_WAITING;
	return result;
}

static bool
needs_new_pass(const struct job *job, const struct problems *problems)
{
	if (!problems->is_current)
		return true;
	return fabric_can_ask(job->fabric) && system_clock() >= problems->rest_until_us;
}

static void
start_checkup(struct job *job, struct problems *problems)
{
	problems->pass = checkup_new(job->fabric, &problems->thresholds,
				     job_is_watched(job) && fabric_can_ask(job->fabric));
	checkup_set_scope(problems->pass, problems->scope);
	problems->worked_us = 0;
}

static bool
write_changes(void *context, FILE *out, struct error *err)
{
	const struct job *job = context;

	(void)err;
	diff_fabrics_packed(job->session->baseline, job->fabric, out);
	return true;
}

static enum run
compare_with_baseline(struct job *job, struct problems *problems)
{
	struct text packed = { 0 };
	enum run result = job_await_background(job, write_changes, "comparing", &packed);

	if (result == RUN_FAILED)
		background_free(&job->background); /* so that the next pass tries again */
	if (result != RUN_DONE)
		return result;
	changes_unpack(&problems->changes, packed.data);
	text_free(&problems->packed_changes);
	problems->packed_changes = packed;
	return RUN_DONE;
}

static enum run
begin_pass(struct job *job, struct problems *problems)
{
	enum run result = RUN_DONE;

	if (!choose_scope(job, problems))
		return RUN_FAILED;
	if (!background_has_begun(&job->background))
		result = read_fabric(job, problems);
	if (result == RUN_DONE && job->session->baseline)
		result = compare_with_baseline(job, problems);
	if (result == RUN_DONE)
		start_checkup(job, problems);
	return result;
}

/* Runs the checks for a slice. After the last, it adds what is missing or has changed. */
static void
advance_pass(struct job *job, struct problems *problems, struct time_slice slice)
{
	const char *scope_words = job->session->settings.scope;
	struct findings *fresh = &problems->fresh;

	if (!problems->has_run_checks)
		problems->has_run_checks = checkup_advance(problems->pass, slice, fresh);
	if (!problems->has_run_checks || !routes_qos_judge_saved(job, &problems->qos, fresh))
		return;
	problems->is_checked = true;
	fresh->coverage.is_of_fabric = true;
	if (!fabric_may_lack_parts(job->fabric))
		findings_add_missing_hosts(fresh, job->fabric, job->session->baseline, scope_words,
					   filter_of(job));
	if (job->session->baseline)
		findings_add_changes(fresh, &problems->changes, job->session->baseline, job->fabric,
				     scope_words, filter_of(job));
}

/* Ranks the new findings, and puts them in the place of the old. */
static void
end_pass(struct problems *problems)
{
	struct findings *fresh = &problems->fresh;

	findings_skip_unread(fresh, &problems->deep.unread);
	findings_rank(fresh);
	findings_keep_in_scope(fresh, problems->scope);
	findings_free(&problems->findings);
	problems->findings = *fresh;
	*fresh = (struct findings){ 0 };
	drop_pass(problems);
	problems->has_findings = problems->is_current = true;
	problems->rest_until_us = system_clock() + REST_FACTOR * problems->worked_us;
}

static enum run
check_fabric(struct job *job, struct problems *problems)
{
	enum run result = job_await_checked_topology(job);
	int64_t began_us = system_clock();

	if (result != RUN_DONE)
		return result;
	if (problems->moment_us != job->fabric->taken_us) {
		drop_pass(problems);
		background_free(&job->background);
		problems->is_current = false;
		problems->moment_us = job->fabric->taken_us;
	}
	if (!problems->pass && needs_new_pass(job, problems))
		result = begin_pass(job, problems);
	if (!problems->pass)
		return result;

	struct time_slice slice = slice_begin();
	bool was_checked = problems->is_checked;

	if (!was_checked)
		advance_pass(job, problems, slice);
	problems->worked_us += system_clock() - began_us;
	if (!problems->is_checked || (!was_checked && slice_is_over(slice))) {
		snprintf(job->progress, sizeof job->progress, "checking");
		return RUN_BUSY;
	}
	end_pass(problems);
	return RUN_DONE;
}

struct findings
problems_at_hand(struct job *job)
{
	struct problems *problems = xcalloc(1, sizeof *problems);
	struct findings findings;

	load_thresholds(problems);
	problems->scope = scope_copy(session_scope(job->session));
	if (job->session->baseline)
		diff_fabrics(job->session->baseline, job->fabric, &problems->changes);
	start_checkup(job, problems);
	while (!problems->is_checked)
		advance_pass(job, problems, slice_begin());
	end_pass(problems);
	findings = problems->findings;
	problems->findings = (struct findings){ 0 };
	free_problems(problems);
	known_apply(session_known(job->session), &findings, system_clock());
	return findings;
}

static enum run
check_local_ports(struct job *job, struct problems *problems)
{
	enum run result = local_check_advance(job, &problems->local, &problems->thresholds,
					      &problems->findings);

	problems->has_findings = result == RUN_DONE;
	if (problems->has_findings)
		findings_rank(&problems->findings);
	return result;
}

/* A partial file may only have left a host out, so there a missing host is a note and no finding.
 */
static void
note_missing_hosts(struct job *job, const struct problems *problems)
{
	if (problems->missing.length)
		report_missing_hosts(job, problems->missing.data);
	if (session_scope(job->session) && job->session->scope.missing.length)
		report_missing_hosts(job, job->session->scope.missing.data);
}

enum run
problems_find(struct job *job, const struct findings **findings)
{
	struct problems *problems = problems_of(job);
	bool is_local = job_option(job, "local");
	enum run result = is_local ? check_local_ports(job, problems) : check_fabric(job, problems);

	*findings = problems_so_far(job);
	if (!problems->has_findings)
		return result;
	findings_mark_known(job, &problems->findings);
	job->omits_scope_note = true;
	if (!is_local && fabric_may_lack_parts(job->fabric))
		note_missing_hosts(job, problems);
	if (!is_local)
		job_report_doubt_of_file(job, job->session->baseline);
	vec_each (complaint, &problems->thresholds.complaints.list)
		report_note(&job->report, "%s", *complaint);
	return result;
}

static enum run
run_problems(struct job *job)
{
	const struct findings *findings;

	if (job_option(job, "local") && job_argument(job, 0))
		return job_fail(job, ERROR_INPUT,
				"--local checks this host, so it takes no FILTER");

	enum run result = problems_find(job, &findings);

	struct all_clear_words words = {
		"No problems found",
		"Could not tell: nothing wrong was found, but not everything was read."
	};

	if (!findings)
		return result;
	if (age_of_model(job->session, NULL) == AGE_OUT_OF_DATE) {
		job->report.partial = true;
		words.if_unknown =
			"Unknown: the readings are out of date. They showed nothing wrong.";
	}
	report_findings(job, findings, words);
	age_limit_verdict(job);
	nagios_add_findings(&job->report, findings);
	return result;
}

static const struct command_option options[] = {

	DEEP_OPTION,
	JOBS_OPTION,
	{ "local", 0, NULL, "only this host's ports and their cables, with no discovery", { 0 } },
	{ "nagios", 0, NULL, "one line first; exit 0 fine, 1 warning, 2 error, 3 unknown", { 0 } },
	{ 0 },
};

const struct command problems_command = {
	.name = "problems",
	.usage = "[FILTER]",
	.most_arguments = 1,
	.arguments = { { COMPLETE_TARGET, NULL } },
	.summary = "what is wrong, worst first",
	.details =
		"Checks links, error counters, congestion, addresses, subnet managers, and "
		"whether peer switches and hosts are cabled alike; `routes` checks forwarding and "
		"QoS, which this judges only in a full snapshot. It reads the counters twice, "
		"one --interval apart, to tell rising errors from old ones. The exit status is 1 "
		"if there is an error or a warning that `ack` has not made known. FILTER works as "
		"--scope does. For Nagios, read a recording with -f and page on status 2: there a "
		"host that restarts is fine, and a switch is a warning until it has been down for "
		"15 minutes.",
	.diags_command = "ibqueryerrors; iblinkinfo; sminfo",
	.options = options,
	.needs = NEEDS_NOTHING,
	.live = true,
	.follows_scope = true,
	.run = run_problems,
};
