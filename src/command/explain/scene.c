#include "command/explain/scene.h"

#include <inttypes.h>

#include "base/units.h"
#include "fabric/names.h"
#include "fabric/past.h"
#include "job/age.h"
#include "job/job_span.h"
#include "shape/shape.h"

#define USUAL_LEAD_US (60 * SECOND)
#define STILL_RECENT_US (300 * SECOND)

/* An adapter waits 4.096 us x 2^timeout for each of its tries. Twice that leaves a margin. */
static int64_t
lead_us(const struct job_log *log)
{
	enum { RETRIES = 7, TICK_NS = 4096 };
	int64_t wait_us = ((int64_t)TICK_NS << log->timeout) * RETRIES / 1000;

	return MAX(USUAL_LEAD_US, 2 * wait_us);
}

static void
open_present(struct scene *scene)
{
	const struct fabric *fabric = scene->session->fabric;
	int64_t now_us = fabric_now(fabric);
	bool is_saved = scene->session->settings.files.count;

	scene->timing = TIMING_PRESENT;
	if (!scene->error_us) {
		if (is_saved)
			text_add(&scene->gap,
				 "The line has no time, so the file may be of another.");
		if (is_saved || age_of_model(scene->session, &scene->gap) != AGE_CURRENT)
			scene->timing = TIMING_OTHER;
		return;
	}
	scene->period = (struct period){ scene->error_us - scene->lead_us, scene->error_us };

	/* A file knows nothing of what came after it. On the live fabric, only the clocks differ.
	 */
	bool is_too_early = is_saved && now_us < scene->error_us;

	if (!is_too_early && llabs(now_us - scene->error_us) <= STILL_RECENT_US) {
		age_of_model(scene->session, &scene->gap);
		return;
	}
	scene->timing = TIMING_OTHER;
	if (now_us)
		text_printf(&scene->gap, "This is the fabric %s %s the error",
			    format_age(llabs(now_us - scene->error_us)).text,
			    now_us > scene->error_us ? "after" : "before");
	else
		text_add(&scene->gap, "The file does not say when it was made");
	text_add(&scene->gap, "; a recording would tell of that time.");
}

/* For a line without a time, the user may have chosen one: with --at, a job, or in the explorer. */
static void
choose_period(struct scene *scene, const struct session *session)
{
	const struct fabric *fabric = session->fabric;
	const struct recording *recording = recording_of(fabric);
	const round_list *rounds = recording_rounds(recording);
	bool has_moved = recording_shown(recording)->id != vec_last(rounds)->id;
	struct error unused; /* the word was good when the recording was opened */

	if (!scene->error_us && fabric_has_span(fabric)) {
		scene->timing = TIMING_SEARCHED;
		scene->period = (struct period){ fabric->past->span_from_us, fabric_now(fabric) };
		return;
	}
	if (!scene->error_us && session->settings.at && !session->owns_terminal)
		recording_parse_time(recording, session->settings.at, &scene->error_us, &unused);
	if (!scene->error_us && has_moved)
		scene->error_us = fabric_now(fabric);
	if (scene->error_us) {
		scene->timing = TIMING_RECORDED;
		scene->period =
			(struct period){ scene->error_us - scene->lead_us, scene->error_us };
		return;
	}
	scene->timing = TIMING_SEARCHED;
	scene->period = (struct period){ rounds->items[0].time_us, vec_last(rounds)->time_us };
	text_add(&scene->gap, "The line has no time: give it with --at, or @ in the explorer.");
}

static void
find_gap(struct scene *scene, const struct recording *recording, const struct round *first,
	 const struct round *last)
{
	const round_list *rounds = recording_rounds(recording);
	struct period period = scene->period;

	if (period.until_us < rounds->items[0].time_us ||
	    period.from_us > vec_last(rounds)->time_us) {
		scene->timing = TIMING_OTHER;
		text_printf(&scene->gap, "The recording runs from %s to %s, and lacks that time.",
			    format_date(rounds->items[0].time_us).text,
			    format_date(vec_last(rounds)->time_us).text);
	} else if (first->time_us > period.from_us) {
		text_printf(&scene->gap, "The recording begins only at %s.",
			    format_date(first->time_us).text);
	} else if (last->time_us < period.until_us) {
		text_printf(&scene->gap, "The last round before the error is of %s.",
			    format_date(last->time_us).text);
		if (last->time_us < period.from_us)
			scene->timing = TIMING_OTHER;
	}
	for (const struct round *round = first; round <= last && !scene->gap.length; round++)
		if (round->flags & ROUND_LACKS_ADAPTER ||
		    (round > first && round->flags & ROUND_AFTER_GAP))
			text_printf(&scene->gap, "Nothing was recorded just before %s.",
				    format_date(round->time_us).text);
}

static const char *
time_word(struct session *session, int64_t time_us)
{
	return arena_printf(&session->settings.arena, "@%" PRId64 ".%06" PRId64, time_us / SECOND,
			    time_us % SECOND);
}

/* The explorer's other pages keep their moment, so the recording is opened once more. */
static void
open_recording(struct scene *scene, struct session *shown)
{
	struct recording *recording = recording_of(shown->fabric);
	const round_list *rounds = recording_rounds(recording);

	choose_period(scene, shown);

	const struct round *first = job_span_round_before(rounds, scene->period.from_us);
	const struct round *last = job_span_round_after(rounds, scene->period.until_us);
	struct session *session = xcalloc(1, sizeof *session);

	if (!scene->gap.length)
		find_gap(scene, recording, first, last);
	scene->last_round = last->id;
	scene->session = session;
	scene->owns_session = true;
	session->settings = settings_default();
	session->settings.demo = shown->settings.demo;
	session->settings.known = shown->settings.known;
	session->settings.at = time_word(session, last->time_us);
	session->names_loaded = true;
	session->fabric = recording_begin_again(recording, first);
	session->namer = fabric_namer(session->fabric);

	const struct logged_events *logged = &shown->fabric->events.logged;

	session->fabric->events.logged =
		(struct logged_events){ logged->list, logged->count, .until_us = logged->until_us };
}

void
scene_open(struct scene *scene, struct job *job, const struct job_log *log)
{
	scene->session = job->session;
	scene->error_us = log->errors.items[0].time_us;
	scene->lead_us = lead_us(log);
	if (recording_of(job->fabric))
		open_recording(scene, job->session);
	else
		open_present(scene);
}

enum run
scene_await(struct scene *scene, struct error *err)
{
	if (!scene->owns_session)
		return RUN_DONE;

	struct fabric *fabric = scene->session->fabric;
	struct recording *recording = recording_of(fabric);

	if (recording_is_seeking(recording))
		return recording_advance_seek(recording, slice_begin(), err) ? RUN_BUSY
									     : RUN_FAILED;
	/* Else the first stage to need the shape would work it out at one go. */
	return shape_advance(fabric, slice_begin()) ? RUN_DONE : RUN_BUSY;
}

/* With a span, errors that rose in it are found though they have stopped. */
bool
scene_move_on(struct scene *scene, struct error *err)
{
	struct fabric *fabric = scene->session->fabric;

	if (!scene->last_round)
		return true;
	fabric_set_baseline(fabric);
	if (!recording_begin_seek(recording_of(fabric), scene->last_round, err))
		return false;
	fabric->past->span_from_us = scene->period.from_us;
	fabric->past->span_until_us = fabric_now(fabric);
	session_follow_recording(scene->session);
	return true;
}

void
scene_close(struct scene *scene)
{
	text_free(&scene->gap);
	if (!scene->owns_session)
		return;
	session_close(scene->session);
	free(scene->session);
}
