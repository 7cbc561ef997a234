#include "locate/node_record.h"

#include <infiniband/mad.h>

#include "fabric/port.h"
#include "live/backoff.h"
#include "mad/bits.h"

enum {
	HAS_LID = 1 << 0,
	HAS_NODE_GUID = 1 << 7,
	HAS_PORT_GUID = 1 << 8,
	HAS_PORT = 1 << 12,
	HAS_DESCRIPTION = 1 << 14,
};

enum { SA_STATUS_MASK = 0xff00 };

uint64_t
node_record_guid(const uint8_t *record)
{
	return bits_get(record + NODE_RECORD_INFO_AT, NODE_INFO_GUID);
}

/* A discovery can stand in for a slow SA, so it gets one short try. Nodes need no SA key. */
static struct question
question_for(struct node_key key)
{
	struct question question = { .class = CLASS_SA,
				     .attribute = IB_SA_ATTR_NODERECORD,
				     .is_optional = true,
				     .has_key = true };
	uint8_t *info = question.data + NODE_RECORD_INFO_AT;

	bits_set(question.data, NODE_RECORD_LID, key.lid);
	bits_set(info, NODE_INFO_GUID, key.node_guid);
	bits_set(info, NODE_INFO_PORT_GUID, key.port_guid);
	bits_set(info, NODE_INFO_LOCAL_PORT, key.port);
	if (key.lid)
		question.component_mask |= HAS_LID;
	if (key.node_guid)
		question.component_mask |= HAS_NODE_GUID;
	if (key.port_guid)
		question.component_mask |= HAS_PORT_GUID;
	if (key.port)
		question.component_mask |= HAS_PORT;
	if (key.description) {
		question.component_mask |= HAS_DESCRIPTION;
		memcpy(question.data + NODE_RECORD_DESCRIPTION_AT, key.description,
		       strnlen(key.description, SMP_DATA_SIZE));
	}
	return question;
}

static bool
is_silent(const struct sa_query *query)
{
	return query->outcome != OUTCOME_ANSWERED && query->outcome != OUTCOME_REFUSED;
}

bool
node_records_are_silent(const struct node_records *sa)
{
	return sa->first && !sa->first->pending && is_silent(sa->first);
}

static enum search
ask(struct node_records *sa, const struct question *question, const struct sa_query **query)
{
	struct need need = SEARCH_NEED;

	if (!sa_exists(sa->fabric) || port_field(sa->fabric->local, PORT_INFO_STATE) != PORT_ACTIVE)
		return SEARCH_FAILED;
	if (sa->first && sa->first->pending)
		return SEARCH_WAITING;
	if (node_records_are_silent(sa))
		return SEARCH_FAILED;
	*query = sa_want(sa->fabric, question, NODE_RECORD_SIZE, &need);
	if (!sa->first)
		sa->first = *query;
	return need.waiting ? SEARCH_WAITING : SEARCH_DONE;
}

/* The SA tells a limited member only of the full members. */
static bool
may_hide_ports(const struct node_records *sa)
{
	return is_limited_member(sa->fabric);
}

enum holders
node_records_find(struct node_records *sa, struct node_key key, const uint8_t **record)
{
	struct question question = question_for(key);
	const struct sa_query *query;
	enum search search = ask(sa, &question, &query);

	if (search != SEARCH_DONE)
		return search == SEARCH_WAITING ? HOLDERS_AWAITED : HOLDERS_UNKNOWN;

	unsigned status = query->outcome == OUTCOME_REFUSED ? query->status & SA_STATUS_MASK : 0;

	if (status == STATUS_SA_TOO_MANY_RECORDS)
		return HOLDERS_SEVERAL;
	if (status == STATUS_SA_NO_RECORDS && !may_hide_ports(sa))
		return HOLDERS_NONE;
	*record = sa_record(query, 0);
	if (!*record || (key.description && may_hide_ports(sa)))
		return HOLDERS_UNKNOWN;
	return HOLDERS_ONE;
}

static enum holders
find_namesake(struct node_records *sa, const struct node *node, unsigned port)
{
	const uint8_t *record;
	enum holders holders = node_records_find(
		sa, (struct node_key){ .port = port, .description = node->description }, &record);

	if (holders == HOLDERS_ONE && node_record_guid(record) != node->guid)
		return HOLDERS_SEVERAL;
	return holders;
}

enum holders
node_records_of_namesakes(struct node_records *sa, const struct node *node)
{
	enum holders holders = find_namesake(sa, node, 0);

	if (holders != HOLDERS_SEVERAL || is_switch(node))
		return holders;

	/* An adapter has a record for each cabled port, so these may all be its own. */
	unsigned own = 0;

	for (unsigned port = 1; node->port_count > 1 && port <= node->port_count; port++) {
		holders = find_namesake(sa, node, port);
		if (holders == HOLDERS_ONE)
			own++;
		else if (holders != HOLDERS_NONE)
			return holders;
	}
	return own > 1 ? HOLDERS_ONE : HOLDERS_SEVERAL;
}

enum search
node_records_list(struct node_records *sa, const struct sa_query **table)
{
	struct question question = question_for((struct node_key){ 0 });

	question.whole_table = true;
	question.is_optional = false;

	enum search search = ask(sa, &question, table);

	if (search == SEARCH_DONE && (is_silent(*table) || may_hide_ports(sa)))
		return SEARCH_FAILED;
	return search;
}
