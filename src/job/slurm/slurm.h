/* What Slurm has been asked, and has answered. It is asked in the background. */
#pragma once

#include "base/background.h"
#include "base/memory.h"

#define ASKING_SLURM "asking Slurm"
#define SLURM_MAY_BE_PRIVATE \
	"Where Slurm has PrivateData=jobs, only root sees the jobs of other users."

struct job_list;
struct recording;

struct slurm { /* all zeroes has asked nothing */
	VEC(struct slurm_question *) questions;
	/* How often a job's hosts were wanted too early. The runner then repeats the command. */
	unsigned misses;
	bool reads_in_slices; /* since keys are waiting */
	bool is_in_view;      /* the explorer's Top is by job, so other pages name jobs too */
	bool has_told_failure;

	/* Kept by the other files of this folder. */
	struct text hosts; /* of the latest job:ID */
	struct job_list *made_up;
	const struct recording *made_up_for;
};

/* How long an answer is good for. */
enum slurm_life {
	SLURM_LASTS,   /* until slurm_free(), so that a job:ID keeps its meaning */
	SLURM_PAST,    /* until newer questions push it out */
	SLURM_RENEWED, /* the same, and it is asked again now and then, while the old one serves */
};

struct slurm_request {
	const char *program;
	background_fn *ask;  /* writes a listing of jobs */
	const char *subject; /* its context */
	enum slurm_life life;
};

struct slurm_answer {
	struct job_list
		*jobs;	 /* hold it, to keep it past the next question; NULL if there are none */
	bool is_awaited; /* else a lack of jobs is a failure, and `err` says why */
};

struct slurm_answer slurm_ask(struct slurm *slurm, struct slurm_request request, struct error *err);
/* For a lasting answer that was of no use: in some seconds, the question will be asked again. */
void slurm_retry_later(struct slurm *slurm, struct slurm_request request);
bool slurm_is_being_asked(struct slurm *slurm);
void slurm_free(struct slurm *slurm);
