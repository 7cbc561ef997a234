/* Attributes as their raw bytes. */
#pragma once

#include "fabric/fabric.h"
#include "mad/bits.h"

/*
 * `port` is 0 for NodeDescription and for what belongs to a whole switch. An adapter answers for
 * each port apart, NodeInfo and ClassPortInfo included. `index` tells the blocks of a table apart:
 *
 *   LFT, RFT, GUIDInfo, P_Key   the block
 *   MFT                         position << 28 | block
 *   VLArb                       the part, 1 to 4
 *   SL2VL                       on a switch the input port, while `port` is the output port
 *   a vendor's register         REGISTER_KEY(), and perhaps a local port or a tachometer
 */
struct query {
	struct node *node;
	const struct attribute *attribute;
	unsigned port, index;
};

typedef VEC(struct query) query_list;

/* What few records need. */
struct record_extra {
	struct node *node;
	const uint8_t *known;
	int64_t failed_at_us;
	uint16_t status;
};

/* It is packed tight, since the largest subnet has four million of them. */
struct record {
	union {
		struct node *node;
		struct record_extra *extra; /* if has_extra */
	} owner;
	const struct attribute *attribute;
	const uint8_t *bytes; /* attribute->size of them; the next answer may be put elsewhere */
	int64_t read_at_us;   /* when the bytes arrived; 0 from a file that does not say */
	uint32_t index;
	uint8_t port;
	uint8_t outcome : 3; /* of the latest try: enum outcome */
	bool was_tried : 1;  /* a try has ended, and need not be made again */
	bool has_bytes : 1;  /* they outlast a later failure */
	bool has_extra : 1;
	bool is_queued : 1, is_urgent : 1;
	bool for_discovery : 1;
	/* It was refused with the extended-speeds bit, or as a register by its IB port. */
	bool needs_plain_request : 1;
	bool owns_bytes : 1; /* and its mask; else equal records may share them */
};

static inline struct node *
record_node(const struct record *record)
{
	return record->has_extra ? record->owner.extra->node : record->owner.node;
}

/* A mask over the bytes, from a file that says less; NULL if all are known. */
static inline const uint8_t *
record_mask(const struct record *record)
{
	return record->has_extra ? record->owner.extra->known : NULL;
}

/* The status of a refusal; 0 if the latest try worked. */
uint16_t record_status(const struct record *record);
/* When the latest try ended; 0 if none has. */
int64_t record_tried_at_us(const struct record *record);

/* For the two below. The query goes by its address, since a copy costs as much as most searches. */
const struct record *record_search(const struct query *query);

/* The record even without bytes, to learn what became of the request; NULL if never asked for. */
static inline const struct record *
record_attempt(struct query query)
{
	return record_search(&query);
}

/* The record if it has bytes, however old; else NULL. Sends nothing. */
static inline const struct record *
record_find(struct query query)
{
	const struct record *record = record_search(&query);

	return record && record->has_bytes ? record : NULL;
}

/* record_find() for `count` blocks of a table, from that of `first` on. */
void record_find_blocks(struct query first, size_t count, const struct record **found);
/* Whether any port or block of the attribute has bytes. */
bool record_has_any(struct node *node, const struct attribute *attribute);
/* "got no reply", "is not supported" and so on; NULL if the latest try worked, or there was none.
 */
const char *record_failure(const struct record *record);

/*
 * The one way into the model for an answer or a failure, from the fabric or from a file. It updates
 * names, LIDs and rates by the answer's own time. The data has attribute->size bytes.
 */
void record_store(struct fabric *fabric, struct query query, const struct answer *answer);

static inline bool
record_knows(const struct record *record, unsigned bit, unsigned width)
{
	return record && record->has_bytes && bit + width <= record->attribute->size * 8U &&
	       (!record_mask(record) ||
		bits_get(record_mask(record), bit, width) == all_ones(width));
}

/* A field of up to 63 bits; -1 if `record` is NULL or the bits are unknown. */
static inline int64_t
record_field(const struct record *record, unsigned bit, unsigned width)
{
	return record_knows(record, bit, width) ? (int64_t)bits_get(record->bytes, bit, width) : -1;
}

/* For discovery and the asking code only: makes the record, without bytes, if it is missing. */
struct record *record_place(struct fabric *fabric, struct query query);
/* The bytes, to be changed in place. From now on, no other record shares them. */
uint8_t *record_own_bytes(struct fabric *fabric, struct record *record);
bool port_info_differs(const struct record *record, const uint8_t *fresh);

static inline struct query
port_query(const struct port *port, const struct attribute *attribute)
{
	return (struct query){ port->node, attribute, port->number, 0 };
}

static inline struct query
node_query(struct node *node, const struct attribute *attribute)
{
	return (struct query){ node, attribute, 0, 0 };
}
