#include "job/slurm/demo_jobs.h"

#include <inttypes.h>

#include "store/recording/recording.h"

/* The demo's past lasts an hour. Times count back from its end. */
#define MINUTE (60 * SECOND)
#define RUNNING_FOR_US (120 * MINUTE)

/* They fit the traffic and the faults of transport/demo. */
static const struct demo_run {
	const char *id, *number, *user, *state, *hosts, *name;
	int began_minutes_ago, ended_minutes_ago; /* 0 for one that runs all the time */
} runs[] = {
	/* Its checkpoints go to store02 too, so the next job holds it up. */
	{ "4807", "4807", "vision", "RUNNING", "gpu[001-016]", "train", 0, 0 },
	{ "4821", "4821", "genomics", "RUNNING", "cpu[001-006],store02", "stage-out", 0, 0 },
	{ "4830_1", "4831", "climate", "RUNNING", "cpu[007-009]", "ensemble", 0, 0 },
	{ "4830_2", "4830", "climate", "RUNNING", "cpu[009-011]", "ensemble", 0, 0 },
	/* The cable of cpu013 flaps, and ends it twice. */
	{ "4790", "4790", "fluids", "NODE_FAIL", "cpu[012-014]", "solver", 46, 45 },
	{ "4790", "4790", "fluids", "FAILED", "cpu[013-015]", "solver", 43, 42 },
};

static void
add_run(struct text *listing, const struct demo_run *run, struct period shown)
{
	int64_t start_us = shown.from_us - RUNNING_FOR_US;

	if (run->ended_minutes_ago)
		start_us = shown.until_us - run->began_minutes_ago * MINUTE;
	text_printf(listing, "%s|%s|%s|%s|%" PRId64 "|", run->id, run->number, run->user,
		    run->state, MAX(start_us / SECOND, 0));
	if (run->ended_minutes_ago)
		text_printf(listing, "%" PRId64,
			    MAX((shown.until_us - run->ended_minutes_ago * MINUTE) / SECOND, 0));
	else
		text_add(listing, "Unknown");
	text_printf(listing, "|%s|%s\n", run->hosts, run->name);
}

struct job_list *
demo_jobs(struct slurm *slurm, const struct fabric *fabric)
{
	const struct recording *recording = recording_of(fabric);
	struct period shown = { system_clock(), system_clock() };
	struct text listing = { 0 };
	struct error unused;

	if (slurm->made_up && slurm->made_up_for == recording)
		return slurm->made_up;
	if (recording)
		shown = (struct period){ recording_rounds(recording)->items[0].time_us,
					 vec_last(recording_rounds(recording))->time_us };
	for (const struct demo_run *run = runs; run < runs + COUNT(runs); run++)
		add_run(&listing, run, shown);
	job_list_release(slurm->made_up);
	slurm->made_up = job_list_new("the demo", listing.data);
	slurm->made_up_for = recording;
	job_list_read(slurm->made_up, (struct time_slice){ INT64_MAX }, &unused);
	text_free(&listing);
	return slurm->made_up;
}

bool
demo_job_has_ended(const char *id)
{
	for (const struct demo_run *run = runs; run < runs + COUNT(runs); run++)
		if (!strcmp(run->id, id))
			return run->ended_minutes_ago;
	return false;
}
