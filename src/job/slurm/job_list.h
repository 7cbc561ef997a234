/* Slurm's jobs, as squeue or sacct lists them, and the hosts that they ran on. */
#pragma once

#include "base/slice.h"
#include "base/text_map.h"
#include "base/word_set.h"
#include "fabric/fabric.h"

#define STILL_RUNS INT64_MAX

struct period {
	int64_t from_us, until_us; /* both are part of it */
};

/* All of its text is untrusted. */
struct slurm_job {
	const char *id;	    /* 123, an array's task 123_4, or a heterogeneous job's part 123+1 */
	const char *number; /* the plain number that tasks and parts have as well */
	const char *user, *name;
	size_t index; /* below the list's job_count */
};

/* A job that was requeued or resized has several runs. */
struct slurm_run {
	const struct slurm_job *job;
	const char *state;    /* "NODE_FAIL" */
	const char *hosts;    /* a host list */
	struct period period; /* it ends at STILL_RUNS if it has not */
};

struct host_run {
	const struct slurm_run *run;
	struct host_run *next;
};

struct slurm_host {
	const char *name;
	size_t index; /* below the count of the list's host_names */
	struct host_run *runs;
};

struct job_list {
	VEC(struct slurm_run *) runs; /* jobs that never had a host have none */
	size_t job_count;
	struct word_set host_names;

	/* The rest is private. */
	struct map hosts; /* by the address of their words */
	struct text_map jobs;
	const char *program, *separator;
	char *unread;
	bool has_records;
	unsigned holders;
	struct arena arena;
};

enum list_reading { LIST_UNFINISHED, LIST_READ, LIST_REFUSED };

/*
 * The listing has a line for each run: ID, number, user, state, start, end, hosts and name, with
 * times in seconds since 1970. What parts the first two fields of the first line parts them all.
 * `program` is named in errors.
 */
struct job_list *job_list_new(const char *program, const char *listing);
enum list_reading job_list_read(struct job_list *list, struct time_slice slice, struct error *err);
/* A list is freed by its last release. job_list_new() holds it once. Both take NULL. */
struct job_list *job_list_hold(struct job_list *list);
void job_list_release(struct job_list *list);

/* The host that an adapter belongs to, by the rule of a host list; NULL if no job ran there. */
const struct slurm_host *job_list_host_of(const struct job_list *list, const struct node *node);

static inline bool
periods_overlap(struct period a, struct period b)
{
	return a.from_us <= b.until_us && b.from_us <= a.until_us;
}

typedef VEC(const struct slurm_job *) slurm_jobs;

/* Replaces `jobs` with those that were on the host in the period, each once. */
void slurm_host_jobs(const struct slurm_host *host, struct period period, slurm_jobs *jobs);
void slurm_jobs_sort(slurm_jobs *jobs); /* by their IDs */
