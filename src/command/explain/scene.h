/* The fabric as it was when a job's error came, as far as the source can tell. */
#pragma once

#include "job/command.h"
#include "job/slurm/job_list.h"
#include "store/import/job_log/job_log.h"
#include "store/recording/recording.h"

enum timing {
	TIMING_RECORDED, /* a recording has the time before the error */
	TIMING_SEARCHED, /* the error came at some time in the period that is looked at */
	TIMING_PRESENT,	 /* there is only the present, and the error is recent or has no time */
	TIMING_OTHER,	 /* the error is of another time than the fabric */
};

struct scene {
	struct session *session; /* the job's, or on a recording one of its own */
	bool owns_session;
	enum timing timing;
	int64_t error_us;     /* when the error came, or is taken to have come; 0 if unknown */
	int64_t lead_us;      /* how long before an error its cause may lie */
	struct period period; /* in which causes are looked for; all zeroes if there is none */
	int64_t last_round;   /* that scene_move_on() goes to; 0 if there is none */
	struct text gap;      /* a sentence on what is not known of that time; or empty */
};

/* On a recording the model is then as it was before the cause. The job's fabric must be open. */
void scene_open(struct scene *scene, struct job *job, const struct job_log *log);
/* Moves a recording on to the error's time. */
bool scene_move_on(struct scene *scene, struct error *err);
/* Both of those only begin the move. The model is of no use until this returns RUN_DONE. */
enum run scene_await(struct scene *scene, struct error *err);
void scene_close(struct scene *scene);
