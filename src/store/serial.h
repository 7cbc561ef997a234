/* What snapshots and recordings write alike. Numbers are big-endian; doc/formats.md has the rest.
 */
#pragma once

#include "fabric/record.h"

static inline unsigned
flag_if(bool condition, unsigned flag)
{
	return condition ? flag : 0;
}

void serial_put(struct text *out, unsigned size, uint64_t value);
/* A port, or NULL. `ids` gives the file's ID of each node by its index; NULL if they are equal. */
void serial_put_port(struct text *out, const struct port *port, const uint32_t *ids);
/* Where the port's cable leads, where it last led, and why that is unknown. */
void serial_put_cable(struct text *out, const struct port *port, const uint32_t *ids);
void serial_put_label(struct text *out, const struct port *port);
/* The key is class << 56 | attribute ID << 40 | port << 32 | index. */
void serial_put_key(struct text *out, const struct record *record);
/* The record's bytes, with any M_Key or other secret zeroed. */
void serial_put_bytes(struct text *out, const struct record *record);
void serial_put_compressed(struct text *out, const struct text *plain);

/* Once it is damaged, everything reads as zero or NULL. A node's index in the fabric is its ID. */
struct serial_reader {
	struct fabric *fabric;
	const uint8_t *next, *end;
	void (*refill)(struct serial_reader *reader); /* NULL if all the bytes are at hand */
	bool damaged;
	const struct readable *latest_row; /* of the latest key, or NULL; the next is often alike */
};

/* Marks the reader damaged unless the condition holds. Returns whether it is still sound. */
static inline bool
serial_expect(struct serial_reader *reader, bool condition)
{
	if (!condition)
		reader->damaged = true;
	return !reader->damaged;
}

/* The bytes stay until the next call. */
static inline const uint8_t *
serial_take_bytes(struct serial_reader *reader, size_t size)
{
	if (size > (size_t)(reader->end - reader->next) && reader->refill && !reader->damaged)
		reader->refill(reader);
	if (!serial_expect(reader, size <= (size_t)(reader->end - reader->next)))
		return NULL;
	reader->next += size;
	return reader->next - size;
}

static inline uint64_t
serial_take(struct serial_reader *reader, unsigned size)
{
	const uint8_t *bytes = serial_take_bytes(reader, size);

	return bytes ? bits_get(bytes, 0, size * 8) : 0;
}

struct port *serial_take_port(struct serial_reader *reader);
/* Sets this end only. Call serial_join_cables() when all have been read. */
void serial_take_cable(struct serial_reader *reader, struct port *port);
void serial_take_label(struct serial_reader *reader, struct port *port);
/* What a key names. Its attribute is NULL if this version does not know it. */
struct query serial_query(struct serial_reader *reader, struct node *node, uint64_t key,
			  bool second_layout);
/* Counts the cables. False if the ends of one disagree, and it was removed. */
bool serial_join_cables(struct fabric *fabric);
