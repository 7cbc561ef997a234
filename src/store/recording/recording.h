/* A recording as the source of a fabric, which can be moved to any of its rounds. */
#pragma once

#include "base/slice.h"
#include "fabric/meter.h"
#include "store/recording/writer.h"

struct round {
	int64_t id, time_us, interval_us, tick;
	int64_t line_us; /* as time_us, but it never falls, even where the clock was set back */
	unsigned flags;
};

struct past_event {
	struct event event;
	int64_t id, round;
	const char *name;		   /* of its node at the time; NULL if it has none */
	const struct logged_event *logged; /* NULL unless it is from OpenSM's log */
};

typedef VEC(struct round) round_list;
typedef VEC(struct past_event) past_event_list;

struct recording;

/* The fabric at the TIME `at`, or at the latest round if that is NULL. NULL on failure. */
struct fabric *recording_open(const char *path, const char *at, const struct name_map *names,
			      struct error *err);
/* The same from a database, which must outlast the fabric unless it is handed over. */
struct fabric *recording_attach(struct database *db, bool hand_over, const char *at,
				const struct name_map *names, struct error *err);
/* A second fabric from the same recording. It must be freed first. */
struct fabric *recording_again(struct recording *recording, const char *at, struct error *err);
/* The same at a round, in slices: the fabric is of no use while its recording is seeking. */
struct fabric *recording_begin_again(struct recording *recording, const struct round *round);

/* NULL unless the fabric comes from a recording. */
struct recording *recording_of(const struct fabric *fabric);

/* Oldest first, and never empty. */
const round_list *recording_rounds(const struct recording *recording);
const struct round *recording_shown(const struct recording *recording);
/* The round of that ID, or the nearest that is still kept. */
const struct round *recording_round(const struct recording *recording, int64_t id);
/* Reads a TIME, for which "now" is the end of the recording. */
bool recording_parse_time(const struct recording *recording, const char *word, int64_t *time_us,
			  struct error *err);
/* The round that a TIME means. `remark` is left empty, unless nothing was recorded just then. */
const struct round *recording_find(const struct recording *recording, const char *word,
				   struct text *remark, struct error *err);
/* How long a sweep took at one of its rounds: the interval, or more under a low cap. */
int64_t recording_period_us(const struct recording *recording, const struct round *round);
/* Whether a recorder seems to be at work on it. */
bool recording_is_live(const struct recording *recording);

/* Makes the model as it was in that round. Nodes, ports and records stay in place. */
bool recording_seek(struct recording *recording, int64_t id, struct error *err);
/*
 * The same in slices. All but the counters are of that round at once, and they are a mix of rounds
 * while it is seeking. Another seek may begin at any time.
 */
bool recording_begin_seek(struct recording *recording, int64_t id, struct error *err);
bool recording_is_seeking(const struct recording *recording); /* false for NULL */
bool recording_advance_seek(struct recording *recording, struct time_slice slice,
			    struct error *err);
bool recording_finish_seek(struct recording *recording, struct error *err);
/* Learns what the recorder has added or dropped. Pointers to rounds and events lapse. */
bool recording_refresh(struct recording *recording, struct error *err);
/* All of them, oldest first. NULL on failure. */
const past_event_list *recording_events(struct recording *recording, struct error *err);

struct chart {
	float bars[2][HISTORY_LENGTH]; /* bits a second, by direction; negative for a gap */
	size_t count, shown;	       /* the bars in use, and that of the moment shown */
};

/* The port's traffic over the whole recording. It is valid until the next call. */
const struct chart *recording_chart(struct recording *recording, const struct port *port);

/*
 * Between these two, charts and histories leave out the bars that a slice is too short to read.
 * The second returns false if they did, and the screen must be drawn again. Both take NULL.
 */
void recording_begin_frame(struct recording *recording);
bool recording_end_frame(struct recording *recording);
