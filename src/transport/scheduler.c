#include "transport/scheduler.h"

#include <string.h>

#include "base/memory.h"
#include "mad/bits.h"
#include "transport/redirect.h"

enum {
	PATIENCE_DIVISOR = 8,	     /* a request is overdue after this part of its timeout */
	COSTLY_PATIENCE_FACTOR = 4,  /* and a costly one so many times later */
	HURRIED_TIMEOUT_DIVISOR = 3, /* for probes, while a whole window of them is silent */
	TIMEOUTS_TO_ABANDON = 2,
	MOST_BUSY_TRIES = 4,
	MOST_REDIRECTS = 3,
	ANSWERS_TO_WIDEN = 16, /* a window that losses have narrowed, by one place */
	NARROWEST_WINDOW = 2,
	MOST_TURNS_A_FILL = 2000,
	SLICES_A_DEADLINE_CHECK = 4, /* while replies keep coming */
	SLICE_US = 3000,
	BUSY_PAUSE_US = 10000, /* four times as long at each further try */
	GRACE_US = 250000, /* beyond the kernel's own timeout, which a failed send never reports */
};

struct request {
	struct request *next;
	const struct request_ops *ops;
	void *owner, *subject;
};

/* A request that has been sent. */
struct flight {
	struct request request;
	struct lane *lane;
	struct question question;
	struct address to;
	uint8_t mad[MAD_SIZE];
	uint32_t tid;
	int64_t sent_us, resend_us; /* resend_us is set while it waits out a BUSY */
	int timeout_ms, retries;
	bool silent;
	uint8_t busy_tries, redirects;
};

/* The queues that have work and room, which take turns. */
struct rotation {
	struct lane *first, *last;
};

/* Limits how many SMPs, or GMPs, are in flight. */
struct window {
	struct rotation rotations[PRIORITY_COUNT];
	int most, size;	  /* places: as configured, and as narrowed by losses */
	int used, silent; /* requests that hold a place, and that have given theirs back */
	int answers;	  /* since the size changed */
	int64_t narrowed_us;
};

struct scheduler {
	struct transport *transport;
	clock_fn *clock;
	struct pace pace;
	struct keys keys;
	struct trace *trace;
	struct window smps, gmps;
	VEC(struct flight *) flights;
	struct arena requests;
	struct request *spare_requests;
	struct redirects redirects;
	uint32_t last_tid;
	int64_t next_deadline_us;
	unsigned undrained_slices;
	bool has_slow_nodes; /* a request has been answered after it fell silent */
	struct scheduler_status status;
	struct error broken, unsent;
};

struct scheduler *
scheduler_new(struct transport *transport, clock_fn *clock, struct pace pace, struct keys keys,
	      struct trace *trace)
{
	struct scheduler *s = xcalloc(1, sizeof *s);

	s->transport = transport;
	s->clock = clock;
	s->pace = pace;
	s->keys = keys;
	s->trace = trace;
	s->smps.most = s->smps.size = s->status.smp_window = pace.smp_window;
	s->gmps.most = s->gmps.size = GMP_WINDOW;
	return s;
}

void
scheduler_free(struct scheduler *s)
{
	if (!s)
		return;
	vec_each (flight, &s->flights)
		free(*flight);
	vec_free(&s->flights);
	arena_free(&s->requests);
	redirects_free(&s->redirects);
	s->transport->ops->close(s->transport);
	free(s);
}

const struct scheduler_status *
scheduler_status(const struct scheduler *s)
{
	return &s->status;
}

const struct transport *
scheduler_transport(const struct scheduler *s)
{
	return s->transport;
}

bool
scheduler_has_sa_key(const struct scheduler *s)
{
	return s->keys.sa_key != 0;
}

static struct window *
window_of(struct scheduler *s, const struct lane *lane)
{
	return lane->kind == LANE_GMP || lane->kind == LANE_REGISTER ? &s->gmps : &s->smps;
}

static bool
has_room(const struct lane *lane)
{
	return lane->in_flight < (lane->kind == LANE_REGISTER ? 1 : MOST_PER_NODE);
}

/* Puts the lane at the back of each rotation for which it has work, if it has room. */
static void
offer(struct scheduler *s, struct lane *lane)
{
	for (int priority = 0; priority < PRIORITY_COUNT; priority++) {
		struct rotation *rotation = &window_of(s, lane)->rotations[priority];

		if (!lane->last[priority] || lane->in_rotation[priority] || !has_room(lane))
			continue;
		lane->in_rotation[priority] = true;
		lane->next[priority] = NULL;
		if (rotation->first)
			rotation->last->next[priority] = lane;
		else
			rotation->first = lane;
		rotation->last = lane;
	}
}

