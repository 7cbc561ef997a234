/* Turning a record into a request when its turn comes, and the answer back into the record. */
#include "live/ask.h"

#include <string.h>

#include "fabric/physical/registers.h"
#include "fabric/port.h"
#include "fabric/reach.h"
#include "fabric/readable.h"
#include "live/agents.h"
#include "live/backoff.h"
#include "live/discover.h"
#include "live/follow.h"
#include "live/key_files.h"
#include "live/path_sl.h"
#include "live/recheck.h"
#include "live/state.h"
#include "mad/bits.h"

static struct port *
port_of(const struct record *record)
{
	struct node *node = record_node(record);

	if (record->port && record->port <= node->port_count)
		return &node->ports[record->port];
	return node_main_port(node);
}

/*
 * Whether to set the extended-speeds bit, which only a capable port may be sent. An adapter's
 * capabilities are in the PortInfo being asked for, so the first time we go by its neighbour's.
 */
static bool
wants_extended_speeds(const struct record *record)
{
	const struct port *port = port_of(record);

	if (record->attribute != &port_info || record->needs_plain_request || !record->port)
		return false;
	if (!is_switch(record_node(record)) && !record->has_bytes && port->peer)
		port = port->peer;
	return port_capabilities(port) & CAP_EXTENDED_SPEEDS;
}

/*
 * The port by which the SMP must enter the node. Any port of an adapter can tell another's
 * PortInfo, but only its own tables.
 */
static struct port *
arrival_for(const struct fabric *fabric, const struct record *record)
{
	struct port *port = port_of(record);

	if (port == fabric->local || upstream_port(fabric, port) ||
	    !readable_of(record->attribute)->any_port_answers)
		return port;
	if (fabric->local && fabric->local->node == record_node(record))
		return fabric->local;
	return node_main_port(record_node(record));
}

static struct query
query_of(const struct record *record)
{
	return (struct query){ record_node(record), record->attribute, record->port,
			       record->index };
}

/* False if the node has no route or LID to be reached by. */
static bool
fill_question(struct fabric *fabric, const struct record *record, struct question *question)
{
	const struct readable *row = readable_of(record->attribute);
	struct port *port = port_of(record);
	struct directed_route route;

	question->class = record->attribute->class;
	question->attribute = record->attribute->id;
	question->modifier = record->index;
	question->one_try = backoff_has_begun(backoff_of(query_of(record)));
	question->is_optional = row->is_optional;
	if (row->fill_request)
		row->fill_request(record, question);
	if (question->class == CLASS_SMP) {
		port = arrival_for(fabric, record);
		if (!route_to(fabric, port, &route))
			return false;
		route_fill(question, &route);
		if (wants_extended_speeds(record))
			question->modifier |= MODIFIER_EXTENDED_SPEEDS;
	} else if (is_unicast_lid(port_lid(port)) && !record_node(record)->lost) {
		question->lid = (uint16_t)port_lid(port);
		question->sl = path_sl_of(fabric, question->lid);
	} else {
		return false;
	}
	key_files_apply(fabric->key_files, end_port(port)->guid, question);
	return true;
}

/* An agent that echoes another port or block has answered some other question. */
static enum outcome
checked_outcome(const struct record *record, const struct answer *answer)
{
	const struct attribute *attribute = record->attribute;

	if (answer->outcome != OUTCOME_ANSWERED)
		return answer->outcome;
	if (answer->size < attribute->size)
		return OUTCOME_GARBLED;
	if ((attribute == &port_counters || attribute == &port_counters_extended) &&
	    bits_get(answer->data, PMA_PORT_SELECT) != record->port)
		return OUTCOME_GARBLED;
	return OUTCOME_ANSWERED;
}

/* Stores the answer or the failure, and follows up what it changes. */
static void
finish(struct fabric *fabric, struct record *record, const struct answer *answer)
{
	bool was_for_discovery = record->for_discovery;
	struct before before = follow_remember(record);
	struct answer checked = *answer;
	uint8_t keyless[MAD_SIZE] = { 0 };

	record->for_discovery = record->is_queued = record->is_urgent = false;
	checked.outcome = checked_outcome(record, answer);
	/* It begins with our own VS_Key, which the model must not hold. */
	if (record->attribute == &general_info && checked.outcome == OUTCOME_ANSWERED) {
		memcpy(keyless + VS_KEY_SIZE, answer->data + VS_KEY_SIZE,
		       general_info.size - VS_KEY_SIZE);
		checked.data = keyless;
	}
	/* The loss of our own adapter says nothing of the node, so its last values stay. */
	if (checked.outcome != OUTCOME_UNSENT || !ask_status(fabric)->broken) {
		record_store(fabric, query_of(record), &checked);
		if (record->attribute == &pma_class_port_info)
			counters_agent_known(fabric, record);
		else
			follow_record(fabric, record, &before);
		/* Registers back off by register_bar(), and optional attributes not at all. */
		if (!allowed_register_of(record->attribute) &&
		    !readable_of(record->attribute)->is_optional)
			backoff_follow(fabric, query_of(record), &checked);
	}
	if (was_for_discovery)
		discover_count_ended(fabric);
}

