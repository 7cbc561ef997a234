#include "traffic/pairing.h"

#include <stddef.h>

#include "mad/bits.h"
#include "traffic/connection.h"
#include "traffic/transfer.h"

/* A transaction ID is unique only between two ports, or along one directed route. */
struct transaction_key {
	size_t size; /* of what is used of the key */
	uint64_t tid;
	uint8_t class;
	uint8_t addresses[MOST_HOPS + 1];
};

#define SIZE_WITHOUT_ADDRESSES offsetof(struct transaction_key, addresses)

struct transaction {
	struct mad_link request; /* its latest copy */
	struct mad_link reply;	 /* the latest */
	uint64_t conversation;
	bool has_addresses;
	struct transfer sent, returned;
};

void
pairing_init(struct pairing *pairing)
{
	*pairing = (struct pairing){
		.transactions = { sizeof(struct transaction_key), sizeof(struct transaction),
				  .capacity = PAIRING_WINDOW },
		.segments = transfer_new_segments(),
		.connections = connection_new_ends(),
	};
}

static enum mad_role
role_of(const struct listed_mad *mad)
{
	uint8_t method = mad->bytes[3];
	enum rmpp_part part = transfer_part_of(mad);

	if (connection_is_message(mad))
		return connection_role(mad);
	if (method == METHOD_SEND || part == RMPP_CONTROL)
		return ROLE_OTHER;
	if (method & METHOD_RESPONSE || method == METHOD_TRAP_REPRESS)
		return ROLE_REPLY;
	return part == RMPP_LATER_SEGMENT ? ROLE_OTHER : ROLE_REQUEST;
}

/* A log gives a MAD's header without its reserved bytes, which nothing here reads. */
static bool
has_header(const struct listed_mad *mad)
{
	return mad->size >= MAD_HEADER_SIZE && listed_mad_has(mad, 0, 4) &&
	       listed_mad_has(mad, BIT_OF(MAD_TID) / 8, sizeof(uint64_t));
}

bool
pairing_goes_back(const struct listed_mad *mad)
{
	return mad->role == ROLE_REPLY || (has_header(mad) && mad->bytes[3] & METHOD_RESPONSE);
}

static void
add_address(struct transaction_key *key, const void *bytes, size_t size)
{
	memcpy(key->addresses + key->size - SIZE_WITHOUT_ADDRESSES, bytes, size);
	key->size += size;
}

static struct transaction_key
key_of(const struct listed_mad *mad, bool goes_back)
{
	const struct endpoint *asker = goes_back ? &mad->frame.to : &mad->frame.from;
	const struct endpoint *asked = goes_back ? &mad->frame.from : &mad->frame.to;
	struct transaction_key key = { SIZE_WITHOUT_ADDRESSES, bits_get(mad->bytes, MAD_TID),
				       .class = mad->bytes[1] };

	if (key.class == CLASS_DIRECTED_SMP) {
		size_t at = class_of_mad(mad->bytes, mad->size)->paths_at;
		size_t hops = MIN(bits_get(mad->bytes, SMP_HOP_COUNT), MOST_HOPS);

		if (at && listed_mad_has(mad, at, hops + 1))
			add_address(&key, mad->bytes + at + 1, hops);
	} else if (frame_has(&mad->frame, LAYER_LRH)) {
		add_address(&key, &asker->lid, sizeof asker->lid);
		add_address(&key, &asked->lid, sizeof asked->lid);
	} else if (listed_mad_has_addresses(mad)) {
		add_address(&key, asker->gid, sizeof asker->gid);
		add_address(&key, asked->gid, sizeof asked->gid);
	}
	return key;
}

static struct transaction *
look_up(const struct pairing *pairing, const struct transaction_key *key)
{
	/* IDs mostly rise, so this spares a new request the search. */
	if (key->tid > pairing->highest_tids[key->class])
		return NULL;
	return recent_get(&pairing->transactions, &key->tid, key->size - sizeof key->size);
}

static struct transaction *
put(struct pairing *pairing, const struct transaction_key *key)
{
	pairing->highest_tids[key->class] = MAX(pairing->highest_tids[key->class], key->tid);
	return recent_put(&pairing->transactions, &key->tid, key->size - sizeof key->size);
}

/* In a paste, one MAD of a pair may have come with its headers and the other without. */
static struct transaction *
look_up_pasted(const struct pairing *pairing, struct transaction_key key)
{
	bool has_addresses = key.size > SIZE_WITHOUT_ADDRESSES;

	key.size = SIZE_WITHOUT_ADDRESSES;

	struct transaction *found = look_up(pairing, &key);

	return found && !(found->has_addresses && has_addresses) ? found : NULL;
}

static struct transaction *
find(const struct pairing *pairing, const struct listed_mad *mad, bool goes_back)
{
	struct transaction_key key = key_of(mad, goes_back);
	/* A program sees its request before Linux fills in the upper half of the ID. */
	const uint64_t tids[] = { key.tid, (uint32_t)key.tid };

	for (size_t i = 0; i < COUNT(tids); i++) {
		key.tid = tids[i];

		struct transaction *found = look_up(pairing, &key);

		if (!found && mad->pasted)
			found = look_up_pasted(pairing, key);
		if (found)
			return found;
	}
	return NULL;
}

/* The hop pointer and the return path of a directed route change on the way. */
static bool
is_copy(const struct listed_mad *a, const struct listed_mad *b)
{
	size_t at = BIT_OF(MAD_ATTRIBUTE) / 8, end = MIN(a->size, b->size);

	if (a->bytes[1] == CLASS_DIRECTED_SMP)
		end = MIN(end, SMP_RETURN_PATH_AT);
	return a->bytes[3] == b->bytes[3] && !memcmp(a->bytes + at, b->bytes + at, end - at);
}

