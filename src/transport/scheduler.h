/*
 * Decides when each request goes out: few at a time, taken from the nodes in turn, and what the
 * user is looking at first. It never blocks longer than it is told to.
 */
#pragma once

#include "base/clock.h"
#include "transport/trace.h"

enum { DEFAULT_SMP_WINDOW = 8, MOST_SMP_WINDOW = 64, GMP_WINDOW = 64, MOST_PER_NODE = 2 };

/* Silent requests give their places back, yet no more than this many windows are outstanding. */
enum { MOST_WINDOWS_OUTSTANDING = 4 };

enum lane_kind {
	LANE_SMP,
	LANE_GMP,
	LANE_REGISTER, /* GMPs too, but one at a time: firmware may have to wait for a module */
	LANE_PROBE,    /* SMPs through one switch to whatever lies behind its ports */
};

enum priority { PRIORITY_URGENT, PRIORITY_NORMAL, PRIORITY_COUNT };

/* The queue to one node. Set `kind`, zero the rest, and keep it in place for the scheduler's life.
 */
struct lane {
	struct request *last[PRIORITY_COUNT]; /* of circular lists */
	struct lane *next[PRIORITY_COUNT];    /* in the rotation */
	uint8_t kind;
	uint8_t in_flight;
	bool in_rotation[PRIORITY_COUNT];
	bool has_answered;
	uint8_t timeouts_in_a_row;
};

struct request_ops {
	/* Called when the request's turn comes, so routes are fresh. False drops the request. */
	bool (*make_question)(void *owner, void *subject, struct question *question);
	/* Called once for each request that was not dropped. It may submit more. */
	void (*on_answer)(void *owner, void *subject, const struct question *question,
			  const struct answer *answer);
	/* May be NULL. Called when the reply is so late that the request gives its place back. */
	void (*on_overdue)(void *owner, void *subject);
};

struct pace {
	int smp_window, timeout_ms, retries;
};

struct scheduler;

/* Takes over the transport. `trace` may be NULL. */
struct scheduler *scheduler_new(struct transport *transport, clock_fn *clock, struct pace pace,
				struct keys keys, struct trace *trace);
void scheduler_free(struct scheduler *scheduler); /* drops what is pending, without callbacks */

void scheduler_submit(struct scheduler *scheduler, struct lane *lane, enum priority priority,
		      const struct request_ops *ops, void *owner, void *subject);

/* Sends what may go, waits up to `wait_ms` for a reply, then works for a few milliseconds at most.
 */
void scheduler_pump(struct scheduler *scheduler, int wait_ms);

/* Opens a broken port again, if it has come back. */
bool scheduler_reconnect(struct scheduler *scheduler);

struct scheduler_status {
	size_t queued, in_flight;
	size_t silent; /* of those in flight, how many have given their place back */
	uint64_t sent, finished, timeouts;
	int smp_window;		    /* as narrowed by losses */
	const struct error *broken; /* why the port is gone, or NULL */
	const char *unsent_reason;  /* why the latest send failed, or NULL */
};

const struct scheduler_status *scheduler_status(const struct scheduler *scheduler);
const struct transport *scheduler_transport(const struct scheduler *scheduler);
bool scheduler_has_sa_key(const struct scheduler *scheduler);
