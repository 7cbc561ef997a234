/* Naming Slurm's jobs in an answer. The answer never depends on Slurm: it only gains the names. */
#pragma once

#include "job/command.h"
#include "job/slurm/job_set.h"

#define JOBS_OPTION \
	{ \
		"jobs", 0, NULL, "name the Slurm jobs that are concerned", \
		{ \
			0 \
		} \
	}

enum { MOST_JOBS_NAMED = 5 }; /* in a sentence */

/* It stays valid for as long as the report of the step that asked for it. */
struct named_jobs {
	struct job_list *list; /* NULL while Slurm is awaited, and if it has failed */
	struct fabric *fabric;
	struct period period;
	bool is_awaited;
	bool lacks_past;      /* sacct failed, so the list has only the jobs that still run */
	struct error trouble; /* why, or why there is no list */
};

/* The moment that a recording shows, or the span of its job:ID. Otherwise it is now. */
struct period named_jobs_present(const struct job *job);
/* For what was noticed then: it happened up to a round earlier, and a job may have died of it. */
struct period named_jobs_noticed(const struct fabric *fabric, int64_t from_us, int64_t until_us);
/* Asks for the jobs of the period, once in a step. The runner then waits, and adds the notes. */
const struct named_jobs *named_jobs_ask(struct job *job, struct period period);
/* The same with --jobs, or while the explorer has jobs in view. Otherwise NULL. */
const struct named_jobs *named_jobs_if_wanted(struct job *job, struct period period);
/* The same for an answer with no rows, which needs the columns but not Slurm. */
const struct named_jobs *named_jobs_none(const struct job *job);

/* An empty set to add places to, for a part of the period that was asked for. */
struct job_set named_jobs_set(const struct named_jobs *named, struct period period);
/* A list of jobs with their users; unknown if Slurm has not said. It sorts the set. */
void row_jobs(struct row *row, struct job_set *set);
/* "12 (ann), 13 (bo) and 5 more"; and the same after "job" or "jobs". */
void add_job_list(struct text *out, const slurm_jobs *jobs, size_t most);
void add_job_names(struct text *out, const slurm_jobs *jobs, size_t most);
/* Adds a sentence that names the jobs, if there are any. */
void add_jobs_sentence(struct text *out, const struct job_set *set, size_t most);
void add_sharing_sentence(struct text *out, const struct job_set *set); /* to follow that */

/* If jobs are wanted, adds those that either list concerns as the table "jobs". */
void report_jobs_of_ports(struct job *job, const port_list *ports, const port_list *cut_off);

/* For the runner: what a step comes to, given what run() returned. */
enum run named_jobs_conclude(struct job *job, enum run result);
void named_jobs_drop(struct job *job);
