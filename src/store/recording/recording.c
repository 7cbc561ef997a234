/* Opening a recording, and finding one's way among its rounds and events. */
#include <math.h>

#include "base/moment.h"
#include "base/units.h"
#include "store/recording/replay_charts.h"

#define LATEST_US (INT64_C(1) << 57)
#define LARGEST_ID (INT64_C(1) << 46)

static void
close_recording(struct past *past)
{
	struct recording *recording = (struct recording *)past;

	replay_free_counters(recording);
	vec_free(&recording->past.falls);
	vec_free(&recording->rounds);
	vec_free(&recording->events);
	if (recording->owns_db)
		database_close(recording->db);
	free(recording);
}

struct recording *
recording_of(const struct fabric *fabric)
{
	return fabric ? (struct recording *)fabric->past : NULL;
}

const round_list *
recording_rounds(const struct recording *recording)
{
	return &recording->rounds;
}

const struct round *
recording_shown(const struct recording *recording)
{
	return &recording->shown;
}

const struct round *
recording_round(const struct recording *recording, int64_t id)
{
	const round_list *rounds = &recording->rounds;
	int64_t place = MAX(id - rounds->items[0].id, 0);

	return &rounds->items[MIN((size_t)place, rounds->count - 1)];
}

static void
add_round(struct recording *recording, sqlite3_stmt *row)
{
	const struct round *last = recording->rounds.count ? vec_last(&recording->rounds) : NULL;
	struct round round = { sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
			       sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3),
			       .flags = (unsigned)sqlite3_column_int(row, 4) };

	if (!database_expect(
		    recording->db,
		    round.id < LARGEST_ID && round.time_us > 0 && round.time_us < LATEST_US &&
			    round.interval_us > 0 && round.interval_us <= 86400 * SECOND &&
			    round.tick >= 0 && round.tick < LARGEST_ID &&
			    (!last || (round.id == last->id + 1 && round.tick >= last->tick))))
		return;
	round.line_us = round.time_us;
	if (last && round.time_us >= last->time_us)
		round.line_us = MIN(last->line_us + round.time_us - last->time_us, LATEST_US);
	else if (last)
		round.line_us = last->line_us + round.interval_us;
	vec_push(&recording->rounds, round);
}

bool
recording_refresh(struct recording *recording, struct error *err)
{
	struct database *db = recording->db;
	round_list *rounds = &recording->rounds, before = *rounds;
	int64_t newest = rounds->count ? vec_last(rounds)->id : 0;

	if (!recording->told_of_loss && !database_is_in_place(db)) {
		recording->told_of_loss = true;
		return fail(err, ERROR_SYSTEM,
			    "%s was deleted, moved or replaced; open it again to follow it",
			    db->path);
	}
	database_begin(db);

	int64_t oldest = database_number(db, "SELECT min(id) FROM rounds", 0);
	sqlite3_stmt *row = database_query(
		db,
		"SELECT id, time_us, interval_us, tick, flags FROM rounds WHERE id > ? ORDER BY id",
		newest);

	/* The recorder has dropped all that we knew. */
	if (oldest > newest)
		rounds->count = 0;
	while (database_step(db, row))
		add_round(recording, row);
	if (!rounds->count)
		rounds->count = before.count;
	else if (rounds->items[0].id < oldest && vec_last(rounds)->id >= oldest)
		vec_keep(round, rounds, round->id >= oldest);
	if (rounds->count && vec_last(rounds)->id != newest)
		recording->events_are_current = false;
	return database_end(db, err);
}

/* Events get rounds of their own, so sweeps are told apart by their ticks. */
int64_t
recording_period_us(const struct recording *recording, const struct round *round)
{
	int64_t period_us = round->interval_us, end_us = round->time_us;

	for (int sweeps = 0;
	     sweeps < 2 && round > recording->rounds.items && !(round->flags & ROUND_AFTER_GAP);
	     round--) {
		if (round->tick == round[-1].tick)
			continue;
		period_us = MAX(period_us, end_us - round[-1].time_us);
		end_us = round[-1].time_us;
		sweeps++;
	}
	return period_us;
}

bool
recording_is_live(const struct recording *recording)
{
	const struct round *last = vec_last(&recording->rounds);
	int64_t age_us = system_clock() - last->time_us;

	return !(last->flags & ROUND_IS_LAST) &&
	       age_us < stale_after_us(recording_period_us(recording, last));
}

bool
recording_parse_time(const struct recording *recording, const char *word, int64_t *time_us,
		     struct error *err)
{
	int64_t end_us = vec_last(&recording->rounds)->time_us, now_us = system_clock();

	return parse_past_time(word, recording_is_live(recording) ? MAX(now_us, end_us) : end_us,
			       time_us, err);
}

const struct round *
recording_find(const struct recording *recording, const char *word, struct text *remark,
	       struct error *err)
{
	const struct round *first = recording->rounds.items, *last = vec_last(&recording->rounds);
	const struct round *round = last;
	int64_t time_us;

	if (!recording_parse_time(recording, word, &time_us, err))
		return NULL;

	/* Times are shown in whole seconds, and one that is typed back must find its round. */
	int64_t latest_us = time_us % SECOND ? time_us : time_us + SECOND - 1;