void
scheduler_submit(struct scheduler *s, struct lane *lane, enum priority priority,
		 const struct request_ops *ops, void *owner, void *subject)
{
	struct request *request = s->spare_requests, *last = lane->last[priority];

	if (request)
		s->spare_requests = request->next;
	else
		request = arena_alloc(&s->requests, sizeof *request);
	*request = (struct request){ request, ops, owner, subject };
	if (last) {
		request->next = last->next;
		last->next = request;
	}
	lane->last[priority] = request;
	s->status.queued++;
	offer(s, lane);
}

static struct request
dequeue(struct scheduler *s, struct lane *lane, enum priority priority)
{
	struct request *last = lane->last[priority], *first = last->next, taken = *first;

	last->next = first->next;
	if (first == last)
		lane->last[priority] = NULL;
	first->next = s->spare_requests;
	s->spare_requests = first;
	s->status.queued--;
	return taken;
}

/* Counts a flight out of the window. A silent probe says nothing about the switch it crossed. */
static void
give_place_back(struct scheduler *s, struct flight *flight)
{
	window_of(s, flight->lane)->used--;
	if (flight->lane->kind == LANE_PROBE)
		flight->lane->in_flight--;
}

static void
finish(struct scheduler *s, struct flight *flight, struct answer answer)
{
	struct lane *lane = flight->lane;
	size_t at = 0;

	while (s->flights.items[at] != flight)
		at++;
	s->flights.items[at] = s->flights.items[--s->flights.count];
	if (flight->silent) {
		s->status.silent--;
		window_of(s, lane)->silent--;
	} else {
		give_place_back(s, flight);
	}
	if (lane->kind != LANE_PROBE)
		lane->in_flight--;
	s->status.in_flight--;
	s->status.finished++;
	answer.at_us = s->clock();
	flight->request.ops->on_answer(flight->request.owner, flight->request.subject,
				       &flight->question, &answer);
	free(flight);
	offer(s, lane);
}

/* Every try has a new TID, so that a late reply to an earlier one is not taken for its own. */
static void
transmit(struct scheduler *s, struct flight *flight)
{
	if (!++s->last_tid)
		s->last_tid = 1;
	flight->tid = s->last_tid;
	flight->sent_us = s->clock();
	flight->resend_us = 0;

	bool is_allowed =
		question_build(&flight->question, &s->keys, flight->tid, flight->mad, &flight->to);

	redirects_apply(&s->redirects, &flight->question, &flight->to);
	if (s->status.broken || !is_allowed) {
		finish(s, flight, (struct answer){ .outcome = OUTCOME_UNSENT });
	} else if (s->transport->ops->send(s->transport, &flight->to, flight->mad,
					   flight->timeout_ms, flight->retries, &s->unsent)) {
		s->status.sent++;
		trace_add(s->trace, TRACE_REQUEST, flight->sent_us, 0, flight->to.lid, flight->mad,
			  MAD_SIZE);
	} else {
		s->status.unsent_reason = s->unsent.message;
		if (s->transport->is_gone)
			s->status.broken = &s->unsent;
		finish(s, flight, (struct answer){ .outcome = OUTCOME_UNSENT });
	}
}

static void
launch(struct scheduler *s, struct lane *lane, struct request request)
{
	struct question question = { 0 };

	if (!request.ops->make_question(request.owner, request.subject, &question))
		return;

	struct flight *flight = xcalloc(1, sizeof *flight);

	flight->request = request;
	flight->lane = lane;
	flight->question = question;
	flight->retries = question.one_try ? 0 : s->pace.retries;
	flight->timeout_ms = s->pace.timeout_ms;
	if (question.is_optional) {
		flight->retries = 0;
		flight->timeout_ms = MAX(s->pace.timeout_ms / PATIENCE_DIVISOR, 1);
	}
	if (question.is_costly) {
		flight->timeout_ms *= flight->retries + 1;
		flight->retries = 0;
	}
	/* A mute switch has more cables than may be outstanding, and they must not wait in turn. */
	if (lane->kind == LANE_PROBE && s->smps.silent >= s->smps.most && !s->has_slow_nodes)
		flight->timeout_ms = MAX(flight->timeout_ms / HURRIED_TIMEOUT_DIVISOR, 1);
	vec_push(&s->flights, flight);
	lane->in_flight++;
	window_of(s, lane)->used++;
	s->status.in_flight++;
	transmit(s, flight);
}

