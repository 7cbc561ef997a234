#include "ui/timeline.h"

#include <inttypes.h>

#include "base/moment.h"
#include "job/age.h"
#include "job/job_span.h"
#include "store/recording/recording.h"
#include "ui/common/page.h"

#define LOOK_EVERY_US (500 * MILLISECOND)
#define SHORTEST_FRAME_US (100 * MILLISECOND)

static const int rounds_a_second[] = { 1, 2, 5, 10, 30, 100, 300 };
enum { USUAL_SPEED = 2 };

static struct recording *
recording_in(const struct explorer *explorer)
{
	return recording_of(explorer->fabric);
}

static int64_t
last_id(const struct explorer *explorer)
{
	return vec_last(recording_rounds(recording_in(explorer)))->id;
}

static int64_t
shown_id(const struct explorer *explorer)
{
	return recording_shown(recording_in(explorer))->id;
}

void
timeline_follow_scope(struct explorer *explorer, bool keeps_moment)
{
	struct session *session = explorer->session;
	struct job_span span = { 0 };
	struct error err;

	if (!job_span_enter(session, session->settings.scope, NULL, keeps_moment, &span, &err))
		explorer_say(explorer, TONE_WARNING, "%s", err.message);
	else if (span.warning.length)
		explorer_say(explorer, TONE_WARNING, "%s", span.warning.data);
	else if (span.story.length)
		explorer_say(explorer, TONE_PLAIN, "%s", span.story.data);
	if (recording_in(explorer) && shown_id(explorer) != last_id(explorer))
		explorer->follows_recording = false;
	job_span_free(&span);
}

void
timeline_start(struct explorer *explorer)
{
	struct error err;

	if (!recording_in(explorer))
		return;
	explorer->timeline->speed = USUAL_SPEED;
	explorer->follows_recording = shown_id(explorer) == last_id(explorer);
	explorer_say(
		explorer, TONE_PLAIN,
		"A recording: , . step, < > go from event to event, @ goes to a time, and Space "
		"plays.");
	timeline_follow_scope(explorer, explorer->session->settings.at);
	if (!recording_events(recording_in(explorer), &err))
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
}

static void
stop_for_damage(struct explorer *explorer, const struct error *err)
{
	explorer_say(explorer, TONE_ERROR, "%s: what is shown may be wrong.", err->message);
	explorer->follows_recording = explorer->timeline->playing = false;
}

bool
timeline_advance_seek(struct explorer *explorer)
{
	struct recording *recording = recording_in(explorer);
	struct page *page = view_page(explorer->view);
	struct error err;

	if (recording_is_seeking(recording) &&
	    !recording_advance_seek(recording, slice_begin(), &err))
		stop_for_damage(explorer, &err);
	if (recording_is_seeking(recording))
		return false;
	explorer->fabric->revision++;
	explorer->dirty = true;
	if (page)
		page_catch_up(page);
	return true;
}

void
timeline_go_to_round(struct explorer *explorer, int64_t id)
{
	struct error err;
	bool ok = recording_begin_seek(recording_in(explorer), id, &err);

	session_follow_recording(explorer->session);
	explorer->follows_recording = shown_id(explorer) == last_id(explorer);
	explorer->timeline->playing &= !explorer->follows_recording;
	explorer->dirty = true;
	if (!ok)
		stop_for_damage(explorer, &err);
	timeline_advance_seek(explorer);
}

/* The live demo has a past, though not one that its model can be moved to. */
static bool
enter_demo_past(struct explorer *explorer, const char *time, struct error *err)
{
	if (!fabric_can_ask(explorer->fabric) || !fabric_is_made_up(explorer->fabric))
		return fail(
			err, ERROR_INPUT,
			"This fabric has no past to go to: `ibscope record FILE` keeps one, and -f "
			"opens it.");
	snprintf(explorer->timeline->demo_time, sizeof explorer->timeline->demo_time, "%s", time);
	explorer->timeline->wants_other_demo = explorer->quitting = true;
	return true;
}

bool
timeline_go_to_time(struct explorer *explorer, const char *word, struct error *err)
{
	struct text remark = { 0 };
	int64_t time_us;

	if (!recording_in(explorer))
		return parse_past_time(word, system_clock(), &time_us, err) &&
		       enter_demo_past(explorer, word, err);

	const struct round *round = recording_find(recording_in(explorer), word, &remark, err);

	if (remark.length)
		explorer_say(explorer, TONE_WARNING, "%s", remark.data);
	text_free(&remark);
	explorer->timeline->playing = false;
	if (round)
		timeline_go_to_round(explorer, round->id);
	return round;
}