	/* From the end, so that of a time which came twice, the later counts. */
	while (round > first && round->time_us > latest_us)
		round--;
	if (time_us / SECOND < round->time_us / SECOND) {
		error_set(err, ERROR_INPUT, "%s is before the recording, which runs from %s to %s",
			  format_date(time_us).text, format_date(first->time_us).text,
			  format_date(last->time_us).text);
		return NULL;
	}
	if (time_us - round->time_us <= round->interval_us)
		return round;
	if (round < last && round[1].flags & ROUND_AFTER_GAP)
		text_printf(remark,
			    "Nothing was recorded from %s to %s; this is the last round before.",
			    format_date(round->time_us).text, format_date(round[1].time_us).text);
	else if (round == last && (!recording_is_live(recording) || time_us > system_clock()))
		text_printf(remark, "The recording ends at %s; this is its last round.",
			    format_date(last->time_us).text);
	return round;
}

static const char *
column_string(struct recording *recording, sqlite3_stmt *row, int column)
{
	const char *text = (const char *)sqlite3_column_text(row, column);

	return arena_string(&recording->fabric->arena, text ? text : "");
}

static void
add_event(struct recording *recording, sqlite3_stmt *row)
{
	static const enum tone tones[] = { TONE_ERROR, TONE_WARNING, TONE_GOOD };
	struct past_event past = { .id = sqlite3_column_int64(row, 0),
				   .round = sqlite3_column_int64(row, 1) };
	const char *severity = (const char *)sqlite3_column_text(row, 5);
	const char *guid = (const char *)sqlite3_column_text(row, 6);
	double seconds = sqlite3_column_double(row, 2);

	if (!database_expect(recording->db, seconds > 0 && seconds < (double)LATEST_US / SECOND))
		return;
	past.event.at_us = llround(seconds * SECOND);
	past.event.kind = column_string(recording, row, 4);
	past.event.message = (char *)column_string(recording, row, 8);
	for (size_t i = 0; severity && i < COUNT(tones); i++)
		if (!strcmp(severity, event_severity_word(tones[i])))
			past.event.tone = tones[i];
	if (guid) {
		past.event.place = (struct jump){
			sqlite3_column_type(row, 3) == SQLITE_NULL ? JUMP_NODE : JUMP_PORT,
			(uint8_t)sqlite3_column_int(row, 3), .id = strtoull(guid, NULL, 16)
		};
		past.name = column_string(recording, row, 7);
	}
	if (sqlite3_column_count(row) > 10 && sqlite3_column_text(row, 9))
		past.event.far =
			(struct jump){ JUMP_PORT, (uint8_t)sqlite3_column_int(row, 10),
				       .id = strtoull((const char *)sqlite3_column_text(row, 9),
						      NULL, 16) };
	vec_push(&recording->events, past);
}

const past_event_list *
recording_events(struct recording *recording, struct error *err)
{
	if (recording->events_are_current)
		return &recording->events;
	database_begin(recording->db);

	/* A file of version 0.1 lacks the last two columns, which give the far end. */
	sqlite3_stmt *row = database_query(
		recording->db, "SELECT * FROM events WHERE id > ? AND round <= ? ORDER BY id",
		recording->events.count ? vec_last(&recording->events)->id : 0,
		vec_last(&recording->rounds)->id);

	while (database_step(recording->db, row))
		add_event(recording, row);
	recording->events_are_current = database_end(recording->db, err);
	return recording->events_are_current ? &recording->events : NULL;
}

static bool
go_to_start(struct recording *recording, const char *at, struct error *err)
{
	struct text remark = { 0 };

	if (!recording_refresh(recording, err))
		return false;
	if (!recording->rounds.count)
		return fail(err, ERROR_NOT_FOUND,
			    "the recording %s holds no round yet: the first is written once every "
			    "port has been read",
			    recording->db->path);

	const struct round *round =
		at ? recording_find(recording, at, &remark, err) : vec_last(&recording->rounds);

	if (remark.length)
		fabric_note(recording->fabric, "%s", remark.data);
	text_free(&remark);
	return round && recording_seek(recording, round->id, err);
}

static struct recording *
new_recording(struct database *db, bool hand_over, const struct name_map *names)
{
	struct recording *recording = xcalloc(1, sizeof *recording);
	struct fabric *fabric = fabric_new(SOURCE_RECORDING, db->path, NULL, system_clock, names);

	*recording = (struct recording){ .past = { .history = replay_history,
						   .set_baseline = replay_set_baseline,
						   .close = close_recording },
					 .db = db,
					 .owns_db = hand_over,
					 .fabric = fabric };
	fabric->past = &recording->past;
	return recording;
}

struct fabric *
recording_attach(struct database *db, bool hand_over, const char *at, const struct name_map *names,
		 struct error *err)
{
	struct recording *recording = new_recording(db, hand_over, names);

	if (go_to_start(recording, at, err))
		return recording->fabric;
	fabric_free(recording->fabric);
	return NULL;
}

struct fabric *
recording_open(const char *path, const char *at, const struct name_map *names, struct error *err)
{
	struct database *db = database_open_to_read(path, err);

	return db ? recording_attach(db, true, at, names, err) : NULL;
}

struct fabric *
recording_again(struct recording *recording, const char *at, struct error *err)
{
	return recording_attach(recording->db, false, at, recording->fabric->names, err);
}

struct fabric *
recording_begin_again(struct recording *recording, const struct round *round)
{
	struct recording *again = new_recording(recording->db, false, recording->fabric->names);

	vec_each (known, &recording->rounds)
		vec_push(&again->rounds, *known);
	again->shown = *round;
	again->is_opening = true;
	return again->fabric;
}
