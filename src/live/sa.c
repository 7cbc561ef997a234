#include "live/sa.h"

#include <infiniband/mad.h>
#include <string.h>

#include "fabric/port.h"
#include "live/backoff.h"
#include "live/state.h"
#include "mad/bits.h"

enum {
	PATH_HAS_DLID = 1 << 4,
	PATH_HAS_SLID = 1 << 5,
	PATH_HAS_REVERSIBLE = 1 << 11,
	PATH_HAS_COUNT = 1 << 12,
	PATH_HAS_PKEY = 1 << 13,
	PATH_HAS_SL = 1 << 15,
};

#define PATH_RECORD_REVERSIBLE 392, 1
#define PATH_RECORD_COUNT 393, 7

static int64_t
local_field(const struct fabric *fabric, unsigned bit, unsigned width)
{
	return port_field(end_port(fabric->local), bit, width);
}

bool
sa_exists(const struct fabric *fabric)
{
	return fabric->scheduler && fabric->local &&
	       scheduler_transport(fabric->scheduler)->carries_gmps &&
	       is_unicast_lid(local_field(fabric, PORT_INFO_SM_LID));
}

static void
address_to_sa(const struct fabric *fabric, struct question *question)
{
	question->lid = (uint16_t)local_field(fabric, PORT_INFO_SM_LID);
	question->sl = (uint8_t)MAX(local_field(fabric, PORT_INFO_SM_SL), 0);
}

/* It goes with a key of zero: paths need none, and a wrong one would have it dropped. */
struct question
sa_own_paths_question(const struct fabric *fabric, unsigned to_lid)
{
	bool is_limited = scheduler_transport(fabric->scheduler)->is_limited_member;
	struct question question = {
		.class = CLASS_SA,
		.attribute = IB_SA_ATTR_PATHRECORD,
		.whole_table = !to_lid,
		.is_costly = !to_lid,
		.has_key = true,
		.component_mask =
			PATH_HAS_SLID | PATH_HAS_REVERSIBLE | PATH_HAS_COUNT | PATH_HAS_PKEY,
	};

	if (to_lid)
		question.component_mask |= PATH_HAS_DLID;
	bits_set(question.data, PATH_RECORD_DLID, to_lid);
	bits_set(question.data, PATH_RECORD_SLID, (unsigned)port_lid(fabric->local));
	/* The agent replies on the SL that it was asked on, and each partition has its own. */
	bits_set(question.data, PATH_RECORD_REVERSIBLE, 1);
	bits_set(question.data, PATH_RECORD_PKEY, is_limited ? PKEY_BASE : PKEY_FULL | PKEY_BASE);
	bits_set(question.data, PATH_RECORD_COUNT, 1);
	address_to_sa(fabric, &question);
	return question;
}

static bool
make_question(void *owner, void *subject, struct question *question)
{
	struct fabric *fabric = owner;
	const struct sa_query *query = subject;

	*question = query->question;
	question->one_try = backoff_has_begun(&live_state(fabric)->sa_backoff);
	address_to_sa(owner, question);
	return true;
}

static void
on_answer(void *owner, void *subject, const struct question *question, const struct answer *answer)
{
	struct fabric *fabric = owner;
	struct sa_query *query = subject;
	size_t size = query->record_size;

	query->pending = false;
	backoff_note(&live_state(fabric)->sa_backoff, answer->outcome, answer->at_us);
	query->outcome = answer->outcome;
	query->status = answer->status;
	query->tried_at_us = answer->at_us;
	query->count = 0;
	query->is_cut = false;
	query->stride = question->whole_table ? answer->record_size : answer->size;
	if (answer->outcome != OUTCOME_ANSWERED || query->stride < size)
		return;
	if (answer->size > query->capacity) {
		query->capacity = MAX(answer->size, 2 * query->capacity);
		query->records = arena_alloc(&fabric->arena, query->capacity);
	}
	memcpy(query->records, answer->data, answer->size);
	/* The last record need not be padded to the stride. */
	if (answer->size >= size)
		query->count = (answer->size - size) / query->stride + 1;
	for (size_t at = query->count * query->stride; at < answer->size; at++)
		query->is_cut |= query->records[at] != 0;
}

static bool
is_same_question(const struct question *a, const struct question *b)
{
	return a->attribute == b->attribute && a->whole_table == b->whole_table &&
	       a->has_key == b->has_key && a->component_mask == b->component_mask &&
	       !memcmp(a->data, b->data, sizeof a->data);
}

static bool
is_due(int64_t tried_at_us, const struct need *need)
{
	return !tried_at_us || tried_at_us < need->since_us;
}