static bool
make_question(void *owner, void *subject, struct question *question)
{
	struct fabric *fabric = owner;
	struct record *record = subject;

	/* It was queued twice, once urgently, and has been answered. */
	if (!record->is_queued)
		return false;
	/* What came back while it stood in the queue may have shown it to be useless. */
	if (record->attribute->class == CLASS_MELLANOX &&
	    register_bar(fabric, record_node(record), record->attribute)) {
		record->is_queued = record->is_urgent = false;
		return false;
	}
	if (fill_question(fabric, subject, question))
		return true;
	finish(fabric, subject,
	       &(struct answer){ .outcome = OUTCOME_UNSENT, .at_us = fabric->clock() });
	return false;
}

static void submit(struct fabric *fabric, struct record *record, enum priority priority);

static enum priority
priority_of(const struct record *record)
{
	return record->is_urgent ? PRIORITY_URGENT : PRIORITY_NORMAL;
}

static void
ask_again(struct fabric *fabric, void *subject)
{
	struct record *record = subject;

	if (record->is_queued)
		submit(fabric, record, priority_of(record));
}

/* Whether to ask the same again, with the extended-speeds bit flipped. */
static bool
needs_other_modifier(struct fabric *fabric, struct record *record, const struct question *question,
		     const struct answer *answer)
{
	if (record->attribute != &port_info || !record->port || record->needs_plain_request)
		return false;
	if (question->modifier & MODIFIER_EXTENDED_SPEEDS) {
		record->needs_plain_request =
			answer->outcome == OUTCOME_REFUSED && !(answer->status & STATUS_BUSY);
		return record->needs_plain_request;
	}
	if (is_switch(record_node(record)) || record->has_bytes ||
	    checked_outcome(record, answer) != OUTCOME_ANSWERED ||
	    !(bits_get(answer->data, PORT_INFO_CAPABILITIES) & CAP_EXTENDED_SPEEDS))
		return false;
	record_store(fabric, port_query(port_of(record), &port_info), answer);
	record->was_tried = false; /* whoever wants it waits for the second answer */
	return true;
}

static void
accept_answer(struct fabric *fabric, void *subject, const struct question *question,
	      const struct answer *answer)
{
	struct record *record = subject;

	if (record->is_queued && needs_other_modifier(fabric, record, question, answer))
		ask_again(fabric, record);
	else
		finish(fabric, record, answer);
}

static struct port *
last_hop(struct fabric *fabric, void *subject)
{
	return upstream_port(fabric, arrival_for(fabric, subject));
}

static bool
has_same_route(struct fabric *fabric, void *subject, const struct question *question)
{
	struct directed_route route;

	return route_to(fabric, arrival_for(fabric, subject), &route) &&
	       route_matches(question, &route);
}

/*
 * Whether the answer differs from the last, or the request entered by another port than the cable
 * leads to. Either may mean that a cable has moved, and that another node is answering.
 */
static bool
is_surprising(struct fabric *fabric, struct record *record, const struct answer *answer)
{
	const uint8_t *fresh = answer->data;

	if (checked_outcome(record, answer) != OUTCOME_ANSWERED)
		return answer->outcome == OUTCOME_REFUSED && record->has_bytes &&
		       record->outcome == OUTCOME_ANSWERED;
	if (record->attribute == &node_description)
		return record->has_bytes && memcmp(record->bytes, fresh, node_description.size);
	if (record->attribute != &port_info)
		return false;

	const struct port *last = last_hop(fabric, record);

	return (record->has_bytes && port_info_differs(record, fresh)) ||
	       (last && last->peer && last->peer->number != bits_get(fresh, PORT_INFO_LOCAL_PORT));
}

static void
on_gmp_answer(struct fabric *fabric, struct record *record, const struct question *question,
	      const struct answer *answer)
{
	/* The SA has given another SL meanwhile, so this silence says nothing of the agent. */
	if (answer->outcome == OUTCOME_TIMED_OUT &&
	    question->sl != path_sl_of(fabric, question->lid)) {
		ask_again(fabric, record);
		return;
	}
	path_sl_follow(fabric, question->lid, answer);
	finish(fabric, record, answer);
}

