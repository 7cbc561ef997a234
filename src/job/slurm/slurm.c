#include "job/slurm/slurm.h"

/* A page that runs again every interval does not ask a failing Slurm more often than this. */
#define FAILURE_KEPT_US (5 * SECOND)

struct slurm_question {
	background_fn *ask;
	char *subject;
	struct background asking; /* its output is the answer */
	int64_t failed_us;	  /* when its failure was first told; or 0 */
};

static struct slurm_question *
find_or_add(struct slurm *slurm, background_fn *ask, const char *subject)
{
	vec_each (question, &slurm->questions)
		if ((*question)->ask == ask && !strcmp((*question)->subject, subject))
			return *question;

	struct slurm_question *question = xcalloc(1, sizeof *question);

	question->ask = ask;
	question->subject = xstrdup(subject);
	vec_push(&slurm->questions, question);
	return question;
}

const char *
slurm_ask(struct slurm *slurm, background_fn *ask, const char *subject, struct error *err)
{
	struct slurm_question *question = find_or_add(slurm, ask, subject);

	if (question->failed_us && system_clock() - question->failed_us > FAILURE_KEPT_US) {
		background_free(&question->asking);
		question->failed_us = 0;
	}
	if (!background_has_begun(&question->asking))
		background_start(&question->asking, ask, question->subject);
	if (!background_has_ended(&question->asking)) {
		slurm->misses++;
		error_set(err, ERROR_SYSTEM, "Slurm has not answered yet");
		return NULL;
	}
	if (background_finish(&question->asking, err))
		return text_string(&question->asking.output);
	if (!question->failed_us)
		question->failed_us = system_clock();
	return NULL;
}

bool
slurm_is_being_asked(struct slurm *slurm)
{
	vec_each (question, &slurm->questions)
		if (!background_has_ended(&(*question)->asking))
			return true;
	return false;
}

void
slurm_free(struct slurm *slurm)
{
	vec_each (question, &slurm->questions) {
		background_free(&(*question)->asking);
		free((*question)->subject);
		free(*question);
	}
	vec_free(&slurm->questions);
}
