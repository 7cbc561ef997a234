/* On a recording, job:ID also stands for the time in which the job ran. */
#pragma once

#include "job/command.h"
#include "job/slurm/job_list.h"
#include "store/recording/recording.h"

struct job_span {
	struct text story;    /* "Job 12 (ann) ran on ... ."; empty if the words name no job */
	struct text warning;  /* that the recording holds only a part of it; or empty */
	struct period in_log; /* where OpenSM's log would tell of it; or all zeroes */
	bool has_ended;
};

/*
 * Sets the recording's span and zero point to the start of the jobs that the FILTERs name, and
 * unless `keeps_moment`, moves it to their end if they have one. Without a job, the span is
 * cleared. A FILTER may be NULL. Slurm must have answered already. In the explorer, the seek
 * is only begun.
 */
bool job_span_enter(struct session *session, const char *scope, const char *filter,
		    bool keeps_moment, struct job_span *span, struct error *err);
void job_span_free(struct job_span *span);

/* The last round before that time, or else the first. */
const struct round *job_span_round_before(const round_list *rounds, int64_t time_us);
/* The round by which all that happened until that time had been noticed. */
const struct round *job_span_round_after(const round_list *rounds, int64_t time_us);

/* For the runner, before a step. In batch use it enters the span, once. */
bool job_span_prepare(struct job *job);
/* And after it: says when the job ran, and where. */
void job_span_report(struct job *job);