static void
fill_window(struct scheduler *s, struct window *window)
{
	/* Dropped and unsendable requests take no place, so bound the work as well. */
	for (int turns = 0; turns < MOST_TURNS_A_FILL; turns++) {
		bool has_urgent = window->rotations[PRIORITY_URGENT].first;
		enum priority priority = has_urgent ? PRIORITY_URGENT : PRIORITY_NORMAL;
		struct rotation *rotation = &window->rotations[priority];
		struct lane *lane = rotation->first;

		if (!lane || window->used >= window->size ||
		    window->used + window->silent >= MOST_WINDOWS_OUTSTANDING * window->most)
			return;
		rotation->first = lane->next[priority];
		lane->in_rotation[priority] = false;
		if (lane->last[priority] && has_room(lane))
			launch(s, lane, dequeue(s, lane, priority));
		offer(s, lane);
	}
}

static bool
is_alike(const struct question *a, const struct question *b)
{
	return a->attribute == b->attribute && a->lid == b->lid && a->sl == b->sl &&
	       a->hops == b->hops && !memcmp(a->path, b->path, a->hops + 1U);
}

/* A node that ignores two requests running is spared the rest of that kind, by that route. */
static void
abandon_alike(struct scheduler *s, struct lane *lane, const struct question *ignored)
{
	struct answer answer = { .outcome = OUTCOME_TIMED_OUT, .at_us = s->clock() };

	for (int priority = 0; priority < PRIORITY_COUNT; priority++) {
		VEC(struct request) waiting = { 0 };

		while (lane->last[priority])
			vec_push(&waiting, dequeue(s, lane, priority));
		vec_each (request, &waiting) {
			struct question question = { 0 };

			if (!request->ops->make_question(request->owner, request->subject,
							 &question))
				continue;
			if (is_alike(&question, ignored))
				request->ops->on_answer(request->owner, request->subject, &question,
							&answer);
			else
				scheduler_submit(s, lane, priority, request->ops, request->owner,
						 request->subject);
		}
		vec_free(&waiting);
	}
}

/* Whether one silence foretells the next. Probes each reach another node, and registers fail alone.
 */
static bool
fails_as_one(const struct lane *lane)
{
	return lane->kind == LANE_SMP || lane->kind == LANE_GMP;
}

static void
time_out(struct scheduler *s, struct flight *flight)
{
	struct lane *lane = flight->lane;
	struct question ignored = flight->question;
	int64_t now_us = s->clock();

	trace_add(s->trace, TRACE_TIMEOUT, now_us, now_us - flight->sent_us, flight->to.lid,
		  flight->mad, MAD_SIZE);
	s->status.timeouts++;
	redirects_forget(&s->redirects, &flight->question);
	lane->has_answered = false;
	if (lane->timeouts_in_a_row < UINT8_MAX)
		lane->timeouts_in_a_row++;
	finish(s, flight, (struct answer){ .outcome = OUTCOME_TIMED_OUT });
	if (fails_as_one(lane) && lane->timeouts_in_a_row >= TIMEOUTS_TO_ABANDON)
		abandon_alike(s, lane, &ignored);
}

static int64_t
patience_us(const struct scheduler *s)
{
	return s->pace.timeout_ms * MILLISECOND / PATIENCE_DIVISOR;
}

static void
fall_silent(struct scheduler *s, struct flight *flight, int64_t now_us)
{
	struct window *window = window_of(s, flight->lane);

	flight->silent = true;
	s->status.silent++;
	window->silent++;
	give_place_back(s, flight);
	offer(s, flight->lane);
	if (flight->request.ops->on_overdue)
		flight->request.ops->on_overdue(flight->request.owner, flight->request.subject);
	/* Silence from a node that was answering suggests that packets are being dropped. */
	if (fails_as_one(flight->lane) && flight->lane->has_answered &&
	    now_us - window->narrowed_us > patience_us(s)) {
		window->size = MAX(window->size / 2, MIN(NARROWEST_WINDOW, window->most));
		window->answers = 0;
		window->narrowed_us = now_us;
	}
}

/* When to send the request again, to call it silent, or to give it up. */
static int64_t
due_us_of(const struct scheduler *s, const struct flight *flight)
{
	if (flight->resend_us)
		return flight->resend_us;
	if (flight->silent)
		return flight->sent_us + flight->timeout_ms * MILLISECOND * (flight->retries + 1) +
		       GRACE_US;
	if (flight->question.is_costly)
		return flight->sent_us + COSTLY_PATIENCE_FACTOR * patience_us(s);
	return flight->sent_us + patience_us(s);
}

/* Returns when it next needs to be called. */
static int64_t
check_deadlines(struct scheduler *s)
{
	int64_t now_us = s->clock(), next_us = INT64_MAX;

	/* Backwards, because finishing a flight moves the last one into its place. */
	for (size_t i = s->flights.count; i-- > 0;) {
		struct flight *flight = s->flights.items[i];
		int64_t due_us = due_us_of(s, flight);

		next_us = MIN(next_us, due_us);
		if (s->status.broken)
			finish(s, flight, (struct answer){ .outcome = OUTCOME_UNSENT });
		else if (now_us < due_us)
			continue;
		else if (flight->resend_us)
			transmit(s, flight);
		else if (flight->silent || flight->question.is_optional)
			time_out(s, flight);
		else
			fall_silent(s, flight, now_us);
	}
	return next_us;
}