bool
pairing_has_seen(const struct pairing *pairing, const struct mad_store *store,
		 const struct found *found)
{
	struct found given = *found;
	struct listed_mad mad = { .bytes = found->bytes,
				  .pasted = &given,
				  .frame = found->frame,
				  .size = (uint32_t)found->size };

	if (!has_header(&mad))
		return false;

	bool is_reply = role_of(&mad) == ROLE_REPLY;
	const struct transaction *transaction = find(pairing, &mad, is_reply);

	if (!transaction)
		return false;

	const struct listed_mad *seen =
		mad_store_follow(store, is_reply ? transaction->reply : transaction->request);

	/* Two complaints are two events. */
	return seen && seen->pasted && !seen->pasted->may_be_logged_twice && is_copy(seen, &mad);
}

/* The MAD is a request, or else the first that was seen of its transaction. */
static struct transaction *
begin(struct pairing *pairing, const struct mad_store *store, struct listed_mad *mad)
{
	struct transaction_key key = key_of(mad, pairing_goes_back(mad));
	struct transaction *transaction = look_up(pairing, &key);
	struct listed_mad *before =
		transaction ? mad_store_follow(store, transaction->request) : NULL;

	if (before && before->outcome == MAD_UNANSWERED && is_copy(before, mad)) {
		before->outcome = MAD_RETRIED;
		mad->conversation = before->conversation;
	}
	if (connection_is_message(mad))
		connection_join(&pairing->connections, mad);

	struct transaction begun = { .conversation = mad->conversation,
				     .has_addresses = key.size > SIZE_WITHOUT_ADDRESSES };

	if (mad->role == ROLE_REQUEST) {
		mad->outcome = MAD_UNANSWERED;
		begun.request = mad_store_link_to_latest(store);
	}
	if (mad->pasted && begun.has_addresses) {
		struct transaction_key bare = key;

		bare.size = SIZE_WITHOUT_ADDRESSES;
		*put(pairing, &bare) = begun;
	}
	transaction = put(pairing, &key);
	*transaction = begun;
	return transaction;
}

static enum mad_outcome
outcome_by(const struct listed_mad *reply)
{
	if (mad_status(reply->bytes))
		return MAD_REFUSED;
	return connection_is_message(reply) ? connection_outcome(reply) : MAD_ANSWERED;
}

static void
answer(struct listed_mad *request, struct listed_mad *reply)
{
	enum mad_outcome outcome = outcome_by(reply);

	reply->pair = request->number;
	reply->service_port = connection_service_port(request);
	if (request->has_time && reply->has_time)
		reply->round_trip_us = MAX(reply->at_us - request->at_us, 0);
	if (reply->pasted && request->pasted)
		reply->pasted->request_line = request->pasted->line;
	if (request->outcome != MAD_UNANSWERED || outcome == MAD_UNANSWERED)
		return;
	request->outcome = outcome;
	request->pair = reply->number;
	request->round_trip_us = reply->round_trip_us;
	reply->is_first_reply = true;
}

/* Without addresses, or between two programs of one host, only its IDs tell whose a REJ is. */
static bool
is_own_rejection(const struct pairing *pairing, const struct mad_store *store,
		 const struct listed_mad *mad)
{
	const struct transaction *sent = find(pairing, mad, false);
	const struct listed_mad *request = sent ? mad_store_follow(store, sent->request) : NULL;

	return request && connection_withdraws(mad, request);
}

/* For what is no request. Returns the request that the MAD answers, or NULL. */
static struct listed_mad *
join(struct pairing *pairing, struct transaction *transaction, const struct mad_store *store,
     struct listed_mad *mad)
{
	struct listed_mad *request = NULL;

	mad->conversation = transaction->conversation;
	if (mad->role == ROLE_REPLY)
		request = mad_store_follow(store, transaction->request);
	if (request)
		answer(request, mad);
	if (connection_is_message(mad))
		connection_join(&pairing->connections, mad);
	return request;
}

struct listed_mad *
pairing_add(struct pairing *pairing, struct mad_store *store)
{
	struct listed_mad *mad = mad_store_at(store, store->count - 1), *request = NULL;
	struct transaction *transaction = NULL;

	if (!has_header(mad))
		return NULL;
	mad->role = role_of(mad);
	if (connection_is_message(mad) && is_own_rejection(pairing, store, mad))
		mad->role = ROLE_OTHER;

	enum rmpp_part part = transfer_part_of(mad);
	bool goes_back = pairing_goes_back(mad);

	if (mad->role == ROLE_OTHER && part == RMPP_NOT_USED && !connection_is_message(mad))
		return NULL;
	if (mad->role != ROLE_REQUEST)
		transaction = find(pairing, mad, goes_back);
	if (transaction)
		request = join(pairing, transaction, store, mad);
	else
		transaction = begin(pairing, store, mad);
	if (mad->role == ROLE_REPLY)
		transaction->reply = mad_store_link_to_latest(store);
	if (part == RMPP_FIRST_SEGMENT || part == RMPP_LATER_SEGMENT)
		transfer_add(goes_back ? &transaction->returned : &transaction->sent,
			     &pairing->segments, store);
	return request;
}

void
pairing_free(struct pairing *pairing)
{
	recent_free(&pairing->transactions);
	recent_free(&pairing->segments);
	recent_free(&pairing->connections);
}
