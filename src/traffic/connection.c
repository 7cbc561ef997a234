#include "traffic/connection.h"

#include "mad/bits.h"

enum { REQ = 0x10, MRA, REJ, REP, RTU, DREQ, DREP, SIDR_REQ, SIDR_REP, LAP, APR };

/* Within the data, which follows the common header. */
#define LOCAL_ID 0, 32
#define REMOTE_ID 32, 32
#define SIDR_STATUS 32, 8
#define APR_STATUS 72, 8

enum { READ_SIZE = MAD_HEADER_SIZE + 16 }; /* holds all of those, and a REQ's ServiceID */

/* Each message takes one or two, and a connection is forgotten once so many have come since. */
enum { MOST_ENDS = 262144 };

/* A communication ID is unique only on its own host. */
struct end_key {
	uint32_t id, lid;
	uint8_t gid[16];
};

struct connection {
	uint64_t conversation;
	uint64_t opening_tid; /* of its REQ */
};

struct recent
connection_new_ends(void)
{
	return (struct recent){ sizeof(struct end_key), sizeof(struct connection),
				.capacity = MOST_ENDS };
}

static uint32_t
read_data(const struct listed_mad *mad, unsigned bit, unsigned bits)
{
	if (!listed_mad_has(mad, 0, READ_SIZE))
		return 0;
	return (uint32_t)bits_get(mad->bytes + MAD_HEADER_SIZE, bit, bits);
}

static unsigned
message_of(const struct listed_mad *mad)
{
	return (unsigned)bits_get(mad->bytes, MAD_ATTRIBUTE);
}

bool
connection_is_message(const struct listed_mad *mad)
{
	return mad->bytes[1] == CLASS_CM && mad->bytes[3] == METHOD_SEND;
}

enum mad_role
connection_role(const struct listed_mad *mad)
{
	switch (message_of(mad)) {
	case REQ:
	case DREQ:
	case SIDR_REQ:
	case LAP:
		return ROLE_REQUEST;
	case MRA:
	case REJ:
	case REP:
	case DREP:
	case SIDR_REP:
	case APR:
		return ROLE_REPLY;
	default:
		return ROLE_OTHER;
	}
}

enum mad_outcome
connection_outcome(const struct listed_mad *reply)
{
	switch (message_of(reply)) {
	case MRA:
		return MAD_UNANSWERED;
	case REJ:
		return MAD_REFUSED;
	case SIDR_REP:
		return read_data(reply, SIDR_STATUS) ? MAD_REFUSED : MAD_ANSWERED;
	case APR:
		return read_data(reply, APR_STATUS) ? MAD_REFUSED : MAD_ANSWERED;
	default:
		return MAD_ANSWERED;
	}
}

uint16_t
connection_service_port(const struct listed_mad *request)
{
	if (!connection_is_message(request) || message_of(request) != REQ ||
	    !listed_mad_has(request, 0, READ_SIZE))
		return 0;

	const uint8_t *data = request->bytes + MAD_HEADER_SIZE;

	if (bits_get(data, REQ_SERVICE_PREFIX) != IP_SERVICE_PREFIX)
		return 0;
	return (uint16_t)bits_get(data, REQ_SERVICE_PORT);
}

bool
connection_withdraws(const struct listed_mad *mad, const struct listed_mad *request)
{
	uint32_t requester = read_data(request, LOCAL_ID);

	return message_of(mad) == REJ && read_data(mad, LOCAL_ID) == requester &&
	       read_data(mad, REMOTE_ID) != requester;
}

static struct end_key
end_key(const struct listed_mad *mad, const struct endpoint *end, uint32_t id)
{
	struct end_key key = { .id = id };

	if (frame_has(&mad->frame, LAYER_LRH))
		key.lid = end->lid;
	else if (listed_mad_has_addresses(mad))
		memcpy(key.gid, end->gid, sizeof key.gid);
	return key;
}

static const struct connection *
find(const struct recent *connections, const struct end_key *key)
{
	return key->id ? recent_get(connections, key, sizeof *key) : NULL;
}

void
connection_join(struct recent *connections, struct listed_mad *mad)
{
	unsigned message = message_of(mad);

	if (message == SIDR_REQ || message == SIDR_REP)
		return;

	struct end_key sender = end_key(mad, &mad->frame.from, read_data(mad, LOCAL_ID));
	struct end_key receiver = end_key(mad, &mad->frame.to, read_data(mad, REMOTE_ID));
	struct connection joined = { mad->conversation, bits_get(mad->bytes, MAD_TID) };

	if (message == REQ)
		receiver.id = 0;

	const struct connection *known = find(connections, &receiver);

	if (!known)
		known = find(connections, &sender);
	/* IDs are used again, so a REQ belongs to an old connection only as a copy of its REQ. */
	if (known && !mad->pair && (message != REQ || known->opening_tid == joined.opening_tid))
		joined = *known;
	mad->conversation = joined.conversation;
	if (sender.id)
		*(struct connection *)recent_put(connections, &sender, sizeof sender) = joined;
	if (receiver.id && !known)
		*(struct connection *)recent_put(connections, &receiver, sizeof receiver) = joined;
}