/* False if the SA has been silent, and is not to be asked again yet. */
static bool
submit(struct fabric *fabric, const struct request_ops *ops, void *subject, const struct need *need)
{
	if (!need->insists && !backoff_allows(&live_state(fabric)->sa_backoff, fabric->clock()))
		return false;
	fabric->asked++;
	scheduler_submit(fabric->scheduler, &live_state(fabric)->sa_lane, need->priority, ops,
			 fabric, subject);
	return true;
}

const struct sa_query *
sa_want(struct fabric *fabric, const struct question *question, size_t record_size,
	struct need *need)
{
	static const struct request_ops ops = { make_question, on_answer, NULL };
	struct sa_query *query = live_state(fabric)->sa_queries;

	if (!sa_exists(fabric))
		return NULL;
	while (query && !is_same_question(&query->question, question))
		query = query->next;
	if (!query) {
		query = arena_alloc(&fabric->arena, sizeof *query);
		*query = (struct sa_query){ .next = live_state(fabric)->sa_queries,
					    .question = *question,
					    .record_size = record_size };
		live_state(fabric)->sa_queries = query;
	}
	if (!query->pending && is_due(query->tried_at_us, need)) {
		query->pending = submit(fabric, &ops, query, need);
		if (!query->pending) {
			query->outcome = OUTCOME_TIMED_OUT;
			query->tried_at_us = fabric->clock();
			query->count = 0;
		}
	}
	if (query->pending)
		need->waiting++;
	return query;
}

/* This too goes with a key of zero. */
static bool
make_path_question(void *owner, void *subject, struct question *question)
{
	struct fabric *fabric = owner;
	struct path_question asked = ((const struct sa_path *)subject)->question;

	*question =
		(struct question){ .class = CLASS_SA,
				   .attribute = IB_SA_ATTR_PATHRECORD,
				   .has_key = true,
				   .one_try = backoff_has_begun(&live_state(fabric)->sa_backoff),
				   .component_mask = PATH_HAS_SLID | PATH_HAS_COUNT };
	if (asked.to_lid)
		question->component_mask |= PATH_HAS_DLID;
	if (asked.partition) {
		question->component_mask |= PATH_HAS_PKEY;
		bits_set(question->data, PATH_RECORD_PKEY, PKEY_FULL | asked.partition);
	}
	if (asked.names_sl) {
		question->component_mask |= PATH_HAS_SL;
		bits_set(question->data, PATH_RECORD_SL, asked.sl);
	}
	bits_set(question->data, PATH_RECORD_DLID, asked.to_lid);
	bits_set(question->data, PATH_RECORD_SLID, asked.from_lid);
	bits_set(question->data, PATH_RECORD_COUNT, 1);
	address_to_sa(fabric, question);
	return true;
}

static void
on_path_answer(void *owner, void *subject, const struct question *question,
	       const struct answer *answer)
{
	struct fabric *fabric = owner;
	struct sa_path *path = subject;

	(void)question;
	backoff_note(&live_state(fabric)->sa_backoff, answer->outcome, answer->at_us);
	path->is_pending = false;
	path->outcome = answer->outcome;
	path->tried_at_us = answer->at_us;
	if (answer->outcome == OUTCOME_ANSWERED && answer->size < PATH_RECORD_SIZE)
		path->outcome = OUTCOME_GARBLED;
	if (path->outcome == OUTCOME_ANSWERED)
		memcpy(path->record, answer->data, PATH_RECORD_SIZE);
}

const struct sa_path *
sa_want_path(struct fabric *fabric, struct path_question question, struct need *need)
{
	static const struct request_ops ops = { make_path_question, on_path_answer, NULL };

	if (!sa_exists(fabric))
		return fabric_can_ask(fabric) ? NULL : sa_path_find(fabric, question);

	struct sa_path *path = sa_path_place(fabric, question);

	if (!path->is_pending && is_due(path->tried_at_us, need)) {
		path->is_pending = submit(fabric, &ops, path, need);
		if (!path->is_pending) {
			path->outcome = OUTCOME_TIMED_OUT;
			path->tried_at_us = fabric->clock();
		}
	}
	if (path->is_pending)
		need->waiting++;
	return path;
}

const struct sa_query *
sa_want_groups(struct fabric *fabric, struct need *need)
{
	struct question question = { .class = CLASS_SA,
				     .whole_table = true,
				     .attribute = IB_SA_ATTR_MCRECORD };

	return sa_want(fabric, &question, MEMBER_RECORD_SIZE, need);
}

const char *
sa_silence_hint(const struct fabric *fabric)
{
	if (!fabric->scheduler || !scheduler_has_sa_key(fabric->scheduler))
		return "";
	return "; it drops a query with a wrong key, so check sa_key in ibdiag.conf";
}

const uint8_t *
sa_record(const struct sa_query *query, size_t index)
{
	return query && index < query->count ? query->records + index * query->stride : NULL;
}
