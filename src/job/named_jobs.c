#include "job/named_jobs.h"

#include <pwd.h>
#include <unistd.h>

#include "fabric/past.h"
#include "job/slurm/demo_jobs.h"
#include "job/slurm/programs.h"
#include "store/recording/recording.h"

#define HOUR_US (3600 * SECOND)
#define LOOK_AGAIN_US (50 * MILLISECOND)
#define RUNNING_NOW ((struct period){ STILL_RUNS, STILL_RUNS })

struct period
named_jobs_present(const struct job *job)
{
	const struct past *past = job->fabric->past;
	int64_t shown_us = fabric_now(job->fabric);

	if (!recording_of(job->fabric))
		return RUNNING_NOW;
	if (past->span_from_us && past->span_from_us < shown_us)
		return (struct period){ past->span_from_us, shown_us };
	return (struct period){ shown_us, shown_us };
}

/* It asks by whole hours, so that a step through a recording is seldom a new question. */
static struct slurm_answer
ask_about_past(struct slurm *slurm, struct period period, struct error *err)
{
	struct period hours = { period.from_us / HOUR_US * HOUR_US, STILL_RUNS };
	struct text words = { 0 };

	if (period.until_us / HOUR_US < time_of_day_us() / HOUR_US)
		hours.until_us = (period.until_us / HOUR_US + 1) * HOUR_US;
	sacct_period_words(hours, &words);

	struct slurm_request request = { "sacct", sacct_list_period, words.data,
					 hours.until_us == STILL_RUNS ? SLURM_RENEWED
								      : SLURM_PAST };
	struct slurm_answer answer = slurm_ask(slurm, request, err);

	text_free(&words);
	return answer;
}

static struct slurm_answer
ask(struct slurm *slurm, struct named_jobs *named)
{
	static const struct slurm_request running = { "squeue", squeue_list, "", SLURM_RENEWED };
	struct error trouble;

	if (fabric_is_made_up(named->fabric))
		return (struct slurm_answer){ .jobs = demo_jobs(slurm, named->fabric) };
	if (named->period.from_us == STILL_RUNS)
		return slurm_ask(slurm, running, &named->trouble);

	struct slurm_answer answer = ask_about_past(slurm, named->period, &named->trouble);

	if (answer.jobs || answer.is_awaited)
		return answer;
	named->lacks_past = true;
	answer = slurm_ask(slurm, running, &trouble);
	if (!answer.jobs)
		error_set(&named->trouble, trouble.kind, "%s; %s", named->trouble.message,
			  trouble.message);
	return answer;
}

const struct named_jobs *
named_jobs_ask(struct job *job, struct period period)
{
	struct slurm *slurm = &job->session->slurm;

	if (job->named_jobs)
		return job->named_jobs;

	struct named_jobs *named = job->named_jobs = xcalloc(1, sizeof *named);

	named->fabric = job->fabric;
	named->period = period;
	slurm->reads_in_slices = job->session->owns_terminal;

	struct slurm_answer answer = ask(slurm, named);

	named->list = job_list_hold(answer.jobs);
	named->is_awaited = answer.is_awaited;
	return named;
}

static bool
are_wanted(const struct job *job)
{
	return job_option(job, "jobs") || job->session->slurm.is_in_view;
}

const struct named_jobs *
named_jobs_none(const struct job *job)
{
	static const struct named_jobs none;

	return are_wanted(job) ? &none : NULL;
}

const struct named_jobs *
named_jobs_if_wanted(struct job *job, struct period period)
{
	return are_wanted(job) ? named_jobs_ask(job, period) : NULL;
}

void
named_jobs_drop(struct job *job)
{
	if (job->named_jobs)
		job_list_release(job->named_jobs->list);
	free(job->named_jobs);
	job->named_jobs = NULL;
}

/* Slurm does not say when it hides jobs, so this is the only sign. */
static bool
may_be_private(const struct job_list *list)
{
	const struct passwd *us = geteuid() ? getpwuid(geteuid()) : NULL;

	if (!geteuid())
		return false;
	vec_each (run, &list->runs)
		if (us && strcmp((*run)->job->user, us->pw_name))
			return false;
	return true;
}

static bool
has_host_on_fabric(const struct named_jobs *named)
{
	vec_each (node, &named->fabric->nodes)
		if (job_list_host_of(named->list, *node))
			return true;
	return false;
}

static void
add_notes(struct report *report, const struct named_jobs *named)
{
	if (named->lacks_past)
		report_partial(report, "Only jobs that still run are named: %s",
			       named->trouble.message);
	if (may_be_private(named->list))
		report_note(report, "Slurm lists no job of another user. " SLURM_MAY_BE_PRIVATE);
	if (named->list->runs.count && !has_host_on_fabric(named))
		report_note(report,
			    "No host of Slurm's jobs, such as %.60s, is on this fabric. A host is "
			    "known by the first word of its adapters' names.",
			    named->list->host_names.words.items[0]->text);
	if (!fabric_has_rates(named->fabric))
		report_note(report,
			    "These are the jobs that run now, not those of the file's time.");
}

