#include "fabric/physical/registers.h"

#include <math.h>
#include <string.h>

#include "fabric/port.h"
#include "mad/bits.h"

#define SPARED_FOR_US (300 * SECOND) /* after a register was ignored twice */

enum { ENOUGH_SILENCES = 2 };

static bool
is_of_a_port(const struct allowed_register *row)
{
	return row->index == INDEX_PORT || row->attribute == &pmlp;
}

struct query
register_query(const struct port *port, const struct attribute *attribute)
{
	const struct allowed_register *row = allowed_register_of(attribute);

	if (!row)
		return node_query(port->node, attribute);
	return (struct query){ port->node, attribute, is_of_a_port(row) ? port->number : 0,
			       REGISTER_KEY(row->id, row->page) };
}

struct query
register_query_at(struct node *node, const struct attribute *attribute, unsigned number)
{
	struct query query = register_query(node->ports, attribute);

	query.index += number;
	return query;
}

struct register_text
register_text(const struct record *record, unsigned bit, unsigned width)
{
	struct register_text found = { "" };
	size_t length = width / 8;

	if (!record_knows(record, bit, 8))
		return found;

	const char *start = (const char *)record->bytes + bit / 8;

	for (; length && (!*start || *start == ' '); length--)
		start++;
	length = strnlen(start, length);
	while (length && (start[length - 1] == ' ' || start[length - 1] == '\n'))
		length--;
	memcpy(found.text, start, length);
	return found;
}

double
register_count(const struct record *record, unsigned bit, unsigned width)
{
	return record_knows(record, bit, width) ? (double)bits_get(record->bytes, bit, width) : NAN;
}

double
register_signed(const struct record *record, unsigned bit, unsigned width)
{
	double value = register_count(record, bit, width), range = ldexp(1, (int)width);

	return value >= range / 2 ? value - range : value;
}

int
register_feature(const struct node *node, enum pcam_feature feature)
{
	static const uint8_t zeroes[REGISTER_SIZE];
	const struct record *record = register_find(node->ports, &pcam);

	/* All zeroes is our own request come back, and no list of features. */
	if (!record || !memcmp(record->bytes, zeroes, pcam.size))
		return -1;
	return (int)record_field(record, PCAM_FEATURE(feature));
}

unsigned
register_local_ports(const struct node *node)
{
	switch (node_field(node, NODE_INFO_DEVICE)) {
	case 0xcb20: /* Switch-IB */
	case 0xcf08: /* Switch-IB 2 */
		return 36;
	case 0xd2f0: /* Quantum */
		return 82;
	case 0xd2f2: /* Quantum-2 */
		return 130;
	case 0xd2f4: /* Quantum-3 */
		return 148;
	default:
		return 0;
	}
}

/* A switch may hold thousands of table blocks, which sort before its registers. */
static size_t
first_vendor_record(const struct node *node)
{
	size_t at = node->records.count;

	while (at && node->records.items[at - 1]->attribute->class >= CLASS_MELLANOX)
		at--;
	return at;
}

unsigned
register_local_port(const struct port *port)
{
	const struct node *node = port->node;

	/* Each port of an adapter is a device of its own, at its own LID; planes share one. */
	if (!is_switch(node))
		return 1;
	for (size_t at = first_vendor_record(node); at < node->records.count; at++) {
		const struct record *record = node->records.items[at];

		if (record->attribute == &plib &&
		    record_field(record, PLIB_IB_PORT) == port->number)
			return record->index & UINT8_MAX;
	}
	return 0;
}

/* The ports of such an adapter are its planes. They share a GUID, and each is one lane of XDR. */
static bool
is_multi_plane_adapter(const struct node *node)
{
	uint64_t previous_guid = 0;

	if (node->type != NODE_CA || node->port_count < 2 || node->port_count > LAST_REGISTER_PLANE)
		return false;
	each_port (port, node) {
		struct rate rate = port_rate(port);

		if ((port->guid && port->guid == previous_guid) ||
		    (rate.lanes == 1 && rate.speed == SPEED_XDR))
			return true;
		if (port->guid)
			previous_guid = port->guid;
	}
	return false;
}

