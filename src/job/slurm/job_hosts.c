#include "job/slurm/job_hosts.h"

#include <ctype.h>
#include <unistd.h>

#include "job/slurm/demo_jobs.h"
#include "job/slurm/programs.h"
#include "store/recording/recording.h"

static bool
is_job_id(const char *word)
{
	return isdigit((unsigned char)*word) && !word[strspn(word, "0123456789_+")];
}

/* Job 123 takes in the tasks of its array, 123_4, and the parts of a heterogeneous job, 123+1. */
static bool
is_part_of(const struct slurm_job *job, const char *id)
{
	size_t length = strlen(id);

	if (!strcmp(job->number, id))
		return true;
	return !strncmp(job->id, id, length) && (!job->id[length] || strchr("_+", job->id[length]));
}

static int
compare_starts(const void *a, const void *b)
{
	const struct slurm_run *first = *(const struct slurm_run *const *)a;
	const struct slurm_run *second = *(const struct slurm_run *const *)b;

	if (first->period.from_us != second->period.from_us)
		return COMPARE(first->period.from_us, second->period.from_us);
	return COMPARE(first->job->index, second->job->index);
}

/* sacct also gives the jobs that had the ID before the numbers came round. */
static bool
is_namesake(const struct slurm_job *job, const struct slurm_job *latest)
{
	return strcmp(job->user, latest->user) || (job != latest && !strcmp(job->id, latest->id));
}

static void
choose_runs(const struct job_list *list, const char *id, run_list *runs)
{
	vec_each (run, &list->runs)
		if (is_part_of((*run)->job, id))
			vec_push(runs, *run);
	if (!runs->count)
		return;
	vec_sort(runs, compare_starts);

	const struct slurm_job *latest = (*vec_last(runs))->job;

	vec_keep(run, runs, !is_namesake((*run)->job, latest));
}

static bool
ask_in_turn(struct slurm *slurm, const struct slurm_request requests[2], run_list *runs,
	    struct error *err)
{
	struct error why[2];

	for (size_t i = 0; i < 2; i++) {
		struct slurm_answer answer = slurm_ask(slurm, requests[i], &why[i]);

		if (answer.is_awaited) {
			slurm->misses++;
			*err = why[i];
			return false;
		}
		if (answer.jobs) {
			choose_runs(answer.jobs, requests[i].subject, runs);
			error_set(&why[i], ERROR_INPUT, "%s lists no such job that %s",
				  requests[i].program,
				  requests[i].ask == squeue_list ? "is running" : "has run");
		}
		if (runs->count)
			return true;
	}
	slurm_retry_later(slurm, requests[0]);
	slurm_retry_later(slurm, requests[1]);
	error_set(err, why[1].kind, "job:%.40s: %s; %s", requests->subject, why[0].message,
		  why[1].message);
	if (geteuid() && why[1].kind == ERROR_INPUT)
		error_set(err, err->kind, "%s. " SLURM_MAY_BE_PRIVATE, err->message);
	return false;
}

bool
slurm_job_runs(struct slurm *slurm, const struct fabric *fabric, const char *id, run_list *runs,
	       struct error *err)
{
	struct slurm_request running = { "squeue", squeue_list, id, SLURM_LASTS };
	struct slurm_request recorded = { "sacct", sacct_list, id, SLURM_LASTS };

	if (!is_job_id(id))
		return fail(err, ERROR_INPUT,
			    "\"%.40s\" is not the ID of a Slurm job: write job:1234 or job:1234_7",
			    id);
	if (fabric_is_made_up(fabric)) {
		choose_runs(demo_jobs(slurm, fabric), id, runs);
		return runs->count ||
		       fail(err, ERROR_INPUT,
			    "the demo has no job %.40s: `top --group job` lists its made-up ones",
			    id);
	}
	/* The past of a job that was requeued is known only to sacct. */
	if (recording_of(fabric))
		return ask_in_turn(slurm, (struct slurm_request[]){ recorded, running }, runs, err);
	return ask_in_turn(slurm, (struct slurm_request[]){ running, recorded }, runs, err);
}

const char *
slurm_job_hosts(void *context, const struct fabric *fabric, const char *id, struct error *err)
{
	struct slurm *slurm = context;
	run_list runs = { 0 };
	bool ok = slurm_job_runs(slurm, fabric, id, &runs, err);

	text_clear(&slurm->hosts);
	vec_each (run, &runs) {
		text_separate(&slurm->hosts, ",");
		text_add(&slurm->hosts, (*run)->hosts);
	}
	vec_free(&runs);
	return ok ? slurm->hosts.data : NULL;
}
