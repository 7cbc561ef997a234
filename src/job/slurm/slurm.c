#include "job/slurm/slurm.h"

#include "job/slurm/job_list.h"

/* Each question is work for the controller, which the whole cluster depends on. */
#define RENEW_AFTER_US (30 * SECOND)
#define TOO_OLD_US (120 * SECOND)
/* Someone who has mended what was wrong need not wait long to try a job:ID again. */
#define RETRY_AFTER_US (5 * SECOND)

enum { MOST_PASSING_QUESTIONS = 4 };

struct slurm_question {
	struct slurm_request request;
	char *subject;
	int64_t used_us;

	struct background asking;
	struct job_list *unfinished; /* what it gave, while that is being read */
	int64_t asked_us;	     /* 0 if never */

	struct job_list *jobs; /* the latest answer; or NULL */
	int64_t jobs_us;       /* when that was asked for */
	int64_t failed_us;     /* 0 unless the latest answer was a failure */
	struct error failure;
	int64_t retry_us; /* set by slurm_retry_later(); else 0 */
};

static void
free_question(struct slurm_question *question)
{
	background_free(&question->asking);
	job_list_release(question->unfinished);
	job_list_release(question->jobs);
	free(question->subject);
	free(question);
}

/* Moving through a recording asks about one hour after another. */
static void
make_room(struct slurm *slurm)
{
	struct slurm_question *oldest = NULL;
	size_t count = 0;

	vec_each (question, &slurm->questions) {
		if ((*question)->request.life == SLURM_LASTS)
			continue;
		count++;
		if (!oldest || (*question)->used_us < oldest->used_us)
			oldest = *question;
	}
	if (count < MOST_PASSING_QUESTIONS)
		return;
	vec_keep(question, &slurm->questions, *question != oldest);
	free_question(oldest);
}

static struct slurm_question *
find_or_add(struct slurm *slurm, struct slurm_request request)
{
	vec_each (question, &slurm->questions)
		if ((*question)->request.ask == request.ask &&
		    !strcmp((*question)->subject, request.subject))
			return *question;

	struct slurm_question *question = xcalloc(1, sizeof *question);

	if (request.life != SLURM_LASTS)
		make_room(slurm);
	question->request = request;
	question->request.subject = question->subject = xstrdup(request.subject);
	vec_push(&slurm->questions, question);
	return question;
}

static bool
is_due(const struct slurm_question *question, int64_t now_us)
{
	enum slurm_life life = question->request.life;

	if (background_has_begun(&question->asking) || question->unfinished)
		return false;
	if (life == SLURM_LASTS && question->asked_us)
		return question->retry_us && now_us > question->retry_us;
	if (question->failed_us)
		return now_us - question->failed_us > RENEW_AFTER_US;
	if (!question->jobs)
		return true;
	return life == SLURM_RENEWED && now_us - question->asked_us > RENEW_AFTER_US;
}

/* NULL is a failure. Old jobs are dropped then too, since they would pass for the present ones. */
static void
take_answer(struct slurm_question *question, struct job_list *jobs)
{
	job_list_release(question->jobs);
	question->jobs = jobs;
	question->jobs_us = question->asked_us;
	question->failed_us = jobs ? 0 : system_clock();
}

static void
forget_answer(struct slurm_question *question)
{
	job_list_release(question->jobs);
	question->jobs = NULL;
	question->failed_us = question->retry_us = 0;
}

static void
collect_output(struct slurm_question *question)
{
	struct background *asking = &question->asking;

	if (!background_has_begun(asking) || !background_has_ended(asking))
		return;
	if (background_finish(asking, &question->failure))
		question->unfinished =
			job_list_new(question->request.program, text_string(&asking->output));
	else
		take_answer(question, NULL);
	background_free(asking);
}

static void
read_output(struct slurm_question *question, bool in_slices)
{
	struct time_slice slice = in_slices ? slice_begin() : (struct time_slice){ INT64_MAX };
	enum list_reading reading = job_list_read(question->unfinished, slice, &question->failure);

	if (reading == LIST_UNFINISHED)
		return;
	take_answer(question, reading == LIST_READ ? job_list_hold(question->unfinished) : NULL);
	job_list_release(question->unfinished);
	question->unfinished = NULL;
}

struct slurm_answer
slurm_ask(struct slurm *slurm, struct slurm_request request, struct error *err)
{
	struct slurm_question *question = find_or_add(slurm, request);

	question->used_us = system_clock();
	if (is_due(question, question->used_us)) {
		question->asked_us = question->used_us;
		if (request.life == SLURM_LASTS)
			forget_answer(question);
		background_start(&question->asking, request.ask, question->subject);
	}
	collect_output(question);
	/* Those who wait for one job look again only once its program has ended. */
	if (question->unfinished)
		read_output(question, slurm->reads_in_slices && request.life != SLURM_LASTS);
	if (question->failed_us) {
		*err = question->failure;
		return (struct slurm_answer){ 0 };
	}

	bool is_too_old =
		request.life == SLURM_RENEWED && question->used_us - question->jobs_us > TOO_OLD_US;

	if (question->jobs && !is_too_old)
		return (struct slurm_answer){ .jobs = question->jobs };
	error_set(err, ERROR_SYSTEM, "Slurm has not answered yet");
	return (struct slurm_answer){ .is_awaited = true };
}

void
slurm_retry_later(struct slurm *slurm, struct slurm_request request)
{
	struct slurm_question *question = find_or_add(slurm, request);

	if (!question->retry_us)
		question->retry_us = system_clock() + RETRY_AFTER_US;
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
	vec_each (question, &slurm->questions)
		free_question(*question);
	vec_free(&slurm->questions);
	text_free(&slurm->hosts);
	job_list_release(slurm->made_up);
}
