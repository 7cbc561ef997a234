#include "job/age.h"

#include "base/moment.h"
#include "base/units.h"
#include "store/recording/recording.h"

static enum age
age_of_watch(const struct watch *watch, struct text *why)
{
	const char *cause = watch->paused ? "Reading is paused" : "The local port is gone";

	if (!watch->fabric || !watch->fabric->discovered ||
	    (!watch->paused && !ask_status(watch->fabric)->broken))
		return AGE_CURRENT;
	text_printf(why, "%s, so this is how the fabric was at %s.", cause,
		    format_date(watch->renewed_us ? watch->renewed_us : system_clock()).text);
	return AGE_OUT_OF_DATE;
}

static enum age
age_at_time(const struct session *session, const struct recording *recording, struct text *why)
{
	const char *word = session->settings.at;
	int64_t shown_us = recording_shown(recording)->time_us;
	int64_t limit_us = out_of_date_after_us(session->fabric), asked_us, by_clock_us;
	struct error unused; /* the word was good when the recording was opened */

	if (!recording_parse_time(recording, word, &asked_us, &unused) ||
	    !parse_past_time(word, time_of_day_us(), &by_clock_us, &unused))
		return AGE_CURRENT;
	if (asked_us - shown_us > limit_us) {
		text_printf(why, "This round is %s older than the time that was asked for.",
			    format_age(asked_us - shown_us).text);
		return AGE_OUT_OF_DATE;
	}
	if (by_clock_us - asked_us <= limit_us)
		return AGE_CURRENT;
	text_printf(why,
		    "The recording has stopped, so %s counts from its end: this is %s, %s ago.",
		    word, format_date(shown_us).text, format_age(time_of_day_us() - shown_us).text);
	return AGE_STOPPED;
}

static enum age
age_of_recording(const struct session *session, const struct recording *recording, struct text *why)
{
	const struct round *last = vec_last(recording_rounds(recording));
	int64_t age_us = time_of_day_us() - last->time_us;
	int64_t limit_us = out_of_date_after_us(session->fabric);

	if (recording_shown(recording)->flags & ROUND_LACKS_ADAPTER) {
		text_printf(
			why,
			"The recorder had lost its adapter by %s, %s ago, so the readings are "
			"out of date.",
			format_date(fabric_now(session->fabric)).text,
			format_age(MAX(time_of_day_us() - fabric_now(session->fabric), 0)).text);
		return AGE_OUT_OF_DATE;
	}
	/* The explorer moves on from --at, and its header always gives the moment. */
	if (session->settings.at && !session->owns_terminal)
		return age_at_time(session, recording, why);
	if (recording_shown(recording)->id != last->id || !session->settings.files.count)
		return AGE_CURRENT;
	if (age_us < -limit_us) {
		text_printf(why,
			    "The recording's last round is dated %s, which is ahead of this host's "
			    "clock, so its age is unknown.",
			    format_date(last->time_us).text);
		return AGE_OUT_OF_DATE;
	}
	if (age_us <= limit_us && recording_is_live(recording))
		return AGE_CURRENT;
	text_printf(why, "The recording has stopped: its last round is %s old, from %s.",
		    format_age(MAX(age_us, 0)).text, format_date(last->time_us).text);
	return age_us > limit_us ? AGE_OUT_OF_DATE : AGE_STOPPED;
}

enum age
age_of_model(const struct session *session, struct text *why)
{
	const struct recording *recording = recording_of(session->fabric);
	struct text unwanted = { 0 };
	struct text *words = why ? why : &unwanted;
	enum age age = recording ? age_of_recording(session, recording, words)
				 : age_of_watch(&session->watch, words);

	text_free(&unwanted);
	return age;
}

static void
put_first(note_list *notes, const char *note)
{
	vec_push(notes, NULL);
	memmove(notes->items + 1, notes->items, (notes->count - 1) * sizeof *notes->items);
	notes->items[0] = note;
}

void
age_limit_verdict(struct job *job)
{
	struct text why = { 0 };

	if (age_of_model(job->session, &why) == AGE_OUT_OF_DATE) {
		job->report.partial = true;
		job->report.found_fault = job->report.found_error = false;
		/* age_add_note() gives every answer the note, but only a verdict has it in a pane.
		 */
		put_first(&job->report.banner, arena_string(&job->report.arena, why.data));
	}
	text_free(&why);
}

bool
age_has_old_routes(const struct fabric *fabric)
{
	const struct recording *recording = recording_of(fabric);

	return recording && recording_shown(recording)->flags & ROUND_HAS_OLD_ROUTES;
}

void
age_limit_routes(struct job *job)
{
	if (!age_has_old_routes(job->fabric))
		return;
	report_partial(
		&job->report,
		"The fabric had just changed, and its forwarding tables had not all been read "
		"again, so these routes may be the old ones. Try a later round.");
	job->report.found_fault = job->report.found_error = false;
}

void
age_add_note(struct job *job)
{
	struct text why = { 0 };

	if (!job->is_timeless && recording_of(job->fabric) &&
	    age_of_model(job->session, &why) != AGE_CURRENT)
		put_first(&job->report.notes, arena_string(&job->report.arena, why.data));
	text_free(&why);
}
