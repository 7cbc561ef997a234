/* The watch without a screen: it decides when a round ends, and hands it to the writer. */
#pragma once

#include "job/record/landmarks.h"
#include "job/record/route_watch.h"
#include "live/watch.h"
#include "store/recording/writer.h"

struct recorder {
	struct watch *watch;
	struct database *db;
	struct writer *writer;

	int64_t shift_us; /* from the fabric's clock to the time of day */
	uint64_t events_taken, ports_set_up;
	bool has_events;  /* that are not yet in the file */
	int64_t event_us; /* about when the first of them came */
	uint64_t rounds, sweeps;
	unsigned watch_rounds; /* as of the last sweep that was written */
	int64_t swept_us;      /* when the watch ended one that is not yet written; else 0 */
	int64_t ticked_us, written_us, managers_due_us;
	bool after_gap;
	struct landmarks marks; /* of all that this run has recorded */
	size_t nodes_checked;

	bool keeps_routes; /* set it after recorder_start() */
	struct route_watch routes;
};

/* The watch's fabric must have been discovered. `db` is not taken over. */
bool recorder_start(struct recorder *recorder, struct watch *watch, struct database *db,
		    int64_t most_bytes, struct error *err);
/* Ticks the watch, and writes a round if one has ended. `due_us` is when to call it again. */
bool recorder_tick(struct recorder *recorder, int64_t *due_us, struct error *err);
/* Writes the last round. */
bool recorder_finish(struct recorder *recorder, struct error *err);
void recorder_free(struct recorder *recorder);
