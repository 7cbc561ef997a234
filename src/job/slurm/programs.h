/* Running squeue and sacct. Each function writes a listing for job_list_new(). */
#pragma once

#include "base/background.h"
#include "job/slurm/job_list.h"

/* The running jobs, or with an ID other than "" only that one. */
bool squeue_list(void *id, FILE *out, struct error *err);
bool sacct_list(void *id, FILE *out, struct error *err); /* every run of one job */

/* Those that ran in a period, for which the context is what sacct_period_words() gave. */
bool sacct_list_period(void *words, FILE *out, struct error *err);
void sacct_period_words(struct period period, struct text *words); /* STILL_RUNS is now */
