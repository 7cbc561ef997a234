#include "job/generated.h"

/* The screen gets only as much as anyone would scroll through. */
enum { SHOWN_BYTES = 4 << 20 };

static bool
write_beginning(void *context, FILE *out, struct error *err)
{
	struct job *job = context;
	char *beginning = xcalloc(SHOWN_BYTES + 1, 1);
	FILE *cut_short = must_have(fmemopen(beginning, SHOWN_BYTES, "w"));

	(void)err;
	job->generated.write(job, cut_short);
	fclose(cut_short);
	fputs(beginning, out);
	free(beginning);
	return true;
}

enum run
job_add_generated(struct job *job, void (*write)(void *job, FILE *out), const char *doing)
{
	struct generated *generated = &job->generated;

	generated->write = write;
	if (job->session->owns_terminal && !generated->beginning) {
		struct text output = { 0 };
		enum run result = job_await_background(job, write_beginning, doing, &output);

		if (result != RUN_DONE)
			return result;
		generated->beginning = arena_take(&job->arena, &output);
	}

	struct text *shown = report_generated(&job->report, write, job);

	if (generated->beginning)
		text_add(shown, generated->beginning);
	return RUN_DONE;
}