/* An answer that comes in parts may never end, and its notes are shown only then. */
static void
report_failure(struct job *job, const struct named_jobs *named)
{
	struct session *session = job->session;

	report_partial(&job->report, "No job can be named: %s", named->trouble.message);
	if (!job->report.is_part || session->slurm.has_told_failure)
		return;
	session->slurm.has_told_failure = true;
	vec_push(&session->notes,
		 arena_string(&session->settings.arena, *vec_last(&job->report.notes)));
}

enum run
named_jobs_conclude(struct job *job, enum run result)
{
	const struct named_jobs *named = job->named_jobs;

	if (!named || result == RUN_FAILED)
		return result;
	if (named->is_awaited && result == RUN_DONE) {
		snprintf(job->progress, sizeof job->progress, ASKING_SLURM);
		job->wake_at_us = system_clock() + LOOK_AGAIN_US;
		return RUN_WAITING;
	}
	if (named->list && !fabric_is_made_up(named->fabric))
		add_notes(&job->report, named);
	else if (!named->list && !named->is_awaited)
		report_failure(job, named);
	return result;
}

struct period
named_jobs_noticed(const struct fabric *fabric, int64_t from_us, int64_t until_us)
{
	return (struct period){ MAX(from_us - fabric->round_us, 0), until_us };
}

struct job_set
named_jobs_set(const struct named_jobs *named, struct period period)
{
	return (struct job_set){ named->list, named->fabric, .period = period };
}

void
row_jobs(struct row *row, struct job_set *set)
{
	if (!set->list) {
		row_unknown(row);
		return;
	}
	slurm_jobs_sort(&set->jobs);
	row_list(row);
	vec_each (job, &set->jobs)
		row_list_job(row, (*job)->id, (*job)->user);
}

void
add_job_list(struct text *out, const slurm_jobs *jobs, size_t most)
{
	size_t named = MIN(jobs->count, most);

	for (size_t i = 0; i < named; i++) {
		if (i)
			text_add(out, i + 1 == jobs->count ? " and " : ", ");
		text_printf(out, "%.40s (%.40s)", jobs->items[i]->id, jobs->items[i]->user);
	}
	if (named < jobs->count)
		text_printf(out, " and %s more", format_count(jobs->count - named).text);
}

void
add_job_names(struct text *out, const slurm_jobs *jobs, size_t most)
{
	text_printf(out, "job%s ", plural(jobs->count));
	add_job_list(out, jobs, most);
}

void
add_jobs_sentence(struct text *out, const struct job_set *set, size_t most)
{
	if (!set->jobs.count)
		return;
	text_separate(out, " ");
	text_add(out, set->is_by_cabling ? "Behind it, by the cabling: " : "On its hosts: ");
	add_job_names(out, &set->jobs, most);
	text_add(out, ".");
}

void
add_sharing_sentence(struct text *out, const struct job_set *set)
{
	if (set->shared)
		text_printf(out, " Jobs share %.60s, whose counters cannot tell them apart.",
			    set->shared->name);
}

struct hit_job {
	const struct slurm_job *job;
	bool loses_link;
};

static void
fill_job(const struct table *table, size_t index, struct row *row)
{
	const struct hit_job *hit = (const struct hit_job *)table->context + index;

	row_string(row, hit->job->id);
	row_string(row, hit->job->user);
	row_string(row, hit->job->name);
	row_bool(row, hit->loses_link);
}

static void
fill_unknown(const struct table *table, size_t index, struct row *row)
{
	(void)table;
	(void)index;
	row_unknown(row);
}

void
report_jobs_of_ports(struct job *job, const port_list *ports, const port_list *cut_off)
{
	static const struct column columns[] = { { "job", "Job", 0 },
						 { "user", "User", COLUMN_SHRINK },
						 { "name", "Name", COLUMN_SHRINK },
						 { "loses_link", "Loses a link", 0 } };
	static const struct column no_jobs[] = { { "jobs", NULL, 0 } };
	const struct named_jobs *named = named_jobs_if_wanted(job, named_jobs_present(job));

	if (!named)
		return;
	if (!named->list) {
		report_facts(&job->report, (struct table){ .key = "",
							   .columns = no_jobs,
							   .column_count = COUNT(no_jobs),
							   .fill = fill_unknown });
		report_only_for(&job->report, FOR_JSON);
		return;
	}

	struct job_set all = named_jobs_set(named, named->period), losers = all;
	VEC(struct hit_job) rows = { 0 };

	job_set_add_ports(&all, ports);
	job_set_add_ports(&all, cut_off);
	job_set_add_ports(&losers, cut_off);
	slurm_jobs_sort(&all.jobs);
	vec_each (each, &all.jobs)
		vec_push(&rows, (struct hit_job){ *each, job_set_has(&losers, *each) });
	report_table(&job->report,
		     (struct table){ .key = "jobs",
				     .heading = all.is_by_cabling ? "Jobs behind it, by the cabling"
								  : "Jobs on these hosts",
				     .empty = "No job runs on them.",
				     .is_aside = true,
				     COLUMNS(columns),
				     ROWS_KEPT(&job->report, &rows),
				     .fill = fill_job });
	report_not_for(&job->report, FOR_CSV);
	vec_push(&job->report.notes_beside_csv,
		 "CSV holds one table, so it leaves out the jobs; --json has them");
	job_set_free(&all);
	job_set_free(&losers);
}