static void
note_answer(struct scheduler *s, struct lane *lane)
{
	struct window *window = window_of(s, lane);

	lane->has_answered = true;
	lane->timeouts_in_a_row = 0;
	if (window->size < window->most && ++window->answers >= ANSWERS_TO_WIDEN) {
		window->size++;
		window->answers = 0;
	}
}

static struct flight *
flight_of(const struct scheduler *s, const struct delivery *delivery)
{
	if (delivery->size < MAD_HEADER_SIZE)
		return NULL;

	uint64_t method = bits_get(delivery->mad, MAD_METHOD);

	if (!delivery->timed_out && method != (METHOD_GET | METHOD_RESPONSE) &&
	    method != (METHOD_GET_TABLE | METHOD_RESPONSE))
		return NULL;

	/* The kernel overwrites the upper half of the TID. */
	uint64_t tid = bits_get(delivery->mad, MAD_TID_LOW);

	vec_each (flight, &s->flights)
		if ((*flight)->tid == tid && !(*flight)->resend_us &&
		    (*flight)->question.class == bits_get(delivery->mad, MAD_CLASS))
			return *flight;
	return NULL;
}

static void
deliver(struct scheduler *s, const struct delivery *delivery)
{
	struct flight *flight = flight_of(s, delivery);
	int64_t now_us = s->clock();

	if (!flight) {
		trace_add(s->trace, TRACE_UNEXPECTED, now_us, 0, 0, delivery->mad, delivery->size);
		return;
	}
	if (delivery->timed_out) {
		time_out(s, flight);
		return;
	}
	trace_add(s->trace, TRACE_REPLY, now_us, now_us - flight->sent_us, flight->to.lid,
		  delivery->mad, delivery->size);
	note_answer(s, flight->lane);
	s->has_slow_nodes |= flight->silent && !flight->question.is_costly &&
			     now_us - flight->sent_us < flight->timeout_ms * MILLISECOND;

	struct answer answer = answer_read(&flight->question, delivery->mad, delivery->size);

	if (answer.status & STATUS_BUSY && flight->busy_tries < MOST_BUSY_TRIES)
		flight->resend_us = now_us + ((int64_t)BUSY_PAUSE_US << 2 * flight->busy_tries++);
	else if (answer.status & STATUS_REDIRECT && flight->redirects++ < MOST_REDIRECTS &&
		 redirects_learn(&s->redirects, &flight->question, &answer))
		transmit(s, flight);
	else
		finish(s, flight, answer);
}

static void
fill_windows(struct scheduler *s)
{
	fill_window(s, &s->smps);
	fill_window(s, &s->gmps);
}

/* Returns whether it stopped for lack of replies, rather than of time. */
static bool
receive_for_a_slice(struct scheduler *s, int wait_ms)
{
	int64_t stop_us = 0;

	while (!s->status.broken) {
		struct delivery delivery;
		enum receive_result result =
			s->transport->ops->receive(s->transport, wait_ms, &delivery, &s->broken);

		if (result == RECEIVE_FAILED)
			s->status.broken = &s->broken;
		if (result != RECEIVED)
			break;
		deliver(s, &delivery);
		fill_windows(s);
		wait_ms = 0;
		if (!stop_us)
			stop_us = s->clock() + SLICE_US;
		if (s->clock() >= stop_us)
			return false;
	}
	return true;
}

void
scheduler_pump(struct scheduler *s, int wait_ms)
{
	fill_windows(s);
	if (!s->flights.count)
		return;

	int64_t until_due_us = s->next_deadline_us - s->clock();
	bool drained =
		receive_for_a_slice(s, (int)MAX(0, MIN(wait_ms, until_due_us / MILLISECOND + 1)));

	/* Replies that are waiting to be read are not silent, however long we were away. */
	s->undrained_slices = drained ? 0 : s->undrained_slices + 1;
	if (drained || s->undrained_slices % SLICES_A_DEADLINE_CHECK == 0) {
		s->next_deadline_us = MIN(check_deadlines(s), s->clock() + patience_us(s));
		fill_windows(s);
	}
	s->status.smp_window = s->smps.size;
}

bool
scheduler_reconnect(struct scheduler *s)
{
	if (s->flights.count || !s->transport->ops->reopen ||
	    !s->transport->ops->reopen(s->transport))
		return false;
	s->status.broken = NULL;
	s->status.unsent_reason = NULL;
	return true;
}