void
register_fill_request(const struct record *record, struct question *question)
{
	const struct allowed_register *row = allowed_register_of(record->attribute);
	struct register_request *request = &question->register_request;

	question->modifier = row->id;
	*request =
		(struct register_request){ row->id, row->page, .number = (uint8_t)record->index };
	if (!is_of_a_port(row))
		return;
	if (is_multi_plane_adapter(record_node(record)))
		request->plane = record->port;
	request->is_ib_port = row->index == INDEX_PORT && is_switch(record_node(record)) &&
			      !record->needs_plain_request;
	if (request->is_ib_port)
		request->number = record->port;
	else
		request->number =
			(uint8_t)register_local_port(&record_node(record)->ports[record->port]);
}

/* The vendor's own tools read only these two by Get, so the others say less about a key. */
static bool
is_long_register(unsigned id)
{
	return id == PDDR || id == PPCNT;
}

/* What has become of a node's registers so far, and of one of them. */
struct experience {
	bool any_reply, unsupported;
	unsigned ignored_ids[2]; /* of short and long registers; the first that timed out */
	bool several_ignored[2];
	unsigned silences; /* of the one, lately and with no answer since */
};

static void
note_silence(struct experience *seen, const struct record *record)
{
	unsigned id = record->index >> 16;
	bool is_long = is_long_register(id);

	if (!seen->ignored_ids[is_long])
		seen->ignored_ids[is_long] = id;
	seen->several_ignored[is_long] |= seen->ignored_ids[is_long] != id;
}

static bool
is_unsupported(const struct record *record)
{
	return record->outcome == OUTCOME_REFUSED &&
	       !(record_status(record) & (STATUS_BUSY | STATUS_REDIRECT)) &&
	       (record_status(record) & STATUS_CODE_MASK) &&
	       (record_status(record) & STATUS_CODE_MASK) != STATUS_BAD_VALUE;
}

static struct experience
experience_with(const struct node *node, const struct attribute *attribute, int64_t now_us)
{
	struct experience seen = { 0 };
	int64_t since_us = now_us - SPARED_FOR_US;
	bool has_answered = false;

	for (size_t at = first_vendor_record(node); at < node->records.count; at++) {
		const struct record *record = node->records.items[at];

		if (record->attribute->id != ACCESS_REGISTER_ID ||
		    record->attribute->class != CLASS_MELLANOX)
			continue;
		seen.any_reply |= record->has_bytes || record->outcome == OUTCOME_REFUSED ||
				  record->outcome == OUTCOME_GARBLED;
		if (record->outcome == OUTCOME_TIMED_OUT)
			note_silence(&seen, record);
		if (record->attribute != attribute)
			continue;
		has_answered |= record->has_bytes;
		seen.unsupported |= is_unsupported(record);
		since_us = MAX(since_us, record->read_at_us);
	}
	seen.unsupported &= !has_answered;
	if (!seen.ignored_ids[false] && !seen.ignored_ids[true])
		return seen;
	for (size_t at = first_vendor_record(node); at < node->records.count; at++) {
		const struct record *record = node->records.items[at];

		if (record->attribute == attribute && record->outcome == OUTCOME_TIMED_OUT &&
		    record_tried_at_us(record) > since_us)
			seen.silences++;
	}
	return seen;
}

static bool
lacks_feature(const struct node *node, const struct allowed_register *row)
{
	if (row->id == PDDR)
		return !register_feature(node, FEATURE_PDDR);
	return row->attribute == &ppcnt_error_rates && !register_feature(node, FEATURE_ERROR_RATES);
}

enum register_bar
register_bar(const struct fabric *fabric, const struct node *node,
	     const struct attribute *attribute)
{
	const struct allowed_register *row = allowed_register_of(attribute);
	const struct record *general = register_find(node->ports, &general_info);

	if (node_field(node, NODE_INFO_VENDOR) != MELLANOX_VENDOR || is_aggregation_node(node))
		return BAR_OTHER_MAKER;
	if (!row)
		return BAR_NONE;
	if (!general)
		return BAR_NO_GENERAL_INFO;
	if (record_field(general, GENERAL_INFO_HAS_REGISTERS) != 1)
		return BAR_NO_CAPABILITY;
	if (lacks_feature(node, row))
		return BAR_NO_FEATURE;

	struct experience seen = experience_with(node, attribute, fabric_now(fabric));
	bool is_long = is_long_register(row->id);

	/* Each wrongly keyed request runs the key's lease down, so this one is for good. */
	if (!seen.any_reply &&
	    (seen.several_ignored[true] || (!is_long && seen.several_ignored[false])))
		return BAR_KEY;
	if (seen.unsupported)
		return BAR_UNSUPPORTED;
	return seen.silences >= ENOUGH_SILENCES ? BAR_IGNORED : BAR_NONE;
}
