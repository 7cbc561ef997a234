/* Adds rounds to a recording: what has changed in the model since the last, and the events. */
#pragma once

#include "fabric/fabric.h"
#include "store/recording/database.h"

/* The flags of a round. Recordings hold these numbers. */
enum {
	ROUND_AFTER_GAP = 1, /* nothing was watched between the round before and this one */
	ROUND_IS_LAST = 2,   /* the recorder stopped here */
	ROUND_OF_DEMO = 4,
	ROUND_LACKS_ADAPTER = 8,   /* so it only repeats what was last read */
	ROUND_HAS_OLD_ROUTES = 16, /* some forwarding tables are from before the latest change */
};

struct round_note {
	int64_t time_us;  /* by the fabric's clock */
	int64_t shift_us; /* from that clock to the time of day */
	int64_t interval_us;
	bool ends_sweep; /* else it is an extra round, which shows the fabric at an event */
	unsigned flags;
};

struct writer;

/* Goes on from what `db` holds. Neither it nor the fabric is taken over. NULL on failure. */
struct writer *writer_new(struct database *db, struct fabric *fabric, int64_t most_bytes,
			  struct error *err);
/* It goes into the next round. */
void writer_add_event(struct writer *writer, const struct event *event);
/* One transaction. After a failure, the writer can only be freed. */
bool writer_add_round(struct writer *writer, const struct round_note *note, struct error *err);
/* Whether the file is larger than allowed, though nothing more can be dropped. */
bool writer_is_over_limit(const struct writer *writer);
void writer_free(struct writer *writer);

/* The severity of an event in the file. */
const char *event_severity_word(enum tone tone);