static void
on_answer(void *owner, void *subject, const struct question *question, const struct answer *answer)
{
	static const struct recheck_ops ops = { last_hop, has_same_route, accept_answer,
						ask_again };

	if (question->class != CLASS_DIRECTED_SMP) {
		on_gmp_answer(owner, subject, question, answer);
		return;
	}
	if (is_surprising(owner, subject, answer))
		recheck_route(owner, last_hop(owner, subject));
	recheck_answer(owner, &ops, subject, question, answer);
}

static void
on_overdue(void *owner, void *subject)
{
	const struct record *record = subject;

	if (record->attribute->class == CLASS_SMP)
		recheck_route(owner, last_hop(owner, subject));
	else if (!backoff_has_begun(backoff_of(query_of(record))))
		follow_slow_agent(owner, port_of(record));
}

static struct lane *
lane_of(const struct record *record)
{
	struct node_lanes *lanes = record_node(record)->lanes;

	if (record->attribute->class == CLASS_MELLANOX)
		return &lanes->registers;
	return record->attribute->class == CLASS_SMP ? &lanes->smps : &lanes->gmps;
}

static void
enqueue(struct fabric *fabric, struct record *record, enum priority priority)
{
	static const struct request_ops ops = { make_question, on_answer, on_overdue };

	scheduler_submit(fabric->scheduler, lane_of(record), priority, &ops, fabric, record);
}

static void
submit(struct fabric *fabric, struct record *record, enum priority priority)
{
	record->is_queued = true;
	record->is_urgent |= priority == PRIORITY_URGENT;
	fabric->asked++;
	if (record->attribute->class != CLASS_SMP && path_sl_want(fabric, port_of(record)))
		vec_push(&live_state(fabric)->held_requests, record);
	else
		enqueue(fabric, record, priority);
}

void
ask_resume_held(struct fabric *fabric)
{
	vec_each (record, &live_state(fabric)->held_requests)
		enqueue(fabric, *record, priority_of(*record));
	vec_free(&live_state(fabric)->held_requests);
}

void
record_ask(struct fabric *fabric, struct record *record, enum priority priority)
{
	if (!record->is_queued || (priority == PRIORITY_URGENT && !record->is_urgent))
		submit(fabric, record, priority);
}

/* Returns whether an answer is on its way. If not, the record says why there is none. */
static bool
ask_if_allowed(struct fabric *fabric, struct query query, const struct need *need)
{
	struct record *record = record_place(fabric, query);

	if (ask_status(fabric)->broken) {
		if (!record->was_tried)
			record_store(fabric, query,
				     &(struct answer){ OUTCOME_UNSENT, .at_us = fabric->clock() });
		return false;
	}

	struct backoff *backoff = record->is_queued || need->insists ? NULL : backoff_of(query);

	if (backoff && !backoff_allows(backoff, fabric->clock())) {
		record_store(fabric, query,
			     &(struct answer){ OUTCOME_TIMED_OUT, .at_us = fabric->clock() });
		return false;
	}
	record_ask(fabric, record, need->priority);
	return true;
}

const struct record *
record_want(struct fabric *fabric, struct query query, struct need *need)
{
	const struct record *record = record_attempt(query);

	if (fabric_can_ask(fabric) &&
	    (!record || !record->was_tried || record_tried_at_us(record) < need->since_us)) {
		if (ask_if_allowed(fabric, query, need)) {
			need->waiting++;
			return record_find(query);
		}
		record = record_attempt(query);
	}
	if (!record) {
		need->unsaved++;
		return NULL;
	}
	if (record->outcome != OUTCOME_ANSWERED && record->outcome != OUTCOME_REFUSED) {
		if (!need->failed)
			need->first_failure = record;
		need->failed++;
	}
	return record->has_bytes ? record : NULL;
}

const struct scheduler_status *
ask_status(const struct fabric *fabric)
{
	static const struct scheduler_status nothing;

	return fabric && fabric->scheduler ? scheduler_status(fabric->scheduler) : &nothing;
}

bool
ask_is_idle(const struct fabric *fabric)
{
	const struct scheduler_status *status = ask_status(fabric);
	size_t pending = status->queued + status->in_flight;

	return !pending || (!status->broken && pending == path_sl_unawaited(fabric));
}

void
ask_pump(struct fabric *fabric, int wait_ms)
{
	if (fabric->scheduler)
		scheduler_pump(fabric->scheduler, wait_ms);
}