static void
step(struct explorer *explorer, int64_t by)
{
	const struct round *to = recording_round(recording_in(explorer), shown_id(explorer) + by);
	const struct round *later = by > 0 ? to : recording_shown(recording_in(explorer));

	if (to->id == shown_id(explorer)) {
		explorer_say(explorer, TONE_PLAIN, "This is the %s of the recording.",
			     by < 0 ? "start" : "end");
		return;
	}
	if (later->flags & ROUND_AFTER_GAP)
		explorer_say(
			explorer, TONE_WARNING, "Nothing was recorded from %s to %s.",
			format_date(recording_round(recording_in(explorer), later->id - 1)->time_us)
				.text,
			format_date(later->time_us).text);
	timeline_go_to_round(explorer, to->id);
}

static void
go_to_event(struct explorer *explorer, bool forward)
{
	struct error err;
	const past_event_list *events = recording_events(recording_in(explorer), &err);
	int64_t oldest = recording_rounds(recording_in(explorer))->items[0].id;
	const struct past_event *found = NULL;
	size_t count = 0;

	if (!events) {
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
		return;
	}
	vec_each (past, events) {
		bool is_ahead = forward ? past->round > shown_id(explorer)
					: past->round < shown_id(explorer);

		if (past->round < oldest || !is_ahead ||
		    !session_has_place(explorer->session, past->event.place))
			continue;
		if (found && found->round == past->round) {
			count++;
		} else if (!found || !forward) {
			found = past;
			count = 0;
		}
	}
	if (!found) {
		explorer_say(explorer, TONE_PLAIN, "There is no %s event.",
			     forward ? "later" : "earlier");
		return;
	}
	explorer_say(explorer, found->event.tone, "%s: %s",
		     format_time_of_day(found->event.at_us).text, found->event.message);
	if (count)
		text_printf(&explorer->message, " (and %zu more: 5 lists them)", count);
	timeline_go_to_round(explorer, found->round);
}

void
timeline_mark(struct explorer *explorer, struct text *line)
{
	int64_t marked_us = explorer->timeline->marked_us, shown_us = fabric_now(explorer->fabric);
	int64_t times_us[] = { MIN(marked_us, shown_us), MAX(marked_us, shown_us) };

	if (!marked_us || marked_us == shown_us) {
		explorer->timeline->marked_us = shown_us;
		explorer_say(explorer, TONE_PLAIN,
			     "Marked %s. Go to another moment and press d to compare the two; "
			     ":diff TIME "
			     "or :diff FILE compares with this one.",
			     format_time_of_day(shown_us).text);
		return;
	}
	text_add(line, "diff");
	for (size_t i = 0; i < COUNT(times_us); i++)
		text_printf(line, " @%" PRId64 ".%06" PRId64, times_us[i] / SECOND,
			    times_us[i] % SECOND);
	explorer->timeline->marked_us = 0;
}

static void
play_or_pause(struct explorer *explorer)
{
	struct timeline *timeline = explorer->timeline;

	if (shown_id(explorer) == last_id(explorer))
		explorer->follows_recording = !explorer->follows_recording;
	else
		timeline->playing = !timeline->playing;
	timeline->play_due_us = 0;
}

/* As with the interval, + is slower. */
static void
change_speed(struct explorer *explorer, bool faster)
{
	unsigned *speed = &explorer->timeline->speed;

	if (faster && *speed + 1 < COUNT(rounds_a_second))
		++*speed;
	else if (!faster && *speed)
		--*speed;
	explorer_say(explorer, TONE_PLAIN, "Space plays %d round%s a second.",
		     rounds_a_second[*speed], plural((size_t)rounds_a_second[*speed]));
}

static void
go_to_end(struct explorer *explorer)
{
	if (explorer->session->settings.files.count)
		timeline_go_to_round(explorer, last_id(explorer));
	else
		explorer->timeline->wants_other_demo = explorer->quitting = true;
}

