/* Asking for records that are missing or too old. */
#pragma once

#include "fabric/record.h"

/* What a piece of work asks for, and counts of what it could not have. */
struct need {
	int64_t since_us; /* anything tried before this is asked again */
	enum priority priority;
	bool traffic_only; /* leave out the error counters, if they take a MAD of their own */
	bool insists;	   /* the user has asked again, so a silent agent is tried out of turn */
	size_t waiting;	   /* asked for, and not yet here */
	size_t failed;	   /* no reply; a refusal is an answer, and is not counted */
	size_t unsaved;	   /* the file does not hold it */
	const struct record *first_failure;
};

/* As record_find(), but also asks for it if need be, and counts it in `need`. */
const struct record *record_want(struct fabric *fabric, struct query query, struct need *need);

/* Whether record_want() would have nothing to ask or to count. `record` may be NULL. */
static inline bool
record_satisfies(const struct record *record, const struct need *need)
{
	return record && record->was_tried && record->outcome == OUTCOME_ANSWERED &&
	       record->read_at_us >= need->since_us;
}

void record_ask(struct fabric *fabric, struct record *record, enum priority priority);
/* For path_sl.c: the requests that waited for the SLs of their paths may go. */
void ask_resume_held(struct fabric *fabric);

/* These also serve a source that sends nothing: it is idle, and all of its figures are zero. */
const struct scheduler_status *ask_status(const struct fabric *fabric);
bool ask_is_idle(const struct fabric *fabric);	   /* nothing is out that is worth waiting for */
void ask_pump(struct fabric *fabric, int wait_ms); /* as scheduler_pump() */