static void
move_in_time(struct explorer *explorer, enum action action)
{
	struct error err;

	explorer->timeline->playing = false;
	if (!recording_in(explorer)) {
		if (action == ACTION_LATER || action == ACTION_NEXT_EVENT ||
		    action == ACTION_TO_END)
			explorer_say(explorer, TONE_PLAIN, "There is nothing later than this.");
		else if (!enter_demo_past(explorer, action == ACTION_TO_START ? "-1h" : "-30s",
					  &err))
			explorer_say(explorer, TONE_PLAIN, "%s", err.message);
	} else if (action == ACTION_EARLIER || action == ACTION_LATER) {
		step(explorer, action == ACTION_LATER ? 1 : -1);
	} else if (action == ACTION_PREVIOUS_EVENT || action == ACTION_NEXT_EVENT) {
		go_to_event(explorer, action == ACTION_NEXT_EVENT);
	} else if (action == ACTION_TO_START) {
		timeline_go_to_round(explorer, 0);
	} else {
		go_to_end(explorer);
	}
}

bool
timeline_act(struct explorer *explorer, enum action action)
{
	if (action >= ACTION_EARLIER && action <= ACTION_TO_END) {
		move_in_time(explorer, action);

	} else if (recording_in(explorer) && action == ACTION_PAUSE) {
		play_or_pause(explorer);
	} else if (recording_in(explorer) && (action == ACTION_SLOWER || action == ACTION_FASTER)) {
		change_speed(explorer, action == ACTION_FASTER);
	} else {
		return false;
	}
	return true;
}

static void
look_for_rounds(struct explorer *explorer)
{
	struct timeline *timeline = explorer->timeline;
	int64_t before = last_id(explorer);
	struct error err;
	bool was_live = timeline->recorder_is_live;

	if (!recording_refresh(recording_in(explorer), &err)) {
		explorer_say(explorer, TONE_ERROR, "%s", err.message);
		explorer->follows_recording = false;
	}

	bool was_out_of_date = timeline->is_out_of_date, has_grown = last_id(explorer) != before;

	timeline->recorder_is_live = recording_is_live(recording_in(explorer));
	timeline->is_out_of_date = age_of_model(explorer->session, NULL) == AGE_OUT_OF_DATE;
	/* The header gives the age of a recording that has stopped. */
	explorer->dirty |= !was_live || !timeline->recorder_is_live || has_grown;
	if (has_grown || was_out_of_date != timeline->is_out_of_date)
		explorer->fabric->revision++; /* for the list of events, and the findings */
	if (has_grown && explorer->follows_recording)
		timeline_go_to_round(explorer, last_id(explorer));
}

int64_t
timeline_tick(struct explorer *explorer)
{
	struct timeline *timeline = explorer->timeline;
	int speed = rounds_a_second[timeline->speed];
	int64_t frame_us = MAX(SECOND / speed, SHORTEST_FRAME_US);

	if (!recording_in(explorer))
		return INT64_MAX;
	if (system_clock() >= timeline->look_due_us) {
		look_for_rounds(explorer);
		timeline->look_due_us = system_clock() + LOOK_EVERY_US;
	}
	if (timeline->playing && system_clock() >= timeline->play_due_us) {
		timeline_go_to_round(explorer, shown_id(explorer) + speed * frame_us / SECOND);
		timeline->play_due_us = system_clock() + frame_us;
	}
	return timeline->playing ? MIN(timeline->play_due_us, timeline->look_due_us)
				 : timeline->look_due_us;
}

static void
describe_end(const struct explorer *explorer, struct text *out)
{
	int64_t age_us = time_of_day_us() - fabric_now(explorer->fabric);

	text_add(out, "the end");
	if (age_us >= 0 && age_of_model(explorer->session, NULL) != AGE_CURRENT)
		text_printf(out, ", %s old", format_age(age_us).text);
}

enum tone
timeline_describe(const struct explorer *explorer, struct text *out)
{
	const struct timeline *timeline = explorer->timeline;
	const struct recording *recording = recording_in(explorer);
	int64_t behind_us = vec_last(recording_rounds(recording))->line_us -
			    recording_shown(recording)->line_us;

	if (timeline->playing)
		text_add(out, "playing");
	else if (shown_id(explorer) != last_id(explorer))
		text_printf(out, "%s back", format_seconds((double)behind_us / SECOND).text);
	else if (!timeline->recorder_is_live || timeline->is_out_of_date)
		describe_end(explorer, out);
	else
		text_add(out, explorer->follows_recording ? "following" : "paused");
	if (timeline->is_out_of_date)
		return TONE_WARNING;
	return explorer->follows_recording && timeline->recorder_is_live ? TONE_GOOD : TONE_WARNING;
}
